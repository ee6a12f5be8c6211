package collect

import (
	"context"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

// A counter collects the number of selected lines: in all or, for ModeFiles, in each file.
type counter struct {
	scope  *pipeline.Scope
	query  *pipeline.Query
	room   *Room
	result *api.Result
	total  int64
}

// Count fills result with the total, or with the next files that have a selected line.
func Count(scope *pipeline.Scope, room *Room, result *api.Result) error {
	c := &counter{scope: scope, query: scope.Query(), room: room, result: result}
	if c.query.Mode == api.ModeCount {
		result.Total = &c.total
	} else {
		result.Files = []api.FileCount{}
	}
	return pipeline.Run(scope, c)
}

func (*counter) Needs() pipeline.Needs { return pipeline.Needs{CountOnly: true} }

func (*counter) ScanChunk(ctx context.Context, c *pipeline.Chunk) int64 { return c.Count(ctx) }

func (c *counter) Merge(_ *pipeline.Chunk, count int64) (pipeline.Step, error) {
	c.total += count
	// The page is full, so one match in this file is enough to show that there are more.
	if count > 0 && len(c.result.Files) == c.query.MaxMatches {
		return pipeline.NextFile, nil
	}
	return pipeline.Continue, nil
}

func (c *counter) EndFile(f *pipeline.File) (pipeline.Step, error) {
	if f.Taken == 0 || c.query.Mode == api.ModeCount {
		return pipeline.Continue, nil
	}
	item, listed := api.FileCount{Path: f.Path(), Count: f.Taken}, len(c.result.Files)
	size := c.query.Budget.Sizes().FileCount(item)
	switch {
	case listed == c.query.MaxMatches:
	case listed > 0 && size > c.room.Left(f.Rel()):
		c.room.Report.Notify(noticePageFull)
	default:
		c.result.Files = append(c.result.Files, item)
		c.room.used += size
		return pipeline.Continue, nil
	}
	c.scope.StopAt(pipeline.Position{Where: pipeline.Before, Rel: f.Rel()})
	c.result.HasMore = true
	return pipeline.Stop, nil
}
