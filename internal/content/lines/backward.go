package lines

import (
	"io"
	"iter"
	"slices"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// Backward yields the lines between floor, where line 1 starts, and before, which is a line's
// start or the end of the text. The nearest comes first. In all else it is like Forward.
func Backward(r io.ReaderAt, floor int64, before Position, maxBytes int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		buf, giveBack := borrow()
		defer giveBack()
		b := backward{r: r, floor: floor, maxBytes: orDefault(maxBytes), buf: buf, start: before.Offset, step: firstRead}
		for at := before; at.Offset > floor; {
			line, err := b.lineBefore(at)
			if !yield(line, err) || err != nil {
				return
			}
			at = Position{line.Start, line.Number}
		}
	}
}

type backward struct {
	r        io.ReaderAt
	floor    int64
	maxBytes int
	buf      []byte // the text from start on
	start    int64
	step     int
	spill    []byte // for a line that buf holds only part of
}

func (b *backward) lineBefore(at Position) (line Line, err error) {
	line = Line{Number: at.Number - 1, Next: at.Offset}
	line.End, err = b.textEnd(line.Next)
	if err != nil {
		return Line{}, err
	}
	line.Start, err = b.lineStart(line.End)
	if err != nil {
		return Line{}, err
	}
	head := b.buf[line.Start-b.start:]
	if want := int(min(line.End-line.Start, int64(b.maxBytes))); len(head) < want {
		b.spill = slices.Grow(b.spill[:0], want)[:want]
		if err := readFull(b.r, b.spill, line.Start); err != nil {
			return Line{}, err
		}
		head = b.spill
	}
	return line.withHead(head, b.maxBytes), nil
}

// textEnd steps back from next over a line terminator, if there is one.
func (b *backward) textEnd(next int64) (int64, error) {
	if b.start > max(next-int64(len("\r\n")), b.floor) {
		if err := b.loadBefore(next); err != nil {
			return 0, err
		}
	}
	text := b.buf[:next-b.start]
	switch n := len(text); {
	case text[n-1] != '\n':
		return next, nil
	case n > 1 && text[n-2] == '\r':
		return next - 2, nil
	}
	return next - 1, nil
}

func (b *backward) lineStart(end int64) (int64, error) {
	for {
		i := scan.LastNewline(b.buf[:end-b.start])
		if i >= 0 || b.start == b.floor {
			return b.start + int64(i) + 1, nil
		}
		end = b.start
		if err := b.loadBefore(end); err != nil {
			return 0, err
		}
	}
}

func (b *backward) loadBefore(end int64) error {
	b.start = max(end-int64(b.step), b.floor)
	b.buf = b.buf[:end-b.start]
	b.step = min(2*b.step, lastRead)
	return readFull(b.r, b.buf, b.start)
}
