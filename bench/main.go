// Command bench measures Rapidread beside other tools, and guards its speed and memory.
// docs/benchmarks.md gives the method.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/bench/internal/product"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := newCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		return 1
	}
	return 0
}

func newCommand() *cobra.Command {
	root := newMeasureCommand()
	root.SilenceUsage, root.SilenceErrors, root.CompletionOptions.DisableDefaultCmd = true, true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newGrowthCommand(), newShowCommand(), newGateCommand(), newDemoCommand(), newSoakCommand(), newDeclarationsCommand(), newTemplatesCommand())
	return root
}

// A job is a subcommand's work. It gets the product's programs and a directory that is removed afterwards.
type job func(ctx context.Context, bin product.Binaries, scratch string) error

// runJob makes cmd run the job, on programs that it builds unless --bin names them.
func runJob(cmd *cobra.Command, work job) *cobra.Command {
	dir := cmd.Flags().String("bin", "", "use the rr-mcp, rr-index and rr-grep in this `directory`, rather than build the checkout's")
	cmd.Flags().SortFlags = false
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		scratch, err := os.MkdirTemp("", "rapidread-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		var bin product.Binaries
		if *dir != "" {
			bin, err = product.Find(*dir)
		} else {
			fmt.Fprintln(cmd.ErrOrStderr(), "Building rr-mcp, rr-index and rr-grep...")
			bin, err = product.Build(cmd.Context(), filepath.Join(scratch, "bin"))
		}
		if err != nil {
			return err
		}
		return work(cmd.Context(), bin, scratch)
	}
	return cmd
}

// positive refuses a value below 1 for any of the flags.
func positive(values map[string]int) error {
	for name, value := range values {
		if value < 1 {
			return fmt.Errorf("--%s is %d; it must be at least 1", name, value)
		}
	}
	return nil
}
