package engine

import (
	"context"
	"errors"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

// Search returns one page of results.
func (e *Engine) Search(ctx context.Context, req api.Request) (*api.Result, error) {
	state, scope, err := e.openPaged(ctx, req)
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	q, result := scope.Query(), new(api.Result)
	room := &collect.Room{Budget: q.Budget, Report: scope.Report(), CursorBytes: state.cursorBytes}
	switch {
	case q.Mode == api.ModeSymbols:
		return nil, fault.New(fault.CursorDecode, "the cursor belongs to a list of symbols; give it to rr.symbols")
	case q.Mode != api.ModeLines:
		err = collect.Count(scope, room, result)
	case q.Order == api.OrderRelevance:
		err = collect.Relevance(scope, room, &state.ranking, result)
	case q.Order == api.OrderTime:
		state.timeline.Ahead = e.readAheads.take(req.Cursor)
		err = collect.Timeline(scope, room, &state.timeline, result)
		if errors.Is(err, collect.ErrReadAheadSpent) {
			return e.Search(ctx, req)
		}
	default:
		err = collect.Page(scope, room, result)
	}
	if err != nil {
		return nil, err
	}
	if scope.TimedOut() {
		result.HasMore = true
		explainTimeout(scope)
	} else if req.Cursor == "" && isEmpty(result) {
		scope.ExplainNoMatch()
	}
	if req.Cursor == "" && !scope.TimedOut() {
		e.explainSearch(ctx, req, result, scope.Report())
	}
	if result.HasMore && q.FromLine == 0 {
		state.checkpoint = scope.Checkpoint()
		result.Cursor = state.cursor()
		for q.Budget.Room(scope.Report(), len(result.Cursor)) < 0 && state.timeline.Shrink() {
			result.Cursor = state.cursor()
		}
		if state.timeline.Ahead != nil {
			e.readAheads.put(result.Cursor, state.timeline.Ahead)
		}
	}
	result.NextLine, result.Report = nextLine(scope, result.Matches), scope.FinalReport()
	if req.Definitions && req.Cursor == "" && result.HasMore && len(result.Matches) > 0 && !scope.TimedOut() {
		return e.withDefinitions(scope, req, room, result)
	}
	return result, nil
}

// openPaged opens the scope of a search at its start, or where its cursor says.
func (e *Engine) openPaged(ctx context.Context, req api.Request) (*searchState, *pipeline.Scope, error) {
	state := &searchState{request: req, spelling: req.Path, now: time.Now()}
	if req.Cursor != "" {
		if err := state.readCursor(); err != nil {
			return nil, nil, err
		}
	}
	if req.Pipe != nil && (req.Mode != api.ModeCount && req.Mode != api.ModeFiles || req.Cursor != "" || req.Timeout != 0) {
		return nil, nil, fault.New(fault.Argument, "a pipe can be read only once, so it has no pages; stream its lines, or count them")
	}
	if state.ranking.InPart() {
		state.request.Timeout = 0
	}
	q, err := pipeline.Compile(state.request, state.now)
	if err != nil {
		return nil, nil, err
	}
	var scope *pipeline.Scope
	if req.Cursor == "" {
		scope, err = pipeline.Open(ctx, e.caches, q)
	} else {
		scope, err = pipeline.Reopen(ctx, e.caches, q, state.checkpoint, state.markOfSingleFile())
	}
	if err == nil {
		state.request = q.Request
		state.request.Path = scope.Path()
	}
	return state, scope, err
}

func isEmpty(r *api.Result) bool {
	return len(r.Matches)+len(r.Files) == 0 && (r.Total == nil || *r.Total == 0)
}

func explainTimeout(scope *pipeline.Scope) {
	q, report := scope.Query(), scope.Report()
	if q.FromLine == 0 {
		report.Notify("The time ran out; go on with the cursor.")
	}
	if q.Mode == api.ModeCount {
		report.Notify("Each page's total counts that page alone.")
	}
	if scope.Stalled() {
		report.Notify("No line was finished in that time; if the next call gets no further, raise timeout_ms or simplify the regexp.")
	}
}

// nextLine returns the FromLine that goes on after matches.
func nextLine(scope *pipeline.Scope, matches []api.Match) int64 {
	from := max(scope.Query().FromLine, 1)
	switch {
	case scope.TimedOut():
		return max(scope.Reached().Line, from)
	case len(matches) > 0:
		return matches[len(matches)-1].Line.Number + 1
	}
	return from
}
