package code

// pairBrackets sets the last token of each group. Where the brackets do not balance, as in a file
// that is being edited, indentation says which of them lack a partner, and where their groups end.
func pairBrackets(tokens []token) {
	p := pairing{tokens: tokens}
	if surplus, balanced := p.run(); !balanced {
		p = pairing{tokens: tokens, byIndent: true, surplus: surplus}
		p.run()
	}
}

type pairing struct {
	tokens []token
	open   []opener
	braces int // how many of open are braces

	byIndent bool
	surplus  int // of closing braces over opening ones, as yet unexplained
}

type opener struct {
	index  int32
	indent int16 // of the line on which its statement, or the group before it, began
	kind   byte
}

// run pairs the brackets, and returns how many closing braces had no partner.
func (p *pairing) run() (surplus int, balanced bool) {
	indent := int16(0)
	for i := range p.tokens {
		t := &p.tokens[i]
		if t.indent != midLine {
			indent = t.indent
		}
		switch t.kind {
		case '{':
			p.braces++
			fallthrough
		case '(', '[':
			p.open = append(p.open, opener{int32(i), indent, t.kind})
		case '}':
			if p.braces == 0 {
				surplus++
			} else if p.findBrace(i) {
				indent = p.close(i)
			}
		case ')', ']':
			if len(p.open) > 0 && closerOf(p.top().kind) == t.kind {
				indent = p.close(i)
			}
		}
	}
	balanced = surplus == 0 && p.braces == 0
	for len(p.open) > 0 {
		p.abandon(len(p.tokens) - 1)
	}
	return surplus, balanced
}

func (p *pairing) top() opener { return p.open[len(p.open)-1] }

// findBrace brings the partner of a closing brace to the top, and reports whether it has one.
func (p *pairing) findBrace(closer int) bool {
	indent := p.tokens[closer].indent
	byIndent := p.byIndent && indent != midLine
	for p.top().kind != '{' || byIndent && p.surplus == 0 && p.braces > 1 && p.top().indent > indent {
		p.abandon(closer)
	}
	if byIndent && p.surplus > 0 && p.top().indent < indent {
		p.surplus--
		return false
	}
	return true
}

// close ends the innermost group with a token, and returns the indentation of its opener.
func (p *pairing) close(last int) int16 {
	o := p.top()
	p.open = p.open[:len(p.open)-1]
	if o.kind == '{' {
		p.braces--
	}
	p.tokens[o.index].last = int32(last)
	return o.indent
}

// abandon ends the innermost group, which has no closer, before the first line that is indented no
// further than its opener, and at the latest before limit. The groups inside it have ended already,
// so no token is passed twice.
func (p *pairing) abandon(limit int) {
	o := p.top()
	i := int(o.index) + 1
	for i < limit {
		t := p.tokens[i]
		isLabel := t.kind == word && p.tokens[i+1].kind == ':'
		if t.indent != midLine && t.indent <= o.indent && !isLabel {
			break
		}
		i = int(t.last) + 1
	}
	p.close(min(i, limit) - 1)
}
