package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/bench/internal/ctags"
)

func newDeclarationsCommand() *cobra.Command {
	var opt ctags.Options
	cmd := &cobra.Command{
		Use:   "declarations DIRECTORY .EXTENSION...",
		Short: "Compare the functions, methods and types that are found with those of universal-ctags",
		Args:  cobra.MinimumNArgs(2),
	}
	flags := cmd.Flags()
	flags.IntVar(&opt.Every, "every", 1, "take one file of every `N`")
	flags.StringVar(&opt.TagsFile, "tags", "", "keep the output of ctags in this `file`, and use it if it is there")
	list := flags.Bool("list", false, "print each difference")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := positive(map[string]int{"every": opt.Every}); err != nil {
			return err
		}
		opt.Dir, opt.Extensions = args[0], args[1:]
		r, err := ctags.Compare(cmd.Context(), opt)
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		printAll := func(what string, tags []ctags.Tag) {
			for _, tag := range tags {
				fmt.Fprintf(out, "%s\t%s\t%d\t%s\n", what, tag.Path, tag.Line, tag.Name)
			}
		}
		if *list {
			printAll("missed", r.Missed)
			printAll("unconfirmed", r.Unconfirmed)
			printAll("ruled-out", r.RuledOut)
		}
		share := func(wrong []ctags.Tag, all int) float64 { return 100 - 100*float64(len(wrong))/float64(max(all, 1)) }
		fmt.Fprintf(out, "%s: %d files, parsed at %.0f MB/s; found %.2f%% of ctags' %d; ctags confirms %.2f%% of our %d; %d not found by name\n",
			opt.Dir, r.Files, float64(r.Bytes)/1e6/r.Parsing.Seconds(), share(r.Missed, r.Theirs), r.Theirs,
			share(r.Unconfirmed, r.Ours), r.Ours, len(r.RuledOut))
		return nil
	}
	return cmd
}
