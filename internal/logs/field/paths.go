package field

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// Finding a few paths in a JSON line takes one walk over its brackets and colons, which a vector
// kernel lists, leaving out most colons of other keys.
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
}

// A pathEdge leads from an object to a node, by one key.
type pathEdge struct {
	key suffix // with its quotes
	to  uint8
	// inner says that some name goes on past that node.
	inner bool
}

type pathTable struct {
	nodes  []pathNode
	ofName []uint8
	keys   []string // of all edges
	// lookupOnly says that the names are too many or too odd for the walk.
	lookupOnly bool

	// For each node that a walk has reached: where its value starts, and which object holds it.
	starts  [maxPathNodes]int
	parents [maxPathNodes]uint8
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
					key := strings.Join(steps[j:i+1], ".")
					inner := slices.ContainsFunc(names, func(other string) bool { return strings.HasPrefix(other, path+".") })
					t.nodes[from].edges = append(t.nodes[from].edges, pathEdge{newSuffix(`"` + key + `"`), uint8(to), inner})
					t.keys = append(t.keys, key)
				}
			}
			way = append(way, to)
		}
		t.ofName = append(t.ofName, uint8(way[len(way)-1]))
	}
	return t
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
		v, start := &f.Values[i], t.starts[node%maxPathNodes]
		switch {
		case reached>>(node%maxPathNodes)&1 == 0 || v.Present():
		case line[start] == '"':
			*v, _, _ = parseQuoted(line, start)
		case isDigit(line[start]):
			*v, _ = parseLiteral(line, start)
		default:
			*v, _, _ = Parse(line[start:])
		}
	}
	return true
}

// walk notes where the value of each node starts, and returns the set of those that it reached.
func (t *pathTable) walk(line []byte, marks *scan.JSONMarks) (reached uint64, contested, balanced bool) {
	var open brackets
	var twice uint64
	current, inside := uint8(0), 1 // the object whose keys count, and the depth of those keys
	marks.Reset()
	for base := 0; base < len(line); base += scan.JSONWindow {
		for _, position := range marks.Next(line[base:]) {
			at := base + int(position)
			switch c := line[at]; {
			case c&1 == 0: // a colon
				if open.depth != inside {
					continue
				}
				edge := t.follow(current, line, at)
				if edge == nil {
					continue
				}
				to, start := edge.to%maxPathNodes, skipBlanks(line, at+1)
				twice |= reached & (1 << to)
				reached |= 1 << to
				t.starts[to] = start
				if edge.inner && start < len(line) && line[start] == '{' {
					t.parents[to], current = current, to
					inside++
				}
			case c&2 != 0: // an opening bracket
				open = open.push(c)
			case !open.closedBy(c):
				return 0, false, false
			default:
				if open.depth == inside {
					inside--
					if current == 0 {
						inside = -1 // what follows the line's object has no fields
					}
					current = t.parents[current%maxPathNodes]
				}
				open = open.pop()
			}
		}
	}
	return reached, twice != 0, open.depth == 0 && !marks.InString()
}

// follow returns the edge from a node whose key stands before the colon at line[end], or nil.
func (t *pathTable) follow(from uint8, line []byte, end int) *pathEdge {
	for isBlank(line[end-1]) {
		end--
	}
	word, edges := wordBefore(line, end), t.nodes[from].edges
	for i := range edges {
		if edges[i].key.ends(line, end, word) {
			return &edges[i]
		}
	}
	return nil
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
