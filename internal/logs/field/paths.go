package field

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// Finding a few paths in a JSON line takes one walk over its brackets and colons, which a vector
// kernel lists. At a colon, the eight bytes before it tell whether the key can be a wanted one.
// Only objects on the way to a wanted path are entered; in others the walk just counts brackets.
//
// The walk settles no contests. If a path is reached twice (a duplicate key, or "a.b" beside
// "a":{"b"}) or a key has an escape, the line goes to Lookup, which is slow and defines the rules.

// maxPathNodes is the number of bits in a set of nodes.
const maxPathNodes = 64

// A pathNode is a wanted name, or the part of one before a dot. Node 0 is the line's object.
type pathNode struct {
	path  string
	edges []pathEdge
	// tails has the bit of each edge's key, as tailBit gives it.
	tails uint64

	// These hold while a line is walked.
	parent uint8
	start  int // of the value
}

// A pathEdge leads from an object to a node, by one key.
type pathEdge struct {
	quoted     string // the key with its quotes
	tail, mask uint64 // its last eight bytes, as they lie in a word that ends with them
	to         uint8
}

type pathTable struct {
	nodes  []pathNode
	ofName []uint8
	// lookupOnly says that the names are too many or too odd for the walk.
	lookupOnly bool
}

func newPathTable(names []string) pathTable {
	t := pathTable{nodes: make([]pathNode, 1)}
	for _, name := range names {
		steps := strings.Split(name, ".")
		if len(t.nodes)+len(steps) > maxPathNodes || strings.ContainsAny(name, `"\`) || slices.Contains(steps, "") {
			return pathTable{nodes: make([]pathNode, 1), lookupOnly: true}
		}
		way := []int{0}
		for i := range steps {
			path := strings.Join(steps[:i+1], ".")
			to := slices.IndexFunc(t.nodes, func(n pathNode) bool { return n.path == path })
			if to < 0 {
				to = len(t.nodes)
				t.nodes = append(t.nodes, pathNode{path: path})
				for j, from := range way {
					t.nodes[from].addEdge(strings.Join(steps[j:i+1], "."), to)
				}
			}
			way = append(way, to)
		}
		t.ofName = append(t.ofName, uint8(way[len(way)-1]))
	}
	return t
}

func (n *pathNode) addEdge(key string, to int) {
	e := pathEdge{quoted: `"` + key + `"`, to: uint8(to)}
	e.tail = wordBefore([]byte(e.quoted), len(e.quoted))
	e.mask = ^uint64(0) << (8 * max(0, 8-len(e.quoted)))
	n.edges = append(n.edges, e)
	n.tails |= tailBit(e.tail)
}

// wordBefore returns the eight bytes before b[end], with zeros for those before the start.
func wordBefore(b []byte, end int) (word uint64) {
	if end >= 8 {
		return binary.LittleEndian.Uint64(b[end-8:])
	}
	for _, c := range b[:end] {
		word = word>>8 | uint64(c)<<56
	}
	return word
}

// tailBit hashes the two bytes before a key's closing quote to one bit of 64.
func tailBit(word uint64) uint64 { return 1 << ((word>>48 + word>>40*5) & 63) }

// child returns the node to which the key that ends before line[end] leads, or 0.
func (n *pathNode) child(line []byte, end int, word uint64) uint8 {
	for i := range n.edges {
		e := &n.edges[i]
		if word&e.mask == e.tail && (len(e.quoted) <= 8 || end >= len(e.quoted) && string(line[end-len(e.quoted):end]) == e.quoted) {
			return e.to
		}
	}
	return 0
}

// JSON finds the fields in the object that the line begins with. If the line's strings and
// brackets are unbalanced it finds none, and returns false.
func (f *Finder) JSON(line []byte) bool {
	t := &f.paths
	reached, contested, balanced := t.walk(line, &f.marks)
	if !balanced {
		return false
	}
	if contested || t.lookupOnly || f.marks.SawBackslash() && hasEscapedKey(line) {
		for i, name := range f.names {
			if !f.Values[i].Present() {
				f.Values[i] = Lookup(line, name)
			}
		}
		return true
	}
	for i, node := range t.ofName {
		if v := &f.Values[i]; reached>>node&1 != 0 && !v.Present() {
			*v, _, _ = Parse(line[t.nodes[node].start:])
		}
	}
	return true
}

// walk notes where the value of each node starts, and returns the set of those that it reached.
func (t *pathTable) walk(line []byte, marks *scan.JSONMarks) (reached uint64, contested, balanced bool) {
	var open brackets
	current, inside := uint8(0), 1 // the object whose keys count, and the depth of those keys
	node := &t.nodes[0]
	marks.Reset()
	for base := 0; base < len(line); base += scan.JSONWindow {
		for _, position := range marks.Next(line[base:]) {
			at := base + int(position)
			c := line[at]
			if c == ':' {
				if open.depth != inside {
					continue
				}
				end := at
				word := wordBefore(line, end)
				if word>>56 != '"' {
					end = len(bytes.TrimRight(line[:at], " \t\r\n"))
					word = wordBefore(line, end)
				}
				if node.tails&tailBit(word) == 0 {
					continue
				}
				to := node.child(line, end, word)
				if to == 0 {
					continue
				}
				contested = contested || reached>>to&1 != 0
				reached |= 1 << to
				next := &t.nodes[to]
				next.start = skipBlanks(line, at+1)
				if len(next.edges) > 0 && next.start < len(line) && line[next.start] == '{' {
					next.parent = current
					current, node = to, next
					inside++
				}
			} else if c&2 != 0 { // an opening bracket
				open = open.push(c)
			} else {
				if !open.closedBy(c) {
					return 0, false, false
				}
				if open.depth == inside {
					current = node.parent
					node = &t.nodes[current]
					inside--
					if inside == 0 {
						inside = -1 // what follows the line's object has no fields
					}
				}
				open = open.pop()
			}
		}
	}
	return reached, contested, open.depth == 0 && !marks.InString()
}

// hasEscapedKey reports whether a string with a backslash in it is followed by a colon.
func hasEscapedKey(line []byte) bool {
	for at := 0; ; {
		i := bytes.IndexByte(line[at:], '\\')
		if i < 0 {
			return false
		}
		for at += i; at < len(line) && line[at] != '"'; at++ {
			if line[at] == '\\' {
				at++
			}
		}
		at = skipBlanks(line, at+1)
		if at >= len(line) {
			return false
		}
		if line[at] == ':' {
			return true
		}
	}
}
