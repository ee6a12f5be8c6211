package template

import "github.com/rapidread/rapidread/internal/logs"

// A Set gives each shape its own number while there are few, and lets shapes share one as it fills.
//
// It is a trie over tokens, after Drain's. A node with too many children is closed: new shapes go
// through its wildcard child, whatever their word, so a variable such as a user name costs a fixed
// amount of memory. Nothing is ever evicted and a closed node never reopens. A shape therefore
// always gets the number it got when it first appeared, and it makes no difference whether its
// entries arrive one by one or a chunk at a time.
type Set struct {
	shapes     []*Shape          // by number; wildcards where shapes that share the number differ
	children   map[uint64]uint16 // how many each node has, by the hash of its path
	leaves     map[uint64]int    // numbers, by the hash of their path
	recent     map[uint64]int    // numbers, by Shape.Hash; only saves walking the trie
	used, room int               // bytes

	tokens, others []token // scratch
}

const (
	errorReserve = 4   // a further quarter of the room is kept for errors
	shapeBytes   = 200 // the overhead of a shape
	nodeBytes    = 32  // of a node, in its map
	recentShapes = 1 << 16
)

// fanOuts is how many children close a node, in each quarter of the Set's filling.
var fanOuts = [4]uint16{256, 64, 16, 4}

// NewSet returns an empty Set that takes about so many bytes at most, and a quarter more for errors.
func NewSet(room int) *Set {
	return &Set{children: map[uint64]uint16{}, leaves: map[uint64]int{}, recent: map[uint64]int{}, room: room}
}

// Add returns the shape's number. Numbers count up from 0 in order of appearance. The extra bytes
// are what the caller keeps for a new number. ok is false if the shape is new and the Set is full.
func (s *Set) Add(shape *Shape, extraBytes int) (number int, ok bool) {
	if number, ok := s.recent[shape.Hash]; ok {
		return number, true
	}
	s.tokens = tokenize(s.tokens, shape.text)
	root := uint64(shape.Level)
	number, found := s.find(root, s.tokens)
	switch {
	case found:
		s.widen(number, s.tokens)
	case s.used < s.room, shape.Level >= logs.Error && s.used < s.room+s.room/errorReserve:
		number = len(s.shapes)
		s.insert(root, s.tokens, number)
		s.shapes = append(s.shapes, newShape(join(s.tokens), shape.Level))
		s.used += shapeBytes + len(shape.text) + extraBytes
	default:
		return 0, false
	}
	if len(s.recent) == recentShapes {
		clear(s.recent)
	}
	s.recent[shape.Hash] = number
	return number, true
}

// Templates joins the shapes added so far. The templates come in order of appearance.
func (s *Set) Templates() []*Template { return cluster(s.shapes) }

func exactChild(node uint64, t token) uint64 { return chain(chain(node, t.word), t.gap) }
func wildChild(node uint64, t token) uint64  { return chain(^node, t.gap) }

// find returns the number that tokens lead to from node, preferring exact words.
func (s *Set) find(node uint64, tokens []token) (number int, found bool) {
	if len(tokens) == 0 {
		number, found = s.leaves[node]
		return number, found
	}
	if s.children[node] == 0 {
		return 0, false
	}
	if number, found := s.find(exactChild(node, tokens[0]), tokens[1:]); found {
		return number, true
	}
	return s.find(wildChild(node, tokens[0]), tokens[1:])
}

func (s *Set) insert(node uint64, tokens []token, number int) {
	fanOut := fanOuts[min(s.used*len(fanOuts)/s.room, len(fanOuts)-1)]
	for _, token := range tokens {
		count := s.children[node]
		child := exactChild(node, token)
		if count >= fanOut {
			child = wildChild(node, token)
		} else if _, isLeaf := s.leaves[child]; s.children[child] == 0 && !isLeaf {
			s.children[node]++
			s.used += nodeBytes
		}
		node = child
	}
	s.leaves[node] = number
}

// widen masks the words in which a filed shape differs from tokens, which led to it.
func (s *Set) widen(number int, tokens []token) {
	shape := s.shapes[number]
	s.others = tokenize(s.others, shape.text)
	changed := false
	for i := range min(len(tokens), len(s.others)) {
		if word := &s.others[i].word; *word != tokens[i].word && *word != wildWord {
			*word, changed = wildWord, true
		}
	}
	if changed {
		s.shapes[number] = newShape(join(s.others), shape.Level)
	}
}
