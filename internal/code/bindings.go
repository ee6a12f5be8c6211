package code

import "strings"

// binding parses a statement that declares a name without keyword or type: a method in a class, a
// function of the shell, or an assignment. It returns its end, or none.
func (p *parser) binding(s *statement) int {
	i := p.afterModifiers(s.head, s.to)
	switch {
	case p.bareFunctions == inTypes && s.inType:
		return p.member(s, i)
	case p.kind(i) != word:
		return none
	case p.bareFunctions == anywhere && p.kind(i+1) == '(' && p.kind(i+2) == ')':
		end, body := p.statementEnd(s, i+3, false)
		if p.kind(i+3) == '(' {
			end, body = p.next(i+3), i+3
		}
		p.declare(s, Declaration{Kind: Function, Name: p.tokens[i].Span}, body, end)
		p.descend(i+3, end, s.ofFunction(p.tokens[i].Span))
		return end
	case p.assignments:
		return p.assignment(s, i)
	case p.objects:
		return p.propertyAssignment(s, i)
	}
	return none
}

// afterModifiers passes over the modifiers that a name follows: in "static get() {}", one.
func (p *parser) afterModifiers(i, to int) int {
	to = min(to, i+maxLookahead)
	for i+1 < to && strings.IndexByte(`a"[*`, p.kind(i+1)) >= 0 && (p.kind(i) == '*' || p.modifiers[string(p.bytes(i))]) {
		i++
	}
	return i
}

// member parses a member of a class or an interface. Methods count, and properties whose value is a function.
func (p *parser) member(s *statement, i int) int {
	d, after := Declaration{Kind: Method, Name: p.memberName(i)}, p.next(i)
	if p.kind(after) == '?' || p.kind(after) == '!' {
		after++
	}
	if d.Name.empty() || p.kind(p.afterAngles(after, s.to)) != '(' || p.startsLine(after) {
		end, _ := p.statementEnd(s, i, !p.is(i, "static"))
		if value := p.find('=', after, end) + 1; value > 0 && !d.Name.empty() && p.isFunction(value, end) {
			p.function(s, d, value, end)
		} else {
			p.descend(after, end, s.ofFunction(s.parent))
		}
		return end
	}
	end, body := p.statementEnd(s, after, false)
	d.Forward = body == none
	p.declare(s, d, body, end)
	if body != none {
		p.inside(body, s.ofFunction(d.Name))
	}
	return end
}

// memberName returns the name that a word, a string or "[Symbol.iterator]" gives, or an empty Span.
func (p *parser) memberName(i int) Span {
	name := p.tokens[i].Span
	switch {
	case p.kind(i) == word:
		return name
	case p.kind(i) == literal && name.End-name.Start > 2:
		return Span{name.Start + 1, name.End - 1}
	case p.kind(i) == '[' && p.objects:
		return p.span(i, p.next(i))
	}
	return Span{}
}

// assignment parses "name = value", "a, b = values" and "name: type = value".
func (p *parser) assignment(s *statement, i int) int {
	after := i + 1
	for p.kind(after) == ',' && p.kind(after+1) == word && after < i+maxLookahead {
		after += 2
	}
	name := p.bytes(i)
	annotated := p.kind(after) == ':' && p.functionValues && !p.startsLine(after+1) && !beforeBlock[string(name)]
	if p.kind(after) != '=' && !annotated || after >= s.to || name[0] == '@' {
		return none
	}
	end, _ := p.statementEnd(s, after, true)
	d := Declaration{Kind: Variable, Name: p.tokens[i].Span}
	if p.layout == indentation && isUpperCase(name) || p.ruby && name[0]-'A' < 26 {
		d.Kind = Constant
	}
	p.values(s, d, i+1, end)
	return end
}

// beforeBlock are the words of Python that a colon follows without making them a name.
var beforeBlock = words("else try finally except lambda")

// values declares d, whose name ends before the token after, and any further names of its statement.
func (p *parser) values(s *statement, d Declaration, after, end int) {
	for i := after; ; {
		// Find the value, and the comma before the next name.
		value := none
		for i < end && (p.kind(i) != ',' || !p.startsNextName(i+1, value)) {
			if p.kind(i) == '=' && value == none {
				value = i + 1
			}
			if p.objects {
				i = p.afterAngles(i, end-1)
			}
			i = p.next(i)
		}
		if p.objects || value != none {
			p.value(s, d, value, min(i, end))
		} else { // the names share what follows them
			p.value(s, d, none, end)
		}
		if i+1 >= end {
			return
		}
		d.Name, i = p.tokens[i+1].Span, i+2
	}
}

// startsNextName reports whether the token after a comma is one more name that is declared.
func (p *parser) startsNextName(i, value int) bool {
	if p.objects {
		return p.kind(i) == word && strings.IndexByte("=,;:", p.kind(i+1)) >= 0
	}
	if value != none { // PHP's "const A = 1, B = 2"
		return p.layout == semicolons && !p.nestedComments && p.kind(i) == word && p.kind(i+1) == '='
	}
	return p.kind(i) == word && !p.nestedComments // in Rust and Kotlin, it is a part of the type
}

// value declares a name by what its value is. That starts at the token value, which may be none.
func (p *parser) value(s *statement, d Declaration, value, end int) {
	switch {
	case value == none || value >= end:
		p.declare(s, d, none, end)
	case p.functionValues && p.isFunction(value, end):
		d.Kind = Function
		p.function(s, d, value, end)
	case p.objects && p.is(value, "class") && p.find('{', value, end) != none:
		d.Kind = Type
		body := p.find('{', value, end)
		p.declare(s, d, body, end)
		p.inside(body, s.ofType(d.Name))
	case p.objects && p.kind(value) == '{':
		p.declare(s, d, value-1, end)
		p.object(value, s.ofFunction(d.Name), s.local)
	default:
		d.Forward = p.objects && p.is(value, "require")
		p.declare(s, d, p.longValue(value, end), end)
		if p.layout == indentation { // Ruby's "Point = Struct.new do … end"
			p.descend(value, end, s.ofType(d.Name))
		} else {
			p.descend(value, end, s.ofFunction(d.Name))
		}
	}
}

// longValue returns the "=" before a value that is too long for a signature, or none.
func (p *parser) longValue(value, end int) int {
	if s := p.span(value, end); s.End-s.Start > maxShownBytes/3 {
		return value - 1
	}
	return none
}

// isFunction reports whether a function literal starts at i.
func (p *parser) isFunction(i, end int) bool {
	if p.is(i, "async") {
		i++
	}
	if p.is(i, "function") && p.objects || p.is(i, "lambda") && !p.objects {
		return true
	}
	i = p.afterAngles(i, end)
	if i >= end || !p.objects || p.kind(i) != '(' && p.kind(i) != word {
		return false
	}
	i = p.next(i)
	return p.kind(i) == fatArrow || p.kind(i) == ':' && p.find(fatArrow, i, min(end, i+maxLookahead)) != none
}

// function declares a name whose value is a function literal.
func (p *parser) function(s *statement, d Declaration, value, end int) {
	body := p.find(fatArrow, value, end) + 1
	if body == 0 {
		body = p.find('{', value, end)
	}
	p.declare(s, d, body, end)
	p.descend(value, end, s.ofFunction(d.Name))
}

// propertyAssignment parses "Type.prototype.name = function…", "exports.name = …" and "module.exports = {…}".
func (p *parser) propertyAssignment(s *statement, i int) int {
	d := Declaration{Kind: Function}
	for ; p.kind(i+1) == '.' && p.kind(i+2) == word && i < s.head+maxLookahead; i += 2 {
		if !notOwners[string(p.bytes(i))] {
			d.Parent, d.Kind = p.tokens[i].Span, Method
		}
	}
	if p.kind(i+1) != '=' || i+2 >= s.to {
		return none
	}
	end, _ := p.statementEnd(s, i+1, true)
	value := i + 2
	d.Name = p.tokens[i].Span
	switch {
	case value >= end:
	case p.kind(value) == '{' && notOwners[string(p.bytes(i))]:
		p.object(value, s.ofFunction(d.Parent), s.local)
	case p.is(i, "exports"):
		p.block(value, end, s.scope)
	case p.is(value, "class") || p.kind(value) == '{' && !s.local && p.is(s.head, "exports"):
		d.Kind = Variable
		p.value(s, d, value, end)
	case p.isFunction(value, end) && (!s.local || p.is(value, "function") || p.is(s.head, "this")):
		p.function(s, d, value, end)
	default:
		p.descend(value, end, s.ofFunction(s.parent))
	}
	return end
}

// notOwners are the parts of a dotted name that name no type.
var notOwners = words("prototype exports module this window globalThis")

// opensObject reports whether a token opens an object literal, and not a block.
func (p *parser) opensObject(i int) bool {
	return p.kind(i) == '{' && i > 0 && (strings.IndexByte("=(,:[?|&", p.kind(i-1)) >= 0 || p.is(i-1, "return") || p.is(i-1, "default"))
}

// object parses an object literal. Inside a function, a property that is an arrow function is
// mostly a callback, and does not count.
func (p *parser) object(brace int, in scope, inFunction bool) {
	in.depth++
	if in.depth > maxDepth {
		return
	}
	to := p.closer(brace)
	var end int
	for i := brace + 1; i < to; i = end + 1 {
		for end = i; end < to && p.kind(end) != ','; {
			end = max(p.afterAngles(end, to), p.next(end))
		}
		if end == i {
			continue
		}
		s := statement{scope: in, first: i, head: i, to: end}
		name := p.afterModifiers(i, end)
		d, after := Declaration{Kind: Method, Name: p.memberName(name)}, p.next(name)
		isProperty := p.kind(after) == ':' && after+1 < end
		switch {
		case d.Name.empty() || after >= end:
			p.descend(i, end, in)
		case p.kind(p.afterAngles(after, end)) == '(' && p.kind(end-1) == '}' && !beforeParentheses[string(p.bytes(name))]:
			p.function(&s, d, after, end)
		case isProperty && p.isFunction(after+1, end) && (!inFunction || p.is(after+1, "function")):
			p.function(&s, d, after+1, end)
		case isProperty && p.kind(after+1) == '{':
			p.object(after+1, in.ofFunction(d.Name), inFunction)
		default:
			p.descend(after, end, in)
		}
	}
}

// beforeParentheses are the words that start a statement which looks like a method, in a block
// that looks like an object: "case 1: { if (x) {…} }".
var beforeParentheses = words("if for while switch function")
