package plan

import (
	"regexp/syntax"
	"slices"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// maxSpellings bounds a set of strings, each of which costs its own reads of the index.
const maxSpellings = 16

// maxParts is how much of a sequence is looked at. More would cost time and rule out nothing.
const maxParts = 200

// facts is what the literal analysis knows of an expression: either every string that it can
// match, or a condition on the blocks that hold a match.
type facts struct {
	spellings []string // nil if there are too many
	required  *Node
}

func (f facts) condition() *Node {
	if f.spellings != nil {
		return AnyText(f.spellings)
	}
	return f.required
}

// analyze takes a tree from foldTree.
func analyze(re *syntax.Regexp) facts {
	switch re.Op {
	case syntax.OpLiteral:
		return facts{spellings: []string{string(re.Rune)}}
	case syntax.OpCharClass:
		var f facts
		for i := 0; i < len(re.Rune); i += 2 {
			f.spellings = append(f.spellings, string(re.Rune[i]))
		}
		return f
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText,
		syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return facts{spellings: []string{""}}
	case syntax.OpQuest:
		return choice([]facts{analyze(re.Sub[0]), {spellings: []string{""}}})
	case syntax.OpPlus:
		return facts{required: analyze(re.Sub[0]).condition()}
	case syntax.OpAlternate:
		branches := make([]facts, len(re.Sub))
		for i, sub := range re.Sub {
			branches[i] = analyze(sub)
		}
		return choice(branches)
	case syntax.OpConcat:
		return sequence(re.Sub)
	}
	return facts{}
}

func choice(branches []facts) facts {
	var all []string
	known := true
	for _, b := range branches {
		known = known && b.spellings != nil
		all = append(all, b.spellings...)
	}
	if known && len(all) <= maxSpellings {
		return facts{spellings: distinct(all)}
	}
	conditions := make([]*Node, len(branches))
	for i, b := range branches {
		conditions[i] = b.condition()
	}
	return facts{required: anyOf(conditions...)}
}

// sequence grows the set of spellings part by part. When the set would get too large, it becomes
// a requirement, and a new one starts from its last few bytes so that no gram across the seam is lost.
func sequence(parts []*syntax.Regexp) facts {
	var required []*Node
	run, whole := []string{""}, len(parts) <= maxParts
	for _, part := range parts[:min(len(parts), maxParts)] {
		next := analyze(part)
		if next.spellings == nil {
			required = append(required, AnyText(run), next.required)
			run, whole = []string{""}, false
			continue
		}
		if len(run)*len(next.spellings) > maxSpellings {
			required, whole = append(required, AnyText(run)), false
			for keep := 2 * scan.GramReach; len(run)*len(next.spellings) > maxSpellings; keep-- {
				run = suffixes(run, keep)
			}
		}
		run = product(run, next.spellings)
	}
	if whole {
		return facts{spellings: run}
	}
	return facts{required: allOf(append(required, AnyText(run))...)}
}

func product(heads, tails []string) []string {
	joined := make([]string, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, head+tail)
		}
	}
	return joined
}

func suffixes(texts []string, n int) []string {
	tails := make([]string, len(texts))
	for i, text := range texts {
		tails[i] = text[max(len(text)-n, 0):]
	}
	return distinct(tails)
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
