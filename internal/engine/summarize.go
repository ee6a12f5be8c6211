package engine

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// Summarize describes the entries that req selects, in bounded memory. A baseline and a contrast
// each take one more scan.
func (e *Engine) Summarize(ctx context.Context, req api.Request, opt api.SummaryOptions) (*api.Summary, error) {
	began := time.Now()
	job, err := api.NewSummaryJob(req, opt, began)
	if err != nil {
		return nil, err
	}
	if opt.Contrast && req.Pipe != nil {
		return nil, fault.New(fault.Argument, "a contrast reads the entries twice, and a pipe can be read only once; save it to a file")
	}
	// A baseline that cannot be opened fails the call before the long scan, not after it.
	scopes := make([]*pipeline.Scope, len(job.Sides))
	for i, side := range job.Sides {
		scopes[i], err = e.openUnpagedAt(ctx, side.Request, began)
		if err != nil {
			return nil, err
		}
		defer scopes[i].Close()
	}
	var report api.Report
	timedOut := false
	for i := 0; i < len(scopes) && !timedOut; i++ {
		scope, side := scopes[i], job.Sides[i].Side
		if err := collect.Summarize(scope, job.Summary, side); err != nil {
			return nil, err
		}
		timedOut = scope.TimedOut()
		switch side {
		case summary.Selected:
			if job.Summary.Entries(side) == 0 && !timedOut {
				scope.ExplainNoMatch()
			}
			report = scope.FinalReport()
		case summary.Earlier:
			report.Include(scope.FinalReport())
		case summary.Unfiltered:
			// It covers the same files, so only its cost and its end are news.
			again := scope.FinalReport()
			report.Complete = report.Complete && again.Complete
			report.Stats.BytesScanned += again.Stats.BytesScanned
		}
	}
	result := job.Result(report, timedOut)
	if !timedOut {
		e.explainConditions(ctx, req, result.Overview.Entries == 0, &result.Report)
	}
	if opt.Field != "" && len(result.Overview.Values) == 0 && result.Overview.Entries > 0 {
		notifyUnknownField(&result.Report, "selected entry", opt.Field, req.Extract, &collect.FieldSample{Names: job.Summary.FieldNames()})
	}
	result.Stats.Elapsed = time.Since(began)
	return result, nil
}
