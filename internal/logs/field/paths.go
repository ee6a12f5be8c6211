package field

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// Finding a few paths in a JSON line takes one walk over its brackets and colons, which a vector
// kernel lists, leaving out most colons of other keys. Only objects on the way to a wanted path
// are entered; in others the walk just matches brackets.
//
// The walk settles no contests. If a path is reached twice (a duplicate key, or "a.b" beside
// "a":{"b"}) or a key has an escape, the line goes to Lookup, which is slow and defines the rules.

// A node is a wanted name, or the part of one before a dot.
type node = uint8

const (
	noNode   node = 0 // an object that holds nothing wanted
	rootNode node = 1 // the line's object
	maxNodes      = 64

	// inArray stands in the walk's stack for an array, in place of an object's node.
	inArray node = maxNodes
)

// A pathEdge leads from an object to a node, by one key.
type pathEdge struct {
	key suffix // with its quotes
	to  node
	// inner says that some name goes on past that node.
	inner bool
}

type pathTable struct {
	edges  [maxNodes][]pathEdge // from each node
	ofName []node
	keys   []string // of all edges
	// lookupOnly says that the names are too many or too odd for the walk.
	lookupOnly bool

	walkState
	starts [maxNodes]int          // of the value of each node that has been reached
	stack  [checkedDepth + 2]node // what is open around the current bracket
}

// walkState is what a walk carries from one window of a line to the next.
type walkState struct {
	depth     int
	current   node   // the innermost open bracket
	entering  node   // what the next brace opens
	reached   uint64 // a bit for each node
	contested bool
}

func (t *pathTable) compile(names []string) {
	paths := []string{noNode: "", rootNode: ""}
	for _, name := range names {
		steps := strings.Split(name, ".")
		if len(paths)+len(steps) > maxNodes || strings.ContainsAny(name, `"\`) || slices.Contains(steps, "") {
			*t = pathTable{lookupOnly: true}
			return
		}
		way := []node{rootNode}
		for i := range steps {
			path := strings.Join(steps[:i+1], ".")
			if !slices.Contains(paths, path) {
				inner := slices.ContainsFunc(names, func(other string) bool { return strings.HasPrefix(other, path+".") })
				for j, from := range way {
					key := strings.Join(steps[j:i+1], ".")
					t.edges[from] = append(t.edges[from], pathEdge{newSuffix(`"` + key + `"`), node(len(paths)), inner})
					t.keys = append(t.keys, key)
				}
				paths = append(paths, path)
			}
			way = append(way, node(slices.Index(paths, path)))
		}
		t.ofName = append(t.ofName, way[len(way)-1])
	}
}

// walkJSON is JSON for a line of no known layout.
func (f *Finder) walkJSON(line []byte) bool {
	t := &f.paths
	t.walkState = walkState{entering: rootNode}
	f.marks.Reset()
	for base := 0; base < len(line); base += scan.JSONWindow {
		if !t.walk(line, base, f.marks.Next(line[base:])) {
			return false
		}
	}
	if t.depth != 0 || f.marks.InString() {
		return false
	}
	if t.contested || t.lookupOnly || f.marks.SawBackslash() && hasEscapedKey(line) {
		for i, name := range f.names {
			if !f.Values[i].Present() {
				f.Values[i] = Lookup(line, name)
			}
		}
		return true
	}
	for i, node := range t.ofName {
		v, start := &f.Values[i], t.starts[node%maxNodes]
		switch {
		case t.reached>>(node%maxNodes)&1 == 0 || v.Present():
		case line[start] == '"':
			*v, _, _ = parseQuoted(line, start)
		case isDigit(line[start]):
			v.Raw, v.Kind = line[start:literalEnd(line, start)], Literal
		default:
			*v, _, _ = Parse(line[start:])
		}
	}
	return true
}

// walk goes over the marks of the window at base, and notes where the value of each node starts.
// It returns false at a bracket that closes nothing of its kind. It makes no calls and has few
// variables, so that they all stay in registers.
func (t *pathTable) walk(line []byte, base int, marks []uint16) bool {
	depth, current := t.depth, t.current
	for _, position := range marks {
		at := base + int(position)
		switch line[at] {
		case '{':
			t.stack[min(depth, checkedDepth+1)], current, t.entering = current, t.entering, noNode
			depth++
		case '[':
			t.stack[min(depth, checkedDepth+1)], current, t.entering = current, inArray, noNode
			depth++
		case ':':
			edges, end := t.edges[current%maxNodes], at
			if len(edges) == 0 {
				continue
			}
			for isBlank(line[end-1]) { // the object's brace stops it
				end--
			}
			word := wordBefore(line, end)
			for i := range edges {
				if e := &edges[i]; e.key.ends(line, end, word) {
					start := skipBlanks(line, at+1)
					if t.reached>>(e.to%maxNodes)&1 != 0 {
						t.contested = true
					}
					t.reached |= 1 << (e.to % maxNodes)
					t.starts[e.to%maxNodes] = start
					if e.inner && start < len(line) && line[start] == '{' {
						t.entering = e.to
					}
					break
				}
			}
		default:
			if depth == 0 || (current == inArray) != (line[at] == ']') && depth <= checkedDepth {
				return false
			}
			depth--
			current = t.stack[min(depth, checkedDepth+1)]
		}
	}
	t.depth, t.current = depth, current
	return true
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
