package summary

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/where"
)

// A contrast asks what the selected entries have in common that the others lack. It counts each
// field's values in a sample of both, and ranks them by the difference in share. A number is also
// split at the threshold that best separates the two. What only repeats the filter is left out,
// as are ids and clocks, which set any entry apart from any other.

// A Filter says how the entries were selected, so that a contrast does not report just that.
type Filter struct {
	Fields []string // those that its conditions name
	Level  bool     // it selects by level
	// Holds reports whether text holds one of its terms. It is nil if there are none.
	Holds func(text string) bool
}

// A Difference is a value that is commoner among the selected entries than among the rest.
type Difference struct {
	Field string `json:"field"`
	// Value is a value of the field, or a range of numbers such as ">=250" or "<3".
	Value    string  `json:"value"`
	Selected float64 `json:"selected"` // the share of the selected entries that have it, from 0 to 1
	Rest     float64 `json:"rest"`
}

// IsRange reports whether Value is a range of numbers.
func (d Difference) IsRange() bool {
	bound, cut := strings.CutPrefix(d.Value, ">=")
	if !cut {
		bound, cut = strings.CutPrefix(d.Value, "<")
	}
	_, isNumber := field.ParseNumber([]byte(bound))
	return cut && isNumber
}

const (
	maxDifferences, maxDifferencesOfField = 10, 3

	// A difference must be at least minDifference in share, and minScore standard errors.
	minDifference, minScore = 0.05, 3.3
	// Trying every threshold finds larger differences by chance.
	minThresholdScore = 4
	// A number with no more values than this is a code, such as a status or a shard.
	maxCodes = 12
	// Where most values are unique, one must come so often to be more than one request's id.
	minIdentifierCount = 10
)

// A comparison holds the sizes of the two samples.
type comparison struct {
	*Filter
	selected, rest float64
}

// RestSampled returns how many unselected entries there are, and how many of them a contrast has seen.
func (s *Summary) RestSampled() (all int64, sampled int) {
	return s.entries[Unfiltered] - s.entries[Selected], len(s.rest())
}

// rest returns the sampled entries that were not selected.
func (s *Summary) rest() []sampledEntry {
	selected := map[uint64]bool{}
	for _, e := range s.selected.shrink() {
		selected[e.hash] = true
	}
	return slices.DeleteFunc(slices.Clone(s.unfiltered.shrink()), func(e sampledEntry) bool { return selected[e.hash] })
}

func (s *Summary) contrast(filter *Filter) []Difference {
	selected, rest := s.selected.shrink(), s.rest()
	differences := []Difference{}
	if len(selected) == 0 || len(rest) == 0 {
		return differences
	}
	c := comparison{filter, float64(len(selected)), float64(len(rest))}
	others := map[string]*column{}
	for _, other := range append(columnsOf(rest), fileColumn(rest)) {
		others[other.name] = other
	}
	for _, own := range append(columnsOf(selected), fileColumn(selected)) {
		if !slices.Contains(c.Fields, own.name) && 2*own.messages <= len(own.values) {
			differences = append(differences, c.compare(own, cmp.Or(others[own.name], &column{}))...)
		}
	}
	differences = largest(differences, maxDifferences)
	for i := range differences {
		d := &differences[i]
		d.Selected, d.Rest = roundShare(d.Selected), roundShare(d.Rest)
	}
	return differences
}

func fileColumn(entries []sampledEntry) *column {
	c := &column{name: where.File}
	for _, e := range entries {
		c.values = append(c.values, field.Plain([]byte(e.path)))
	}
	return c
}

func largest(differences []Difference, n int) []Difference {
	slices.SortStableFunc(differences, func(a, b Difference) int { return cmp.Compare(b.Selected-b.Rest, a.Selected-a.Rest) })
	return differences[:min(len(differences), n)]
}

// compare returns the differences in one field, given its values in the selection and in the rest.
func (c comparison) compare(own, other *column) (differences []Difference) {
	if c.Level && isLevelField(own) {
		return nil
	}
	ownCounts, otherCounts := countValues(elements(own.values)), countValues(elements(other.values))
	inRest := make(map[string]int64, len(otherCounts))
	for _, v := range otherCounts {
		inRest[v.Value] = v.Count
	}
	mostlyUnique := len(otherCounts) > maxCodes && 4*len(otherCounts) > len(other.values)
	for _, v := range ownCounts {
		if v.Count < minIdentifierCount && (mostlyUnique || v.Count == 1 && len(ownCounts) > 1) {
			break
		}
		d, significant := c.difference(float64(v.Count), float64(inRest[v.Value]), minScore)
		if significant && !c.repeatsTerm(own.name, v.Value) {
			d.Field, d.Value = own.name, v.Value
			differences = append(differences, d)
		}
	}
	differences = largest(differences, maxDifferencesOfField)
	if max(len(ownCounts), len(otherCounts)) > maxCodes && !isIDName(own.name) && !c.repeatsTerm(own.name, "") {
		// A range is worth telling only if no single value does about as well.
		d, significant := c.threshold(own, other)
		if significant && (len(differences) == 0 || d.Selected-d.Rest > differences[0].Selected-differences[0].Rest+minDifference) {
			return []Difference{d}
		}
	}
	return differences
}

// repeatsTerm reports whether the query's own text is in a field, as JSON or key=value would write it.
func (c comparison) repeatsTerm(name, value string) bool {
	if c.Holds == nil || name == where.File {
		return false
	}
	key := name[strings.LastIndexByte(name, '.')+1:]
	return slices.ContainsFunc([]string{value, name + "=" + value, `"` + key + `":` + value, `"` + key + `": ` + value,
		`"` + key + `":"` + value + `"`, `"` + key + `": "` + value + `"`}, c.Holds)
}

// difference returns the shares of two counts, and whether chance would hardly give them.
func (c comparison) difference(selected, rest, score float64) (d Difference, significant bool) {
	d.Selected, d.Rest = min(selected/c.selected, 1), min(rest/c.rest, 1)
	pooled := min((selected+rest)/(c.selected+c.rest), 1)
	standardError := math.Sqrt(pooled * (1 - pooled) * (1/c.selected + 1/c.rest))
	// In a short log nothing is beyond chance, but "all of these and none of those" is still the answer.
	return d, d.Selected-d.Rest >= max(minDifference, min(score*standardError, 0.9))
}

// threshold splits a number where the selection and the rest differ most.
func (c comparison) threshold(own, other *column) (best Difference, found bool) {
	selected, ok := own.numbers()
	rest, otherOK := other.numbers()
	if !ok || !otherOK || len(rest) == 0 || onlyRises(rest) {
		return best, false
	}
	byValue := func(a, b sampledNumber) int { return cmp.Compare(a.value, b.value) }
	slices.SortStableFunc(selected, byValue)
	slices.SortStableFunc(rest, byValue)
	// Among the entries that have the field, so that having it at all does not pass for a range.
	having := comparison{selected: float64(len(selected)), rest: float64(len(rest))}
	widest := 0.0
	try := func(operator string, at sampledNumber, inSelected, inRest int) {
		d, significant := having.difference(float64(inSelected), float64(inRest), minThresholdScore)
		if significant && d.Selected-d.Rest > widest {
			widest = d.Selected - d.Rest
			best = Difference{own.name, operator + string(at.text), float64(inSelected) / c.selected, float64(inRest) / c.rest}
		}
	}
	for _, at := range slices.Concat(selected, rest) {
		selectedBelow, _ := slices.BinarySearchFunc(selected, at, byValue)
		restBelow, _ := slices.BinarySearchFunc(rest, at, byValue)
		try(">=", at, len(selected)-selectedBelow, len(rest)-restBelow)
		try("<", at, selectedBelow, restBelow)
	}
	return best, best.Selected-best.Rest >= minDifference
}

// onlyRises recognises a clock or a counter, whose ranges say no more than when an entry came.
func onlyRises(numbers []sampledNumber) bool {
	rises, falls := 0, 0
	for i := 1; i < len(numbers); i++ {
		if numbers[i].value > numbers[i-1].value {
			rises++
		} else if numbers[i].value < numbers[i-1].value {
			falls++
		}
	}
	return rises > 5*falls
}

func isIDName(name string) bool {
	return strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID") || strings.HasSuffix(name, "_id") ||
		name[strings.LastIndexByte(name, '.')+1:] == "id"
}

// isLevelField recognises a field that holds levels, by name or by number.
func isLevelField(c *column) bool {
	name := strings.ToLower(c.name)
	return strings.Contains(name, "level") || strings.Contains(name, "severity") || strings.HasSuffix(name, "priority") ||
		!slices.ContainsFunc(c.values, func(v field.Value) bool { return logs.LevelNamed(v.Raw) == 0 })
}

// elements replaces each array among values with its elements.
func elements(values []field.Value) []field.Value {
	flat := make([]field.Value, 0, len(values))
	for _, v := range values {
		if v.Kind != field.Array {
			flat = append(flat, v)
			continue
		}
		for e := field.Elements(v.Raw); e.Next(); {
			flat = append(flat, field.Plain(e.Value.AppendText(nil)))
		}
	}
	return flat
}
