package remote

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/template"
	"github.com/rapidread/rapidread/internal/logs/where"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// maxEntriesHere bounds the entries whose statistics are aggregated here: some seconds' work.
const maxEntriesHere = 200_000_000

// statsFromValues aggregates here what the cluster has counted of each combination of values.
func statsFromValues(ctx context.Context, job *api.StatsJob, sides []*side) (*api.Table, error) {
	table, sampled := job.Plan.NewTable(), int64(1)
	for i, s := range sides {
		if s.tally.Entries > maxEntriesHere {
			return nil, fault.New(fault.TooLarge, "the cluster cannot compute this itself, since it involves templates, arrays or numbers with units, "+
				"and %d entries are over the limit of %d for computing it here; narrow the range", s.tally.Entries, maxEntriesHere)
		}
		oneIn := int64(1)
		rows, err := s.queryValues(ctx, job.Plan, oneIn)
		if err == nil && len(rows) > maxRows {
			oneIn = 2 * (s.tally.Entries/maxRows + 1)
			rows, err = s.queryValues(ctx, job.Plan, oneIn)
		}
		if err == nil {
			err = s.aggregate(ctx, job.Plan, table, aggregate.Side(i), rows, oneIn)
		}
		if err != nil {
			return nil, err
		}
		sampled = max(sampled, oneIn)
	}
	if i := slices.Index(job.Plan.GroupBy, where.Template); i >= 0 {
		table.Rename(i, template.Join)
	}
	result := job.Result(table, newReport())
	if sampled > 1 {
		result.Approximate = true
		result.Notify("The cluster cannot compute this itself, so the figures are scaled up from one entry in %d; narrow the range for exact ones.", sampled)
	}
	return result, nil
}

// queryValues counts the combinations of the values that the plan and the filter read, in one entry of oneIn.
func (s *side) queryValues(ctx context.Context, plan *aggregate.Plan, oneIn int64) (rows []vl.Row, err error) {
	names := s.filter.namedFields()
	if s.filter.level != 0 {
		names = append(names, where.Level)
	}
	var stored []string
	for _, name := range names {
		stored = append(stored, fieldsBehind(name)...)
	}
	by := storedNames(stored)
	if plan.Every > 0 && !slices.Contains(stored, vl.TimeField) {
		by = append(by, fmt.Sprintf("_time:%dns", commonStep(commonStep(plan.Every, 15*time.Minute), s.lead)))
	}
	query := s.filter.String()
	if oneIn > 1 {
		query += fmt.Sprint(" | sample ", oneIn)
	}
	query += fmt.Sprintf(` | stats by (%s) count() as "rr.n" | limit %d`, strings.Join(by, ", "), maxRows+1)
	err = s.at.client.Query(ctx, query, func(row vl.Row) bool {
		rows = append(rows, row.Clone())
		return true
	})
	return rows, err
}

// commonStep returns the longest duration that divides both. Every zone's offset is a multiple of
// 15 minutes, so a step that divides that too lies within one bucket.
func commonStep(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a.Abs()
}

func (s *side) aggregate(ctx context.Context, plan *aggregate.Plan, table *aggregate.Table, side aggregate.Side, rows []vl.Row, weight int64) error {
	const batchEntries = 1 << 14
	batch, entries, values := plan.NewBatch(), 0, make([]field.Value, len(plan.Fields))
	flush := func() error {
		batch.Finish()
		err := table.Add(batch, side)
		batch, entries = plan.NewBatch(), 0
		if ctx.Err() != nil {
			return fault.New(fault.Unavailable, "the time ran out; narrow the range with since and until, or raise timeout_ms")
		}
		return err
	}
	for _, row := range rows {
		if !s.filter.passes(row) {
			continue
		}
		for i, name := range plan.Fields {
			values[i] = valueOf(row, name)
		}
		at := row.UnixNano() + int64(s.lead)
		for range row.Int("rr.n") * weight {
			batch.Add(values, at, true)
			entries++
			if entries == batchEntries {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}
