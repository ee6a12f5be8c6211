// Package chunk divides text among tasks by byte range without splitting a line.
//
// A range owns the lines that start in it. Ranges can therefore be laid on a fixed grid and read
// in any order, with no pass to find line ends first.
package chunk

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/lines"
)

// A Range is the lines that start at or after From and before To.
type Range struct {
	From, To int64
	Aligned  bool // a line is known to start at From
}

// A Chunk is the lines of a Range.
type Chunk struct {
	// Body holds whole lines with their terminators, and begins at Offset in the text.
	Body   []byte
	Offset int64
	// Long, if set, is one more line that did not fit in the buffer. It has no Text or Number.
	Long *lines.Line
	// AtEnd says that the text ends with these lines, or before them.
	AtEnd bool
}

// Empty reports whether no line starts in the range.
func (c Chunk) Empty() bool { return len(c.Body) == 0 && c.Long == nil }

// Next returns the offset that follows the chunk's last line.
func (c Chunk) Next() int64 {
	if c.Long != nil {
		return c.Long.Next
	}
	return c.Offset + int64(len(c.Body))
}

// Lines counts the chunk's lines.
func (c Chunk) Lines() int64 {
	n := int64(scan.CountNewlines(c.Body))
	if c.Long != nil || len(c.Body) > 0 && c.Body[len(c.Body)-1] != '\n' {
		n++
	}
	return n
}

// A Buffer is the memory of one task: room for a range and the rest of its last line.
type Buffer struct{ Bytes []byte }

var buffers sync.Pool

// NewBuffer returns a pooled buffer for ranges of up to 1.5 times tuning.ChunkBytes.
func NewBuffer() *Buffer {
	size := max(2*tuning.ChunkBytes, 128)
	if b, ok := buffers.Get().(*Buffer); ok && len(b.Bytes) == size {
		return b
	}
	return &Buffer{make([]byte, size, size+cacheLine)}
}

// Release gives the buffer back. The Body of a chunk read into it must not be used any more.
func (b *Buffer) Release() { buffers.Put(b) }

const cacheLine = 64

// alignedWith returns the empty buffer, at the same place in a cache line as offset has in its file.
// On AMD's Zen 3 and 4 the kernel copies four times more slowly to a place that lies a few bytes
// further into its page than the source does, which is just what reading from From-1 would ask for.
func (b *Buffer) alignedWith(offset int64) []byte {
	skew := min(int(offset%cacheLine), cap(b.Bytes)-len(b.Bytes))
	return b.Bytes[skew : skew : skew+len(b.Bytes)]
}

// firstReach is how far past a range the first read goes in the hope of ending its last line.
const firstReach = 1 << 10

// cut returns the lines of a range of text that is already in memory.
func cut(text []byte, r Range) Chunk {
	lineStart := func(at int64) int64 {
		if at < int64(len(text)) {
			if i := bytes.IndexByte(text[at-1:], '\n'); i >= 0 {
				return at + int64(i)
			}
		}
		return int64(len(text))
	}
	from := min(r.From, int64(len(text)))
	if !r.Aligned {
		from = lineStart(r.From)
	}
	to := max(lineStart(r.To), from)
	return Chunk{Body: text[from:to], Offset: from, AtEnd: to == int64(len(text))}
}

// Read returns the lines of a range that is not empty.
func (b *Buffer) Read(ctx context.Context, text io.ReaderAt, r Range) (Chunk, error) {
	base := r.From
	if !r.Aligned {
		base-- // the byte before tells whether a line starts at From
	}
	last := int(r.To-base) - 1 // the line that holds this byte is the range's last
	data, atEnd, err := extend(text, base, b.alignedWith(base), last+firstReach)
	if err != nil {
		return Chunk{}, err
	}
	start := 0
	if !r.Aligned {
		start = bytes.IndexByte(data[:min(last, len(data))], '\n') + 1
		if start == 0 {
			return Chunk{AtEnd: atEnd && len(data) <= last+1}, nil
		}
	}
	c := Chunk{Offset: base + int64(start)}
	for searched := min(last, len(data)); ; {
		if i := bytes.IndexByte(data[searched:], '\n'); i >= 0 {
			end := searched + i + 1
			c.Body, c.AtEnd = data[start:end], atEnd && end == len(data)
			return c, nil
		}
		if atEnd {
			c.Body, c.AtEnd = data[start:], true
			return c, nil
		}
		searched = len(data)
		if searched == cap(data) {
			return withLongLine(ctx, text, c, data[start:])
		}
		data, atEnd, err = extend(text, base, data, len(data)+3*(len(data)-last))
		if err != nil {
			return Chunk{}, err
		}
	}
}

// extend reads until data, which begins at base in text, is size bytes long or full.
func extend(text io.ReaderAt, base int64, data []byte, size int) (extended []byte, atEnd bool, err error) {
	n, err := text.ReadAt(data[len(data):min(size, cap(data))], base+int64(len(data)))
	if errors.Is(err, io.EOF) {
		return data[:len(data)+n], true, nil
	}
	return data[:len(data)+n], false, err
}

// withLongLine finishes a chunk whose last line begins in data and runs on past it.
func withLongLine(ctx context.Context, text io.ReaderAt, c Chunk, data []byte) (Chunk, error) {
	c.Body = data[:scan.LastNewline(data)+1]
	c.Long = &lines.Line{Start: c.Offset + int64(len(c.Body))}
	scratch := NewBuffer()
	defer scratch.Release()
	// Each read repeats one byte, so that a \r is always seen together with its \n.
	for at := c.Offset + int64(len(data)) - 1; ctx.Err() == nil; at += int64(len(data)) - 1 {
		var err error
		data, c.AtEnd, err = extend(text, at, scratch.Bytes[:0], len(scratch.Bytes))
		if err != nil {
			return Chunk{}, err
		}
		if i := bytes.IndexByte(data, '\n'); i >= 0 {
			c.Long.End = at + int64(len(bytes.TrimSuffix(data[:i], []byte{'\r'})))
			c.Long.Next, c.AtEnd = at+int64(i)+1, c.AtEnd && i+1 == len(data)
			return c, nil
		}
		if c.AtEnd {
			c.Long.End, c.Long.Next = at+int64(len(data)), at+int64(len(data))
			return c, nil
		}
	}
	return Chunk{}, ctx.Err()
}

// Grid cuts the lines that start in [from, to) into ranges of about tuning.ChunkBytes. A line
// starts at from.
type Grid struct{ From, To int64 }

// Len returns the number of ranges.
func (g Grid) Len() int64 {
	if g.To <= g.From {
		return 0
	}
	step := int64(tuning.ChunkBytes)
	return max((g.To-g.From-step/2)/step+1, 1) // a short remainder joins the last range
}

// Range returns the i-th range.
func (g Grid) Range(i int64) Range {
	step := int64(tuning.ChunkBytes)
	r := Range{From: g.From + i*step, To: g.To, Aligned: i == 0}
	if i < g.Len()-1 {
		r.To = r.From + step
	}
	return r
}

// Index returns the number of the range in which a line that starts at offset lies.
func (g Grid) Index(offset int64) int64 {
	if offset >= g.To {
		return g.Len()
	}
	return min(max(offset-g.From, 0)/int64(tuning.ChunkBytes), g.Len()-1)
}
