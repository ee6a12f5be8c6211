package pipeline

import (
	"context"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
)

// A Chunk is the whole lines that one task has read from a file.
type Chunk struct {
	chunk.Chunk
	File *File
	// FirstLine is the number of its first line. That is known in Merge, and not yet in ScanChunk.
	FirstLine int64

	task      task
	buffer    *chunk.Buffer
	err       error
	lineCount int64 // 0 in a search that only counts

	// Hits passes over the first skip selected lines, and yields at most limit, unless that is negative.
	skip, limit int64
	counted     bool  // the chunk is known to have limit lines to yield
	selected    int64 // the lines that Hits has yielded, or Count has counted
}

func (f *File) readChunk(ctx context.Context, t task) *Chunk {
	c := &Chunk{File: f, task: t, buffer: chunk.NewBuffer(), limit: -1, err: t.err}
	if t.knownCount > 0 || t.err != nil {
		return c
	}
	c.Chunk, c.err = c.buffer.ReadText(ctx, f.Text, t.Range)
	if c.err == nil && c.Long != nil {
		f.longLineEnd.Store(c.Next())
	}
	return c
}

func (c *Chunk) release() { c.buffer.Release() }

func (c *Chunk) hasLines() bool { return !c.Empty() || c.task.knownCount > 0 }

func (c *Chunk) size() int64 {
	if c.Empty() {
		return 0
	}
	return c.Next() - c.Offset
}

// Text returns a hit's line, or nil if that is too long to be in memory.
func (c *Chunk) Text(h Hit) []byte {
	if h.End > c.Offset+int64(len(c.Body)) {
		return nil
	}
	return c.Body[h.Start-c.Offset : h.End-c.Offset]
}

// Head is Text or, for a line that is too long, its first bytes. If those cannot be read it
// returns nil, and the search fails.
func (c *Chunk) Head(h Hit) []byte {
	text := c.Text(h)
	if text == nil {
		text, c.err = c.File.Head(h.Start, h.End)
	}
	return text
}

// Head reads as much of the line at [start, end) as can tell its time.
func (f *File) Head(start, end int64) ([]byte, error) {
	head := make([]byte, min(end-start, logs.ParseBytes))
	if n, err := f.Text.ReadAt(head, start); n < len(head) {
		return nil, err
	}
	return head, nil
}

// Line returns a hit with its line number. It is for Merge.
func (c *Chunk) Line(h Hit) lines.Line {
	line := lines.Line{Number: c.FirstLine + h.Index, Start: h.Start, End: h.End, Next: h.Next, Text: c.Text(h), TextStart: h.Start}
	c.File.long.note(line)
	return line
}

// StartsLine is false for a hit that is known to begin inside a line, as an element of an array may.
func (c *Chunk) StartsLine(h Hit) bool { return c.lineStart(h.Start) == h.Start }
