package main

import (
	"fmt"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/bench/internal/grouping"
)

func newTemplatesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "templates DIR",
		Short: "Measure how rightly summaries group the lines of labelled logs",
		Long: `Measure the grouping accuracy of message templates: the share of lines whose template holds
exactly the lines of their labelled group. Each NAME.log in DIR needs a NAME.log_structured.csv with
one row for each line and a column EventId, as Loghub's logs have.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			scores, err := grouping.Measure(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			table, sum := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0), 0.0
			fmt.Fprintln(table, "log\tlines\tgroups\ttemplates\taccuracy")
			for _, s := range scores {
				fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%.3f\n", filepath.Base(s.Path), s.Lines, s.Groups, s.Templates, s.Accuracy)
				sum += s.Accuracy
			}
			fmt.Fprintf(table, "mean\t\t\t\t%.3f\n", sum/float64(len(scores)))
			return table.Flush()
		},
	}
}
