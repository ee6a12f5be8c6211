package code

import "bytes"

// In C, C++, Java and C#, no keyword marks a function or a variable. A statement is read from left
// to right, and what ends it says what it was: a name and parentheses before a body are a function,
// the same after a type and before ";" a prototype, and a last name after a type a variable.
//
// C's macros blur this: in "int __printf(1, 2) log(char *f, ...) __acquires(lock) {" three names
// have parentheses. Each is given a score, and the likeliest wins.

// A declarator is what has been read of a typed statement, since its start or its last comma.
type declarator struct {
	types int // how many names, other than modifiers, have come so far

	name     int  // the likeliest name of a variable, or none
	nameless bool // no further word can be that

	function  Declaration // the likeliest function
	score     int         // of that; 0 if there is none
	paren     int         // that opens its parameters
	hasResult bool        // a type stands before it

	typedef, constant, static, final, extern, friend bool
}

// typedDeclaration parses one statement, and returns its end.
func (p *parser) typedDeclaration(s *statement) int {
	d := declarator{name: none}
	for i, previous := s.head, none; i < s.to; {
		if previous != none && p.startsLine(i) && p.startsAnew(s, &d, previous, i) {
			return i
		}
		next := p.next(i)
		switch p.kind(i) {
		case word:
			var end int
			next, end = p.typedWord(s, &d, i)
			if end != none {
				return end
			}
		case '@':
			next = max(p.afterAttributes(i, s.to), next)
		case '.', thinArrow: // a field of an initializer whose braces a macro hides, or a trailing result type
			if p.tags {
				d.name, d.nameless = none, true
			}
		case '<':
			next = max(p.afterAngles(i, s.to), next)
		case '(':
			p.parenthesized(&d, i)
		case ':':
			if d.score == 0 && p.tags && previous != none && accessLabels[string(p.bytes(previous))] {
				return next
			}
			if d.score > 0 && (p.tags || p.kind(previous) == '(') {
				return p.typedBody(s, &d, p.afterInitializers(next, s.to), i)
			}
		case '{', fatArrow:
			return p.typedBody(s, &d, i, i)
		case '=', ',', ';':
			if p.kind(i) == ',' && d.score > 0 && !p.tags { // "throws A, B"
				break
			}
			var ended bool
			next, ended = p.endDeclarator(s, &d, i)
			if ended {
				return next
			}
		}
		previous, i = i, next
	}
	return s.to
}

var accessLabels = words("public protected private slots signals Q_SLOTS Q_SIGNALS")

// startsAnew reports whether a line starts a statement although the last has no ";", as after a
// macro or in a half-written file.
func (p *parser) startsAnew(s *statement, d *declarator, previous, i int) bool {
	if p.kind(i) != word || p.tokens[i].indent > s.indent || p.continuers[string(p.bytes(i))] {
		return false
	}
	if bytes.Count(p.text[p.tokens[i-1].End:p.tokens[i].Start], []byte{'\n'}) > 1 {
		return d.score > 0 || p.kind(i+1) != '('
	}
	if d.score == 0 || p.kind(previous) != '(' || hasPrefix(p.bytes(i), "__") || p.oldStyleBody(d, s.to) != none {
		return false
	}
	isMacro := looksLikeMacro(p.outline.Bytes(d.function.Name))
	return !isMacro || p.kind(i+1) != '(' && !hasPrefix(p.outline.Bytes(d.function.Name), "__")
}

func looksLikeMacro(name []byte) bool { return isUpperCase(name) || hasPrefix(name, "__") }

// typedWord reads a word. It returns the token to go on with, and the statement's end if that is known.
func (p *parser) typedWord(s *statement, d *declarator, i int) (next, end int) {
	text := p.bytes(i)
	if p.modifiers[string(text)] {
		d.note(string(text))
		if p.kind(i+1) == literal && p.kind(i+2) == '{' { // extern "C"
			p.inside(i+2, s.scope)
			return 0, p.next(i + 2)
		}
		return i + 1, none
	}
	if p.tags {
		if next, end := p.cKeyword(s, d, i); next != none {
			return next, end
		}
	}
	name, after := p.tokens[i].Span, p.afterAngles(i+1, s.to)
	if paren := p.operatorEnd(i, s.to); paren != none {
		name, after = p.span(i, paren), paren
	}
	switch {
	case p.kind(after) == '(' && p.tags && attributes[string(text)]:
		return p.next(after), none
	case p.kind(after) == '(' && !p.isPointerDeclarator(after):
		p.considerFunction(s, d, i, name, after)
		d.types++
		return p.next(after), none
	case p.kind(after) == scopeMark || p.kind(after) == '.':
		return after + 1, none
	}
	if d.types > 0 && !d.nameless && (d.score == 0 || !p.continuers[string(text)]) && (d.name == none || likelierName(text, p.bytes(d.name))) {
		d.name = i
	}
	d.types++
	return after, none
}

// likelierName reports whether a word is the name of a variable rather than the word before it.
// After a plain name, one like __read_mostly or ALIGNED is an attribute.
func likelierName(word, before []byte) bool {
	return !looksLikeMacro(word) || builtInTypes[string(before)] || looksLikeMacro(before) && !hasPrefix(word, "__")
}

var (
	attributes   = words("__attribute__ __attribute __declspec alignas _Alignas asm __asm __asm__ noexcept throw requires")
	builtInTypes = words("void char short int long float double signed unsigned bool")
	typeMacros   = words("decltype typeof __typeof__ __typeof _Atomic sizeof")
)

func (d *declarator) note(modifier string) {
	switch modifier {
	case "typedef", "delegate":
		d.typedef = true
	case "const", "constexpr":
		d.constant = true
	case "static":
		d.static = true
	case "final", "readonly":
		d.final = true
	case "extern":
		d.extern = true
	case "friend":
		d.friend = true
	}
}

// operatorEnd returns the parameters of the operator whose name starts at i, or none.
func (p *parser) operatorEnd(i, to int) int {
	if !p.is(i, "operator") || !p.preprocessor {
		return none
	}
	for at := i + 2; at < min(i+12, to) && p.kind(at-1) != ';'; at++ {
		if p.kind(at) == '(' {
			return at
		}
	}
	return none
}

// isPointerDeclarator reports whether parentheses are those of "(*name)(…)" or "(CALLBACK *name)(…)".
func (p *parser) isPointerDeclarator(paren int) bool {
	if !p.tags {
		return false
	}
	after := p.kind(p.next(paren))
	return p.kind(paren+1) == '*' || after == '(' || after == '[' && p.kind(p.next(paren)+1) != '['
}

// parenthesized reads the name in "(*name)(…)", "(name)(…)" or "(*function(…))(…)".
func (p *parser) parenthesized(d *declarator, paren int) {
	if !p.isPointerDeclarator(paren) || d.score > scoreOfMacro || p.kind(paren-min(paren, 1)) == ')' && d.name != none {
		return
	}
	for i, to := paren+1, p.next(paren); i < to; i = p.next(i) {
		if p.kind(i) != word || p.modifiers[string(p.bytes(i))] {
			continue
		}
		d.name, d.score = i, 0
		if p.kind(i+1) == '(' || to == paren+3 {
			d.function, d.score, d.paren = Declaration{Name: p.tokens[i].Span}, scoreOfFunction, i+1
			d.hasResult = d.types > 0
		}
	}
}

// The scores of a name with parentheses. Each sign of a function adds to that of a macro.
const (
	scoreOfMacro    = 1
	forPlainName    = 2
	forParameters   = 3
	scoreOfFunction = scoreOfMacro + forPlainName + forParameters
)

// considerFunction notes a name with parentheses, if it is the likeliest function so far.
func (p *parser) considerFunction(s *statement, d *declarator, i int, name Span, paren int) {
	text, score := p.bytes(i), scoreOfMacro
	if typeMacros[string(text)] || p.ignored[string(text)] {
		return
	}
	if !p.tags || !looksLikeMacro(text) {
		score += forPlainName
	}
	if !p.tags || p.holdsParameters(paren) {
		score += forParameters
	}
	if score < d.score || score == d.score && (score == scoreOfFunction || hasPrefix(text, "__") && d.hasResult && d.paren < i) {
		return
	}
	d.function, d.score, d.paren, d.hasResult = Declaration{Name: name}, score, paren, d.types > 0
	if i > s.head && p.kind(i-1) == '~' {
		i--
		d.function.Name.Start = p.tokens[i].Start
	}
	if i > s.head+1 && p.kind(i-1) == scopeMark {
		d.function.Parent = p.qualifier(s.head, i-2)
	}
}

// qualifier returns the name of the type that ends at a token, as Box does in "Box<T>".
func (p *parser) qualifier(from, last int) Span {
	open := 0
	for i := last; i >= max(from, last-maxLookahead); i-- {
		switch {
		case p.kind(i) == '>':
			open++
		case p.kind(i) == '<':
			open--
		case open == 0 && p.kind(i) == word:
			return p.tokens[i].Span
		}
	}
	return Span{}
}

// holdsParameters reports whether parentheses are empty or declare something, as "(int a)" and
// "(char *)" do, and "(1, 2)" and "(lock)" do not.
func (p *parser) holdsParameters(paren int) bool {
	to := min(p.next(paren), paren+maxLookahead)
	if first := p.kind(paren + 1); first != word && first != scopeMark && first != '[' {
		return first == ')' || first == '.'
	}
	for i := paren + 1; i < to; i = p.next(i) {
		switch next := p.kind(i + 1); {
		case p.kind(i) == number || p.kind(i) == literal:
			return false
		case p.kind(i) == word && (next == word || next == '*' || next == '&' || next == '<' || builtInTypes[string(p.bytes(i))]):
			return true
		}
	}
	return false
}

// afterInitializers returns the body that follows the initializers of a constructor.
func (p *parser) afterInitializers(i, to int) int {
	for ; i < to && p.kind(i) != ';' && p.kind(i) != fatArrow; i = p.next(i) {
		if before := p.kind(i - 1); p.kind(i) == '{' && (!p.tags || before != word && before != '>') {
			break
		}
	}
	return i
}

// typedBody ends a statement at its body: a brace, or C#'s "=>". The signature ends before signatureEnd.
func (p *parser) typedBody(s *statement, d *declarator, body, signatureEnd int) int {
	if body >= s.to {
		return s.to
	}
	end := p.next(body)
	if p.kind(body) == fatArrow {
		end, _ = p.statementEnd(s, body, true)
	}
	switch {
	case d.score > 0:
		p.declareFunction(s, d, p.kind(body) == ';', signatureEnd, end)
		if p.tags {
			p.localTypes(body, s.ofFunction(d.function.Name))
		}
	case d.name != none && p.tags && p.kind(end) == ';': // int x{1};
		p.declareVariable(s, d, signatureEnd, end+1)
	}
	return end
}

func (p *parser) declareFunction(s *statement, d *declarator, forward bool, signatureEnd, end int) {
	f := d.function
	f.Kind, f.Forward = Function, forward
	switch {
	case d.typedef:
		f.Kind, f.Forward = Type, false
	case !f.Parent.empty():
		f.Kind = Method
	case d.friend:
		outside := *s
		outside.inType = false
		s = &outside
	}
	p.declare(s, f, signatureEnd, end)
}

// endDeclarator declares what stands before "=", "," or ";". It returns the token to go on with,
// and whether the statement has ended.
func (p *parser) endDeclarator(s *statement, d *declarator, i int) (next int, ended bool) {
	if body := p.oldStyleBody(d, s.to); body != none {
		return p.typedBody(s, d, body, p.next(d.paren)), true
	}
	next = i
	for next < s.to && p.kind(next) != ',' && p.kind(next) != ';' {
		outdented := p.startsLine(next) && p.tokens[next].indent <= s.indent
		if outdented && p.kind(next) == word && (next > i+1 || p.kind(next+1) == word) {
			break // the value is half written
		}
		next = max(p.afterAngles(next, s.to), p.next(next))
	}
	ended = p.kind(next) != ','
	if next < s.to && p.kind(next) != word {
		next++
	}
	switch {
	case p.isPrototype(s, d):
		p.declareFunction(s, d, !p.is(i+1, "default") && !p.is(i+1, "delete"), none, next)
	case d.name != none && p.kind(i) == '=' && i+1 < next:
		d.extern = false
		p.declareVariable(s, d, p.longValue(i+1, next), next)
	case d.name != none:
		p.declareVariable(s, d, none, next)
	}
	d.name, d.nameless, d.score, d.types = none, false, 0, min(d.types, 1)
	return next, ended
}

// isPrototype tells a function without a body from a call of a macro, and from a variable with an attribute.
func (p *parser) isPrototype(s *statement, d *declarator) bool {
	if d.score == 0 || d.friend {
		return false
	}
	name := p.outline.Bytes(d.function.Name)
	if !d.hasResult {
		isConstructor := bytes.Equal(bytes.TrimPrefix(name, []byte("~")), p.outline.Bytes(s.parent))
		return s.inType && (isConstructor || hasPrefix(name, "operator")) || !d.function.Parent.empty() && d.score == scoreOfFunction
	}
	first := p.kind(d.paren + 1)
	return d.score > forParameters || d.typedef && d.name == none || d.score > scoreOfMacro && first == word && !d.typedef
}

func (p *parser) declareVariable(s *statement, d *declarator, signatureEnd, end int) {
	v := Declaration{Kind: Variable, Name: p.tokens[d.name].Span, Forward: d.extern}
	switch pointer := p.kind(d.name-1) == '*'; {
	case d.friend, builtInTypes[string(p.bytes(d.name))]:
		return
	case d.typedef:
		v.Kind = Type
	case d.constant && !pointer && (d.static || !s.inType || !p.tags), d.static && d.final:
		v.Kind = Constant
	}
	p.declare(s, v, signatureEnd, end)
}

// oldStyleBody returns the body in "f(a, b) int a; char *b; {…}", or none.
func (p *parser) oldStyleBody(d *declarator, to int) int {
	if !p.tags || d.score != scoreOfMacro+forPlainName || p.kind(p.next(d.paren)) != word {
		return none
	}
	for i, steps := p.next(d.paren), 0; i < to && steps < maxLookahead; i, steps = p.next(i), steps+1 {
		if p.kind(i) == '{' {
			if p.kind(i-1) == ';' {
				return i
			}
			break
		}
	}
	return none
}
