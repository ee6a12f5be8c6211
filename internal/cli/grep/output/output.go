// Package output writes rr-grep's results: as text for a terminal or a pipe, or as JSON.
package output

import (
	"io"

	"github.com/rapidread/rapidread/internal/engine/api"
)

// A Printer shows results in one format. Lines come between a Begin and an End.
type Printer interface {
	Begin(path string)
	Line(api.Line)
	End()
	// File shows a file that has count selected lines, in place of those lines.
	File(path string, count int64)
	// Finish shows the statistics, if the format has them.
	Finish(Totals)
}

// A Finder returns the ordered ranges of a line's text that match.
type Finder func(text []byte) [][2]int

// flushBytes is what a pipe holds on Linux.
const flushBytes = 64 << 10

// A Buffer gathers output, and keeps the first error in writing it. Printers append to it
// directly, since a call for each field of a line would cost more than the search.
type Buffer struct {
	w     io.Writer
	eager bool
	bytes []byte
	err   error
}

// NewBuffer returns a Buffer on w. An eager one writes each line at once.
func NewBuffer(w io.Writer, eager bool) *Buffer { return &Buffer{w: w, eager: eager} }

// Err returns the error that ended the output, if any has.
func (b *Buffer) Err() error { return b.err }

// Flush writes what has been gathered.
func (b *Buffer) Flush() {
	if b.err == nil && len(b.bytes) > 0 {
		_, b.err = b.w.Write(b.bytes)
	}
	b.bytes = b.bytes[:0]
}

func (b *Buffer) add(text string) { b.bytes = append(b.bytes, text...) }

// settle is called wherever the output may be cut.
func (b *Buffer) settle() {
	if b.eager || len(b.bytes) >= flushBytes {
		b.Flush()
	}
}
