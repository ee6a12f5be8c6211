package collect

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
)

// An aggregator gives the selected entries to one side of a table of statistics.
type aggregator struct {
	plan  *aggregate.Plan
	table *aggregate.Table
	side  aggregate.Side
	lead  time.Duration
}

// Aggregate adds the selected entries to table. The scope's query must ask for the plan's Fields.
// lead is added to each entry's time, so that a baseline falls into the buckets that it is compared with.
func Aggregate(scope *pipeline.Scope, plan *aggregate.Plan, table *aggregate.Table, side aggregate.Side, lead time.Duration) error {
	return pipeline.Run(scope, aggregator{plan, table, side, lead})
}

func (aggregator) Needs() pipeline.Needs { return pipeline.Needs{Entries: true, CountOnly: true} }

func (a aggregator) ScanChunk(ctx context.Context, c *pipeline.Chunk) (batch *aggregate.Batch) {
	for e, fields := range c.EntryFields(ctx) {
		if batch == nil {
			batch = a.plan.NewBatch()
		}
		at, timed := int64(0), false
		if a.plan.Every > 0 {
			if stamp, ok := e.Stamp(); ok {
				at, timed = e.File().Clock().Instant(stamp)+int64(a.lead), true
			}
		}
		batch.Add(fields.Values(), at, timed)
		if fields.Malformed() {
			batch.NoteMalformed()
		}
	}
	if batch != nil {
		batch.Finish()
	}
	return batch
}

func (a aggregator) Merge(_ *pipeline.Chunk, batch *aggregate.Batch) (pipeline.Step, error) {
	if batch == nil {
		return pipeline.Continue, nil
	}
	return pipeline.Continue, a.table.Add(batch, a.side)
}

func (aggregator) EndFile(*pipeline.File) (pipeline.Step, error) { return pipeline.Continue, nil }
