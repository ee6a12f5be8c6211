package collect

import (
	"cmp"
	"slices"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

// showEvents makes a page of the first pageSize events, or as many of them as fit. Lines are read
// file by file and in their order there, so that a compressed file is decoded once.
func showEvents(scope *pipeline.Scope, room *Room, events []Event, pageSize int, state *TimelineState, result *api.Result) error {
	count := min(len(events), pageSize)
	order, longest := make([]int, count), ""
	for i, e := range events[:count] {
		order[i] = i
		if len(e.File.Rel) > len(longest) {
			longest = e.File.Rel
		}
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(events[i].File.Rel, events[j].File.Rel), cmp.Compare(events[i].Offset, events[j].Offset))
	})
	matches, sizes, left := make([]api.Match, count), make([]int, count), room.Left(longest)-len(noticePageFull)
	for len(order) > 0 {
		file := events[order[0]].File
		err := scope.WithFile(file.Rel, file.ID, func(f *pipeline.File) (err error) {
			for ; len(order) > 0 && events[order[0]].File.Rel == file.Rel && err == nil; order = order[1:] {
				i := order[0]
				if i >= len(matches) {
					continue
				}
				e := excerpt{file: f, query: scope.Query(), report: room.Report, room: left, mustFit: i == 0}
				matches[i], sizes[i], err = e.buildAt(events[i])
				for room.used += sizes[i]; room.used > left && len(matches) > 1; {
					matches = slices.Delete(matches, len(matches)-1, len(matches))
					room.used -= sizes[len(matches)]
					room.Report.Notify(noticePageFull)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	result.Matches, result.HasMore = matches, len(matches) < len(events)
	if !result.HasMore {
		return nil
	}
	last := events[len(matches)-1]
	state.ShownInstant, state.ShownFirst = last.Instant, last.File.First
	return scope.WithFile(last.File.Rel, last.File.ID, func(f *pipeline.File) (err error) {
		state.Shown, err = f.PositionAt(lines.Position{Offset: last.Offset, Number: last.Line}, 0)
		return err
	})
}

// buildAt finds an event's match again, which also shows that its line is still there.
func (e *excerpt) buildAt(event Event) (api.Match, int, error) {
	if e.query.ByEntry() {
		return e.buildEntry(event.Offset, event.Line)
	}
	for line, err := range e.file.LinesFrom(lines.Position{Offset: event.Offset, Number: event.Line}, e.query.MaxLineBytes) {
		if err != nil {
			return api.Match{}, 0, err
		}
		start, end, found, err := e.file.FindMatch(line.Start, line.Next)
		if err != nil {
			return api.Match{}, 0, err
		}
		if found {
			return e.build(line, start, end)
		}
		break
	}
	return api.Match{}, 0, e.rewritten()
}
