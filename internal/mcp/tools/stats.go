package tools

import (
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

var statsTool = declare("rr.stats",
	"Count and measure log entries by field or over time, such as p95(took) by route, or against a baseline. "+
		"rr.summarize lists the fields. Takes the filters of rr.search, which shows the entries.",
	(*call).stats)

type statsArgs struct {
	filterArgs `doc:"-"`
	GroupBy    []string `arg:"group_by" doc:"Up to 4 fields, or @file, @level, @template"`
	Metrics    []string `arg:"metrics" doc:"count (default); sum, min, max, avg, distinct or pNN(field)"`
	Every      string   `arg:"every" doc:"Time bucket, such as 5m"`
	Sort       string   `arg:"sort" doc:"A column; +column rises"`
	Top        int      `arg:"top" default:"20"`
	baselineArgs
	encodingArg
}

type statsResult struct {
	Path string `json:"path"`
	*render.Table
}

func (c *call) stats(a *statsArgs) (statsResult, error) {
	r, err := c.request(&a.filterArgs)
	if err == nil {
		err = c.admit(summarizing, statsBytes(a))
	}
	if err != nil {
		return statsResult{}, err
	}
	r.Encoding = a.Encoding
	table, err := c.searcher(&r).Stats(c.ctx, r, api.StatsOptions{
		Spec:     aggregate.Spec{GroupBy: a.GroupBy, Metrics: a.Metrics, Every: a.Every, Sort: a.Sort, Top: a.Top},
		Baseline: a.baseline(),
	})
	if err != nil {
		return statsResult{}, err
	}
	return statsResult{a.Path, render.NewTable(table, c.room(pathField, a.Path))}, nil
}

// statsBytes is the share of a lane that a call takes. One with groups may fill a whole table, so
// only two of those run at once.
func statsBytes(a *statsArgs) int {
	if len(a.GroupBy) > 0 || a.Every != "" {
		return laneBytes / 2
	}
	return summaryBytes
}
