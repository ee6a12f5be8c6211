package code

// cKeyword reads a keyword of C or C++ inside a typed statement. It returns the token to go on with,
// or none if the word is no keyword there, and the statement's end if that is known.
// Those that C lacks are names in many headers, as in "int class;", so what follows them decides.
func (p *parser) cKeyword(s *statement, d *declarator, i int) (next, end int) {
	beforeName := p.kind(i+1) == word || p.kind(i+1) == '{' || p.kind(i+1) == '['
	switch string(p.bytes(i)) {
	case "class":
		if beforeName && p.kind(i+2) != number && (i == s.head || !p.is(i-1, "struct")) {
			return p.tagged(s, d, i)
		}
	case "struct", "union", "enum":
		return p.tagged(s, d, i)
	case "template":
		if p.kind(i+1) == '<' {
			return max(p.afterAngles(i+1, s.to), i+1), none
		}
	case "typename":
		if beforeName {
			return i + 1, none
		}
	case "namespace":
		if beforeName && (i == s.head || !p.is(i-1, "struct")) {
			end, body := p.statementEnd(s, i, false)
			if body != none {
				p.inside(body, s.scope)
			}
			return 0, end
		}
	case "using", "concept":
		if p.kind(i+1) == word || p.kind(i+1) == scopeMark {
			end, _ := p.statementEnd(s, i, true)
			if p.kind(i+2) == '=' {
				p.declare(s, Declaration{Kind: Type, Name: p.tokens[i+1].Span}, none, end)
			}
			return 0, end
		}
	}
	return none, none
}

// tagged reads "struct name {…}", after which the statement may name variables or a typedef.
func (p *parser) tagged(s *statement, d *declarator, keyword int) (next, end int) {
	isEnum, i := p.is(keyword, "enum"), keyword+1
	if isEnum && (p.is(i, "class") || p.is(i, "struct")) && p.kind(i+1) == word {
		i++
	}
	name, body := p.tagHead(i, s.to)
	if body == none {
		d.types, d.name = 0, none // what came before were macros
		return i, none
	}
	next = p.next(body)
	end = next
	if p.kind(end) == ';' {
		end++
	}
	parent := name
	if name.empty() && d.typedef && p.kind(next) == word {
		parent = p.tokens[next].Span
	}
	if !name.empty() {
		p.declare(s, Declaration{Kind: Type, Name: name}, body, end)
	}
	if isEnum {
		p.enumerators(body, s.ofType(parent))
	} else {
		p.inside(body, s.ofType(parent))
	}
	d.types, d.name, d.score = 1, none, 0
	if p.kind(next) == word && p.startsLine(next) && (p.kind(next+1) == word || p.kind(next+1) == '*') { // the ";" is missing
		return 0, next
	}
	return next, none
}

var beforeLocalType = words("typedef using struct union enum class")

// localTypes finds the types that are defined in the body of a function.
func (p *parser) localTypes(brace int, in scope) {
	in.depth++
	for i, to := brace+1, p.next(brace); i < to && in.depth <= maxDepth; i++ {
		t := &p.tokens[i]
		if t.indent == midLine || t.kind != word || p.kind(i+2) == '*' || !beforeLocalType[string(p.bytes(i))] {
			continue
		}
		if _, body := p.tagHead(i+1, to); body != none || p.is(i, "typedef") || p.is(i, "using") {
			i = max(i, p.typedDeclaration(&statement{scope: in, first: i, head: i, to: to, indent: t.indent})-1)
		}
	}
}

// tagHead returns the name and the body that follow "struct", if it defines a type and does not just use one.
func (p *parser) tagHead(first, to int) (name Span, body int) {
	for i := first; i < min(to, first+maxLookahead); i = max(p.afterAngles(i, to), p.next(i)) {
		switch p.kind(i) {
		case word:
			text := p.bytes(i)
			switch {
			case p.kind(i+1) == '(' && (name.empty() || attributes[string(text)]):
				i++
			case name.empty() || !hasPrefix(text, "__") && string(text) != "final":
				name = p.tokens[i].Span
			}
		case '[':
			if p.kind(i+1) != '[' {
				return name, none
			}
		case scopeMark, '<':
		case ':':
			for steps := 0; i < to && steps < maxLookahead && p.kind(i) != '{' && p.kind(i) != ';'; steps++ {
				i = max(p.afterAngles(i, to), p.next(i))
			}
			if i < to && p.kind(i) == '{' {
				return name, i
			}
			return name, none
		case '{':
			return name, i
		default:
			return name, none
		}
	}
	return name, none
}
