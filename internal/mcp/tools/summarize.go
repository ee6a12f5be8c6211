package tools

import (
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

var summarizeTool = declare("rr.summarize",
	"Start here with an unfamiliar log or directory of logs: levels, a histogram, frequent and rare message templates, and fields. "+
		"Then select the slow or failing entries and set contrast, or give a baseline to see what is new; measure with rr.stats, whose filters and baselines it takes.",
	(*call).summarize)

type summarizeArgs struct {
	filterArgs   `doc:"-"`
	MaxPatterns  int    `arg:"max_patterns" max:"1000" doc:"Rows per list; unset, up to 20 within 8 KB"`
	Field        string `arg:"field" doc:"A field whose values to count"`
	Contrast     bool   `arg:"contrast" doc:"Name the field values that set the selected entries apart"`
	baselineArgs `doc:"-"`
	lineArgs
}

type summarizeResult struct {
	Path string `json:"path"`
	*render.Summary
}

func (c *call) summarize(a *summarizeArgs) (summarizeResult, error) {
	r, err := c.request(&a.filterArgs)
	if err == nil {
		err = c.admit(summarizing, summaryBytes)
	}
	if err != nil {
		return summarizeResult{}, err
	}
	r.Encoding, r.MaxLineBytes = a.Encoding, c.lineBytes(a.lineArgs)
	found, err := c.searcher(&r).Summarize(c.ctx, r, api.SummaryOptions{
		MaxPatterns: a.MaxPatterns, Field: a.Field, Contrast: a.Contrast, Baseline: a.baseline(),
	})
	if err != nil {
		return summarizeResult{}, err
	}
	return summarizeResult{a.Path, render.NewSummary(found, render.SummaryBytes(c.room(pathField, a.Path), a.MaxPatterns))}, nil
}
