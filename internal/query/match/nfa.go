package match

import "regexp/syntax"

// An nfa moves a set of threads through a program, a rune at a time.
type nfa struct {
	*program
	previous before   // the kind of the last rune
	threads  []uint32 // instructions, perhaps repeated; or one node of the program's trie
	work     int      // threads followed; whoever reads it resets it

	visited []bool
	queue   []uint32
}

// step moves the threads past r, and reports whether a match ends just before r.
func (n *nfa) step(r rune) (accepted bool) {
	kind := n.kindOf(r)
	if n.trie != nil {
		accepted = n.stepTrie(r)
	} else {
		accepted = n.stepInstructions(r)
	}
	n.previous = kind
	return accepted && n.mayBorder(kind)
}

// mayBorder reports whether a match may start after, or end before, a rune of this kind.
func (p *program) mayBorder(kind before) bool {
	return !p.wholeWord || kind == beforeOther || kind == beforeNothing
}

func (n *nfa) stepTrie(r rune) (accepted bool) {
	var node uint32
	if len(n.threads) > 0 {
		node = n.threads[0]
	}
	n.threads = n.threads[:0]
	if next := n.trie.next(node, r, n.mayBorder(n.previous)); next != 0 {
		n.threads = append(n.threads, next)
	}
	n.work++
	return n.trie.nodes[node].accepts
}

func (n *nfa) stepInstructions(r rune) (accepted bool) {
	if n.visited == nil {
		n.visited = make([]bool, len(n.Inst))
	}
	n.queue = n.queue[:0]
	if n.mayBorder(n.previous) {
		n.visit(uint32(n.Start))
	}
	for _, pc := range n.threads {
		n.visit(pc)
	}
	n.threads = n.threads[:0]
	holds := syntax.EmptyOpContext(sample[n.previous], r)
	for i := 0; i < len(n.queue); i++ { //nolint:intrange // the queue grows
		switch inst := &n.Inst[n.queue[i]]; inst.Op {
		case syntax.InstMatch:
			accepted = true
		case syntax.InstAlt, syntax.InstAltMatch:
			n.visit(inst.Out)
			n.visit(inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			n.visit(inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				n.visit(inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if r != endOfLine && inst.MatchRune(r) {
				n.threads = append(n.threads, inst.Out)
			}
		}
	}
	for _, pc := range n.queue {
		n.visited[pc] = false
	}
	n.work += len(n.queue)
	return accepted
}

func (n *nfa) visit(pc uint32) {
	if !n.visited[pc] {
		n.visited[pc] = true
		n.queue = append(n.queue, pc)
	}
}
