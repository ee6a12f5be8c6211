package code

import (
	"bytes"
	"strings"
)

// A parser finds declarations among tokens. Its methods take and return indexes of tokens, and
// "to" is the index at which the enclosing block ends.
type parser struct {
	*Language
	outline *Outline
	text    []byte
	tokens  []token
}

// A scope is what the statements of a block lie in.
type scope struct {
	parent Span
	inType bool // functions are methods
	local  bool // inside a function, where constants and variables are of no interest
	depth  int
}

func (s scope) ofType(name Span) scope {
	return scope{parent: name, inType: true, local: s.local, depth: s.depth}
}

func (s scope) ofFunction(name Span) scope { return scope{parent: name, local: true, depth: s.depth} }

// A statement is being parsed.
type statement struct {
	scope
	first  int // its first token
	head   int // the first after its attributes
	to     int
	indent int16
}

// none is the index of a token that is not there.
const none = -1

// block parses the statements in [from, to).
func (p *parser) block(from, to int, in scope) {
	in.depth++
	if in.depth > maxDepth {
		return
	}
	indent := int16(0)
	for i := from; i < to; {
		if p.startsLine(i) {
			indent = p.tokens[i].indent
		}
		if strings.IndexByte(";,)]}", p.kind(i)) >= 0 {
			i++
			continue
		}
		s := statement{scope: in, first: i, head: p.afterAttributes(i, to), to: to, indent: indent}
		if s.head >= to {
			return
		}
		i = max(p.statement(&s), p.next(s.head))
	}
}

// inside parses the statements of the group that a bracket opens.
func (p *parser) inside(bracket int, in scope) { p.block(bracket+1, p.closer(bracket), in) }

// closer returns the bracket that closes a group or, if that is missing, the token after the group.
func (p *parser) closer(bracket int) int {
	if last := p.next(bracket) - 1; p.kind(last) == closerOf(p.kind(bracket)) {
		return last
	}
	return p.next(bracket)
}

// statement parses one statement, and returns its end.
func (p *parser) statement(s *statement) int {
	if p.kind(s.head) == word && p.ignored[string(p.bytes(s.head))] && (!s.inType || !p.objects) {
		end, _ := p.statementEnd(s, s.head, false)
		return end
	}
	if end := p.keywordDeclaration(s); end != none {
		return end
	}
	if p.typed {
		return p.typedDeclaration(s)
	}
	if end := p.binding(s); end != none {
		return end
	}
	end, _ := p.statementEnd(s, s.head, false)
	in := s.scope
	if p.layout == lineEnds {
		in = s.ofFunction(s.parent)
	}
	p.descend(s.head, end, in)
	return end
}

// descend looks for declarations in the groups, or the indented lines, of [from, end).
func (p *parser) descend(from, end int, in scope) {
	if !p.nested {
		return
	}
	for i := from; i < end; i = p.next(i) {
		switch {
		case p.layout == indentation:
			if i > from && p.startsLine(i) {
				p.block(i, end, in)
				return
			}
			if p.kind(i) == '{' && p.ruby { // a block
				p.inside(i, in.ofFunction(in.parent))
			}
		case p.objects && p.is(i, "function") && p.kind(i+1) == word && p.kind(i+2) == '(' && !bytes.Equal(p.bytes(i+1), p.outline.Bytes(in.parent)):
			p.block(i, end, in)
			return
		case p.objects && p.opensObject(i):
			p.object(i, in.ofFunction(Span{}), in.local)
		case p.next(i) > i+3: // a group with room for a declaration
			p.inside(i, in)
		}
	}
}

// statementEnd returns the end of the statement that goes on at from, and the brace that opens its
// body, or none. With valued, a body does not end it.
func (p *parser) statementEnd(s *statement, from int, valued bool) (end, body int) {
	if p.layout == indentation {
		return p.indentedEnd(s, from), none
	}
	body = none
	previous, angles := max(from-1, s.head), 0
	for i := from; i < s.to; previous, i = i, p.next(i) {
		if i > s.head && p.startsLine(i) && p.endsBefore(s, previous, i) {
			return i, body
		}
		switch p.kind(i) {
		case ';':
			return i + 1, body
		case ',':
			if s.inType && p.objects && angles == 0 { // it may separate the members of an interface
				return i + 1, body
			}
		case '<':
			angles++
		case '>':
			angles = max(angles-1, 0)
		case '=':
			valued = valued || angles == 0 && p.layout == lineEnds
		case '{':
			isType := i > s.head && (p.beforeTypeLiteral[string(p.bytes(previous))] || p.objects && angles > 0 && p.kind(previous) != ')')
			if !valued && !isType {
				return p.next(i), i
			}
			if valued && body == none && angles == 0 {
				body = i
			}
		}
	}
	return s.to, body
}

// endsBefore reports whether a statement ends before a line's first token, though no ";" says so.
func (p *parser) endsBefore(s *statement, previous, i int) bool {
	outdented := p.tokens[i].indent <= s.indent
	if p.layout == semicolons { // it is half written, if a declaration follows
		if !outdented || p.kind(i) != word || p.kind(previous) == word && p.modifiers[string(p.bytes(previous))] {
			return false
		}
		_, isKeyword := p.keywords[string(p.bytes(i))]
		return isKeyword || p.modifiers[string(p.bytes(i))]
	}
	if strings.IndexByte("{.?:|&=,>F", p.kind(i)) >= 0 || p.continuers[string(p.bytes(i))] {
		return false
	}
	complete := strings.IndexByte(`a0"([{`, p.kind(previous)) >= 0 && !p.continuers[string(p.bytes(previous))]
	return outdented || complete
}

// indentedEnd returns the end of a statement and of the lines that are indented below it.
func (p *parser) indentedEnd(s *statement, from int) int {
	for i := from; i < s.to; i = p.next(i) {
		indent := p.tokens[i].indent
		if indent == midLine || indent > s.indent || i == s.head {
			continue
		}
		if indent < s.indent || !p.continuers[string(p.bytes(i))] {
			return i
		}
		if p.is(i, "end") {
			return i + 1
		}
	}
	return s.to
}

// afterAttributes passes over @Name(…), #[…] and […].
func (p *parser) afterAttributes(i, to int) int {
	for i < to {
		switch {
		case p.kind(i) == '@' && p.kind(i+1) == word && !p.is(i+1, "interface"):
			i += 2
			for (p.kind(i) == '.' || p.kind(i) == ':') && p.kind(i+1) == word {
				i += 2
			}
			if p.kind(i) == '(' && !p.startsLine(i) {
				i = p.next(i)
			}
		case p.kind(i) == '#' && p.kind(i+1) == '[':
			i = p.next(i + 1)
		case p.kind(i) == '#' && p.kind(i+1) == '!' && p.kind(i+2) == '[':
			i = p.next(i + 2)
		case p.kind(i) == '[' && p.typed:
			i = p.next(i)
		default:
			return i
		}
	}
	return i
}

// afterAngles returns the end of the list of types that "<" opens, or i if it opens none.
func (p *parser) afterAngles(i, to int) int {
	if p.kind(i) != '<' || p.kind(i+1) == '<' || i > 0 && p.kind(i-1) == '<' {
		return i
	}
	open := 0
	for at, steps := i, 0; at < to && steps < maxLookahead && p.kind(at) != ';'; at, steps = p.next(at), steps+1 {
		switch p.kind(at) {
		case '<':
			open++
		case '>':
			open--
			if open == 0 {
				return at + 1
			}
		}
	}
	return i
}

// enumerators declares the names in the body of an enumeration, and the members after them.
func (p *parser) enumerators(brace int, in scope) {
	to := p.closer(brace)
	for i := brace + 1; i < to; i++ {
		first, name := i, p.afterAttributes(i, to)
		for i = name; i < to && p.kind(i) != ',' && p.kind(i) != ';'; {
			if after := p.afterAngles(i, to); p.kind(after) == scopeMark { // "Max<A, B>::value"
				i = after
			}
			i = p.next(i)
		}
		// In C, a name with arguments is a macro that spells several members.
		if name < i && p.kind(name) == word && (!p.tags || p.kind(name+1) != '(') {
			p.outline.add(Declaration{
				Kind: Constant, Name: p.tokens[name].Span, Parent: in.parent, Extent: p.span(first, i), Signature: p.span(name, i),
				enumerator: true,
			})
		}
		if i < to && p.kind(i) == ';' {
			p.block(i+1, to, in)
			return
		}
	}
}

// declare adds the declaration that a statement makes. Its signature ends before the token body,
// unless that is none.
func (p *parser) declare(s *statement, d Declaration, body, end int) {
	if d.Parent.empty() {
		d.Parent = s.parent
	}
	if d.Kind == Function && s.inType {
		d.Kind = Method
	}
	isValue := d.Kind == Constant || d.Kind == Variable
	if isValue && (s.local && !s.inType || d.Kind == Variable && s.inType || string(p.outline.Bytes(d.Name)) == "_") {
		return
	}
	if body == none {
		body = end
	}
	if last := p.kind(body - 1); body > s.head+1 && (last == ';' || last == ':' || last == ',') {
		body--
	}
	d.Extent, d.Signature = p.span(s.first, end), p.span(s.head, max(body, s.head+1))
	if d.Name.End <= d.Extent.End { // a look ahead may have left a half-written statement
		p.outline.add(d)
	}
}

func (p *parser) span(from, end int) Span { return Span{p.tokens[from].Start, p.tokens[end-1].End} }

// kind returns the kind of a token, which is endOfText for any index past the last.
func (p *parser) kind(i int) byte { return p.tokens[min(i, len(p.tokens)-1)].kind }

// next returns the token after i, or after the group that i opens.
func (p *parser) next(i int) int { return int(p.tokens[i].last) + 1 }

func (p *parser) bytes(i int) []byte { return p.text[p.tokens[i].Start:p.tokens[i].End] }

func (p *parser) is(i int, text string) bool { return p.kind(i) == word && string(p.bytes(i)) == text }

func (p *parser) startsLine(i int) bool { return p.tokens[i].indent != midLine }

// touches reports whether no space lies between a token and the one before it.
func (p *parser) touches(i int) bool { return p.tokens[i].Start == p.tokens[i-1].End }
