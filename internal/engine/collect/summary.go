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

func (summarizer) Needs() pipeline.Needs { return pipeline.Needs{Entries: true} }

func (s summarizer) ScanChunk(ctx context.Context, c *pipeline.Chunk) (part *summary.Part) {
	for selected := range c.Entries(ctx) {
		if part == nil {
			part = s.summary.NewPart(c.File.Clock())
		}
		hits, timing := []pipeline.Hit{selected.Line}, summary.Untimed
		if selected.Line.Next == 0 {
			hits = nil
			for line := range selected.Entry.EachLine() {
				hits = append(hits, pipeline.HitOf(line))
			}
		}
		for _, h := range hits[:min(len(hits), int(selected.Lines()))] {
			stamp, timed := c.Stamp(ctx, selected)
			if timed {
				timing = summary.InheritedTime
			}
			if timed && selected.Entry != nil && selected.Entry.Offset() >= h.Start {
				timing = summary.OwnTime
			}
			part.Add(c.Head(h), h.Index, stamp, timing)
		}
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
