package match

import (
	"regexp/syntax"
	"unicode/utf8"
)

// unbounded stands for any number of bytes. Real bounds stay far below it, because of
// maxInstructions, and the sum of two still fits an int.
const unbounded = 1 << 29

// A width bounds the number of bytes in a match.
type width struct{ least, most int }

func (w width) plus(v width) width { return width{w.least + v.least, min(w.most+v.most, unbounded)} }
func (w width) or(v width) width   { return width{min(w.least, v.least), max(w.most, v.most)} }

// widthOf measures a simplified tree.
func widthOf(tree *syntax.Regexp) width {
	var w width
	switch tree.Op {
	case syntax.OpLiteral:
		for _, r := range tree.Rune {
			w = w.plus(runeWidth(r, tree.Flags))
		}
	case syntax.OpCharClass:
		if n := len(tree.Rune); n > 0 {
			w = width{1, encodedLen(tree.Rune[n-1])}
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		w = width{1, utf8.UTFMax}
	case syntax.OpStar:
		w.most = unbounded
	case syntax.OpPlus:
		w = width{widthOf(tree.Sub[0]).least, unbounded}
	case syntax.OpQuest:
		w.most = widthOf(tree.Sub[0]).most
	case syntax.OpAlternate:
		w.least = unbounded
		for _, sub := range tree.Sub {
			w = w.or(widthOf(sub))
		}
	default:
		for _, sub := range tree.Sub {
			w = w.plus(widthOf(sub))
		}
	}
	return w
}

func runeWidth(r rune, flags syntax.Flags) width {
	if r == utf8.RuneError {
		return width{1, encodedLen(r)} // it also stands for one invalid byte
	}
	w := width{least: utf8.UTFMax}
	var space [4]rune
	for _, other := range appendCases(space[:0], r, flags) {
		w = w.or(width{encodedLen(other), encodedLen(other)})
	}
	return w
}

// encodedLen is utf8.RuneLen, but counts a surrogate like its neighbours.
func encodedLen(r rune) int {
	if n := utf8.RuneLen(r); n > 0 {
		return n
	}
	return 3
}
