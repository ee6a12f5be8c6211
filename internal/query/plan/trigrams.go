package plan

import (
	"regexp/syntax"

	csindex "github.com/google/codesearch/index"
)

// maxAnalyzedSize bounds the characters and operators handed to RegexpQuery. Its time grows
// faster than its input, and a long expression has literals enough without it.
const maxAnalyzedSize = 96

// trigramCondition takes a tree from foldTree, and modifies it.
func trigramCondition(re *syntax.Regexp) *Node {
	if !hasRepetition(re) || treeSize(re) > maxAnalyzedSize {
		return nil
	}
	shieldAlternatives(re)
	return fromQuery(csindex.RegexpQuery(re))
}

// hasRepetition is false for the expressions that the literal analysis can follow all through.
func hasRepetition(re *syntax.Regexp) bool {
	for _, sub := range re.Sub {
		if hasRepetition(sub) {
			return true
		}
	}
	return re.Op == syntax.OpPlus || re.Op == syntax.OpStar
}

func treeSize(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)
	for _, sub := range re.Sub {
		size += treeSize(sub)
	}
	return size
}

// shieldAlternatives works around RegexpQuery, which loses matches when it merges the exact sets
// of alternatives because two of them share a slice. x+ matches all that x does, and has no exact set.
func shieldAlternatives(re *syntax.Regexp) {
	for i, sub := range re.Sub {
		shieldAlternatives(sub)
		if re.Op == syntax.OpAlternate {
			re.Sub[i] = &syntax.Regexp{Op: syntax.OpPlus, Sub: []*syntax.Regexp{sub}}
		}
	}
}

func fromQuery(q *csindex.Query) *Node {
	var nodes []*Node
	for _, trigram := range q.Trigram {
		nodes = append(nodes, leaf(trigram))
	}
	for _, sub := range q.Sub {
		nodes = append(nodes, fromQuery(sub))
	}
	switch q.Op {
	case csindex.QAnd:
		return allOf(nodes...)
	case csindex.QOr:
		return anyOf(nodes...)
	}
	return nil
}
