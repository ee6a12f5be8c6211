package search

import (
	"context"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

// StatsOptions say what to compute over the selected entries. The zero value counts them.
type StatsOptions struct {
	// GroupBy names up to 4 fields. Entries with equal values form a group.
	GroupBy []string
	// Metrics are "count", or sum, min, max, avg, distinct or a percentile of a field: "p95(took)".
	// None means "count".
	Metrics []string
	// Every, such as "5m", divides each group into buckets of time.
	Every string
	// Sort names a column, with + before it to rise. "" is the first metric, falling.
	Sort string
	// Top is the most groups to return; 0 means 20.
	Top int
	// Baseline, if set, adds the columns baseline:METRIC and ratio:METRIC after each metric.
	Baseline Baseline
}

// A Table holds statistics.
type Table struct {
	Columns []string `json:"columns"`
	Rows    [][]Cell `json:"rows"`
	// Groups counts them before Top is applied.
	Groups int64 `json:"groups"`
	// Entries counts the selected ones, and BaselineEntries those of the baseline.
	Entries         int64 `json:"entries"`
	BaselineEntries int64 `json:"baseline_entries,omitempty"`
	// Missing counts the selected entries in which a field was absent or, for a metric, no number.
	Missing map[string]int64 `json:"missing"`
	// Malformed counts the selected entries that are unbalanced JSON, and were read as plain text.
	Malformed int64 `json:"malformed"`
	// Approximate says that a percentile or a distinct count is an estimate, or that groups were dropped.
	Approximate bool `json:"approximate"`
	Report
}

// A Cell is a group's value, a bucket's start in RFC 3339, a metric, or null.
type Cell struct{ cell aggregate.Cell }

// IsNull reports whether the group's field is absent, or the metric has no values.
func (c Cell) IsNull() bool { return c.cell.Kind == aggregate.Null }

// Number returns a metric. ok is false for any other Cell.
func (c Cell) Number() (value float64, ok bool) {
	return c.cell.Float, c.cell.Kind == aggregate.Numeric
}

// String returns the Cell's text, which for a metric has all its digits. It is "" for null.
func (c Cell) String() string { return c.cell.Text }

// MarshalJSON writes null, a string or a number.
func (c Cell) MarshalJSON() ([]byte, error) { return c.cell.MarshalJSON() }

// Stats computes statistics over the entries that req selects, in bounded memory. It takes no
// Cursor, Mode, Order, Reverse or Records.
func (e *Engine) Stats(ctx context.Context, req Request, opt StatsOptions) (*Table, error) {
	found, err := e.engine.Stats(ctx, req.internal(), api.StatsOptions{
		Spec:     aggregate.Spec{GroupBy: opt.GroupBy, Metrics: opt.Metrics, Every: opt.Every, Sort: opt.Sort, Top: opt.Top},
		Baseline: api.Baseline(opt.Baseline),
	})
	if err != nil {
		return nil, err
	}
	t := render.NewTable(found, req.MaxResultBytes)
	table := &Table{
		Columns: t.Columns, Groups: t.Groups, Entries: t.Entries, Missing: t.Missing, Malformed: t.Malformed, Approximate: t.Approximate,
		Rows:   convert(t.Rows, func(row []aggregate.Cell) []Cell { return convert(row, func(c aggregate.Cell) Cell { return Cell{c} }) }),
		Report: publicReport(t.Report, found.Unselected),
	}
	if t.BaselineEntries != nil {
		table.BaselineEntries = *t.BaselineEntries
	}
	return table, nil
}
