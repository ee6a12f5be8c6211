package summary

import (
	"slices"
	"unicode/utf8"
)

// ellipsis ends a text that was clipped.
const ellipsis = "…"

// Limits say how much of a Report to keep.
type Limits struct {
	// Rows is the most templates in each of Patterns and Rare. Lists of shorter rows keep more.
	Rows int
	// Errors is how many of the leading errors stay in Patterns besides, whatever Rows is.
	Errors int
	// TextBytes is where examples and values are clipped. Templates get twice as much.
	TextBytes int
	Histogram bool
}

// Shorten returns a copy of r within the limits. A rare template that loses its place in Patterns
// moves to Rare.
func (r Report) Shorten(l Limits) Report {
	rows := min(l.Rows, max(len(r.Patterns), len(r.Rare)))
	errors := min(l.Errors, len(r.candidates.errors))
	// The errors come on top of the most frequent template, so as not to pass for all there is.
	frequentRows := rows
	if rows > 0 {
		frequentRows = max(rows, min(errors+1, len(r.Patterns)))
	}
	r.Patterns, r.Rare = r.candidates.pick(frequentRows, rows, errors)
	for _, patterns := range [][]Pattern{r.Patterns, r.Rare} {
		for i := range patterns {
			p := &patterns[i]
			p.Template, p.Words, p.Example = clip(p.Template, 2*l.TextBytes), clip(p.Words, l.TextBytes), clip(p.Example, l.TextBytes)
		}
	}
	for _, changes := range []*[]Change{&r.New, &r.Gone, &r.Changed} {
		*changes = first(*changes, 2*l.Rows)
		for i := range *changes {
			(*changes)[i].Template = clip((*changes)[i].Template, 2*l.TextBytes)
		}
	}
	r.Values, r.Contrast, r.Fields = first(r.Values, 5*l.Rows), first(r.Contrast, 5*l.Rows), first(r.Fields, 3*l.Rows)
	for i := range r.Values {
		r.Values[i].Value = clip(r.Values[i].Value, l.TextBytes)
	}
	if !l.Histogram {
		r.Histogram, r.BucketSeconds = []Bucket{}, 0
	}
	return r
}

// first returns a copy of the first n rows, which is nil only if rows is.
func first[Row any](rows []Row, n int) []Row { return slices.Clone(rows[:min(len(rows), n)]) }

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
