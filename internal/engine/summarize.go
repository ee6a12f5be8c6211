package engine

import (
	"context"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// Summarize describes the lines that req selects, in bounded memory.
func (e *Engine) Summarize(ctx context.Context, req api.Request, opt api.SummaryOptions) (*api.Summary, error) {
	if opt.MaxPatterns < 0 {
		return nil, fault.New(fault.Range, "MaxPatterns is %d; give 0 for its default", opt.MaxPatterns)
	}
	scope, err := e.openUnpaged(ctx, req)
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	s := summary.New(summary.Options{MaxPatterns: opt.MaxPatterns, Field: opt.Field, MaxLineBytes: req.MaxLineBytes})
	if err := collect.Summarize(scope, s); err != nil {
		return nil, err
	}
	if scope.TimedOut() {
		scope.Report().Notify("The time ran out, so this covers only a part; narrow the range, or raise timeout_ms.")
	}
	room := 0
	if req.Budget.Bytes > 0 {
		room = max(req.Budget.Room(scope.Report(), 0), 1)
	}
	return &api.Summary{Overview: s.Report(room), Report: scope.FinalReport()}, nil
}
