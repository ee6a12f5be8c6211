package search

import (
	"context"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// SummaryOptions say what a Summary lists.
type SummaryOptions struct {
	// MaxPatterns is the most rows in each of Patterns, Rare and Values; 0 means 20.
	MaxPatterns int
	// Field is a JSON or key=value name whose commonest values to list.
	Field string
}

// A Summary describes the selected lines.
type Summary struct {
	Overview
	Report
}

type (
	// An Overview holds the number of Lines, their FirstTime and LastTime, their counts by Levels,
	// a Histogram, the most frequent Patterns and the Rare ones, and a field's Values.
	Overview = summary.Report
	// A Bucket is the Count of lines from a Time on, and how many of them are Errors.
	Bucket = summary.Bucket
	// A Pattern is a message Template with its Count, and an Example at FirstLine of Path.
	Pattern = summary.Pattern
	// A Value is one Value of a field, and its Count.
	Value = summary.Value
)

// Summarize describes the lines that req selects, in bounded memory. It takes no Cursor, Mode,
// Order, Reverse or Records.
func (e *Engine) Summarize(ctx context.Context, req Request, opt SummaryOptions) (*Summary, error) {
	s, err := e.engine.Summarize(ctx, req.internal(), api.SummaryOptions(opt))
	if err != nil {
		return nil, err
	}
	return &Summary{s.Overview, newReport(&s.Report)}, nil
}
