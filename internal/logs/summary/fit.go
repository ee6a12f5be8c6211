package summary

import (
	"encoding/json"
	"slices"
	"unicode/utf8"
)

// ellipsis ends a text that was clipped.
const ellipsis = "…"

// shortBytes holds most lines whole.
const shortBytes = 240

// fit shrinks the Report to maxBytes of JSON, giving up what tells least first. The totals stay
// even if they alone are too large.
func (r *Report) fit(maxBytes int) {
	fits := func() bool { return jsonLen(r) <= maxBytes }
	if fits() {
		return
	}
	r.clipTexts(shortBytes)
	if fits() {
		return
	}
	r.dropRepeats()
	r.dropRows(jsonLen(r)-maxBytes, 1)
	if !fits() {
		r.clipTexts(shortBytes / 4)
	}
	if !fits() {
		r.Histogram, r.BucketSeconds = []Bucket{}, 0
	}
	r.dropRows(jsonLen(r)-maxBytes, 0)
}

func (r *Report) clipTexts(limit int) {
	for _, patterns := range [][]Pattern{r.Patterns, r.Rare} {
		for i := range patterns {
			p := &patterns[i]
			p.Template, p.Example = clip(p.Template, 2*limit), clip(p.Example, limit)
		}
	}
}

// dropRepeats leaves the templates that are in both lists in Rare alone, but for the most frequent.
func (r *Report) dropRepeats() {
	rare := make(map[Pattern]bool, len(r.Rare))
	for _, p := range r.Rare {
		rare[p] = true
	}
	for n := len(r.Patterns); n > 1 && rare[r.Patterns[n-1]]; n-- {
		r.Patterns = r.Patterns[:n-1]
	}
}

// dropRows frees excess bytes from the end of whichever list is largest, leaving each keep rows.
func (r *Report) dropRows(excess, keep int) {
	lists := []*rowSizes{sizesOf(r.Patterns), sizesOf(r.Rare), sizesOf(r.Values)}
	for open := slices.Clone(lists); excess > 0; {
		if open = slices.DeleteFunc(open, func(l *rowSizes) bool { return len(l.rows) <= keep }); len(open) == 0 {
			break
		}
		l := slices.MaxFunc(open, func(a, b *rowSizes) int { return a.total - b.total })
		last := len(l.rows) - 1
		excess -= l.rows[last] + min(last, 1) // and its comma
		l.total, l.rows = l.total-l.rows[last], l.rows[:last]
	}
	r.Patterns, r.Rare, r.Values = r.Patterns[:len(lists[0].rows)], r.Rare[:len(lists[1].rows)], r.Values[:len(lists[2].rows)]
}

type rowSizes struct {
	rows  []int
	total int
}

func sizesOf[Row Pattern | Value](rows []Row) *rowSizes {
	sizes := &rowSizes{rows: make([]int, len(rows))}
	for i, row := range rows {
		sizes.rows[i] = jsonLen(row)
		sizes.total += sizes.rows[i]
	}
	return sizes
}

// jsonLen assumes the longest escapes, those that make "<" safe for HTML.
func jsonLen[T *Report | Pattern | Value](v T) int {
	encoded, _ := json.Marshal(v) // fails only for years that no stamp has
	return len(encoded)
}

func clip(text string, limit int) string {
	if len(text) <= limit+len(ellipsis) {
		return text
	}
	return string(appendClipped(nil, []byte(text), limit))
}

// appendClipped appends text, or its whole characters within limit and an ellipsis.
func appendClipped(dst, text []byte, limit int) []byte {
	if len(text) <= limit {
		return append(dst, text...)
	}
	end := limit
	for end > 0 && limit-end < utf8.UTFMax-1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return append(append(dst, text[:end]...), ellipsis...)
}
