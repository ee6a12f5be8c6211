package collect

// Where the index cannot prune by time, each page of a timeline would cost a scan of everything. So
// a search that is being paged collects more events than its page needs, and later pages take them
// from there. Those scan only the files that have changed, so their answers are the same.

import (
	"slices"

	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

const (
	// maxAhead bounds the events that are kept between pages: 16 MiB.
	maxAhead = 1 << 19
	// aheadGrowth is how many times as many events each scan collects as the one before.
	aheadGrowth = 8
)

// A ReadAhead is the events that follow a page. A cursor does not need it, and does not hold it.
type ReadAhead struct {
	events []Event
	all    bool // no event follows them
	run    *pipeline.PastRun
	// nextKeep is how many events to collect once these are used up.
	nextKeep int
}

// suffices reports whether a page can be made of the events, if no file has changed.
func (a *ReadAhead) suffices(pageSize int) bool {
	return a != nil && a.run != nil && (a.all || len(a.events) > pageSize)
}

// newReadAhead keeps the events of a full scan that collected at most keep.
func newReadAhead(scope *pipeline.Scope, events []Event, keep int) *ReadAhead {
	a := &ReadAhead{events: events, all: len(events) < keep, run: scope.AsPastRun(), nextKeep: min(keep*aheadGrowth, maxAhead)}
	// If little was pruned, collecting more costs the next scan little more.
	if stats := scope.Report().Stats; 2*stats.BytesScanned >= stats.BytesTotal {
		a.nextKeep = maxAhead
	}
	return a
}

// refreshed replaces the events of the files that have changed with those that t has found in them.
func (a *ReadAhead) refreshed(scope *pipeline.Scope, t *timeline) *ReadAhead {
	if scope.AllUnchanged(a.run) {
		return a
	}
	unchanged := map[*EventFile]bool{}
	events := slices.DeleteFunc(slices.Clone(a.events), func(e Event) bool {
		if _, known := unchanged[e.File]; !known {
			unchanged[e.File] = scope.Unchanged(a.run, e.File.Rel)
		}
		return !unchanged[e.File]
	})
	next := &ReadAhead{run: scope.AsPastRun(), nextKeep: a.nextKeep}
	if 2*len(events) < len(a.events) {
		next.run, next.nextKeep = nil, 0 // files that keep changing are not worth reading ahead in
	}
	for _, e := range t.events {
		if a.all || t.compare(e, a.events[len(a.events)-1]) <= 0 {
			events = append(events, e)
		}
	}
	next.events = t.earliest(events)
	next.all = a.all && len(next.events) < t.keep
	return next
}
