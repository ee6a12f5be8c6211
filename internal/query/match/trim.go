package match

import (
	"regexp/syntax"
	"slices"
)

// An edge is the start or the end of a match.
type edge bool

const leading, trailing edge = false, true

// trimmed returns a tree that matches on the same lines as a simplified tree, without the
// repeats at its edges: ".*id=\d+" becomes "id=\d". It shares nodes with the original.
func trimmed(tree *syntax.Regexp) *syntax.Regexp { return trim(trim(tree, leading), trailing) }

func trim(tree *syntax.Regexp, at edge) *syntax.Regexp {
	switch tree.Op {
	case syntax.OpStar, syntax.OpQuest:
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	case syntax.OpPlus, syntax.OpCapture:
		return trim(tree.Sub[0], at)
	case syntax.OpAlternate:
		branches := make([]*syntax.Regexp, len(tree.Sub))
		for i, sub := range tree.Sub {
			branches[i] = trim(sub, at)
		}
		return &syntax.Regexp{Op: syntax.OpAlternate, Sub: branches}
	case syntax.OpConcat:
		return concat(trimRow(slices.Clone(tree.Sub), at))
	default:
		return tree
	}
}

func trimRow(row []*syntax.Regexp, at edge) []*syntax.Regexp {
	for len(row) > 0 {
		i, rest := 0, row[1:]
		if at == trailing {
			i, rest = len(row)-1, row[:len(row)-1]
		}
		if row[i] = trim(row[i], at); row[i].Op != syntax.OpEmptyMatch {
			break
		}
		row = rest
	}
	return row
}

func concat(row []*syntax.Regexp) *syntax.Regexp {
	switch len(row) {
	case 0:
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	case 1:
		return row[0]
	default:
		return &syntax.Regexp{Op: syntax.OpConcat, Sub: row}
	}
}
