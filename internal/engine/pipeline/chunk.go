package pipeline

import (
	"context"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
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

// Line returns a hit with its line number. It is for Merge.
func (c *Chunk) Line(h Hit) lines.Line {
	line := lines.Line{Number: c.FirstLine + h.Index, Start: h.Start, End: h.End, Next: h.Next, Text: c.Text(h), TextStart: h.Start}
	c.File.long.note(line)
	return line
}

// StartsLine is false for a hit that is known to begin inside a line, as an element of an array may.
func (c *Chunk) StartsLine(h Hit) bool { return c.lineStart(h.Start) == h.Start }
