// Command rr-mcp is Rapidread's MCP server, and its hook for Claude Code.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/internal/base/memory"
	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/version"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/mcp/hook"
	"github.com/rapidread/rapidread/internal/mcp/tools"
	"github.com/rapidread/rapidread/internal/mcp/transport"
)

const (
	// memoryLimit makes the collector work harder before the process nears 256 MiB. Large trees raise it.
	memoryLimit = 200 << 20
	// spareThreads run requests while scans keep every core busy. The system schedules a thread
	// that wakes at once, whereas Go would let the scan use up its 10 ms first.
	spareThreads = 2
	ballastBytes = 8 << 20
)

// ballast is never touched, so it takes no memory. It only spaces out collections, which on a heap
// of a few MiB come every few dozen calls and cost a seventh of each.
var ballast []byte //nolint:unused // only its size matters

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)   // a second signal kills
	signal.Ignore(syscall.SIGPIPE) // a client that has left shows as a failed write
	if err := newCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "rr-mcp:", err)
		return 2
	}
	return 0
}

func newCommand() *cobra.Command {
	var f flags
	root := &cobra.Command{
		Use:   "rr-mcp [ROOT...]",
		Short: "Serve tools that page and search huge files and trees, over the Model Context Protocol",
		Long: `Serve tools that page and search huge files and trees, over the Model Context Protocol.

The tools can read the current directory, and the roots given as arguments, by -w, or else by RR_WORKSPACE.
If none is given, a client on stdio may name its own.
RR_TOKEN is the bearer token for sse and http, and is required when --host is not loopback.`,
		Example:       "  rr-mcp /var/log\n  rr-mcp --transport http --port 8000",
		Version:       version.String(),
		Args:          checkRootArguments,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, roots []string) error {
			f.tools.Workspace.Roots = append(f.tools.Workspace.Roots, roots...)
			return serve(cmd, &f)
		},
	}
	f.declare(root)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return fmt.Errorf("%w; see rr-mcp --help", err) })
	root.AddCommand(&cobra.Command{
		Use:   "hook",
		Short: "Answer Claude Code's PostToolUse event with the Read call that allows an edit",
		// Exit status 2 would block Claude Code, so not even a stray flag is an error.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(cmd *cobra.Command, _ []string) {
			signal.Reset(os.Interrupt, syscall.SIGTERM)
			hook.Run(cmd.InOrStdin(), cmd.OutOrStdout())
		},
	})
	return root
}

// checkRootArguments explains the likely slips. The workspace checks the roots themselves.
func checkRootArguments(_ *cobra.Command, args []string) error {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "~") && !workspace.IsDir(arg) {
			return fmt.Errorf("the argument %q is neither a command nor a directory; each is a root, as with -w, so name a directory that exists. A flag is switched off as --watch=false", arg)
		}
	}
	return nil
}

func serve(cmd *cobra.Command, f *flags) error {
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	options, err := f.options(cmd, log)
	if err != nil {
		return err
	}
	tuneRuntime()
	set, err := tools.Open(options)
	if err != nil {
		return err
	}
	defer set.Close()
	server := transport.New(set, transport.Naming(f.toolNames), log)
	if f.transport == "stdio" {
		if !f.namesRoots {
			if project := os.Getenv("CLAUDE_PROJECT_DIR"); project != "" {
				set.SetClientRoots([]string{project}) // until the client lists its roots
			}
			server.UseClientRoots(set.SetClientRoots)
		}
		return server.ServeStdio(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
	}
	f.http.SSE, f.http.Token = f.transport == "sse", os.Getenv("RR_TOKEN")
	listener, err := f.http.Listen()
	if err != nil {
		return err
	}
	return server.Serve(cmd.Context(), listener, f.http)
}

func tuneRuntime() {
	memory.Limit(memoryLimit)
	ballast = make([]byte, ballastBytes)
	runtime.GOMAXPROCS(parallel.Cores + spareThreads)
}
