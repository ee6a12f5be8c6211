package collect

import (
	"context"

	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// A summarizer collects levels, times and templates.
type summarizer struct{ summary *summary.Summary }

// Summarize adds the selected lines to s.
func Summarize(scope *pipeline.Scope, s *summary.Summary) error {
	return pipeline.Run(scope, summarizer{s})
}

func (summarizer) Needs() pipeline.Needs { return pipeline.Needs{Times: true} }

func (s summarizer) ScanChunk(ctx context.Context, c *pipeline.Chunk) (part *summary.Part) {
	for h := range c.Hits(ctx) {
		if part == nil {
			part = s.summary.NewPart(c.File.Clock())
		}
		part.Add(c.Head(h), h.Index, h.Stamp, h.Timing)
	}
	return part
}

func (s summarizer) Merge(c *pipeline.Chunk, part *summary.Part) (pipeline.Step, error) {
	if part != nil {
		s.summary.Merge(part, c.File.Path(), c.FirstLine)
	}
	return pipeline.Continue, nil
}

func (summarizer) EndFile(*pipeline.File) (pipeline.Step, error) { return pipeline.Continue, nil }
