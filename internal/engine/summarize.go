package engine

import (
	"context"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs"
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
	if opt.MaxPatterns < 0 {
		return nil, fault.New(fault.Range, "MaxPatterns is %d; give 0 for its default", opt.MaxPatterns)
	}
	r, err := e.beginUnpaged(ctx, req)
	if err != nil {
		return nil, err
	}
	defer r.close()
	s := summarizer{summary.New(summary.Options{MaxPatterns: opt.MaxPatterns, Field: opt.Field, MaxLineBytes: r.MaxLineBytes})}
	r.timeLines = true
	if err := r.into(s); err != nil {
		return nil, err
	}
	if r.timedOut {
		r.notify("The time ran out, so this covers only a part; narrow the range, or raise timeout_ms.")
	}
	room := 0
	if r.MaxResultBytes > 0 {
		room = max(r.room("")+r.cursorBytes(""), 1)
	}
	return &Summary{s.Report(room), r.finalReport()}, nil
}

// A summarizer is the sink of Summarize.
type summarizer struct{ *summary.Summary }

func (s summarizer) gather(ctx context.Context, f *file, p *piece) {
	var clock *logs.Clock
	if f.times != nil {
		clock = f.times.Clock
	}
	for h := range f.selected(ctx, p) {
		if p.part == nil {
			p.part = s.NewPart(clock)
		}
		text := p.text(h)
		if text == nil {
			if text, p.err = f.head(h); p.err != nil {
				return
			}
		}
		p.part.Add(text, h.index, h.stamp, h.timing)
	}
}

func (s summarizer) take(f *file, p *piece) (step, error) {
	if p.part != nil {
		s.Merge(p.part, f.name(), p.first)
		p.part = nil
	}
	return goOn, nil
}

func (summarizer) leave(*file) (step, error) { return goOn, nil }
