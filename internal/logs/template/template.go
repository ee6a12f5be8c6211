// Package template groups log messages by the statement that printed them: "user ann signed in
// after 12ms" and "user bob signed in after 7ms" both become "user <*> signed in after <*>".
//
// It takes three steps:
//
//  1. A Masker turns one message into a Shape. It replaces what is plainly variable, such as
//     numbers and ids, with wildcards (numbers.go, mask.go), and drops the header (header.go).
//     It looks at nothing but that message, so every core can have its own.
//  2. A Set files the shapes in bounded memory (set.go).
//  3. Set.Templates joins the shapes that differ only in a variable that looks like a word, such as
//     a user's name (cluster.go).
//
// The result depends only on the order in which the shapes first appear.
package template

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// Wildcard stands for a variable in the text of a template.
const Wildcard = "<*>"

// A Shape is a message without its header, and with wildcards for its obvious variables.
// It never changes, so goroutines may share it.
type Shape struct {
	// Hash is equal for shapes with the same text and level.
	Hash  uint64
	Level logs.Level
	text  string
}

// String returns the shape's text, with Wildcard for each variable.
func (s *Shape) String() string { return display(s.text) }

// Empty reports whether the message was blank.
func (s *Shape) Empty() bool { return s.text == "" }

func newShape(text string, level logs.Level) *Shape {
	return &Shape{Hash: chain(uint64(level), text), Level: level, text: text}
}

func display(text string) string   { return strings.ReplaceAll(text, wildWord, Wildcard) }
func undisplay(text string) string { return strings.ReplaceAll(text, Wildcard, wildWord) }

// A Masker makes the shapes of messages, on one goroutine at a time. The zero Masker is ready to
// use. It is large and remembers recent shapes, so it pays to keep it.
type Masker struct {
	numbers         numberMasker
	masked, spelled []byte
	walker          field.Walker
	recent          [1 << 12][2]recentShape // by the low bits of the key; the newer comes first
}

// A recentShape spares all work but the masking of numbers for a message like an earlier one.
type recentShape struct {
	key   uint64 // hashes the level, and the message with its numbers masked
	shape *Shape
}

// Shape returns the shape of the message of an entry at this level. Only the first
// logs.ParseBytes of the message matter, and it is not retained.
func (m *Masker) Shape(message []byte, level logs.Level) *Shape {
	numberless := m.numbers.mask(message[:min(len(message), logs.ParseBytes)])
	key := xxh3.Hash(numberless) + uint64(level)
	slot := &m.recent[key%uint64(len(m.recent))]
	for i := range slot {
		if slot[i].key == key && slot[i].shape != nil {
			return slot[i].shape
		}
	}
	m.masked = maskWords(m.masked, numberless[headerLen(numberless, level):])
	shape := newShape(strings.ToValidUTF8(string(m.masked[:min(len(m.masked), maxShapeBytes)]), "\ufffd"), level)
	slot[0], slot[1] = recentShape{key, shape}, slot[0]
	return shape
}

// Join returns, for each of some distinct texts from Shape.String, the template that it belongs to
// among them.
func Join(texts []string) []string {
	shapes := make([]*Shape, len(texts))
	for i, text := range texts {
		shapes[i] = &Shape{text: undisplay(text)}
	}
	joined := make([]string, len(texts))
	for _, t := range cluster(shapes) {
		text := t.String()
		for _, member := range t.Members {
			joined[member] = text
		}
	}
	return joined
}

// Covers reports whether a text from Shape.String fits a template, whose wildcards stand for any text.
func Covers(template, text string) bool {
	_, ok := wildcardTexts(undisplay(template), undisplay(text))
	return ok
}
