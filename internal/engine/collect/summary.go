package collect

import (
	"context"

	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// A summarizer gives the selected entries to one side of a summary.
type summarizer struct {
	summary *summary.Summary
	side    summary.Side
}

// Summarize adds the selected entries to one side of s.
func Summarize(scope *pipeline.Scope, s *summary.Summary, side summary.Side) error {
	return pipeline.Run(scope, summarizer{s, side})
}

func (summarizer) Needs() pipeline.Needs { return pipeline.Needs{Entries: true} }

func (s summarizer) ScanChunk(ctx context.Context, c *pipeline.Chunk) (part *summary.Part) {
	for selected := range c.Entries(ctx) {
		if part == nil {
			part = s.summary.NewPart(s.side, c.File.Path(), c.File.Clock())
		}
		if selected.New {
			part.Add(selected.Entry, int64(selected.Entry.Index()), selected.Lines())
		} else if s.side == summary.Selected {
			stamp, timed := c.Stamp(ctx, selected)
			part.AddLines(selected.Lines(), stamp, timed)
		}
	}
	if part != nil {
		part.Finish()
	}
	return part
}

func (s summarizer) Merge(c *pipeline.Chunk, part *summary.Part) (pipeline.Step, error) {
	if part != nil {
		s.summary.Merge(part, c.FirstLine)
	}
	return pipeline.Continue, nil
}

func (summarizer) EndFile(*pipeline.File) (pipeline.Step, error) { return pipeline.Continue, nil }
