// Package proc runs other programs and measures their time and memory.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A Command is a program to run to its end.
type Command struct {
	Path string
	Args []string
	Env  []string // added to this process's
	Dir  string
	// Greps is set for programs whose exit status 1 means only that nothing matched.
	Greps bool
}

// Usage is what a run cost.
type Usage struct {
	Elapsed, CPU time.Duration
	// Peak is as Watcher.Peak reports it, and 0 for a run too short to be sampled.
	Peak int64
}

// Cmd prepares the command for a caller that starts it.
func (c Command) Cmd(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Env, cmd.Dir = append(os.Environ(), c.Env...), c.Dir
	cmd.WaitDelay = time.Second // a killed program's children may hold its pipes
	return cmd
}

// Run times the command from before its start to after its exit. Its output goes through a pipe,
// because some greps stop at the first match when they see that it goes to /dev/null.
func (c Command) Run(ctx context.Context, stdout io.Writer) (Usage, error) {
	var stderr bytes.Buffer
	cmd := c.Cmd(ctx)
	cmd.Stdout, cmd.Stderr = struct{ io.Writer }{stdout}, &stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return Usage{}, err
	}
	memory := Watch(cmd.Process.Pid)
	defer memory.Stop()
	err := cmd.Wait()
	usage := Usage{Elapsed: time.Since(start), Peak: memory.Peak()}
	if ctx.Err() != nil {
		return usage, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !c.Greps || exit.ExitCode() != 1) {
		return usage, fmt.Errorf("%s %.200s: %w: %.2000s", c.Path, strings.Join(c.Args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	usage.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return usage, nil
}

// Output runs the command and returns what it printed.
func (c Command) Output(ctx context.Context) ([]byte, Usage, error) {
	var out bytes.Buffer
	usage, err := c.Run(ctx, &out)
	return out.Bytes(), usage, err
}
