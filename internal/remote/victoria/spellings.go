package victoria

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The server runs Go's regexps, which take microseconds an entry once case is ignored. A choice of
// plain strings it looks for one by one, a hundred times faster, so such a choice goes first.

// These bound the strings and their characters, since a server takes a query of only 16 KiB.
const maxSpellings, maxSpelled = 16, 12

// Spellings returns a regexp that is a choice of plain strings, one of which every match of tree
// holds: a part of one of its literals, in each letter case. It returns "" if there is none.
func Spellings(tree *syntax.Regexp) string {
	spellings := []string{""}
	for _, cases := range longestPart(tree) {
		var longer []string
		for _, spelling := range spellings {
			for _, r := range cases {
				longer = append(longer, spelling+regexp.QuoteMeta(string(r)))
			}
		}
		spellings = longer
	}
	return strings.Join(spellings, "|")
}

// longestPart returns the cases of each character in the longest part that has few enough spellings.
func longestPart(tree *syntax.Regexp) (best [][]rune) {
	switch tree.Op {
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			if part := longestPart(sub); len(part) > len(best) {
				best = part
			}
		}
	case syntax.OpLiteral:
		var part [][]rune
		spellings := 1
		for _, r := range tree.Rune {
			if r == utf8.RuneError { // it also matches any invalid byte
				part, spellings = nil, 1
				continue
			}
			cases := []rune{r}
			for c := unicode.SimpleFold(r); tree.Flags&syntax.FoldCase != 0 && c != r; c = unicode.SimpleFold(c) {
				cases = append(cases, c)
			}
			part, spellings = append(part, cases), spellings*len(cases)
			for spellings > maxSpellings || len(part) > maxSpelled {
				part, spellings = part[1:], spellings/len(part[0])
			}
			if len(part) > len(best) {
				best = part
			}
		}
	}
	return best
}
