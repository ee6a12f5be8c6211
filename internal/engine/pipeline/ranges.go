package pipeline

import (
	"iter"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// extents yields the parts of the text that may hold a selected line, from a line start onwards
// or, in reverse, backwards.
func (f *File) extents(from lines.Position, reverse bool) iter.Seq2[segment.Extent, error] {
	candidates := f.walkExtents(from, reverse, f.settings.query.blocks, true)
	if !reverse {
		return f.widened(candidates, from, false)
	}
	return f.widened(func(yield func(segment.Extent) bool) {
		// An entry that starts before from may have its match after it, in a block that is not asked about.
		if f.fileIndex == nil || yield(segment.Extent{Start: from, End: from}) {
			candidates(yield)
		}
	}, f.FirstLine(), true)
}

// walkExtents yields the blocks that filter lets through and, with byTime, that the search's times do.
func (f *File) walkExtents(from lines.Position, reverse bool, filter *segment.Filter, byTime bool) iter.Seq[segment.Extent] {
	scope := segment.Extent{Start: from, End: lines.Position{Offset: chunk.Endless}}
	if size, known := f.Text.Size(); known {
		scope.End.Offset = size
	}
	if reverse {
		scope = segment.Extent{Start: f.FirstLine(), End: from}
	}
	return func(yield func(segment.Extent) bool) {
		clipped := func(e segment.Extent) bool {
			if e.Start.Offset < scope.Start.Offset {
				e.Start, e.Counted = scope.Start, false
			}
			if e.End.Offset > scope.End.Offset {
				e.End, e.Counted = scope.End, false
			}
			return e.Start.Offset >= e.End.Offset || yield(e)
		}
		end, indexed := f.fileIndex.End()
		if !indexed {
			clipped(scope)
			return
		}
		tail := func() bool { return f.fileIndex.Whole || clipped(segment.Extent{Start: end, End: scope.End}) }
		if reverse && !tail() {
			return
		}
		walk := segment.Walk{Filter: filter, From: scope.Start.Offset, To: scope.End.Offset, Reverse: reverse}
		if byTime {
			walk.Wanted = f.wantedTimes()
		}
		if walk.Wanted != nil && f.countsPeriod() {
			// The head may hold lines from before the first time, which no span tells of.
			walk.Counted = func(b segment.Block) bool { return b.Start.Offset >= f.log.timedFrom && f.Clock().Covers(b.Span) }
		}
		for e := range f.fileIndex.Extents(walk) {
			if !clipped(e) {
				return
			}
		}
		if !reverse {
			tail()
		}
	}
}

// wantedTimes returns nil unless blocks can be ruled out by their times.
func (f *File) wantedTimes() func(logs.Span) bool {
	if !f.settings.timesRequired() || !f.log.timed || f.log.file.SpanID() == 0 || f.fileIndex.TimeFormat != f.log.file.SpanID() {
		return nil
	}
	bounded, window := f.settings.query.period.Bounded(), f.settings.needs.TimeWindow
	if f.settings.query.MaxPerFile > 0 {
		window = nil // the limit counts lines outside the window too
	}
	return func(s logs.Span) bool {
		return (!bounded || f.Clock().Overlaps(s)) && (window == nil || s.Empty() || window(f.Clock().Bounds(s)))
	}
}
