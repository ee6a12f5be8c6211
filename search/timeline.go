package search

// Lines may be out of order within a file, so no file can be merged as a sorted run. Each page
// instead scans for the few best lines after the last one shown. The worst of those bounds the
// rest of the scan, and the index rules out the blocks beyond either end.

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/chunk"
	"github.com/rapidread/rapidread/internal/lines"
	"github.com/rapidread/rapidread/internal/osfile"
	"github.com/rapidread/rapidread/internal/summary"
)

const (
	// maxCarried bounds the events in a cursor, and so the page that follows a timeout.
	maxCarried = defaultMatches + 1
	// maxShownFiles bounds the files that are open while a page is written.
	maxShownFiles = 8
)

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
	page
	best []event
	keep int
	// bound is the instant past which a line cannot be among the best.
	bound atomic.Int64

	open map[string]*file
}

func (r *run) timeline(result *Result) error {
	t := &timeline{page: page{run: r, matches: []Match{}}, best: r.carried, keep: min(r.MaxMatches, unlimited/2) + 1}
	if r.capacity > 0 {
		t.keep = min(t.keep, r.capacity)
	}
	if t.bound.Store(math.MaxInt64); r.Reverse {
		t.bound.Store(math.MinInt64)
	}
	t.best = t.trim(t.best)
	err := r.into(t)
	switch {
	case err != nil:
	case r.timedOut:
		// An earlier line may lie in what is left, so none can be shown yet.
		r.capacity = min(t.keep, maxCarried)
		r.carried = t.best[:min(len(t.best), r.capacity)]
	default:
		r.at, r.carried, r.capacity = position{}, nil, 0
		err = t.show()
	}
	result.Matches = t.matches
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

// show makes a page of the best events. The last of a full set only tells that there are more.
func (t *timeline) show() error {
	defer t.closeFiles()
	shown := 0
	for _, e := range t.best[:min(len(t.best), t.keep-1)] {
		added, err := t.showEvent(e)
		if err != nil {
			return err
		}
		if !added {
			break
		}
		shown++
	}
	if t.hasMore = shown < len(t.best); !t.hasMore {
		return nil
	}
	last := t.best[shown-1]
	f, err := t.fileOf(last)
	if err == nil {
		t.shown.position, err = f.positionAt(lines.Position{Offset: last.offset, Number: last.line})
		t.shown.instant, t.shown.first = last.instant, last.first
	}
	return err
}

func (t *timeline) showEvent(e event) (added bool, _ error) {
	f, err := t.fileOf(e)
	if err != nil {
		return false, err
	}
	m, scratch := t.pattern.Matcher(), chunk.NewBuffer()
	defer m.Release()
	defer scratch.Release()
	for line, err := range lines.Forward(f, lines.Position{Offset: e.offset, Number: e.line}, t.lineBytes()) {
		if err != nil {
			return false, err
		}
		matchStart, matchEnd, ok, err := m.LongLine(t.ctx, f.text, line.Start, line.End, scratch.Bytes)
		if err != nil {
			return false, err
		}
		if !ok {
			break
		}
		return t.add(f, line, matchStart, matchEnd)
	}
	return false, replaced(f)
}

func replaced(f *file) error {
	return osfile.Changed(f.text.Path(), f.text.Stamp(), f.text.Stamp(), "it was replaced or rewritten during the search, so search again")
}

func (t *timeline) fileOf(e event) (*file, error) {
	if f := cmp.Or(t.only, t.open[e.rel]); f != nil {
		return f, nil
	}
	if len(t.open) == maxShownFiles || t.open == nil {
		t.closeFiles()
	}
	f, err := t.grove.openRel(e.rel, nil, nil)
	if err != nil {
		return nil, err
	}
	if t.open[e.rel] = f; f.text.Stamp().ID != e.file {
		return nil, replaced(f)
	}
	return f, f.readTimes()
}

func (t *timeline) closeFiles() {
	for _, f := range t.open {
		f.close()
	}
	t.open = map[string]*file{}
}
