package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/logs/template"
	"github.com/rapidread/rapidread/internal/logs/where"
)

// Stats computes statistics over the entries that req selects, in bounded memory.
func (e *Engine) Stats(ctx context.Context, req api.Request, opt api.StatsOptions) (*api.Table, error) {
	began := time.Now()
	job, err := api.NewStatsJob(req, opt, began)
	if err != nil {
		return nil, err
	}
	table := job.Plan.NewTable()
	report, timedOut, err := e.aggregate(ctx, job, table, began)
	recounts := table.Dropped() && !timedOut && req.Pipe == nil
	if err == nil && recounts {
		table.Recount()
		scanned := report.Stats.BytesScanned
		report, timedOut, err = e.aggregate(ctx, job, table, began)
		report.Stats.BytesScanned += scanned
	}
	if err != nil {
		return nil, err
	}
	if i := slices.Index(job.Plan.GroupBy, where.Template); i >= 0 {
		table.Rename(i, template.Join)
	}
	result := job.Result(table, report)
	if timedOut {
		result.Notify("The time ran out, so this covers only a part; narrow the range, or raise timeout_ms.")
	} else {
		e.explainStats(ctx, job, table.Tally(aggregate.Current), result)
	}
	if table.Dropped() && !recounts {
		result.Notify("The entries could be read only once, so a row may lack those from before its group was kept.")
	}
	result.Stats.Elapsed = time.Since(began)
	return result, nil
}

// aggregate scans each side of the job once.
func (e *Engine) aggregate(ctx context.Context, job *api.StatsJob, table *aggregate.Table, began time.Time) (report api.Report, timedOut bool, err error) {
	// A baseline that cannot be opened fails the call before the long scan, not after it.
	var scopes []*pipeline.Scope
	defer func() {
		for _, scope := range scopes {
			scope.Close()
		}
	}()
	for _, req := range job.Requests {
		if req.Timeout > 0 {
			req.Timeout = max(req.Timeout-time.Since(began), 1)
		}
		req.Scope = cmp.Or(req.Scope, api.ScopeEntry)
		scope, err := e.openUnpagedAt(ctx, req, began)
		if err != nil {
			return report, false, err
		}
		scopes = append(scopes, scope)
	}
	for i, scope := range scopes {
		side := aggregate.Side(i)
		if err := collect.Aggregate(scope, job.Plan, table, side, job.Lead*time.Duration(i)); err != nil {
			return report, false, err
		}
		timedOut = timedOut || scope.TimedOut()
		if side == aggregate.Baseline {
			report.Include(scope.FinalReport())
			continue
		}
		if table.Tally(side).Entries == 0 && !timedOut {
			scope.ExplainNoMatch()
		}
		report = scope.FinalReport()
	}
	return report, timedOut, nil
}

// explainStats gives the reasons for a zero or a column of nulls.
func (e *Engine) explainStats(ctx context.Context, job *api.StatsJob, tally *aggregate.Tally, result *api.Table) {
	req := job.Requests[aggregate.Current]
	e.explainConditions(ctx, req, tally.Entries == 0, &result.Report)
	if tally.Entries == 0 {
		if result.Notice == "" {
			result.Notify("No entry was selected.")
		}
		return
	}
	sample := sync.OnceValue(func() *collect.FieldSample { return e.sampleFields(ctx, req, sampledPerFile, sampledEntries) })
	for i, name := range job.Plan.Fields {
		if tally.Absent[i] == tally.Entries {
			notifyUnknownField(&result.Report, "selected entry", name, req.Extract, sample())
		} else if tally.Absent[i]+tally.NotNumeric[i] == tally.Entries {
			notifyNotNumeric(&result.Report, name, sample())
		}
	}
}
