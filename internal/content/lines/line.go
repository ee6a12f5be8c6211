// Package lines reads lines of any length from an io.ReaderAt in bounded memory.
//
// A line ends at \n, and a \r before that is not part of it. The last line needs no terminator.
package lines

import (
	"context"
	"errors"
	"io"
	"sync"
	"unicode/utf8"
)

const (
	defaultMaxBytes = 64 << 10
	// Reads start small, since most callers want a few lines, and double up to a size that
	// still fits the processor's cache.
	firstRead = 4 << 10
	lastRead  = 128 << 10
)

// A Position is the start of a line.
type Position struct{ Offset, Number int64 }

// A Line has its text at [Start, End), and the next line begins at Next.
type Line struct {
	Number, Start, End, Next int64

	Text      []byte // all of the text, or a window on it
	TextStart int64  // the offset of Text
}

// Clipped reports whether Text is only part of the line.
func (l Line) Clipped() bool { return int64(len(l.Text)) < l.End-l.Start }

// Terminated reports whether the line ends in a newline.
func (l Line) Terminated() bool { return l.Next > l.End }

// withHead sets Text from b, which begins with the line or with at least maxBytes of it.
func (l Line) withHead(b []byte, maxBytes int) Line {
	l.TextStart = l.Start
	if length := l.End - l.Start; length <= int64(maxBytes) {
		l.Text = b[:length]
	} else {
		l.Text = WholeChars(b[:maxBytes])
	}
	return l
}

// WholeChars returns b without an unfinished UTF-8 character at its end.
func WholeChars(b []byte) []byte {
	for i := len(b) - 1; i >= max(len(b)-utf8.UTFMax+1, 0); i-- {
		if utf8.RuneStart(b[i]) {
			if !utf8.FullRune(b[i:]) {
				return b[:i]
			}
			break
		}
	}
	return b
}

// AppendValid appends b with U+FFFD in place of each byte that is not UTF-8.
func AppendValid(dst, b []byte) []byte {
	if utf8.Valid(b) {
		return append(dst, b...)
	}
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		dst, b = utf8.AppendRune(dst, r), b[size:]
	}
	return dst
}

// Window clips l to at most maxBytes around a match, on character boundaries.
// It reads r only if l.Text does not hold that window.
func Window(r io.ReaderAt, l Line, matchStart, matchEnd int64, maxBytes int) (Line, error) {
	width := min(int64(orDefault(maxBytes)), l.End-l.Start)
	margin := max(width-(matchEnd-matchStart), 0) / 2
	start := max(min(matchStart-margin, l.End-width), l.Start)

	var window []byte
	if at := start - l.TextStart; at >= 0 && at+width <= int64(len(l.Text)) {
		window = l.Text[at : at+width]
	} else {
		window = make([]byte, width)
		if err := readFull(r, window, start); err != nil {
			return Line{}, err
		}
	}
	if start+width < l.End {
		window = WholeChars(window)
	}
	if start > l.Start {
		for i := 1; i < utf8.UTFMax && len(window) > 0 && !utf8.RuneStart(window[0]); i++ {
			window, start = window[1:], start+1
		}
	}
	l.Text, l.TextStart = window, start
	return l, nil
}

// WithContext returns a view of r whose reads fail once ctx has ended, so that even one endless
// line can be given up.
func WithContext(ctx context.Context, r io.ReaderAt) io.ReaderAt { return contextReader{ctx, r} }

type contextReader struct {
	ctx context.Context
	r   io.ReaderAt
}

func (c contextReader) ReadAt(p []byte, off int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.ReadAt(p, off)
}

func orDefault(maxBytes int) int {
	if maxBytes <= 0 {
		return defaultMaxBytes
	}
	return maxBytes
}

// readFull reads bytes that are known to exist.
func readFull(r io.ReaderAt, p []byte, off int64) error {
	n, err := r.ReadAt(p, off)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}

// A pooled buffer holds the largest read after the kept part of a line of the default size.
var buffers = sync.Pool{New: func() any { return new([lastRead + defaultMaxBytes + 1]byte) }}

func borrow() (buf []byte, giveBack func()) {
	array := buffers.Get().(*[lastRead + defaultMaxBytes + 1]byte)
	return array[:0], func() { buffers.Put(array) }
}
