package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A locator finds the extent of matches, which the DFA does not know.
type locator struct {
	regexp    *regexp.Regexp // nil if the standard library refuses the tree's size
	wholeWord bool
}

func newLocator(tree *syntax.Regexp, wholeWord bool) *locator {
	re, err := regexp.Compile(tree.String())
	if err != nil {
		return &locator{}
	}
	if wholeWord {
		re.Longest() // of "id|idle", only the longer can be the whole word "idle"
	}
	return &locator{re, wholeWord}
}

func (l *locator) appendSpans(spans [][2]int, line []byte) [][2]int {
	if l.regexp == nil {
		return spans
	}
	for _, at := range l.regexp.FindAllIndex(line, -1) {
		previous, _ := utf8.DecodeLastRune(line[:at[0]])
		next, _ := utf8.DecodeRune(line[at[1]:])
		inWord := l.wholeWord && (isWordRune(previous) || isWordRune(next))
		if at[0] < at[1] && !inWord {
			spans = append(spans, [2]int{at[0], at[1]})
		}
	}
	return spans
}

// Spans returns the ranges of a line's text to highlight: ordered, disjoint and not empty.
// It is far slower than Find, and plays no part in selecting lines.
func (p *Pattern) Spans(line []byte) [][2]int {
	var spans [][2]int
	for _, e := range p.required {
		spans = e.locator().appendSpans(spans, line)
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s[0] < merged[last][1] {
			merged[last][1] = max(merged[last][1], s[1])
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
