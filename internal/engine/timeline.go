package engine

// Lines may be out of order within a file, so no file can be merged as a sorted run. Each page
// instead scans for the few best lines after the last one shown. The worst of those bounds the
// rest of the scan, and the index rules out the blocks beyond either end.

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// maxCarried bounds the events in a cursor, and so the page that follows a timeout.
const maxCarried = defaultMatches + 1

// An event is a selected line's place in time.
type event struct {
	instant int64
	// first is the file's first instant. It puts a rotated file before its successor in a tie.
	first        int64
	rel          string
	offset, line int64
	file         osfile.ID
}

// A timeline is the sink of matching lines in time order.
type timeline struct {
	*run
	best []event
	keep int
	// bound is the instant past which a line cannot be among the best.
	bound atomic.Int64
}

func (r *run) timeline(result *Result) error {
	t := &timeline{run: r, best: r.carried, keep: min(r.MaxMatches, unlimited/2) + 1}
	if r.capacity > 0 {
		t.keep = min(t.keep, r.capacity)
	}
	if t.bound.Store(math.MaxInt64); r.Reverse {
		t.bound.Store(math.MinInt64)
	}
	t.best = t.trim(t.best)
	result.Matches = []Match{}
	err := r.into(t)
	switch {
	case err != nil:
	case r.timedOut:
		// An earlier line may lie in what is left, so none can be shown yet.
		r.capacity = min(t.keep, maxCarried)
		r.carried = t.best[:min(len(t.best), r.capacity)]
	default:
		r.at, r.carried, r.capacity, r.slot, r.passed = position{}, nil, 0, "", nil
		result.Matches, err = t.show()
	}
	return err
}

func (t *timeline) compare(a, b event) int {
	order := cmp.Compare(a.instant, b.instant)
	if order == 0 {
		order = cmp.Or(cmp.Compare(a.first, b.first), comparePaths(a.rel, b.rel), cmp.Compare(a.offset, b.offset))
	}
	if t.Reverse {
		return -order
	}
	return order
}

// wants reports whether a line between the two instants could be among the best.
func (t *timeline) wants(earliest, latest int64) bool {
	resumed := t.shown.stage != atStart
	if t.Reverse {
		return latest >= t.bound.Load() && (!resumed || earliest <= t.shown.instant)
	}
	return earliest <= t.bound.Load() && (!resumed || latest >= t.shown.instant)
}

// trim sorts events, and keeps the best.
func (t *timeline) trim(events []event) []event {
	slices.SortFunc(events, t.compare)
	return events[:min(len(events), t.keep)]
}

func (t *timeline) gather(ctx context.Context, f *file, p *piece) {
	last := event{instant: t.shown.instant, first: t.shown.first, rel: t.shown.rel, offset: t.shown.mark.Offset}
	for h := range f.selected(ctx, p) {
		e := event{instant: f.times.first, first: f.times.first, rel: f.rel, offset: h.start, line: h.index, file: f.text.Stamp().ID}
		if h.timing != summary.Untimed {
			e.instant = f.times.Instant(h.stamp)
		}
		if !t.wants(e.instant, e.instant) || t.shown.stage != atStart && t.compare(e, last) <= 0 {
			continue
		}
		if p.events = append(p.events, e); len(p.events) > 2*t.keep {
			p.events = t.trim(p.events)
		}
	}
}

func (t *timeline) take(_ *file, p *piece) (step, error) {
	for i := range p.events {
		p.events[i].line += p.first
	}
	if len(p.events) > 0 {
		if t.best = t.trim(append(t.best, p.events...)); len(t.best) == t.keep {
			t.bound.Store(t.best[t.keep-1].instant)
		}
	}
	return goOn, nil
}

func (*timeline) leave(*file) (step, error) { return goOn, nil }
