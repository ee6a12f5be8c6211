package pipeline

import (
	"context"
	"iter"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/query/match"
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

// A Hit is a selected line. Its offsets are in the file's text.
type Hit struct {
	Start, End, Next     int64
	MatchStart, MatchEnd int64
	Index                int64 // among the chunk's lines
	LineTime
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

// chunks reads a small file on one core. The body of a chunk is valid until the next is read.
func (f *File) chunks(ctx context.Context) iter.Seq[*Chunk] {
	return func(yield func(*Chunk) bool) {
		if text, inMemory := f.Text.Bytes(); inMemory {
			yield(&Chunk{File: f, Chunk: chunk.Chunk{Body: text[f.Text.Start():], Offset: f.Text.Start()}, limit: -1})
			return
		}
		for t := range f.tasks(f.FirstLine(), false) {
			c := f.readChunk(ctx, t)
			more := yield(c)
			c.release()
			if !more {
				return
			}
		}
	}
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

// Hits yields the chunk's selected lines in the text's order. If reading fails it ends early, and
// the search fails.
func (c *Chunk) Hits(ctx context.Context) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		c.selected = 0
		if c.limit == 0 {
			return
		}
		skip := c.skip
		c.findHits(ctx, func(h Hit) bool {
			if skip > 0 {
				skip--
				return true
			}
			c.selected++
			return yield(h) && c.selected != c.limit
		})
	}
}

// findHits applies the query's terms, and then its range of time.
func (c *Chunk) findHits(ctx context.Context, yield func(Hit) bool) {
	m := c.File.settings.query.Pattern.Matcher()
	defer m.Release()
	times, timed := chunkTimes{chunk: c}, c.File.settings.wantsTimes()
	index, counted := int64(0), 0
	for from := 0; from < len(c.Body); {
		found, ok := m.Find(ctx, c.Body, from)
		if !ok {
			break
		}
		if found.Start > counted {
			index += int64(scan.CountNewlines(c.Body[counted:found.Start]))
		}
		h := Hit{
			Start: c.Offset + int64(found.Start), End: c.Offset + int64(found.End), Next: c.Offset + int64(found.Next),
			MatchStart: c.Offset + int64(found.MatchStart), MatchEnd: c.Offset + int64(found.MatchEnd), Index: index,
		}
		from, counted, index = found.Next, found.Next, index+1
		if !timed || times.admit(ctx, &h, c.Body[found.Start:found.End]) {
			if !yield(h) {
				return
			}
		} else if c.err != nil {
			return
		}
	}
	if c.Long == nil {
		return
	}
	if h, ok := c.matchLongLine(ctx, m); ok && (!timed || times.admit(ctx, &h, c.Head(h))) && c.err == nil {
		h.Index = index + int64(scan.CountNewlines(c.Body[counted:]))
		yield(h)
	}
}

func (c *Chunk) matchLongLine(ctx context.Context, m *match.Matcher) (h Hit, ok bool) {
	scratch := chunk.NewBuffer()
	defer scratch.Release()
	h = Hit{Start: c.Long.Start, End: c.Long.End, Next: c.Long.Next}
	h.MatchStart, h.MatchEnd, ok, c.err = m.LongLine(ctx, c.File.Text, h.Start, h.End, scratch.Bytes)
	return h, ok
}

// Count returns the number of lines that Hits would yield, mostly without finding each.
func (c *Chunk) Count(ctx context.Context) int64 {
	switch {
	case c.task.knownCount > 0:
		c.selected = c.task.knownCount
	case c.counted:
		c.selected = c.limit
	case c.Long == nil && c.limit < 0 && !c.File.settings.wantsTimes():
		m := c.File.settings.query.Pattern.Matcher()
		defer m.Release()
		c.selected = int64(m.Count(ctx, c.Body))
	case c.Long == nil && c.File.countsPeriod():
		c.selected = c.countPeriod(ctx)
	default:
		c.countHits(ctx)
	}
	return c.selected
}

func (c *Chunk) countHits(ctx context.Context) int64 {
	c.Hits(ctx)(func(Hit) bool { return true })
	return c.selected
}

// countsPeriod reports whether the search asks only how many lines lie between two times.
func (f *File) countsPeriod() bool {
	q := f.settings.query
	return f.settings.needs.CountOnly && q.MaxPerFile == 0 && f.times != nil && q.period.Bounded() && !q.hasTerms()
}

// countPeriod counts the lines between two times. Finding the span of a run of lines is far cheaper
// than timing each, and most runs lie wholly inside or outside.
func (c *Chunk) countPeriod(ctx context.Context) (n int64) {
	times := c.File.times
	for at := 0; at < len(c.Body) && c.err == nil; {
		end := scan.NextLine(c.Body, min(at+tuning.BlockBytes/4, len(c.Body)-1))
		run := Chunk{File: c.File, Chunk: chunk.Chunk{Body: c.Body[at:end], Offset: c.Offset + int64(at)}, limit: -1}
		switch span, _, _, inherits := times.format.SpanOf(run.Body); {
		case !inherits && times.Covers(span):
			n += run.Lines()
		case inherits || times.Overlaps(span):
			n += run.countHits(ctx)
		}
		at, c.err = end, run.err
	}
	return n
}
