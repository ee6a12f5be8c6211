package product

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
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
	stderr bytes.Buffer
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

// ServeHTTP starts rr-mcp on a free loopback port.
func (s *Sandbox) ServeHTTP(ctx context.Context, root string, flags ...string) (*Server, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	if err := listener.Close(); err != nil {
		return nil, err
	}
	server := s.newServer(ctx, root, append([]string{"--transport", "http", "--host", "127.0.0.1", "--port", port}, flags...))
	server.URL = "http://127.0.0.1:" + port + "/mcp"
	return server, server.start(ctx, func(ctx context.Context) (*mcp.Client, error) {
		for {
			client, err := mcp.OverHTTP(ctx, server.URL)
			if _, notListening := errors.AsType[*net.OpError](err); !notListening || ctx.Err() != nil {
				return client, err
			}
			time.Sleep(20 * time.Millisecond)
		}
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
		return fmt.Errorf("start rr-mcp: %w: %s", err, bytes.TrimSpace(s.stderr.Bytes()))
	}
	s.Memory = proc.Watch(s.PID())
	return nil
}

// PID returns the server's process id.
func (s *Server) PID() int { return s.cmd.Process.Pid }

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
		return fmt.Errorf("rr-mcp: %w: %.4000s", err, bytes.TrimSpace(s.stderr.Bytes()))
	}
	return err
}
