package match

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A locator finds the extent of matches, which the DFA does not know.
type locator struct {
	regexp *regexp.Regexp      // nil if the standard library refuses the tree's size
	words  func() *wordLocator // nil unless matches must be whole words
}

func newLocator(tree *syntax.Regexp, wholeWord bool) *locator {
	source := tree.String()
	l := &locator{}
	l.regexp, _ = regexp.Compile(source)
	if wholeWord {
		l.words = sync.OnceValue(func() *wordLocator { return newWordLocator(source) })
	}
	return l
}

func (l *locator) appendSpans(spans [][2]int, line []byte) [][2]int {
	if l.regexp == nil {
		return spans
	}
	found := l.regexp.FindAllIndex(line, -1)
	touchesWord := func(at []int) bool {
		previous, _ := utf8.DecodeLastRune(line[:at[0]])
		next, _ := utf8.DecodeRune(line[at[1]:])
		return isWordRune(previous) || isWordRune(next)
	}
	// A match that is no whole word may hide a shorter or later one that is.
	if l.words != nil && slices.ContainsFunc(found, touchesWord) {
		found = l.words().findAll(line)
	}
	for _, at := range found {
		if at[0] < at[1] {
			spans = append(spans, [2]int{at[0], at[1]})
		}
	}
	return spans
}

// A wordLocator finds matches that are whole words. Go's regexps have no look-around, so these
// take in the rune on either side, and their first group is the match.
type wordLocator struct {
	first *regexp.Regexp // for a whole line
	later *regexp.Regexp // for the rest of a line, from the rune before where a match may start
}

func newWordLocator(source string) *wordLocator {
	var class strings.Builder
	for _, table := range wordTables {
		add := func(lo, hi, stride uint32) {
			if stride == 1 {
				fmt.Fprintf(&class, `\x{%x}-\x{%x}`, lo, hi)
				return
			}
			for r := lo; r <= hi; r += stride {
				fmt.Fprintf(&class, `\x{%x}`, r)
			}
		}
		for _, r := range table.R16 {
			add(uint32(r.Lo), uint32(r.Hi), uint32(r.Stride))
		}
		for _, r := range table.R32 {
			add(r.Lo, r.Hi, r.Stride)
		}
	}
	notWord := "[^" + class.String() + "]"
	rest := "(" + source + ")(?:" + notWord + "|$)"
	w := &wordLocator{}
	w.first, _ = regexp.Compile("(?:^|" + notWord + ")" + rest)
	w.later, _ = regexp.Compile(notWord + rest)
	return w
}

func (w *wordLocator) findAll(line []byte) (found [][]int) {
	if w.first == nil || w.later == nil {
		return nil
	}
	for re, from := w.first, 0; ; re = w.later {
		groups := re.FindSubmatchIndex(line[from:])
		if groups == nil {
			return found
		}
		start, end := from+groups[2], from+groups[3]
		found = append(found, []int{start, end})
		_, lastRune := utf8.DecodeLastRune(line[start:end])
		from = end - lastRune
	}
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
