package sieve

import (
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
)

// patience is how long a stream must pause before it counts as live. Its time format is then
// taken from the lines so far, since a full sample might be hours away.
const patience = 200 * time.Millisecond

// A sample is the head of a stream, read ahead to learn its time format. It reads as the whole stream.
type sample struct {
	r       io.Reader
	head    []byte
	err     error
	pending chan readResult // of a read that had not returned when the format became clear
}

type readResult struct {
	data []byte
	err  error
}

// detect reads ahead until the format is known, or known to be missing.
func (s *sample) detect() (logs.Format, error) {
	for len(s.head) < logs.SampleBytes && s.err == nil {
		s.startRead()
		select {
		case result := <-s.pending:
			s.finishRead(result)
		case <-time.After(patience):
			if format, err := logs.Detect(s.head[:scan.LastNewline(s.head)+1]); err == nil {
				return format, nil
			}
			s.finishRead(<-s.pending)
		}
	}
	return logs.Detect(s.head)
}

// failure returns what cut the sample short, if anything did.
func (s *sample) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

func (s *sample) blank() bool { return s.err != nil && len(bytes.TrimSpace(s.head)) == 0 }

func (s *sample) startRead() {
	pending, buf := make(chan readResult, 1), make([]byte, logs.SampleBytes)
	s.pending = pending
	go func() {
		n, err := s.r.Read(buf)
		pending <- readResult{buf[:n], err}
	}()
}

func (s *sample) finishRead(result readResult) {
	s.head, s.err, s.pending = append(s.head, result.data...), result.err, nil
}

func (s *sample) Read(p []byte) (int, error) {
	if len(s.head) == 0 && s.pending != nil {
		s.finishRead(<-s.pending)
	}
	switch {
	case len(s.head) > 0:
		n := copy(p, s.head)
		s.head = s.head[n:]
		return n, nil
	case s.err != nil:
		return 0, s.err
	}
	return s.r.Read(p)
}
