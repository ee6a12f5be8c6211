package plan

import (
	"strings"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// ForFormat1 returns the same condition on the signatures of an index of format 1.
func ForFormat1(n *Node) *Node {
	return n.replaceLeaves(func(text string) *Node { return leafWith(scan.Format1GramBits, text) })
}

// ForStoredText takes a condition on the plain text of lines, and weakens it into one on their stored
// text, for signatures that hold only that. Colour codes and escapes may stand anywhere in it except
// inside a run of ASCII letters and digits, so only those runs are asked for. The result says nothing of
// a line that is stored in pieces.
func ForStoredText(n *Node) *Node { return n.replaceLeaves(alphanumericRuns) }

func alphanumericRuns(folded string) *Node {
	// A k or s also ends a run, since it may stand for a character beyond ASCII: see FoldText.
	endsRun := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') || r == 'k' || r == 's' }
	var runs []*Node
	for run := range strings.FieldsFuncSeq(folded, endsRun) {
		runs = append(runs, leaf(run))
	}
	return allOf(runs...)
}

func (n *Node) replaceLeaves(replace func(text string) *Node) *Node {
	switch {
	case n == nil:
		return nil
	case n.Bits != nil:
		return replace(n.text)
	}
	subs := make([]*Node, len(n.Subs))
	for i, sub := range n.Subs {
		subs[i] = sub.replaceLeaves(replace)
	}
	if n.Any {
		return anyOf(subs...)
	}
	return allOf(subs...)
}
