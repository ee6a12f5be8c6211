package plan

import "strings"

// Without returns n less every demand for a text that holds c. It is the condition to use where
// the searched text may have c in places where the indexed text has something else.
func (n *Node) Without(c byte) *Node {
	switch {
	case n == nil:
		return nil
	case n.Bits != nil:
		var parts []*Node
		for part := range strings.SplitSeq(n.text, string(rune(c))) {
			parts = append(parts, leaf(part))
		}
		return allOf(parts...)
	}
	subs := make([]*Node, len(n.Subs))
	for i, sub := range n.Subs {
		subs[i] = sub.Without(c)
	}
	if n.Any {
		return anyOf(subs...)
	}
	return allOf(subs...)
}
