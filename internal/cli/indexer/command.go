// Package indexer is the rr-index command.
package indexer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/internal/cli/terminal"
)

const name = "rr-index"

// The exit statuses. Of several paths, the highest counts.
const (
	exitOK          = 0
	exitInvalid     = 1
	exitTrouble     = 2
	exitInterrupted = 130
)

// memoryLimit makes the collector work harder before the process nears 256 MiB.
const memoryLimit = 192 << 20

type options struct {
	status, verify, remove, prune bool
	json, quiet, quick            bool
	stateDir                      string
	push                          pushOptions
}

// Main runs the command with the process's arguments and streams, and returns its exit status.
func Main() int {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)   // a second signal kills
	signal.Ignore(syscall.SIGPIPE) // the builds go on even if nobody reads about them
	return execute(ctx, os.Args[1:], terminal.Open(os.Stdout), terminal.Open(os.Stderr))
}

func execute(ctx context.Context, args []string, stdout, stderr terminal.Output) int {
	status := exitOK
	var o options
	command := &cobra.Command{
		Use:   name + " [flags] PATH...",
		Short: "Build or refresh the index of files and directories",
		Long: `Build or refresh the index of files and directories.

rr-mcp and rr-grep find an index wherever it was built. It makes their searches faster and
never changes an answer, even when it is out of date. An interrupted build resumes.

The exit status is 0 on success, 1 if --verify found a fault, and 2 after an error.`,
		Example: "  rr-index /var/log/app ~/src/linux\n  rr-index --status app.log\n  rr-index --prune",
		RunE: func(_ *cobra.Command, paths []string) (err error) {
			if err := errors.Join(o.check(paths), o.push.check()); err != nil {
				return err
			}
			act := run
			if o.push.server.URL != "" {
				act = runPush
			}
			status, err = act(ctx, o, terminal.ExpandWildcards(paths), stdout, stderr)
			return err
		},
	}
	o.declare(command)
	if !terminal.Execute(command, args, stdout, stderr, "see "+name+" --help") {
		return exitTrouble
	}
	return status
}

func (o *options) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.status, "status", false, "say how much of each PATH is indexed")
	flags.BoolVar(&o.verify, "verify", false, "check every block of each PATH against its index, and set aside what is wrong")
	flags.BoolVar(&o.remove, "remove", false, "delete the index of each PATH")
	flags.BoolVar(&o.prune, "prune", false, "delete the indexes whose source is gone")
	flags.BoolVar(&o.quick, "quick", false, "take a file that grew for an append after a sample of its blocks, without reading all of it")
	flags.BoolVar(&o.json, "json", false, "print one JSON object for each PATH")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print only errors")
	flags.StringVar(&o.stateDir, "state-dir", "", "keep indexes in .rr-index/ below `DIR` (default: RR_STATE_DIR, else the current directory)")
	o.push.declare(flags)
}

func (o *options) check(paths []string) error {
	actions := slices.DeleteFunc([]bool{o.status, o.verify, o.remove, o.prune, o.push.server.URL != ""}, func(given bool) bool { return !given })
	switch {
	case len(actions) > 1:
		return errors.New("--status, --verify, --remove, --prune and --push exclude each other; give one at a time")
	case o.quick && len(actions) > 0:
		return errors.New("--quick applies only to a build; leave it out")
	case o.prune && len(paths) > 0:
		return errors.New("--prune takes no path; use --remove to delete the index of one")
	case !o.prune && len(paths) == 0 || slices.Contains(paths, ""):
		return fmt.Errorf("no path was given; write . for the current directory, or see %s --help", name)
	}
	return nil
}
