package pipeline

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/where"
)

// An entryFilter applies the conditions of a query that are on an entry as a whole. It serves one chunk.
type entryFilter struct {
	file             *File
	judged, levelled bool          // it has seen an entry, and one with a level
	reader           *where.Reader // see fields
}

// admits is the one place where an entry passes or fails those conditions.
func (f *entryFilter) admits(e *entry.Entry) bool {
	q := f.file.settings.query
	if q.level != 0 {
		level := e.Level()
		f.judged, f.levelled = true, f.levelled || level != 0
		if level < q.level {
			return false
		}
	}
	if q.period.Bounded() && !f.file.inPeriod(e.Stamp()) {
		return false
	}
	return len(q.Where) == 0 || f.fields().Admit(e)
}

func (f *entryFilter) release() {
	if f.reader != nil {
		f.reader.Release()
	}
	n := &f.file.settings.notices
	if f.judged {
		n.judged.Store(true)
	}
	if f.levelled {
		n.levelled.Store(true)
	}
}

// entries yields the selected entries that start in the chunk.
func (s *selector) entries(yield func(*entry.Entry) bool) {
	c, q := s.chunk, s.chunk.File.settings.query
	candidates := s.candidateLines()
	if len(candidates) == 0 && c.AtEnd && !c.File.Text.Piped() {
		return
	}
	r := s.entryReader()
	if r == nil {
		return
	}
	r.Reset(s.ctx, c.Chunk)
	m := s.matcher(q.terms)
	bodyEnd, window := c.Offset+int64(len(c.Body)), c.File.window
	// Past the last candidate, only an entry that runs on beyond the body can match.
	candidates = append(candidates, lineRange{bodyEnd, 1 << 62})
	r.SkipTo(max(candidates[0].start, c.lineStart(window.from)))
	for e := r.Next(); e != nil; e = r.Next() {
		if window.excludes(e.Offset()) {
			continue
		}
		for candidates[0].next <= e.Offset() {
			candidates = candidates[1:]
		}
		if candidates[0].start > e.Offset() && candidates[0].start >= e.End() {
			r.SkipTo(candidates[0].start)
			continue
		}
		if !s.filter.admits(e) {
			continue
		}
		if q.hasTerms() {
			ok, err := m.Entry(s.ctx, e)
			if err != nil {
				s.fail(err)
				return
			}
			if !ok {
				continue
			}
		}
		if !yield(e) {
			return
		}
	}
}

// A lineRange is some whole lines of a file's text.
type lineRange struct{ start, next int64 }

// candidateLines returns the lines that hold the first term that an entry must have.
func (s *selector) candidateLines() (found []lineRange) {
	c, q := s.chunk, s.chunk.File.settings.query
	if q.leadingTerms == nil || c.Long != nil {
		return []lineRange{{c.Offset, c.Next()}}
	}
	s.matchLines(q.leadingTerms, func(h Hit) bool {
		if last := len(found) - 1; last >= 0 && found[last].next == h.Start {
			found[last].next = h.Next
		} else {
			found = append(found, lineRange{h.Start, h.Next})
		}
		return true
	})
	return found
}

// lineStart returns where the chunk's line starts that holds offset. In a line that is not in
// memory, that is offset itself.
func (c *Chunk) lineStart(offset int64) int64 {
	at := offset - c.Offset
	if at <= 0 || at > int64(len(c.Body)) {
		return min(offset, c.Next())
	}
	return c.Offset + int64(scan.LastNewline(c.Body[:at])+1)
}

// A Selected is an entry that a search has selected, or that has a selected line.
type Selected struct {
	// Entry is nil for a line that belongs to none, such as the header of a table.
	Entry *entry.Entry
	// New is false if the entry has been yielded before, from this chunk or another, for an earlier line.
	New bool

	lineStart int64 // of the selected line, outside entry scope
	lines     int64
}

// Lines returns how many selected lines it adds.
func (s Selected) Lines() int64 { return s.lines }

// Entries yields the chunk's selected entries or, outside entry scope, the entries of each selected
// line. An Entry is valid until the next is yielded. If reading fails it ends early, and the search fails.
func (c *Chunk) Entries(ctx context.Context) iter.Seq[Selected] {
	return func(yield func(Selected) bool) {
		s := c.newSelector(ctx)
		defer s.release()
		if !c.File.settings.query.ByEntry() {
			s.entriesOfLines(yield)
			return
		}
		lastLine := -1
		s.entries(limited(c, func(e *entry.Entry) bool {
			lines := e.Lines()
			if e.IsElement() {
				if e.Index() == lastLine { // that line has been counted with the entry before
					lines--
				}
				lastLine = e.Index() + e.Lines() - 1
			}
			return yield(Selected{Entry: e, New: true, lines: int64(lines)})
		}))
	}
}

func (s *selector) entriesOfLines(yield func(Selected) bool) {
	c, settings := s.chunk, s.chunk.File.settings
	filtered := settings.timesRequired() || settings.query.filtersEntries()
	var yielded []yieldedEntry
	everyLine := s.selectsEveryLine()
	entriesOf := func(h Hit) bool {
		r := s.entryReader()
		if r == nil {
			return false
		}
		e := r.At(h.Start, h.Next)
		if e == nil {
			return r.Err() == nil && yield(Selected{lineStart: h.Start, lines: 1})
		}
		for lines := int64(1); e != nil; e = r.AlsoAt(h.Next) {
			if filtered && !s.filter.admits(e) {
				continue
			}
			isNew := e.Offset() >= h.Start || !everyLine && !wasYielded(yielded, e.Offset())
			if isNew && len(yielded) == 4*entry.MaxInterleaved {
				yielded = slices.Delete(yielded, 0, 2*entry.MaxInterleaved)
			}
			if isNew || !everyLine && yielded[len(yielded)-1].start != e.Offset() {
				yielded = append(yielded, yieldedEntry{e.Offset(), h.Start})
			}
			isNew = isNew && (e.Offset() >= c.Offset || !s.hasEarlierLine(e))
			if !yield(Selected{Entry: e, New: isNew, lineStart: h.Start, lines: lines}) {
				return false
			}
			lines = 0
		}
		return true
	}
	if everyLine {
		s.everyLine(filtered, yield, entriesOf)
	} else {
		s.lines(limited(c, entriesOf))
	}
}

// A yieldedEntry is where an entry starts, and the line for which it was yielded.
type yieldedEntry struct{ start, line int64 }

func wasYielded(yielded []yieldedEntry, start int64) bool {
	for _, y := range slices.Backward(yielded) {
		if y.start == start || y.line < start-1<<24 {
			return y.start == start
		}
	}
	return false
}

// hasEarlierLine reports whether the terms hold on a line of e that lies before the chunk.
func (s *selector) hasEarlierLine(e *entry.Entry) bool {
	c := s.chunk
	if !c.File.settings.query.lineTermsGiven() {
		return true
	}
	for line := range e.EachLine() {
		if line.Start >= c.Offset {
			break
		}
		if _, _, ok := c.File.matchLine(s.ctx, line.Start, line.Next, &c.err); ok {
			return true
		}
	}
	return false
}

// Stamp returns the time of the selected entry, or the one that a line outside any inherits.
func (c *Chunk) Stamp(ctx context.Context, s Selected) (logs.Stamp, bool) {
	if s.Entry != nil {
		return s.Entry.Stamp()
	}
	selector := c.newSelector(ctx)
	defer selector.release()
	if r := selector.entryReader(); r != nil {
		return r.StampBefore(s.lineStart)
	}
	return logs.Stamp{}, false
}

// entryNotices gathers, on any core, what the report should say about entries.
type entryNotices struct {
	judged, levelled atomic.Bool
	spanCut          atomic.Bool
	clock, override  atomic.Pointer[string]
}

func (*entryNotices) addOnce(slot *atomic.Pointer[string], notice string) {
	if notice != "" {
		slot.CompareAndSwap(nil, &notice)
	}
}

// notifyOfEntries adds those notices to the report.
func (s *Scope) notifyOfEntries() {
	n, q := &s.settings.notices, s.settings.query
	if s.single != nil {
		s.single.noteClock()
	}
	if n.spanCut.Load() {
		s.report.Notify("A multiline match spans at most %d MiB, so a longer one was cut or not found.", limits.MultilineBytes>>20)
	}
	for _, notice := range []*string{n.clock.Load(), n.override.Load()} {
		if notice != nil {
			s.report.Notify("%s", *notice)
		}
	}
	switch {
	case !n.judged.Load() || n.levelled.Load():
	case q.LevelField != "":
		s.report.Notify("No entry that was searched has a level in the field %.60q; check level_field, which minds case.", q.LevelField)
	default:
		s.report.Notify("No entry that was searched has a level, so level selects none; leave it out, or name the field with level_field.")
	}
}

func (f *File) noteClock() {
	if f.log.file != nil {
		f.settings.notices.addOnce(&f.settings.notices.clock, f.log.file.Notice())
	}
}
