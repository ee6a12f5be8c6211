package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
)

// OverStdio opens a session on a server's standard input and output.
func OverStdio(ctx context.Context, toServer io.WriteCloser, fromServer io.Reader) (*Client, error) {
	s := &stdio{toServer: toServer, waiting: map[int64]chan response{}, ended: make(chan struct{})}
	go func() {
		s.cause = s.dispatch(bufio.NewReaderSize(fromServer, 256<<10))
		close(s.ended)
	}()
	return connect(ctx, s)
}

type stdio struct {
	writing  sync.Mutex
	toServer io.WriteCloser

	mu      sync.Mutex
	waiting map[int64]chan response

	ended chan struct{}
	cause error // set before ended closes
}

func (s *stdio) dispatch(r *bufio.Reader) error {
	for {
		line, err := r.ReadBytes('\n')
		if err != nil {
			return err
		}
		var message response
		if err := json.Unmarshal(line, &message); err != nil {
			return fmt.Errorf("it wrote %.200q: %w", line, err)
		}
		if message.Method != "" {
			continue
		}
		s.mu.Lock()
		reply := s.waiting[message.ID]
		delete(s.waiting, message.ID)
		s.mu.Unlock()
		if reply == nil {
			return fmt.Errorf("it answered no open request: %.200s", line)
		}
		reply <- message
	}
}

func (s *stdio) exchange(ctx context.Context, id int64, message []byte) (response, error) {
	reply := make(chan response, 1)
	if id != 0 {
		s.mu.Lock()
		s.waiting[id] = reply
		s.mu.Unlock()
	}
	s.writing.Lock()
	_, err := s.toServer.Write(message)
	s.writing.Unlock()
	if err != nil || id == 0 {
		return response{}, err
	}
	select {
	case r := <-reply:
		return r, nil
	case <-s.ended:
		return response{}, fmt.Errorf("lost the server: %w", s.cause)
	case <-ctx.Done():
		return response{}, ctx.Err()
	}
}

func (s *stdio) close() error { return s.toServer.Close() }
