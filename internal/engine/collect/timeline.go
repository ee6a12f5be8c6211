package collect

// Lines may be out of order within a file, so no file can be merged as a sorted run. Each page
// instead scans for the few earliest lines after the last one shown. The latest of those bounds the
// rest of the scan, and the index rules out the blocks beyond either end. In reverse, read
// "latest" for "earliest".

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// MaxCarried bounds the events in a cursor, and so the page that follows a timeout.
const MaxCarried = pipeline.DefaultMatches + 1

// An Event is a selected line's place in time.
type Event struct {
	Instant      int64
	Offset, Line int64
	File         *EventFile
}

// An EventFile is the file that an Event lies in.
type EventFile struct {
	Rel string
	ID  osfile.ID
	// First is the file's first instant. In a tie, it puts a rotated file before its successor.
	First int64
}

// TimelineState is what a search in time order passes from one page to the next.
type TimelineState struct {
	// Shown is the last line that was returned, with its time and the first time of its file.
	Shown                    pipeline.Position
	ShownInstant, ShownFirst int64
	// After a timeout, Carried holds the earliest events that the scan has found, at most Capacity.
	Carried  []Event
	Capacity int
	// Ahead, if set, spares the next page a scan.
	Ahead *ReadAhead
}

// Shrink halves the events that are carried, for a shorter cursor, and reports whether it could.
// The next page is then shorter.
func (s *TimelineState) Shrink() bool {
	if len(s.Carried) <= 2 {
		return false
	}
	s.Capacity = max(len(s.Carried)/2, 2)
	s.Carried = s.Carried[:s.Capacity]
	return true
}

// A timeline collects the earliest matching lines.
type timeline struct {
	reverse      bool
	after        *Event // the last one shown, or nil
	keep         int
	events       []Event
	changedSince *pipeline.PastRun
	// bound is the instant past which a line cannot be among those kept.
	bound atomic.Int64
}

// Timeline fills result with the next matches in time order, and updates state for the page after.
func Timeline(scope *pipeline.Scope, room *Room, state *TimelineState, result *api.Result) error {
	q := scope.Query()
	pageSize := min(q.MaxMatches, api.Unlimited/2)
	if state.Capacity > 0 {
		pageSize = min(pageSize, state.Capacity-1)
	}
	ahead, find := state.Ahead, scanForEvents
	if ahead.suffices(pageSize) {
		find = refreshEvents
	}
	result.Matches, state.Ahead = []api.Match{}, nil
	ahead, err := find(scope, state, ahead, pageSize)
	if err != nil || scope.TimedOut() { // an earlier line may lie in what is left, so none can be shown yet
		return err
	}
	scope.Rewind()
	state.Carried, state.Capacity = nil, 0
	err = showEvents(scope, room, ahead.events, pageSize, state, result)
	ahead.events, state.Ahead = ahead.events[len(result.Matches):], ahead
	return err
}

// scanForEvents scans the scope from its checkpoint on. spent is the last read-ahead, or nil.
func scanForEvents(scope *pipeline.Scope, state *TimelineState, spent *ReadAhead, pageSize int) (*ReadAhead, error) {
	keep := pageSize + 1
	if spent != nil {
		keep = max(keep, spent.nextKeep)
	}
	resumed := scope.Reached().Where != pipeline.Start
	t := newTimeline(scope, state, keep)
	if err := pipeline.Run(scope, t); err != nil {
		return nil, err
	}
	t.trim()
	if scope.TimedOut() {
		state.Capacity = min(keep, MaxCarried)
		state.Carried = t.events[:min(len(t.events), state.Capacity)]
	}
	if resumed { // earlier calls scanned the first files, which may have changed since
		return &ReadAhead{events: t.events}, nil
	}
	return newReadAhead(scope, t.events, keep), nil
}

// ErrReadAheadSpent says that changes to the files have left too little of a ReadAhead for a page.
// The search must be repeated without it.
var ErrReadAheadSpent = errors.New("the events that were read ahead are out of date")

// refreshEvents scans only the files that have changed since ahead was collected.
func refreshEvents(scope *pipeline.Scope, state *TimelineState, ahead *ReadAhead, pageSize int) (*ReadAhead, error) {
	t := newTimeline(scope, state, max(len(ahead.events), pageSize)+1)
	t.changedSince = ahead.run
	if !ahead.all {
		t.bound.Store(ahead.events[len(ahead.events)-1].Instant)
	}
	if err := pipeline.Run(scope, t); err != nil || scope.TimedOut() {
		scope.Rewind()
		return nil, err
	}
	t.trim()
	ahead = ahead.refreshed(scope, t)
	if !ahead.all && len(ahead.events) <= pageSize {
		return nil, ErrReadAheadSpent
	}
	return ahead, nil
}

func newTimeline(scope *pipeline.Scope, state *TimelineState, keep int) *timeline {
	t := &timeline{reverse: scope.Query().Reverse, keep: keep, events: state.Carried}
	if state.Shown.Where != pipeline.Start {
		state.Shown.Rel = scope.CurrentRel(state.Shown)
		file := &EventFile{Rel: state.Shown.Rel, First: state.ShownFirst}
		t.after = &Event{Instant: state.ShownInstant, Offset: state.Shown.Mark.Offset, File: file}
	}
	if t.reverse {
		t.bound.Store(math.MinInt64)
	} else {
		t.bound.Store(math.MaxInt64)
	}
	t.trim()
	return t
}

func (t *timeline) Needs() pipeline.Needs {
	return pipeline.Needs{TimeWindow: t.wants, ChangedSince: t.changedSince}
}

func (t *timeline) compare(a, b Event) int {
	order := cmp.Compare(a.Instant, b.Instant)
	if order == 0 && a.File != b.File {
		order = cmp.Or(cmp.Compare(a.File.First, b.File.First), pipeline.ComparePaths(a.File.Rel, b.File.Rel))
	}
	if order == 0 {
		order = cmp.Compare(a.Offset, b.Offset)
	}
	if t.reverse {
		return -order
	}
	return order
}

// wants reports whether a line between the two instants could be among those kept.
func (t *timeline) wants(earliest, latest int64) bool {
	if t.reverse {
		return latest >= t.bound.Load() && (t.after == nil || earliest <= t.after.Instant)
	}
	return earliest <= t.bound.Load() && (t.after == nil || latest >= t.after.Instant)
}

// earliest sorts events, and drops all but those that can be kept.
func (t *timeline) earliest(events []Event) []Event {
	slices.SortFunc(events, t.compare)
	return events[:min(len(events), t.keep)]
}

func (t *timeline) trim() {
	t.events = t.earliest(t.events)
	if len(t.events) == t.keep {
		t.bound.Store(t.events[t.keep-1].Instant)
	}
}

func (t *timeline) ScanChunk(ctx context.Context, c *pipeline.Chunk) (events []Event) {
	var file *EventFile
	for h := range c.Hits(ctx) {
		if file == nil {
			file = &EventFile{Rel: c.File.Rel(), ID: c.File.Text.Stamp().ID, First: c.File.FirstInstant()}
		}
		e := Event{Instant: file.First, Offset: h.Start, Line: h.Index, File: file}
		if h.Timed {
			e.Instant = c.File.Clock().Instant(h.Stamp)
		}
		if t.wants(e.Instant, e.Instant) && (t.after == nil || t.compare(e, *t.after) > 0) {
			events = append(events, e)
		}
		if len(events) > 2*t.keep {
			events = t.earliest(events)
		}
	}
	return events
}

func (t *timeline) Merge(c *pipeline.Chunk, events []Event) (pipeline.Step, error) {
	had := len(t.events)
	for _, e := range events {
		e.Line += c.FirstLine
		t.events = append(t.events, e)
	}
	// Sorting only when there are enough for a bound, or half as many again, keeps the cost linear.
	if had < t.keep && len(t.events) >= t.keep || len(t.events) > t.keep+t.keep/2 {
		t.trim()
	}
	return pipeline.Continue, nil
}

func (*timeline) EndFile(*pipeline.File) (pipeline.Step, error) { return pipeline.Continue, nil }
