package pipeline

import (
	"cmp"
	"context"
	"iter"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/terms"
	"github.com/rapidread/rapidread/internal/query/match"
)

// A Hit is a selected line or, in entry scope, the first line of a selected entry. Its offsets are
// in the file's text. If several entries share a line, each hit starts at its own entry.
type Hit struct {
	Start, End, Next     int64
	MatchStart, MatchEnd int64
	Index                int64 // among the chunk's lines
	// The time, for a search that needs times. Lines above a file's first time have none.
	Stamp logs.Stamp
	Timed bool
}

// Hits yields the chunk's selected lines or entries in the text's order. If reading fails it ends
// early, and the search fails.
func (c *Chunk) Hits(ctx context.Context) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		s := c.newSelector(ctx)
		defer s.release()
		if !c.File.settings.query.ByEntry() {
			s.lines(limited(c, yield))
			return
		}
		s.entries(limited(c, func(e *entry.Entry) bool {
			var h Hit
			for line := range e.EachLine() {
				h = HitOf(line)
				break
			}
			if c.File.settings.timesRequired() {
				h.Stamp, h.Timed = e.Stamp()
			}
			return yield(h)
		}))
	}
}

// HitOf describes a line of an entry.
func HitOf(line entry.Line) Hit {
	return Hit{Start: line.Start, End: line.End, Next: line.Next, MatchStart: line.Start, MatchEnd: line.Start, Index: int64(line.Index)}
}

// limited applies the chunk's share of MaxPerFile to what is yielded, and counts it.
func limited[T any](c *Chunk, yield func(T) bool) func(T) bool {
	c.selected = 0
	skip := c.skip
	return func(item T) bool {
		if c.limit == 0 {
			return false
		}
		if skip > 0 {
			skip--
			return true
		}
		c.selected++
		return yield(item) && c.selected != c.limit
	}
}

// Count returns the number of hits that Hits would yield, mostly without finding each.
func (c *Chunk) Count(ctx context.Context) int64 {
	q := c.File.settings.query
	switch {
	case c.task.knownCount > 0:
		c.selected = c.task.knownCount
	case c.counted:
		c.selected = c.limit
	case c.Long == nil && c.limit < 0 && q.Spans == nil && !q.ByEntry() && !q.filtersEntries() && !c.File.settings.timesRequired():
		s := c.newSelector(ctx)
		defer s.release()
		c.selected = int64(s.matcher(q.lineTerms).Count(ctx, c.Body, c.Offset))
		if c.selected > 0 && !s.fileQualifies() {
			c.selected = 0
		}
	case c.Long == nil && c.File.countsPeriod():
		c.selected = c.countPeriod(ctx)
	default:
		c.countHits(ctx)
	}
	return c.selected
}

func (c *Chunk) countHits(ctx context.Context) int64 {
	s := c.newSelector(ctx)
	defer s.release()
	if c.File.settings.query.ByEntry() {
		s.entries(limited(c, func(*entry.Entry) bool { return true }))
	} else {
		s.lines(limited(c, func(Hit) bool { return true }))
	}
	return c.selected
}

// A selector applies the query to one chunk. Its parts are made when first needed.
type selector struct {
	ctx   context.Context
	chunk *Chunk

	terms  *terms.Matcher
	reader *entry.Reader
	filter entryFilter
}

func (c *Chunk) newSelector(ctx context.Context) *selector {
	return &selector{ctx: ctx, chunk: c, filter: entryFilter{file: c.File}}
}

func (s *selector) release() {
	if s.terms != nil {
		s.terms.Release()
	}
	if s.reader != nil {
		s.fail(s.reader.Err())
		s.reader.Release()
	}
	s.filter.release()
}

func (s *selector) fail(err error) { s.chunk.err = cmp.Or(s.chunk.err, err) }

// matcher returns a Matcher of set, which is the selector's until it is next asked for one.
func (s *selector) matcher(set *terms.Set) *terms.Matcher {
	if s.terms != nil {
		s.terms.Release()
	}
	s.terms = set.Matcher(terms.Text{ReaderAt: s.chunk.File.Text, SourceCode: s.chunk.File.isSourceCode(), Entries: s.entryReader})
	return s.terms
}

// entryReader returns a Reader of the chunk, or nil if the search has failed.
func (s *selector) entryReader() *entry.Reader {
	if s.reader == nil {
		log, err := s.chunk.File.Log()
		if err != nil {
			s.fail(err)
			return nil
		}
		s.reader = log.NewReader()
		s.reader.Reset(s.ctx, s.chunk.Chunk)
	}
	return s.reader
}

// lines applies the query's terms to each line, and then the filters of its entry and its file.
func (s *selector) lines(yield func(Hit) bool) {
	c, settings := s.chunk, s.chunk.File.settings
	filtered := settings.timesRequired() || settings.query.filtersEntries()
	find := s.matchLines
	if settings.query.Spans != nil {
		find = s.matchSpans
	}
	find(settings.query.lineTerms, func(h Hit) bool {
		if filtered && !s.admitLine(&h) {
			return c.err == nil
		}
		return s.fileQualifies() && yield(h)
	})
}

// matchLines yields the lines on which the terms hold.
func (s *selector) matchLines(set *terms.Set, yield func(Hit) bool) {
	c, m := s.chunk, s.matcher(set)
	index, counted := int64(0), 0
	more := m.Lines(s.ctx, c.Body, c.Offset, func(found match.Hit) bool {
		if found.Start > counted {
			index += int64(scan.CountNewlines(c.Body[counted:found.Start]))
		}
		h := Hit{
			Start: c.Offset + int64(found.Start), End: c.Offset + int64(found.End), Next: c.Offset + int64(found.Next),
			MatchStart: c.Offset + int64(found.MatchStart), MatchEnd: c.Offset + int64(found.MatchEnd), Index: index,
		}
		counted, index = found.Next, index+1
		return yield(h)
	})
	if !more || c.Long == nil {
		return
	}
	h := Hit{Start: c.Long.Start, End: c.Long.End, Next: c.Long.Next, Index: index + int64(scan.CountNewlines(c.Body[counted:]))}
	var ok bool
	var err error
	h.MatchStart, h.MatchEnd, ok, err = m.Long(s.ctx, *c.Long)
	s.fail(err)
	if ok && c.err == nil {
		yield(h)
	}
}

// admitLine reports whether an entry on a line passes the filters, and gives h the time of the first that does.
func (s *selector) admitLine(h *Hit) bool {
	r, f := s.entryReader(), s.chunk.File
	if r == nil {
		return false
	}
	if !f.settings.query.filtersEntries() {
		if stamp, timed, deep := r.DeepStamp(h.Start); deep {
			h.Stamp, h.Timed = stamp, timed
			s.fail(r.Err())
			return f.inPeriod(stamp, timed)
		}
	}
	e := r.At(h.Start, h.Next)
	if e == nil {
		h.Stamp, h.Timed = r.StampBefore(h.Start)
		s.fail(r.Err())
		return !f.settings.query.filtersEntries() && f.inPeriod(h.Stamp, h.Timed)
	}
	for e != nil && !s.filter.admits(e) {
		e = r.AlsoAt(h.Next)
	}
	if e != nil && f.settings.timesRequired() {
		h.Stamp, h.Timed = e.Stamp()
	}
	s.fail(r.Err())
	return e != nil
}
