package match

// A factor is a list of byte sequences, one of which lies inside every match of a tree.
//
// The analysis flattens a tree into a row of parts. A part is spelled out if a short list of
// sequences covers all its matches, as for a literal, a small class or an alternation of such.
// Neighbouring spelled-out parts multiply into longer sequences, and the run that looks
// cheapest to search for wins.
//
// Case folding would spoil this: "s" also matches the two bytes of U+017F, so every s or k
// would double the list. Such long cases are left out of the sequences and
// searched for separately. A match therefore holds a sequence, or the start of one and a long case.

import (
	"math"
	"regexp/syntax"
	"slices"
)

const (
	maxSequences     = 256 // room for every term in two spellings
	maxProduct       = 64  // multiplying further seldom makes a factor rarer
	maxSequenceBytes = 128

	// analysisBudget bounds the byte sets made for one tree; what is left goes unanalysed.
	analysisBudget = 1 << 15
)

type factor struct {
	sequences []sequence // nil if there is no factor
	lead      int        // at most this many bytes of the match come before the sequence
	exact     bool       // whatever fits a sequence is a match
	longCases bool       // some longer cases were left out
}

// cost estimates the nanoseconds that searching for the factor takes per byte of text.
func (f factor) cost() float64 {
	const oneSequence, manySequences, perHit, perLeadByte, usualLine = 0.05, 0.11, 40, 2, 100
	if f.sequences == nil {
		return math.Inf(1)
	}
	hits := 0.0
	for _, q := range f.sequences {
		if len(q) == 0 {
			return math.Inf(1)
		}
		// Bytes of real text are far from independent, hence the root, and even a long
		// phrase may be common, hence the floor.
		chance := 1.0
		for i := range q {
			chance *= q[i].share()
		}
		hits += math.Sqrt(chance)/4 + 0.002/float64(len(q))
	}
	scanning := oneSequence
	if len(f.sequences) > 1 {
		scanning = manySequences
	}
	return scanning + hits*float64(perHit+perLeadByte*min(f.lead, usualLine))
}

func (f factor) longest() int {
	n := 0
	for _, q := range f.sequences {
		n = max(n, len(q))
	}
	return n
}

// or returns a factor for matches that hold either f or g.
func (f factor) or(g factor) factor {
	if f.sequences == nil || g.sequences == nil || len(f.sequences)+len(g.sequences) > maxSequences {
		return factor{}
	}
	return factor{slices.Concat(f.sequences, g.sequences), max(f.lead, g.lead), f.exact && g.exact, f.longCases || g.longCases}
}

// A part is what is known of one stretch of every match.
type part struct {
	spelled factor // covers the stretch from end to end
	inner   factor // lies somewhere in the stretch; used if it is not spelled out
	most    int    // bytes
}

func (p part) best() factor {
	if p.spelled.sequences != nil && p.inner.sequences == nil {
		return p.spelled
	}
	return p.inner
}

type analysis struct {
	budget    int
	longCases []rune
}

// factorOf returns the best factor of a simplified tree, and the long cases it leaves out.
func factorOf(tree *syntax.Regexp) (factor, []rune) {
	a := analysis{budget: analysisBudget}
	whole := a.summarize(tree)
	f := whole.spelled
	if !f.exact {
		f = whole.best()
		f.exact = false
	}
	if f.sequences == nil || slices.ContainsFunc(f.sequences, func(q sequence) bool { return len(q) == 0 }) {
		return factor{}, nil
	}
	if !f.longCases {
		return f, nil
	}
	return f, a.longCases
}

// summarize describes a tree as a single part.
func (a *analysis) summarize(tree *syntax.Regexp) part {
	parts := a.appendParts(nil, tree)
	if len(parts) == 1 {
		return parts[0]
	}
	var whole part
	cheapest := math.Inf(1)
	consider := func(f factor) {
		f.lead = min(f.lead+whole.most, unbounded)
		if cost := f.cost(); cost < cheapest {
			f.sequences = slices.Clone(f.sequences) // a run goes on growing in place
			whole.inner, cheapest = f, cost
		}
	}
	for i, p := range parts {
		consider(p.inner)
		// A run gains nothing by starting just after a single sequence.
		if i == 0 || len(parts[i-1].spelled.sequences) != 1 {
			if run := a.multiply(parts[i:], consider); i == 0 {
				whole.spelled = run
			}
		}
		whole.most = min(whole.most+p.most, unbounded)
	}
	return whole
}

// multiply joins leading parts for as long as it can, offering the run before each branching
// and at its end. It returns the run if that took in all the parts.
func (a *analysis) multiply(parts []part, offer func(factor)) factor {
	run := factor{sequences: []sequence{nil}, exact: true}
	for _, p := range parts {
		next := p.spelled
		count, length := len(run.sequences)*len(next.sequences), run.longest()+next.longest()
		fits := count > 0 && count <= max(maxProduct, len(run.sequences), len(next.sequences)) &&
			length <= maxSequenceBytes && a.budget > 0
		if !fits || len(next.sequences) > 1 {
			offer(run)
		}
		if !fits {
			return factor{}
		}
		run = factor{a.product(run.sequences, next.sequences), 0, run.exact && next.exact, run.longCases || next.longCases}
	}
	offer(run)
	return run
}

// product joins each head to each tail. It may reuse the heads' memory.
func (a *analysis) product(heads, tails []sequence) []sequence {
	if len(tails) == 1 {
		for i := range heads {
			heads[i] = append(heads[i], tails[0]...)
		}
		a.budget -= len(heads) * len(tails[0])
		return heads
	}
	joined := make([]sequence, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, slices.Concat(head, tail))
			a.budget -= len(head) + len(tail) + 1
		}
	}
	return joined
}

func (a *analysis) appendParts(parts []part, tree *syntax.Regexp) []part {
	if a.budget--; a.budget < 0 {
		return append(parts, part{most: unbounded})
	}
	nothing := factor{sequences: []sequence{nil}, exact: true}
	switch tree.Op {
	case syntax.OpLiteral:
		return a.appendLiteral(parts, tree)
	case syntax.OpCharClass:
		return append(parts, part{spelled: a.spellClass(tree.Rune), most: widthOf(tree).most})
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range tree.Sub {
			parts = a.appendParts(parts, sub)
		}
		return parts
	case syntax.OpAlternate:
		return append(parts, a.alternation(tree.Sub))
	case syntax.OpQuest:
		sub := a.summarize(tree.Sub[0])
		return append(parts, part{spelled: sub.spelled.or(nothing), most: sub.most})
	case syntax.OpPlus:
		return append(a.appendParts(parts, tree.Sub[0]), part{most: unbounded})
	case syntax.OpEmptyMatch:
		return append(parts, part{spelled: nothing})
	case syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		nothing.exact = false
		return append(parts, part{spelled: nothing})
	default:
		return append(parts, part{most: widthOf(tree).most})
	}
}

func (a *analysis) alternation(branches []*syntax.Regexp) part {
	whole := a.summarize(branches[0])
	whole.inner = whole.best()
	for _, branch := range branches[1:] {
		p := a.summarize(branch)
		whole = part{whole.spelled.or(p.spelled), whole.inner.or(p.best()), max(whole.most, p.most)}
	}
	return whole
}
