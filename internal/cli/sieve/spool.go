package sieve

import (
	"fmt"
	"os"

	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A spool is one line's text in a temporary file. A stream cannot be read twice, and a line has
// to be shown from its start once a match has turned up at its end.
type spool struct {
	file     *os.File
	size     int64
	lastByte byte
}

func newSpool() (*spool, error) {
	file, err := osfile.CreateUnnamed()
	if err != nil {
		return nil, spoolError(err)
	}
	return &spool{file: file}, nil
}

func spoolError(err error) error {
	return fmt.Errorf("cannot keep a very long line in a temporary file: %w; set TMPDIR to a directory with room", err)
}

func (s *spool) write(text []byte) error {
	if _, err := s.file.Write(text); err != nil {
		return spoolError(err)
	}
	if len(text) > 0 {
		s.size, s.lastByte = s.size+int64(len(text)), text[len(text)-1]
	}
	return nil
}

func (s *spool) dropFinalCR() {
	if s.lastByte == '\r' {
		s.size--
	}
}

// read returns as much of the text from offset on as fits in buf.
func (s *spool) read(buf []byte, offset int64) ([]byte, error) {
	buf = buf[:min(int64(len(buf)), s.size-offset)]
	if _, err := s.file.ReadAt(buf, offset); err != nil {
		return nil, spoolError(err)
	}
	return buf, nil
}

func (s *spool) close() {
	if s != nil {
		_ = s.file.Close() // its content is no longer wanted
	}
}
