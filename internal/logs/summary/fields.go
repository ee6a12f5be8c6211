package summary

import (
	"cmp"
	"math"
	"slices"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// A Field describes one field of the entries. Past sampleEntries entries, its figures are estimates.
type Field struct {
	Name string `json:"name"`
	// Type is "number" (durations and sizes too), "string", "boolean" or "array".
	Type     string   `json:"type"`
	Share    float64  `json:"share"` // of the entries that have it, from 0 to 1
	Distinct int64    `json:"distinct"`
	Examples []string `json:"examples"` // its commonest values
}

const (
	maxFields, maxFieldExamples = 30, 3
	// A field's examples end once they have filled fieldExampleBytes.
	fieldExampleBytes = 40
)

// commonestColumns returns the sampled fields of the selected entries, the commonest first.
func (s *Summary) commonestColumns() []*column {
	columns := columnsOf(s.selected.shrink())
	slices.SortStableFunc(columns, func(a, b *column) int { return cmp.Compare(len(b.values), len(a.values)) })
	return columns
}

// FieldNames returns the names of the fields that the selected entries were seen to have, the commonest first.
func (s *Summary) FieldNames() (names []string) {
	for _, c := range s.commonestColumns() {
		names = append(names, c.name)
	}
	return names
}

func (s *Summary) describeFields() (fields []Field) {
	columns, sampled := s.commonestColumns(), float64(len(s.selected.entries))
	for _, c := range columns[:min(len(columns), maxFields)] {
		share, counts := float64(len(c.values))/sampled, countValues(c.values)
		f := Field{Name: c.name, Type: c.typeName(), Share: roundShare(share)}
		f.Distinct = estimateDistinct(counts, len(c.values), share*float64(s.entries[Selected]))
		for used := 0; len(f.Examples) < min(len(counts), maxFieldExamples) && used < fieldExampleBytes*3/4; {
			example := clip(counts[len(f.Examples)].Value, fieldExampleBytes)
			f.Examples, used = append(f.Examples, example), used+len(example)
		}
		fields = append(fields, f)
	}
	return fields
}

func (c *column) typeName() string {
	if _, ok := c.numbers(); ok {
		return "number"
	}
	all := func(is func(field.Value) bool) bool {
		return !slices.ContainsFunc(c.values, func(v field.Value) bool { return !is(v) })
	}
	switch {
	case all(func(v field.Value) bool { return string(v.Raw) == "true" || string(v.Raw) == "false" }):
		return "boolean"
	case all(func(v field.Value) bool { return v.Kind == field.Array }):
		return "array"
	}
	return "string"
}

// countValues returns the distinct values, the commonest first, and then in order of appearance.
func countValues(values []field.Value) []Value {
	var counts []Value
	places := map[string]int{}
	for _, v := range values {
		i, known := places[string(v.Raw)]
		if !known {
			i, counts = len(counts), append(counts, Value{Value: string(v.Raw)})
			places[counts[i].Value] = i
		}
		counts[i].Count++
	}
	slices.SortStableFunc(counts, func(a, b Value) int { return cmp.Compare(b.Count, a.Count) })
	return counts
}

// estimateDistinct extends the number of distinct values from a sample to all of total values, by
// Haas and Stokes's first-order jackknife: the more values came just once, the more were missed.
func estimateDistinct(counts []Value, sampled int, total float64) int64 {
	once, n := 0.0, float64(sampled)
	for _, v := range counts {
		if v.Count == 1 {
			once++
		}
	}
	return int64(math.Round(n * float64(len(counts)) / (n - once + once*n/total)))
}

// roundShare keeps three decimals, and keeps what is neither none nor all from looking so.
func roundShare(share float64) float64 {
	if share <= 0 || share >= 1 {
		return share
	}
	return min(max(math.Round(share*1000), 1), 999) / 1000
}
