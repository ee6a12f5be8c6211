package plan

import "strings"

// ForStoredText takes a condition on the plain text of lines, and weakens it into one on their stored
// text, for signatures that hold only that. Colour codes and escapes may stand anywhere in it except
// inside a run of ASCII letters and digits, so only those runs are asked for. Nothing is known of a
// line that is stored in pieces, so a block with one of pieceMarkers always passes.
func ForStoredText(n *Node, pieceMarkers []string) *Node {
	return anyOf(alphanumericRuns(n), anyText(pieceMarkers))
}

func alphanumericRuns(n *Node) *Node {
	if n == nil {
		return nil
	}
	var subs []*Node
	// A k or s also ends a run, since it may stand for a character beyond ASCII: see FoldText.
	for run := range strings.FieldsFuncSeq(n.text, func(r rune) bool { return !isAlphanumeric(r) || r == 'k' || r == 's' }) {
		subs = append(subs, leaf(run))
	}
	for _, sub := range n.Subs {
		subs = append(subs, alphanumericRuns(sub))
	}
	if n.Any {
		return anyOf(subs...)
	}
	return allOf(subs...)
}

// isAlphanumeric takes a folded character.
func isAlphanumeric(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }
