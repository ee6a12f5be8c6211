// Package code finds the declarations in source files: functions, methods, types, constants,
// top-level variables, macros, and Markdown's headings.
//
// One scanner serves all languages, and a table for each (languages.go) steers it:
//
//  1. lex.go cuts the text into tokens, and drops comments. A string is one token (literals.go).
//  2. brackets.go pairs the brackets, so that later steps pass over a group in one move.
//  3. parse.go cuts the tokens into statements, by semicolons, line ends or indentation. A statement
//     declares something if it starts with a keyword (keywords.go), gives a name a value or a body
//     (bindings.go), or has a type before a name as in C (typed.go).
//
// Nothing is compiled, and no macro is expanded. Any text is accepted, and the time is linear in its
// length: every look ahead is bounded, and so is the depth of nesting that is followed.
package code

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// MaxBytes is how much of a text is parsed.
	MaxBytes = 32 << 20
	// maxTokens bounds the memory of one parse, and maxDeclarations that of its result.
	maxTokens       = 4 << 20
	maxDeclarations = 1 << 20
	// maxDepth is the deepest nesting in which declarations are found.
	maxDepth = 64
	// maxLookahead is how many tokens a guess, such as whether "<" opens a list of types, may examine.
	maxLookahead = 128
	// maxShownBytes is the length at which a name or a signature is cut.
	maxShownBytes = 240
)

// A Kind says what a symbol is.
type Kind uint8

// The kinds. The zero Kind is none of them.
const (
	Function Kind = iota + 1
	Method
	Type
	Constant
	Variable
	Macro
	Heading
)

// KindNames are the names of the kinds, in their order.
var KindNames = []string{"function", "method", "type", "constant", "variable", "macro", "heading"}

func (k Kind) String() string { return KindNames[k-1] }

// KindNamed returns the Kind that has a name, or 0.
func KindNamed(name string) Kind { return Kind(slices.Index(KindNames, name) + 1) }

// A Span is the bytes [Start, End) of a text.
type Span struct{ Start, End int32 }

func (s Span) empty() bool { return s.Start == s.End }

// A Declaration says where in a text something is declared.
type Declaration struct {
	// Extent is all of it, with its attributes and body, but without the comment above it.
	Extent    Span
	Name      Span
	Parent    Span // the name of the type, function or heading that it belongs to; may be empty
	Signature Span
	Kind      Kind
	// Forward says that it is defined elsewhere, as a prototype or an abstract method is.
	Forward    bool
	enumerator bool
}

// An Outline is the declarations of one text. It refers to that text, and is safe for concurrent use.
type Outline struct {
	// Declarations are in the order of their names.
	Declarations []Declaration
	// Partial says that the text had too many bytes, tokens or declarations, so that its end was left out.
	Partial bool

	text       []byte
	findLines  sync.Once
	lineStarts []int32
}

var tokenBuffers = sync.Pool{New: func() any { return new([]token) }}

// Parse returns the outline of a text.
func (l *Language) Parse(text []byte) *Outline {
	o := &Outline{text: text[:min(len(text), MaxBytes)], Partial: len(text) > MaxBytes}
	if l.headings {
		o.findHeadings()
		return o
	}
	buffer := tokenBuffers.Get().(*[]token)
	defer tokenBuffers.Put(buffer)
	*buffer = lex(l, o, (*buffer)[:0])
	pairBrackets(*buffer)
	p := parser{Language: l, outline: o, text: o.text, tokens: *buffer}
	p.block(0, len(p.tokens)-1, scope{})
	slices.SortStableFunc(o.Declarations, func(a, b Declaration) int { return cmp.Compare(a.Name.Start, b.Name.Start) })
	return o
}

func (o *Outline) add(d Declaration) {
	if len(o.Declarations) == maxDeclarations {
		o.Partial = true
		return
	}
	o.Declarations = append(o.Declarations, d)
}

// Bytes returns a part of the text.
func (o *Outline) Bytes(s Span) []byte { return o.text[s.Start:s.End] }

// Show returns a part of the text on one line, with single spaces. A long one ends in "…".
func (o *Outline) Show(s Span) string {
	text := o.Bytes(s)
	head := text[:min(len(text), 4*maxShownBytes)]
	words := slices.DeleteFunc(strings.Fields(string(head)), func(word string) bool { return word == `\` })
	shown := strings.Join(words, " ")
	if len(shown) <= maxShownBytes && len(head) == len(text) {
		return shown
	}
	end := min(len(shown), maxShownBytes)
	for end > 0 && end < len(shown) && !utf8.RuneStart(shown[end]) {
		end--
	}
	return shown[:end] + "…"
}

// Line returns the number of the line that holds an offset, counting from 1.
func (o *Outline) Line(offset int32) int64 {
	o.findLines.Do(func() {
		o.lineStarts = make([]int32, 0, bytes.Count(o.text, []byte{'\n'})+1)
		for at := o.start(); at <= len(o.text); at = lineEnd(o.text, at) + 1 {
			o.lineStarts = append(o.lineStarts, int32(at))
		}
	})
	linesBefore, _ := slices.BinarySearch(o.lineStarts, offset+1)
	return int64(linesBefore)
}

// LineAround returns the line that holds an offset, without its line ending.
func (o *Outline) LineAround(offset int32) Span {
	number := int(o.Line(offset))
	start, end := o.lineStarts[number-1], int32(len(o.text))
	if number < len(o.lineStarts) {
		end = o.lineStarts[number] - 1
	}
	if end > start && o.text[end-1] == '\r' {
		end--
	}
	return Span{start, end}
}

// Between returns the declarations whose names start in [start, end).
func (o *Outline) Between(start, end int64) []Declaration {
	index := func(offset int64) int {
		return sort.Search(len(o.Declarations), func(i int) bool { return int64(o.Declarations[i].Name.Start) >= offset })
	}
	return o.Declarations[index(start):index(end)]
}

// start returns the offset of the text after its byte order mark.
func (o *Outline) start() int {
	return len(o.text) - len(bytes.TrimPrefix(o.text, []byte(byteOrderMark)))
}

const byteOrderMark = "\uFEFF"

// Enclosing returns the innermost declaration around an offset or, failing that, around another part
// of its line. The member of an enumeration counts only if that has no name. It returns nil if there is none.
func (o *Outline) Enclosing(at, lineStart, lineEnd int64) *Declaration {
	if lineStart >= int64(len(o.text)) {
		return nil
	}
	offset, line := int32(min(at, MaxBytes)), Span{int32(lineStart), int32(min(lineEnd, MaxBytes))}
	var around, onLine *Declaration
	for i := range o.Declarations {
		d := &o.Declarations[i]
		if d.Extent.Start > line.End || d.Extent.End <= line.Start || d.enumerator && !d.Parent.empty() {
			continue
		}
		if onLine == nil || d.size() < onLine.size() {
			onLine = d
		}
		if d.Extent.Start <= offset && offset < d.Extent.End && (around == nil || d.size() < around.size()) {
			around = d
		}
	}
	if around == nil || onLine.Extent.Start >= line.Start && around.Extent.Start < line.Start {
		return onLine // such as for the indentation before a method
	}
	return around
}

func (d *Declaration) size() int32 { return d.Extent.End - d.Extent.Start }

// lineEnd returns the offset of the first newline from at on, or the text's length.
func lineEnd(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
