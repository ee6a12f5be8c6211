package summary

import "github.com/rapidread/rapidread/internal/logs"

// The catalog holds a template for each shape while there are few, and joins shapes as it fills.
//
// It is a trie over tokens, after Drain's. A node with too many children is closed: new shapes go
// through its wildcard child, whatever their word, so a variable such as a user name costs a fixed
// number of templates. Nothing is ever evicted and a closed node never reopens. A shape therefore
// always reaches the template it reached when it first appeared, and it makes no difference whether
// its lines arrive one by one or a chunk at a time.

const (
	catalogBytes  = 12 << 20
	graveShare    = 4   // a further quarter is kept for errors
	templateBytes = 200 // the overhead of a template
	nodeBytes     = 32  // of a node, in its map
	recentShapes  = 1 << 16
)

// fanOuts is how many children close a node, in each quarter of the catalog's filling.
var fanOuts = [4]uint16{256, 64, 16, 4}

// occurrences counts some lines, and locates those in the first file that has any.
type occurrences struct {
	count               int64
	file                int
	path                string
	firstLine, lastLine int64
}

// add takes in lines whose first comes later than o's first.
func (o *occurrences) add(later occurrences) {
	o.count += later.count
	if later.file == o.file {
		o.lastLine = max(o.lastLine, later.lastLine)
	}
}

// A template is a shape that covers some lines. Its example is the first of them.
type template struct {
	text, example string
	level         logs.Level
	occurrences
}

type catalog struct {
	templates  []*template          // in order of appearance
	children   map[uint64]uint16    // how many each node has, by the hash of its path
	leaves     map[uint64]*template // by the hash of their path
	recent     map[uint64]*template // by the hash of a shape; only saves walking the trie
	used, room int
	unfiled    int64 // lines whose shape came when the catalog was full

	tokens, others []token // scratch
}

func newCatalog(room int) *catalog {
	return &catalog{
		children: map[uint64]uint16{}, leaves: map[uint64]*template{}, recent: map[uint64]*template{}, room: room,
	}
}

func (c *catalog) add(hash uint64, level logs.Level, shape, example []byte, lines occurrences) {
	if len(shape) == 0 {
		return
	}
	if t := c.recent[hash]; t != nil {
		t.add(lines)
		return
	}
	c.tokens = tokenize(c.tokens, string(shape))
	root := uint64(level)
	t := c.find(root, c.tokens)
	switch {
	case t != nil:
		t.add(lines)
		c.widen(t, c.tokens)
	case c.used < c.room, level >= logs.Error && c.used < c.room+c.room/graveShare:
		t = &template{text: join(c.tokens), example: string(example), level: level, occurrences: lines}
		c.insert(root, c.tokens, t)
	default:
		c.unfiled += lines.count
		return
	}
	if len(c.recent) == recentShapes {
		clear(c.recent)
	}
	c.recent[hash] = t
}

func exactChild(node uint64, t token) uint64 { return chain(chain(node, t.word), t.gap) }
func wildChild(node uint64, t token) uint64  { return chain(^node, t.gap) }

// find returns the template that tokens lead to from node, preferring exact words.
func (c *catalog) find(node uint64, tokens []token) *template {
	if len(tokens) == 0 {
		return c.leaves[node]
	}
	if c.children[node] == 0 {
		return nil
	}
	if t := c.find(exactChild(node, tokens[0]), tokens[1:]); t != nil {
		return t
	}
	return c.find(wildChild(node, tokens[0]), tokens[1:])
}

func (c *catalog) insert(node uint64, tokens []token, t *template) {
	fanOut := fanOuts[min(c.used*len(fanOuts)/c.room, len(fanOuts)-1)]
	for _, token := range tokens {
		count := c.children[node]
		child := exactChild(node, token)
		if count >= fanOut {
			child = wildChild(node, token)
		} else if c.children[child] == 0 && c.leaves[child] == nil {
			c.children[node]++
			c.used += nodeBytes
		}
		node = child
	}
	c.leaves[node] = t
	c.templates = append(c.templates, t)
	c.used += templateBytes + len(t.text) + len(t.example) + len(t.path)
}

// widen masks the words in which t differs from tokens, which led to it.
func (c *catalog) widen(t *template, tokens []token) {
	c.others = tokenize(c.others, t.text)
	changed := false
	for i := range min(len(tokens), len(c.others)) {
		if word := &c.others[i].word; *word != tokens[i].word && *word != wildWord {
			*word, changed = wildWord, true
		}
	}
	if changed {
		t.text = join(c.others)
	}
}
