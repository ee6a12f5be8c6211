package engine

import (
	"context"
	"iter"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/summary"
	"github.com/rapidread/rapidread/internal/query/match"
)

// A piece is the lines of a task, and what the sink has gathered from them.
type piece struct {
	task task
	chunk.Chunk
	buffer *chunk.Buffer
	err    error

	lines int64 // 0 in a search that only counts
	first int64 // the number of the first line, known when the piece is taken

	count  int64
	hits   []hit
	events []event
	part   *summary.Part
}

// A hit is a selected line. Its offsets are in the text.
type hit struct {
	start, end, next     int64
	matchStart, matchEnd int64
	index                int64 // among the piece's lines
	lineTime
}

func (f *file) read(ctx context.Context, t task) *piece {
	p := &piece{task: t, buffer: chunk.NewBuffer()}
	if t.counted > 0 {
		return p
	}
	if p.Chunk, p.err = p.buffer.ReadText(ctx, f.text, t.Range); p.err == nil && p.Long != nil {
		f.readTo.Store(p.Next())
	}
	return p
}

func (p *piece) release() {
	p.buffer.Release()
	if p.part != nil {
		p.part.Release()
	}
}

func (p *piece) size() int64 {
	if p.Empty() {
		return 0
	}
	return p.Next() - p.Offset
}

// text returns a hit's line, or nil if it is too long to be in memory.
func (p *piece) text(h hit) []byte {
	if h.end > p.Offset+int64(len(p.Body)) {
		return nil
	}
	return p.Body[h.start-p.Offset : h.end-p.Offset]
}

func (p *piece) line(h hit) lines.Line {
	return lines.Line{Number: p.first + h.index, Start: h.start, End: h.end, Next: h.next, Text: p.text(h), TextStart: h.start}
}

// selected yields the piece's selected lines in the text's order. A failure goes to p.err.
func (f *file) selected(ctx context.Context, p *piece) iter.Seq[hit] {
	return func(yield func(hit) bool) {
		m := f.pattern.Matcher()
		defer m.Release()
		times := pieceTimes{file: f, piece: p}
		index, counted := int64(0), 0
		for from := 0; from < len(p.Body); {
			found, ok := m.Find(ctx, p.Body, from)
			if !ok {
				break
			}
			if found.Start > counted {
				index += int64(scan.CountNewlines(p.Body[counted:found.Start]))
			}
			h := hit{
				start: p.Offset + int64(found.Start), end: p.Offset + int64(found.End), next: p.Offset + int64(found.Next),
				matchStart: p.Offset + int64(found.MatchStart), matchEnd: p.Offset + int64(found.MatchEnd), index: index,
			}
			from, counted, index = found.Next, found.Next, index+1
			if !f.timeLines || times.admit(ctx, &h, p.Body[found.Start:found.End]) {
				if !yield(h) {
					return
				}
			} else if p.err != nil {
				return
			}
		}
		if h, ok := f.longHit(ctx, m, &times); ok {
			h.index = index + int64(scan.CountNewlines(p.Body[counted:]))
			yield(h)
		}
	}
}

func (f *file) longHit(ctx context.Context, m *match.Matcher, times *pieceTimes) (h hit, ok bool) {
	p := times.piece
	if p.Long == nil {
		return h, false
	}
	scratch := chunk.NewBuffer()
	defer scratch.Release()
	h = hit{start: p.Long.Start, end: p.Long.End, next: p.Long.Next}
	h.matchStart, h.matchEnd, ok, p.err = m.LongLine(ctx, f.text, h.start, h.end, scratch.Bytes)
	if ok && f.timeLines {
		var head []byte
		head, p.err = f.head(h)
		ok = p.err == nil && times.admit(ctx, &h, head)
	}
	return h, ok
}

// head reads as much of a line as can tell its time.
func (f *file) head(h hit) ([]byte, error) {
	head := make([]byte, min(h.end-h.start, logs.ParseBytes))
	if n, err := f.text.ReadAt(head, h.start); n < len(head) {
		return nil, err
	}
	return head, nil
}

// count returns the number of the piece's selected lines, or limit if that is set and less.
func (f *file) count(ctx context.Context, p *piece, limit int64) (n int64) {
	if p.task.counted > 0 {
		return p.task.counted
	}
	if limit == 0 && !f.timeLines && p.Long == nil {
		m := f.pattern.Matcher()
		defer m.Release()
		return int64(m.Count(ctx, p.Body))
	}
	if p.Long == nil && f.countsPeriod() {
		return f.countPeriod(ctx, p)
	}
	return f.countEach(ctx, p, limit)
}

func (f *file) countEach(ctx context.Context, p *piece, limit int64) (n int64) {
	for range f.selected(ctx, p) {
		if n++; n == limit {
			break
		}
	}
	return n
}

// countsPeriod reports whether the search asks only how many lines lie between two times.
func (f *file) countsPeriod() bool {
	return f.Mode != ModeLines && f.MaxPerFile == 0 && f.times != nil && f.period.Bounded() && len(f.Terms)+len(f.Also)+len(f.Without) == 0
}

// countPeriod counts the lines between two times. Finding the span of a run of lines is far cheaper
// than timing each, and most runs lie wholly inside or outside.
func (f *file) countPeriod(ctx context.Context, p *piece) (n int64) {
	for at := 0; at < len(p.Body) && p.err == nil; {
		end := scan.NextLine(p.Body, min(at+tuning.BlockBytes/4, len(p.Body)-1))
		some := piece{Chunk: chunk.Chunk{Body: p.Body[at:end], Offset: p.Offset + int64(at)}}
		switch span, _, _, inherits := f.times.format.SpanOf(some.Body); {
		case !inherits && f.times.Covers(span):
			n += some.Lines()
		case inherits || f.times.Overlaps(span):
			n += f.countEach(ctx, &some, 0)
		}
		at, p.err = end, some.err
	}
	return n
}
