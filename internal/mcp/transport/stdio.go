package transport

// Waking a thread costs as much as a small call does. So the goroutine that reads a request also
// answers it and then reads on, and a call costs one read and one write on one thread. Only if
// the answer takes longer than handoffDelay does a timer start another goroutine to read in its place.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rapidread/rapidread/internal/base/limits"
)

const (
	// handoffDelay is how long a slow call may keep the next request from being read.
	handoffDelay = 5 * time.Millisecond
	// readerBytes is what a pipe holds.
	readerBytes = 64 << 10
	// tailBytes of an oversized request are kept, to find its id.
	tailBytes = 512
	// goneInterval is how often, after end of input, the output is checked for a reader.
	goneInterval = 20 * time.Millisecond
	// stopGrace is how long calls are given to end when the server stops.
	stopGrace = 3 * time.Second
)

// ServeStdio serves one client, a message to a line. At end of input it answers the calls in
// flight and returns. If ctx ends, or nobody reads out any more, it cancels them instead.
// A read from in may outlast it.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	c := s.newConn(ctx, func(line []byte) error {
		_, err := out.Write(line)
		return err
	})
	if s.setRoots != nil {
		c.roots = &rootList{conn: c}
	}
	r := &stdioReader{conn: c, in: bufio.NewReaderSize(in, readerBytes), ended: make(chan error, 1)}
	go r.read()
	var err error
	select {
	case <-c.ctx.Done():
	case err = <-r.ended:
		go closeWhenGone(c, out)
		c.drain(c.ctx)
	}
	c.disconnect()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	c.drain(grace)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot read standard input: %w", err)
	}
	return nil
}

// closeWhenGone tells a client that has exited from one that only closed its end of the input.
func closeWhenGone(c *conn, out io.Writer) {
	ticker := time.NewTicker(goneInterval)
	defer ticker.Stop()
	for !readerGone(out) {
		select {
		case <-ticker.C:
		case <-c.ctx.Done():
			return
		}
	}
	c.disconnect()
}

// A stdioReader is used by one goroutine at a time.
type stdioReader struct {
	conn  *conn
	in    *bufio.Reader
	ended chan error
}

func (r *stdioReader) read() {
	var handoff *time.Timer
	for r.conn.ctx.Err() == nil {
		line, err := r.nextLine()
		var answer func()
		if len(bytes.TrimSpace(line)) > 0 {
			answer = r.conn.receive(line)
		}
		switch {
		case answer == nil:
		case err != nil || r.in.Buffered() > 0 || r.conn.unanswered() > 1:
			go answer() // this client does not wait for one answer before it asks again
		default:
			if handoff == nil {
				handoff = time.AfterFunc(handoffDelay, r.read)
			} else {
				handoff.Reset(handoffDelay)
			}
			answer()
			if !handoff.Stop() {
				return
			}
		}
		if err != nil {
			r.ended <- err
			return
		}
	}
}

// nextLine returns a line that is valid until the next call. It refuses an oversized one itself,
// and returns nothing of it.
func (r *stdioReader) nextLine() ([]byte, error) {
	part, err := r.in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return bytes.TrimPrefix(part, []byte("\ufeff")), err // PowerShell starts a pipe with a BOM
	}
	line := bytes.Clone(part)
	for errors.Is(err, bufio.ErrBufferFull) && len(line) <= limits.RequestBytes+len("\r") {
		part, err = r.in.ReadSlice('\n')
		line = append(line, part...)
	}
	if !errors.Is(err, bufio.ErrBufferFull) && len(bytes.TrimRight(line, "\r\n")) <= limits.RequestBytes {
		return line, err
	}
	tail := bytes.Clone(line[len(line)-tailBytes:])
	for errors.Is(err, bufio.ErrBufferFull) {
		part, err = r.in.ReadSlice('\n')
		tail = append(tail, part...)
		tail = tail[:copy(tail, tail[len(tail)-tailBytes:])]
	}
	r.conn.send(appendError(nil, oversizedID(line[:readerBytes], tail), mcp.INVALID_REQUEST, tooLargeText))
	return nil, err
}
