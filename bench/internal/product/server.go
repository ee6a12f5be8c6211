package product

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/proc"
)

// patience bounds a server's start and its exit.
const patience = 10 * time.Second

// A Server is a running rr-mcp.
type Server struct {
	// Client is a session that lasts as long as the server.
	*mcp.Client
	Memory *proc.Watcher
	// URL is set if the server speaks HTTP.
	URL string

	cmd    *exec.Cmd
	stderr transcript
}

// A transcript can be read while a process writes to it.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	return len(p), nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}

func (s *Sandbox) newServer(ctx context.Context, root string, flags []string) *Server {
	server := &Server{cmd: s.command("rr-mcp", append([]string{"--workspace", root}, flags...)...).Cmd(ctx)}
	server.cmd.Stderr = &server.stderr
	return server
}

// Serve starts rr-mcp on stdio, with root as its workspace.
func (s *Sandbox) Serve(ctx context.Context, root string, flags ...string) (*Server, error) {
	server := s.newServer(ctx, root, flags)
	stdin, err := server.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := server.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return server, server.start(ctx, func(ctx context.Context) (*mcp.Client, error) {
		return mcp.OverStdio(ctx, stdin, stdout)
	})
}

var listeningURL = regexp.MustCompile(`http://127\.0\.0\.1:[0-9]+/mcp`)

// ServeHTTP starts rr-mcp on a loopback port that the server chooses and logs.
func (s *Sandbox) ServeHTTP(ctx context.Context, root string, flags ...string) (*Server, error) {
	server := s.newServer(ctx, root, append([]string{"--transport", "http", "--host", "127.0.0.1", "--port", "0"}, flags...))
	return server, server.start(ctx, func(ctx context.Context) (*mcp.Client, error) {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			if server.URL = listeningURL.FindString(server.stderr.String()); server.URL != "" {
				return mcp.OverHTTP(ctx, server.URL)
			}
		}
		return nil, ctx.Err()
	})
}

func (s *Server) start(ctx context.Context, connect func(context.Context) (*mcp.Client, error)) error {
	if err := s.cmd.Start(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var err error
	if s.Client, err = connect(ctx); err != nil {
		s.kill()
		return fmt.Errorf("start rr-mcp: %w: %s", err, s.stderr.String())
	}
	s.Memory = proc.Watch(s.PID())
	return nil
}

// PID returns the server's process id.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// ErrNoDump means that this system can't make a server list its goroutines.
var ErrNoDump = errors.New("goroutines can't be counted here")

// Goroutines ends the server with the signal on which Go lists them, and returns the function that
// started each, but for the runtime's own. It takes the place of Close.
func (s *Server) Goroutines() ([]string, error) {
	s.Memory.Stop()
	if s.cmd.Process.Signal(syscall.SIGQUIT) != nil {
		s.kill()
		return nil, ErrNoDump
	}
	defer time.AfterFunc(patience, func() { _ = s.cmd.Process.Kill() }).Stop()
	_ = s.cmd.Wait() // reports only the signal
	_, dump, ok := strings.Cut(s.stderr.String(), "SIGQUIT")
	if !ok {
		return nil, fmt.Errorf("rr-mcp listed no goroutines: %.4000s", s.stderr.String())
	}
	var creators []string
	for line := range strings.Lines(dump) {
		if rest, ok := strings.CutPrefix(line, "created by "); ok && !strings.HasPrefix(rest, "runtime.") {
			creators = append(creators, strings.Fields(rest)[0])
		}
	}
	return creators, nil
}

func (s *Server) kill() {
	_ = s.cmd.Process.Kill() // it may have ended by itself
	_ = s.cmd.Wait()         // reports only the kill
}

// Close ends the server. One on stdio must exit cleanly at the end of its input.
func (s *Server) Close() error {
	s.Memory.Stop()
	err := s.Client.Close()
	if s.URL != "" {
		s.kill()
		return err
	}
	timer := time.AfterFunc(patience, func() { _ = s.cmd.Process.Kill() })
	defer timer.Stop()
	if err := s.cmd.Wait(); err != nil {
		return fmt.Errorf("rr-mcp: %w: %.4000s", err, s.stderr.String())
	}
	return err
}
