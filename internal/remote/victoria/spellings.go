package victoria

import (
	"regexp"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// The server runs Go's regexps, which take microseconds an entry once case is ignored. A regexp that
// is one plain string it finds a hundred times faster, so a choice of such filters goes first.

// These bound the strings for one literal, their characters, and the strings in all, since a server
// takes a query of only 16 KiB.
const maxSpellings, maxSpelled, maxChoices = 16, 12, 64

// Spellings returns plain strings, as regexps, one of which every match of tree holds: parts of its
// literals, in each letter case. It returns nil if there are none.
func Spellings(tree *syntax.Regexp) []string {
	spellings, _ := spellingsOf(tree)
	return spellings
}

// spellingsOf also returns how many characters the shortest one has.
func spellingsOf(tree *syntax.Regexp) (best []string, length int) {
	switch tree.Op {
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			if spellings, n := spellingsOf(sub); n > length {
				best, length = spellings, n
			}
		}
	case syntax.OpAlternate:
		length = maxSpelled
		for _, sub := range tree.Sub {
			spellings, n := spellingsOf(sub)
			best, length = append(best, spellings...), min(length, n)
		}
	case syntax.OpLiteral:
		part := longestPart(tree)
		best, length = spell(part), len(part)
	}
	if length == 0 || len(best) > maxChoices {
		return nil, 0
	}
	return best, length
}

// longestPart returns the cases of each character in the longest part of a literal that has few enough spellings.
func longestPart(literal *syntax.Regexp) (best [][]rune) {
	var part [][]rune
	spellings := 1
	for _, r := range literal.Rune {
		if r == utf8.RuneError { // it also matches any invalid byte
			part, spellings = nil, 1
			continue
		}
		cases := []rune{r}
		for c := unicode.SimpleFold(r); literal.Flags&syntax.FoldCase != 0 && c != r; c = unicode.SimpleFold(c) {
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
	return best
}

func spell(part [][]rune) []string {
	spellings := []string{""}
	for _, cases := range part {
		var longer []string
		for _, spelling := range spellings {
			for _, r := range cases {
				longer = append(longer, spelling+regexp.QuoteMeta(string(r)))
			}
		}
		spellings = longer
	}
	return spellings
}
