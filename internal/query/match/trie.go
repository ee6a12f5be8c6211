package match

import (
	"regexp/syntax"
	"slices"
)

// A trie stands in for the NFA of a list of literals (Aho and Corasick's method). Of all the
// threads that are alive, the longest implies the others, so a DFA state needs only that one.
// Without it, a literal that repeats itself would cost its whole length for each byte of text.
type trie struct {
	nodes     []trieNode // the root is 0
	children  map[trieEdge]uint32
	flags     syntax.Flags
	wholeWord bool
}

type trieEdge struct {
	parent uint32
	label  rune
}

type trieNode struct {
	trieEdge
	shorter uint32 // the next longest thread that is alive whenever this one is
	accepts bool   // this thread or a shorter one is a whole literal
}

// newTrie returns nil unless the tree is a list of literals that all treat case alike.
func newTrie(tree *syntax.Regexp, wholeWord bool) *trie {
	literals := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpAlternate {
		literals = slices.Clone(tree.Sub)
	}
	flags := literals[0].Flags & syntax.FoldCase
	for _, l := range literals {
		if l.Op != syntax.OpLiteral || l.Flags&syntax.FoldCase != flags {
			return nil
		}
	}
	t := &trie{nodes: []trieNode{{}}, children: map[trieEdge]uint32{}, flags: flags, wholeWord: wholeWord}

	// A node's shorter thread must exist before it, so all literals grow a rune at a time.
	slices.SortFunc(literals, func(a, b *syntax.Regexp) int { return len(b.Rune) - len(a.Rune) })
	tips := make([]uint32, len(literals))
	for depth := range literals[0].Rune {
		for i := 0; i < len(literals) && depth < len(literals[i].Rune); i++ {
			tips[i] = t.extend(tips[i], literals[i].Rune[depth])
			if depth == len(literals[i].Rune)-1 {
				t.nodes[tips[i]].accepts = true
			}
		}
	}
	return t
}

func (t *trie) extend(parent uint32, r rune) uint32 {
	e := trieEdge{parent, leastCase(r, t.flags)}
	if child, ok := t.children[e]; ok {
		return child
	}
	node := trieNode{trieEdge: e}
	if p := t.nodes[parent]; parent != 0 {
		node.shorter = t.next(p.shorter, r, !t.wholeWord || !isWordRune(p.label))
		node.accepts = t.nodes[node.shorter].accepts
	}
	t.children[e] = uint32(len(t.nodes))
	t.nodes = append(t.nodes, node)
	return t.children[e]
}

// next returns the longest thread that survives r, or the root. mayStart allows one to begin at r.
func (t *trie) next(node uint32, r rune, mayStart bool) uint32 {
	label := leastCase(r, t.flags)
	for ; node != 0; node = t.nodes[node].shorter {
		if child, ok := t.children[trieEdge{node, label}]; ok {
			return child
		}
	}
	if !mayStart {
		return 0
	}
	return t.children[trieEdge{0, label}]
}
