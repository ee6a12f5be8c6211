package search

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/summary"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

// SummaryOptions say what a Summary lists.
type SummaryOptions struct {
	// MaxPatterns is the most rows in each list of templates or values. With 0 it is 20, and the
	// Summary is also cut to fit 8 KB of JSON.
	MaxPatterns int
	// Field is a field whose commonest values to list.
	Field string
	// Contrast asks what sets the selected entries apart from the rest of the same files and time range.
	Contrast bool
	// Baseline, if set, asks which templates are new, gone or changed.
	Baseline Baseline
}

// A Summary describes the selected entries.
type Summary struct {
	Overview
	Report
}

// An Overview is what a Summary found. Its texts are the log's own without colour codes, and may
// hold other control codes and invalid UTF-8.
type Overview struct {
	Lines   int64 `json:"lines"`
	Entries int64 `json:"entries"` // those with a selected line
	// FirstTime and LastTime are the earliest and latest times; zero if no entry has one.
	FirstTime time.Time `json:"first_time,omitzero"`
	LastTime  time.Time `json:"last_time,omitzero"`
	// Levels counts the entries that have a level: TRACE, DEBUG, INFO, NOTICE, WARN, ERROR or FATAL.
	Levels map[string]int64 `json:"levels"`
	// Histogram has at most 24 consecutive buckets of BucketSeconds each, empty ones included.
	Histogram     []Bucket `json:"histogram"`
	BucketSeconds int64    `json:"bucket_seconds,omitempty"`

	// Contrast has the largest difference first. It is nil unless asked for.
	Contrast []Difference `json:"contrast,omitzero"`
	// New, Gone and Changed are nil without a baseline.
	New     []Change `json:"new,omitzero"`
	Gone    []Change `json:"gone,omitzero"`
	Changed []Change `json:"changed,omitzero"`

	// Templates is how many the selected entries have, listed or not.
	Templates int       `json:"templates"`
	Patterns  []Pattern `json:"patterns"`         // most frequent first, with the leading errors
	Rare      []Pattern `json:"rare"`             // rarest first, and not among Patterns
	Values    []Value   `json:"values,omitzero"`  // most frequent first; nil unless a field was named
	Fields    []Field   `json:"fields,omitempty"` // commonest first
	// Approximate is set when there were too many templates or values to count them all.
	Approximate bool `json:"approximate,omitempty"`
}

// A Bucket counts what lies from Time up to the next Bucket's.
type Bucket struct {
	Time    time.Time `json:"time"`
	Count   int64     `json:"count"` // lines
	Entries int64     `json:"entries"`
	Errors  int64     `json:"errors,omitempty"` // entries at ERROR or FATAL
}

// A Pattern is a message template, in which <*> stands for what varies. Count covers the entries
// of all files. Path is the first file that has such an entry, FirstLine and LastLine are where its
// first and last one start, and Example is FirstLine.
type Pattern struct {
	Template string `json:"template"`
	// Words lists what the wildcards stand for, where that is a few words: "GET|PUT; ann|bob".
	Words     string `json:"words,omitempty"`
	Level     string `json:"level,omitempty"`
	Count     int64  `json:"count"`
	Path      string `json:"path"`
	FirstLine int64  `json:"first_line"`
	LastLine  int64  `json:"last_line"`
	Example   string `json:"example"`
}

// A Value is one value of a field, and how many entries have it.
type Value struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// A Field describes one field of the entries. Past 4096 entries, its figures come from a sample.
type Field struct {
	Name string `json:"name"`
	// Type is "number" (durations and sizes too), "string", "boolean" or "array".
	Type     string   `json:"type"`
	Share    float64  `json:"share"` // of the entries that have it, from 0 to 1
	Distinct int64    `json:"distinct"`
	Examples []string `json:"examples"` // its commonest values
}

// A Change is a template whose count differs from the baseline's. Path and FirstLine are those of
// its first selected entry or, if it is gone, its first in the baseline.
type Change struct {
	Template      string `json:"template"`
	Level         string `json:"level,omitempty"`
	Count         int64  `json:"count"`
	BaselineCount int64  `json:"baseline_count"`
	Path          string `json:"path"`
	FirstLine     int64  `json:"first_line"`
}

// A Difference is a value that is commoner among the selected entries than among the rest.
type Difference struct {
	Field string `json:"field"`
	// Value is a value of the field, or a range of numbers such as ">=250" or "<3".
	Value    string  `json:"value"`
	Selected float64 `json:"selected"` // the share of the selected entries that have it, from 0 to 1
	Rest     float64 `json:"rest"`
}

// Summarize describes the entries that req selects, in bounded memory. It takes no Cursor, Mode,
// Order, Reverse or Records.
func (e *Engine) Summarize(ctx context.Context, req Request, opt SummaryOptions) (*Summary, error) {
	found, err := e.engine.Summarize(ctx, req.internal(), api.SummaryOptions{
		MaxPatterns: opt.MaxPatterns, Field: opt.Field, Contrast: opt.Contrast, Baseline: api.Baseline(opt.Baseline),
	})
	if err != nil {
		return nil, err
	}
	fitted := render.NewSummary(found, render.SummaryBytes(req.MaxResultBytes, opt.MaxPatterns))
	found.Notice = fitted.Notice
	return &Summary{newOverview(&fitted.Overview), newReport(&found.Report)}, nil
}

func newOverview(r *summary.Report) Overview {
	pattern := func(p summary.Pattern) Pattern { return Pattern(p) }
	change := func(c summary.Change) Change { return Change(c) }
	return Overview{
		Lines: r.Lines, Entries: r.Entries, FirstTime: r.FirstTime, LastTime: r.LastTime, Levels: r.Levels,
		Histogram: convertRows(r.Histogram, func(b summary.Bucket) Bucket { return Bucket(b) }), BucketSeconds: r.BucketSeconds,
		Contrast: convertRows(r.Contrast, func(d summary.Difference) Difference { return Difference(d) }),
		New:      convertRows(r.New, change), Gone: convertRows(r.Gone, change), Changed: convertRows(r.Changed, change),
		Templates: r.Templates, Patterns: convertRows(r.Patterns, pattern), Rare: convertRows(r.Rare, pattern),
		Values:      convertRows(r.Values, func(v summary.Value) Value { return Value(v) }),
		Fields:      convertRows(r.Fields, func(f summary.Field) Field { return Field(f) }),
		Approximate: r.Approximate,
	}
}

// convertRows keeps a nil list nil, since JSON tells that from an empty one.
func convertRows[From, To any](rows []From, convert func(From) To) []To {
	if rows == nil {
		return nil
	}
	converted := make([]To, len(rows))
	for i, row := range rows {
		converted[i] = convert(row)
	}
	return converted
}
