package tools

import (
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/summary"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

var summarizeTool = declare("rr.summarize",
	"Start here with an unfamiliar log or directory of logs: counts by level, a histogram over time, and the most frequent "+
		"and the rarest message templates, each with a real line. Takes the filters of rr.search.",
	(*call).summarize)

type summarizeArgs struct {
	filterArgs  `doc:"-"`
	MaxPatterns int    `arg:"max_patterns" default:"20" max:"1000"`
	Field       string `arg:"field" doc:"A JSON or key=value name whose values to count"`
	lineArgs
}

// searchReport lets a result embed a render.Report beside another type of that name.
type searchReport = render.Report

type summarizeResult struct {
	Path string `json:"path"`
	summary.Report
	searchReport
}

func (c *call) summarize(a *summarizeArgs) (summarizeResult, error) {
	r, err := c.request(&a.filterArgs)
	if err == nil {
		err = c.admit(summarizing, summaryBytes)
	}
	if err != nil {
		return summarizeResult{}, err
	}
	r.Encoding, r.MaxLineBytes, r.Budget = a.Encoding, c.lineBytes(a.lineArgs), render.SearchBudget(c.room(pathField, a.Path))
	found, err := c.engine.Summarize(c.ctx, r, api.SummaryOptions{MaxPatterns: a.MaxPatterns, Field: a.Field})
	if err != nil {
		return summarizeResult{}, err
	}
	return summarizeResult{a.Path, found.Overview, render.NewReport(&found.Report)}, nil
}
