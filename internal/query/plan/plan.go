// Package plan turns a query into a condition on block signatures.
//
// The condition is one-sided: it holds for every block with a matching line, and for as few others
// as can be arranged. Two analyses contribute. One follows the literal runs of the expression and
// so can ask for long grams. The other is codesearch's RegexpQuery, which knows only trigrams but
// finds them across repetitions and nested alternatives too.
package plan

import (
	"math/bits"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A Node is an immutable condition on a block. The nil Node holds for every block.
type Node struct {
	// A leaf holds if all of Bits are set. The most telling ones come first.
	Bits []uint16
	text string

	// Any other node holds if all of Subs do or, with Any, if one does.
	Subs []*Node
	Any  bool
}

// New returns the condition for lines that match every one of the simplified expressions.
func New(required []*syntax.Regexp) *Node {
	var parts []*Node
	for _, re := range required {
		folded := foldTree(re)
		literals := analyze(folded).condition()
		parts = append(parts, literals, withoutImplied(trigramCondition(folded), literals))
	}
	return allOf(parts...)
}

// leaf returns nil for a text that is too short to have a gram.
func leaf(text string) *Node { return leafWith(scan.GramBits, text) }

func leafWith(gramBits func([]byte) (long, short []uint16), text string) *Node {
	long, short := gramBits([]byte(text))
	if len(long)+len(short) == 0 {
		return nil
	}
	return &Node{text: text, Bits: appendSpread(appendSpread(make([]uint16, 0, len(long)+len(short)), long), short)}
}

// appendSpread appends src in an order whose every prefix samples all of it. Neighbouring grams
// tend to occur together, and the telling part of a query may be anywhere in it.
func appendSpread(dst, src []uint16) []uint16 {
	width := bits.Len(uint(len(src)))
	for i := range uint(1) << width {
		if j := int(bits.Reverse(i) >> (bits.UintSize - width)); j < len(src) {
			dst = append(dst, src[j])
		}
	}
	return dst
}

func allOf(nodes ...*Node) *Node {
	var subs []*Node
	for _, n := range nodes {
		switch {
		case n == nil:
		case n.Bits == nil && !n.Any:
			subs = append(subs, n.Subs...)
		default:
			subs = append(subs, n)
		}
	}
	switch len(subs) {
	case 0:
		return nil
	case 1:
		return subs[0]
	}
	return &Node{Subs: subs}
}

func anyOf(nodes ...*Node) *Node {
	if slices.Contains(nodes, nil) {
		return nil
	}
	if len(nodes) == 1 {
		return nodes[0]
	}
	return &Node{Subs: nodes, Any: true}
}

// AnyText holds for a block with any of the texts, which are not folded beyond ASCII.
func AnyText(texts []string) *Node {
	nodes := make([]*Node, len(texts))
	for i, text := range texts {
		nodes[i] = leaf(text)
	}
	return anyOf(nodes...)
}

// withoutImplied drops the parts of n that known already ensures, to save their reads.
func withoutImplied(n, known *Node) *Node {
	switch {
	case n == nil || known.implies(n):
		return nil
	case n.Bits == nil && !n.Any:
		return allOf(slices.DeleteFunc(slices.Clone(n.Subs), known.implies)...)
	}
	return n
}

// implies may miss an implication, but never invents one.
func (n *Node) implies(other *Node) bool {
	switch {
	case n == nil:
		return false
	case n.Any:
		return !slices.ContainsFunc(n.Subs, func(sub *Node) bool { return !sub.implies(other) })
	case other.Bits == nil && !other.Any:
		return !slices.ContainsFunc(other.Subs, func(sub *Node) bool { return !n.implies(sub) })
	case n.Bits == nil && slices.ContainsFunc(n.Subs, func(sub *Node) bool { return sub.implies(other) }):
		return true
	case other.Any:
		return slices.ContainsFunc(other.Subs, n.implies)
	}
	return n.Bits != nil && strings.Contains(n.text, other.text)
}

// String prints a conjunction as a list, and a choice as (a|b).
func (n *Node) String() string {
	if n == nil {
		return "all"
	}
	if n.Bits != nil {
		return strconv.Quote(n.text)
	}
	subs := make([]string, len(n.Subs))
	for i, sub := range n.Subs {
		subs[i] = sub.String()
	}
	if n.Any {
		return "(" + strings.Join(subs, "|") + ")"
	}
	return strings.Join(subs, " ")
}
