package code

import "strings"

// keywordDeclaration parses a statement such as "pub fn f() {}", and returns its end, or none if
// it starts with no keyword.
func (p *parser) keywordDeclaration(s *statement) int {
	if len(p.keywords) == 0 || s.inType && p.bareFunctions == inTypes {
		return none
	}
	k, i := p.findKeyword(s)
	switch {
	case i == none:
		return none
	case k.grouped && p.kind(i) == '(':
		p.group(s, k, i)
		return p.next(i)
	case k.body == extension || k.body == namespace:
		return p.container(s, k, i)
	}
	return p.named(s, k, i)
}

// findKeyword passes over modifiers and keywords, and returns the keyword that counts and the token
// after them. Of "const fn" the last counts, and of "enum class" and "const val" the first.
func (p *parser) findKeyword(s *statement) (k keyword, next int) {
	next = none
	for i := s.head; i < min(s.to, s.head+maxLookahead); i++ {
		switch kind := p.kind(i); {
		case kind == '@' && next == none && p.afterAttributes(i, s.to) > i:
			i = p.afterAttributes(i, s.to) - 1
			continue
		case kind == '@' && next == none, kind == '-' && i > s.head && p.is(i-1, "non"): // @interface, non-sealed
			continue
		case kind == '(' && i > s.head && p.is(i-1, "pub"), kind == literal && i > s.head && p.is(i-1, "extern"):
			i = p.next(i) - 1
			continue
		case kind != word, next != none && (p.kind(i+1) != word && !p.is(i, "extern") || p.startsLine(i+1)):
			return k, next
		}
		found, isKeyword := p.keywords[string(p.bytes(i))]
		switch {
		case isKeyword && found.body == extension:
			return found, i + 1
		case isKeyword:
			if k.body != enumerators && (k.kind != Constant || found.kind != Variable) {
				k = found
			}
			next = i + 1
		case !p.modifiers[string(p.bytes(i))]:
			return k, next
		case next != none:
			next = i + 1
		}
	}
	return k, next
}

// group parses the declarations in "const ( … )".
func (p *parser) group(outer *statement, k keyword, paren int) {
	to := p.closer(paren)
	for i := paren + 1; i < to; {
		s := statement{scope: outer.scope, first: i, head: i, to: to, indent: max(p.tokens[i].indent, 0)}
		i = max(p.named(&s, k, i), p.next(i))
	}
}

// container parses a namespace or an extension, which declares nothing itself.
func (p *parser) container(s *statement, k keyword, i int) int {
	if k.body == namespace && strings.IndexByte(`a"{`, p.kind(i)) < 0 {
		return none
	}
	end, body := p.statementEnd(s, i, false)
	switch {
	case body == none:
	case k.body == namespace:
		p.inside(body, s.scope)
	default:
		p.inside(body, s.ofType(p.extendedType(i, body)))
	}
	return end
}

// extendedType returns the name of the type in "impl<T> Trait for path::Type<T> where …".
func (p *parser) extendedType(i, body int) (name Span) {
	for ; i < body && !p.is(i, "where"); i = max(p.afterAngles(i, body), p.next(i)) {
		if p.kind(i) == word {
			name = p.tokens[i].Span
		}
		if p.is(i, "for") {
			name = Span{}
		}
	}
	return name
}

// named parses what follows a keyword.
func (p *parser) named(s *statement, k keyword, i int) int {
	d := Declaration{Kind: k.kind}
	after := p.findName(s, k, i, &d)
	if after == none || k.next != "" && strings.IndexByte(k.next, p.kind(after)) < 0 {
		return p.anonymous(s, k, i)
	}
	end, body := p.statementEnd(s, after, k.valued)
	if k.kind == Constant || k.kind == Variable {
		p.values(s, d, after, end)
		return end
	}
	if p.layout == indentation {
		p.declare(s, d, p.headerEnd(after, end), end)
		p.descend(after-1, end, s.inner(k, d.Name))
		return end
	}
	if k.kind == Type && body == none && p.objects && !k.valued { // these are words of JSX text
		return none
	}
	assigned := p.find('=', after, end) != none
	d.Forward = body == none && k.kind == Function && !assigned || k.valued && s.inType && !assigned
	if k.valued && !k.grouped {
		p.declare(s, d, none, end)
	} else {
		p.declare(s, d, body, end)
	}
	switch {
	case body == none:
	case k.body == enumerators:
		p.enumerators(body, s.ofType(d.Name))
	case k.body == members && (!k.grouped || p.is(body-1, "interface")), k.body == statements && p.nested:
		p.inside(body, s.inner(k, d.Name))
	}
	return end
}

func (s scope) inner(k keyword, name Span) scope {
	if k.kind == Function {
		return s.ofFunction(name)
	}
	return s.ofType(name)
}

// anonymous parses the members of a type that has no name of its own, such as "companion object {…}"
// or "class << self". They belong to the type around it. For anything else it returns none.
func (p *parser) anonymous(s *statement, k keyword, i int) int {
	if k.body != members || k.valued || strings.IndexByte("{<:", p.kind(i)) < 0 && !p.is(i, "extends") {
		return none
	}
	end, body := p.statementEnd(s, i, false)
	if body != none {
		p.inside(body, s.ofType(s.parent))
	} else {
		p.descend(i, end, s.ofType(s.parent))
	}
	return end
}

// findName sets the name that follows a keyword, and its parent if a receiver or a qualifier names
// one. It returns the token after the name, or none.
func (p *parser) findName(s *statement, k keyword, i int, d *Declaration) int {
	switch kind := p.kind(i); {
	case p.ruby:
		if kind == ':' {
			i++
		}
	case kind == '(' && k.kind == Function && !p.nested: // Go's receiver
		d.Parent, d.Kind = p.lastWord(i+1, p.next(i)), Method
		i = p.next(i)
	case kind == '*' || kind == '&' || kind == '!':
		i++
	case kind == '<':
		i = p.afterAngles(i, s.to)
	case k.kind == Constant && p.layout == semicolons && kind == word && p.kind(i+1) == word: // PHP's "const int A"
		i++
	}
	for i < s.to && p.kind(i) == word {
		dot := p.afterAngles(i+1, s.to)
		if p.kind(dot) == '?' {
			dot++
		}
		qualifies := p.kind(dot) == '.' && !k.grouped && !p.objects || p.kind(dot) == scopeMark
		if !qualifies || p.ruby && p.startsLine(dot) {
			break
		}
		if !p.is(i, "self") {
			d.Parent = p.tokens[i].Span
		}
		if k.kind == Function {
			d.Kind = Method
		}
		i = dot + 1
	}
	if i >= s.to || p.startsLine(i) && i > s.head && p.layout != semicolons || p.objects && p.continuers[string(p.bytes(i))] {
		return none
	}
	d.Name = p.tokens[i].Span
	switch {
	case p.ruby && k.kind == Function: // its name may be "size=" or an operator
		for i++; i < s.to && p.touches(i) && strings.IndexByte("=]<>CF*~", p.kind(i)) >= 0; i++ {
			d.Name.End = p.tokens[i].End
		}
		return i
	case p.kind(i) == literal && p.text[d.Name.Start] == '`' && !p.objects && len(p.bytes(i)) > 2: // Kotlin's `any name`
		d.Name = Span{d.Name.Start + 1, d.Name.End - 1}
	case p.kind(i) != word:
		return none
	case p.is(i, "r") && p.kind(i+1) == '#' && p.kind(i+2) == word: // Rust's r#match
		i += 2
		d.Name = p.tokens[i].Span
	}
	return i + 1
}

// lastWord returns the last word in [from, to) that is outside any group.
func (p *parser) lastWord(from, to int) (last Span) {
	for i := from; i < to; i = p.next(i) {
		if p.kind(i) == word {
			last = p.tokens[i].Span
		}
	}
	return last
}

// find returns the first token of a kind in [from, to) that is outside any group, or none.
func (p *parser) find(kind byte, from, to int) int {
	for i := from; i < to; i = p.next(i) {
		if p.kind(i) == kind {
			return i
		}
	}
	return none
}

// headerEnd returns where the body of an indented declaration starts.
func (p *parser) headerEnd(i, end int) int {
	for i < end && !p.startsLine(i) && p.kind(i) != ';' && (p.kind(i) != ':' || p.ruby) {
		i = p.next(i)
	}
	return min(i, end)
}
