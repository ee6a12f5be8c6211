// Package grep is the rr-grep command: ripgrep's habits on top of Rapidread's engine.
//
// It turns flags into a request, gives each file, directory or pipe to the engine, and prints what comes back.
package grep

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/internal/cli/terminal"
)

const name = "rr-grep"

// The exit statuses.
const (
	exitMatch   = 0
	exitNoMatch = 1
	exitTrouble = 2
)

// streams are a process's standard streams.
type streams struct {
	in io.Reader
	// piped is set when in is a pipe or a file, and so is searched if no path is given.
	piped    bool
	out, err terminal.Output
}

// Main runs the command with the process's arguments and streams, and returns its exit status.
func Main() int {
	postponeCollection()
	spareThread()
	signal.Ignore(syscall.SIGPIPE) // a closed pipe then shows as a failed write, and ends the run quietly
	info, err := os.Stdin.Stat()
	piped := err == nil && info.Mode()&(os.ModeDevice|os.ModeDir) == 0
	args := os.Args[1:]
	if startedAsRipgrep(os.Args[0]) {
		args = append([]string{"--rg"}, args...)
	}
	return execute(context.Background(), args, streams{os.Stdin, piped, terminal.Open(os.Stdout), terminal.Open(os.Stderr)})
}

func execute(ctx context.Context, args []string, std streams) int {
	status := exitMatch
	var o options
	command := &cobra.Command{
		Use:   name + " [flags] PATTERN [PATH...]",
		Short: "Search huge logs and source trees, with their index if they have one",
		Long: `Search files, directories or standard input for a regular expression (Go's syntax).

Compressed and oddly encoded files are read as text. An index built by rr-index makes a
search faster, and never changes its answer. With no PATH, standard input is searched if
it is a pipe or a file, and otherwise the current directory.

The exit status is 0 if a line was selected, 1 if none was, and 2 after an error.`,
		Example: `  rr-grep -i 'timeout after \d+ms' /var/log/app
  rr-grep -w -g '*.go' -g '!*_test.go' ReadAt
  rr-grep --since '2026-03-01 14:05' --until '2026-03-01 14:10' ERROR app.log
  rr-grep --summarize app.log
  rr-grep --where 'status>=500' --group-by route --metrics 'count,p95(took)' app.log
  tail -f app.log | rr-grep -A3 panic`,
		ValidArgsFunction: o.completeArgument,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			o.settle(cmd.Flags())
			status, err = run(ctx, &o, args, std)
			return err
		},
	}
	o.declare(command)
	if hasFlag(args, "--rg") {
		command.SetVersionTemplate(ripgrepVersion + " (imitated by " + name + " {{.Version}})\n")
		configured, err := withRipgrepConfig(args)
		if err != nil {
			std.err.Complain(name, "%v", err)
		}
		args = configured
	}
	if !terminal.Execute(command, args, std.out, std.err, "see "+name+" --help, or put -e before a pattern that starts with a dash") {
		return exitTrouble
	}
	return status
}
