package lines

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
)

// Forward yields the lines of r from a position on, each clipped to its first maxBytes (64 KiB
// if that is not positive). A line's Text is valid until the next step. An error ends the lines.
func Forward(r io.ReaderAt, from Position, maxBytes int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		buf, giveBack := borrow()
		defer giveBack()
		f := forward{r: r, maxBytes: orDefault(maxBytes), buf: buf, end: from.Offset, step: firstRead}
		for at := from; ; {
			line, err := f.lineAt(at)
			if err == nil && line.Next == line.Start || !yield(line, err) || err != nil {
				return
			}
			at = Position{line.Next, line.Number + 1}
		}
	}
}

type forward struct {
	r        io.ReaderAt
	maxBytes int
	buf      []byte // buf[unread:] is the text up to end, less the middle of an overlong first line
	unread   int
	end      int64
	step     int
	eof      bool
}

// lineAt returns a line of no bytes at the end of the text.
func (f *forward) lineAt(at Position) (Line, error) {
	line := Line{Number: at.Number, Start: at.Offset}
	for searched := 0; ; {
		rest := f.buf[f.unread:]
		if i := bytes.IndexByte(rest[searched:], '\n'); i >= 0 {
			i += searched
			line.End = f.end - int64(len(rest)-i)
			line.Next = line.End + 1
			if i > 0 && rest[i-1] == '\r' {
				line.End--
			}
			f.unread += i + 1
			return line.withHead(rest, f.maxBytes), nil
		}
		if f.eof {
			line.End, line.Next = f.end, f.end
			f.unread = len(f.buf)
			return line.withHead(rest, f.maxBytes), nil
		}
		searched = f.compact()
		if err := f.fill(); err != nil {
			return Line{}, err
		}
	}
}

// compact moves the unfinished line to the front, and returns how much of it was kept: what can
// be shown, and its latest byte, which may be a \r.
func (f *forward) compact() int {
	rest := f.buf[f.unread:]
	if len(rest)-1 > f.maxBytes {
		rest[f.maxBytes] = rest[len(rest)-1]
		rest = rest[:f.maxBytes+1]
	}
	if f.unread > 0 {
		copy(f.buf, rest)
	}
	f.buf, f.unread = f.buf[:len(rest)], 0
	return len(rest)
}

func (f *forward) fill() error {
	kept := len(f.buf)
	f.buf = slices.Grow(f.buf, f.step)
	n, err := f.r.ReadAt(f.buf[kept:kept+f.step], f.end)
	f.buf = f.buf[:kept+n]
	f.end += int64(n)
	f.step = min(2*f.step, lastRead)
	f.eof = errors.Is(err, io.EOF)
	if f.eof {
		return nil
	}
	return err
}
