package code

import (
	"bytes"
	"math"
)

// A token is a word, a literal or a punctuation mark.
type token struct {
	Span
	// last is the index of the last token of the group that a bracket opens, and else the token's own.
	last int32
	// indent is the column of the first token of a line, and midLine for any other.
	indent int16
	// kind is one of the constants below, or the punctuation mark itself.
	kind byte
}

const midLine = -1

// The kinds of tokens that are not a single punctuation mark.
const (
	endOfText  = 0 // the last token, which spares each look ahead a test
	word       = 'a'
	number     = '0'
	literal    = '"' // a string, character or regular expression
	scopeMark  = 'S' // ::
	thinArrow  = 'T' // ->
	fatArrow   = 'F' // =>
	comparison = 'C' // ==
)

// A byteClass says what a token that starts with some byte may be.
type byteClass uint8

const (
	mark    byteClass = iota // a punctuation mark and no more
	special                  // perhaps a comment, a literal or a mark of two bytes
	blank
	newline
	letter // the classes from here on continue a word
	digit
	hashLetter // shell's "#", which starts a comment but continues a word
)

func (l *Language) classifyBytes() {
	set := func(class byteClass, members string) {
		for _, b := range []byte(members) {
			l.classes[b] = class
		}
	}
	set(special, `/#\:-=`)
	for _, q := range l.quotes {
		set(special, q.open[:1])
	}
	for b := range l.classes {
		switch {
		case l.literals[byte(b)] != nil:
			l.classes[b] = special
		case b <= ' ':
			l.classes[b] = blank
		case isIdentifierByte(byte(b)):
			l.classes[b] = letter
		}
	}
	set(letter, l.wordBytes)
	set(digit, "0123456789")
	set(newline, "\n")
	if l.hashComments && l.classes['#'] == letter {
		set(hashLetter, "#")
	}
}

func isIdentifierByte(b byte) bool {
	return b|0x20-'a' < 26 || b-'0' < 10 || b == '_' || b >= 0x80
}

type lexer struct {
	*Language
	outline *Outline // gets the macros
	text    []byte
	tokens  []token

	// unclosedUntil is the end of the last line in which a literal was left open. Nothing more is
	// tried as a literal before it, as each try would read the same bytes again.
	unclosedUntil int
	// heredocs are the words that end the here documents which begin on the next line.
	heredocs [][]byte
	branches []branch // the open conditionals of the preprocessor
}

// lex appends the tokens of an outline's text.
func lex(l *Language, o *Outline, tokens []token) []token {
	x := lexer{Language: l, outline: o, text: o.text, tokens: tokens}
	text, classes := o.text, &l.classes
	at, lineStart, firstOnLine := o.start(), o.start(), true
	if l.literals['?'] != nil {
		at = afterMarkup(text, 0)
	}
	for at < len(text) {
		start, kind := at, text[at]
		switch classes[kind] {
		case blank:
			at++
			continue
		case newline:
			at++
			if len(x.heredocs) > 0 {
				at = x.afterHeredocs(at)
			}
			lineStart, firstOnLine = at, true
			continue
		case letter:
			at, kind = l.wordEnd(text, at), word
		case digit:
			at, kind = l.wordEnd(text, at), number
		case mark:
			at++
		default:
			at, kind = x.scanSpecial(at, firstOnLine)
			if kind == skipped {
				continue
			}
		}
		if len(x.tokens) == maxTokens {
			o.Partial = true
			break
		}
		t := token{Span: Span{int32(start), int32(at)}, last: int32(len(x.tokens)), indent: midLine, kind: kind}
		if firstOnLine {
			t.indent, firstOnLine = column(text[lineStart:start]), false
		}
		x.tokens = append(x.tokens, t)
	}
	return append(x.tokens, token{Span: Span{int32(len(text)), int32(len(text))}, last: int32(len(x.tokens))})
}

func (l *Language) wordEnd(text []byte, at int) int {
	for at < len(text) && l.classes[text[at]] >= letter {
		at++
	}
	return at
}

// column returns the width of the white space that a line starts with.
func column(line []byte) int16 {
	width := 0
	for _, b := range line {
		if b == '\t' {
			width |= 7
		} else if b != ' ' {
			break
		}
		width++
	}
	return int16(min(width, math.MaxInt16))
}

// skipped is the kind of what yields no token, such as a comment.
const skipped = ' '

// scanSpecial returns the end and the kind of what starts at a byte of class special.
func (x *lexer) scanSpecial(at int, firstOnLine bool) (end int, kind byte) {
	rest := x.text[at:]
	if end := x.commentEnd(at); end > at {
		return end, skipped
	}
	switch {
	case rest[0] == '#' && x.preprocessor && firstOnLine:
		return x.directive(at), skipped
	case hasPrefix(rest, "\\\n"), hasPrefix(rest, "\\\r\n"):
		return lineEnd(x.text, at) + 1, skipped
	case hasPrefix(rest, "::"):
		return at + 2, scopeMark
	case hasPrefix(rest, "->"):
		return at + 2, thinArrow
	case hasPrefix(rest, "=>"):
		return at + 2, fatArrow
	case hasPrefix(rest, "=="):
		return at + 2, comparison
	}
	if rest[0] != ':' && rest[0] != '-' && at >= x.unclosedUntil {
		if scan := x.literals[rest[0]]; scan != nil {
			if end, kind := scan(x, at); end > at {
				return end, kind
			}
		}
		if end := x.stringEnd(at, 0); end > at {
			return end, literal
		}
	}
	return at + 1, rest[0]
}

// commentEnd returns the end of the comment that starts at an offset, or that offset.
func (x *lexer) commentEnd(at int) int {
	rest := x.text[at:]
	switch {
	case x.hashComments && rest[0] == '#' && (!x.slashComments || !hasPrefix(rest, "#[")), // PHP's attribute
		x.slashComments && hasPrefix(rest, "//"):
		return x.lineCommentEnd(at)
	case !x.slashComments || !hasPrefix(rest, "/*"):
		return at
	case !x.nestedComments:
		return after(x.text, at+2, "*/")
	}
	depth := 0
	for at < len(x.text) {
		switch {
		case hasPrefix(x.text[at:], "/*"):
			at, depth = at+2, depth+1
		case hasPrefix(x.text[at:], "*/"):
			at, depth = at+2, depth-1
			if depth == 0 {
				return at
			}
		default:
			at++
		}
	}
	return at
}

func (x *lexer) lineCommentEnd(at int) int {
	if x.literals['?'] == nil {
		return lineEnd(x.text, at)
	}
	for at < len(x.text) && x.text[at] != '\n' && !hasPrefix(x.text[at:], "?>") { // which ends PHP's code even here
		at++
	}
	return at
}

// after returns the end of the first closer from at on, or the text's length.
func after(text []byte, at int, closer string) int {
	if i := bytes.Index(text[at:], []byte(closer)); i >= 0 {
		return at + i + len(closer)
	}
	return len(text)
}

func skipBlanks(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t') {
		at++
	}
	return at
}
