package victoria

import (
	"regexp/syntax"
	"slices"
)

// Regexp spells tree so that the server finds what Go's own engine does.
//
// VictoriaLogs 1.52 simplifies a regexp before it runs it, and some of its steps change the meaning:
//   - It cuts off a leading literal, after which \b, \B and ^ see no character before them.
//   - It edits the printed regexp as plain text. (?m:$) and (?s:.) lose their flags, and (?:) is
//     deleted even from \(?:), which leaves an invalid regexp and stops the server.
//   - For (?s).+x.+ it tries only the first x.
//
// So each of those forms is replaced by an equal one that the server leaves alone.
func Regexp(tree *syntax.Regexp) string {
	// Without their groups, branches such as (.)|(\n) merge, as they would in the server.
	if merged, err := syntax.Parse(rewrite(tree, dropGroup).String(), syntax.Perl); err == nil {
		tree = merged
	}
	first, looksBack := tree, false
	if tree.Op == syntax.OpConcat {
		first = tree.Sub[0]
	}
	expr := rewrite(tree, func(node *syntax.Regexp) {
		looksBack = looksBack || slices.Contains(backwardAssertions, node.Op)
		switch node.Op {
		case syntax.OpEndLine:
			*node = *endLineTwice
		case syntax.OpAnyChar:
			*node = *anyCharInParts
		case syntax.OpQuest, syntax.OpRepeat:
			node.Flags |= syntax.NonGreedy // only whether there is a match counts
		}
	}).String()
	if looksBack && !slices.Contains(backwardAssertions, first.Op) {
		return anywhere + "(?:" + expr + ")"
	}
	return expr
}

// anywhere matches the empty text at every position.
const anywhere = `(?:\b|\B)`

var (
	backwardAssertions = []syntax.Op{syntax.OpWordBoundary, syntax.OpNoWordBoundary, syntax.OpBeginLine, syntax.OpBeginText}

	endLineTwice, _   = syntax.Parse(`(?m:$$)`, syntax.Perl)
	anyCharInParts, _ = syntax.Parse(`.|\n`+anywhere, syntax.Perl)
)

// rewrite returns a copy of tree in which change has been applied to each node, children first.
func rewrite(tree *syntax.Regexp, change func(*syntax.Regexp)) *syntax.Regexp {
	node := *tree
	node.Sub = make([]*syntax.Regexp, len(tree.Sub))
	for i, sub := range tree.Sub {
		node.Sub[i] = rewrite(sub, change)
	}
	change(&node)
	return &node
}

func dropGroup(node *syntax.Regexp) {
	if node.Op == syntax.OpCapture {
		*node = *node.Sub[0]
	}
}

// WithinLines returns a regexp that finds in a text of several lines what tree finds in one of them.
func WithinLines(tree *syntax.Regexp) string { return Regexp(rewrite(tree, keepWithinLine)) }

func keepWithinLine(node *syntax.Regexp) {
	switch node.Op {
	case syntax.OpBeginText:
		node.Op = syntax.OpBeginLine
	case syntax.OpEndText:
		node.Op, node.Flags = syntax.OpEndLine, node.Flags&^syntax.WasDollar
	case syntax.OpAnyChar:
		node.Op = syntax.OpAnyCharNotNL
	case syntax.OpLiteral:
		if slices.Contains(node.Rune, '\n') {
			node.Op = syntax.OpNoMatch
		}
	case syntax.OpCharClass:
		ranges := node.Rune
		node.Rune = nil
		for i := 0; i < len(ranges); i += 2 {
			low, high := ranges[i], ranges[i+1]
			if low < '\n' {
				node.Rune = append(node.Rune, low, min(high, '\n'-1))
			}
			if high > '\n' {
				node.Rune = append(node.Rune, max(low, '\n'+1), high)
			}
		}
	}
}

// MatchesWord is Matches where no word character (UTS #18) stands beside the match.
//
// The server tries filters in order, so the cheapest goes first. It looks only at the match's end,
// which costs no more than expr alone. The exact regexp is the slowest, and is tried only where the
// quick one may have missed a match.
func MatchesWord(name, expr string) string {
	quick, exact := wordRegexps(expr)
	return And(Matches(name, `(?:`+expr+`)(?:\z|\W)`), Or(Matches(name, quick), And(Matches(name, `[[:^ascii:]]`), Matches(name, exact))))
}

// wordRegexps returns a regexp for expr as a whole word between ASCII characters, and one for any.
//
// The server prints each regexp many times, and Go's printer tests every character of a class until
// one lacks its other case, which here would take a second for each query. So the exact regexp's
// class also holds "A", and the \b and \B on its far side rule that letter out again.
func wordRegexps(expr string) (quick, exact string) {
	const (
		asciiNotWord = `[^\w[:^ascii:]]`
		notWordOrA   = `(?:[^\pL\pM\p{Nd}\p{Nl}\p{Pc}` + "\u200c\u200dⒶ-ⓩ🄰-🅉🅐-🅩🅰-🆉" + `]|A)`
	)
	return `(?:\A|` + asciiNotWord + `)(?:` + expr + `)(?:\z|` + asciiNotWord + `)`,
		`(?:\A|(?:(?:\A|\W)\B|\w\b)` + notWordOrA + `)(?:` + expr + `)(?:\z|` + notWordOrA + `(?:\B(?:\z|\W)|\b\w))`
}
