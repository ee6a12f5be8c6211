package code

import "bytes"

// Every branch of a conditional is scanned, since each may define the same name for another
// system. But branches that each open the same brace, or each hold a part of one declaration, make
// no sense in a row. Of those, the tokens of the first are kept. Code under "#if 0" is dropped.

// A branch is the part of a conditional that is being scanned.
type branch struct {
	firstToken int
	dropped    bool // its tokens are dropped when it ends
	restDrops  bool // and so are those of the branches after it
}

// directive scans the line of the preprocessor that starts at an offset, and returns its end.
func (x *lexer) directive(start int) int {
	text := x.text
	at := skipBlanks(text, start+1)
	afterName := x.wordEnd(text, at)
	end := x.directiveEnd(afterName)
	operand := skipBlanks(text, afterName)
	operandEnd := x.wordEnd(text, operand)
	switch string(text[at:afterName]) {
	case "define":
		if operandEnd > operand {
			extent := Span{int32(start), int32(len(bytes.TrimRight(text[:end], " \t\r\n")))}
			x.outline.add(Declaration{Kind: Macro, Name: Span{int32(operand), int32(operandEnd)}, Extent: extent, Signature: extent})
		}
	case "if", "ifdef", "ifndef":
		never := string(text[operand:operandEnd]) == "0" && !bytes.Contains(text[operand:end], []byte("||"))
		x.branches = append(x.branches, branch{firstToken: len(x.tokens), dropped: never})
	case "else", "elif", "elifdef", "elifndef":
		if len(x.branches) > 0 {
			b := x.endBranch()
			drops := b.restDrops || !standsAlone(x.tokens[b.firstToken:])
			x.branches = append(x.branches, branch{firstToken: len(x.tokens), dropped: drops, restDrops: drops})
		}
	case "endif":
		if len(x.branches) > 0 {
			x.endBranch()
		}
	}
	return end
}

func (x *lexer) endBranch() branch {
	b := x.branches[len(x.branches)-1]
	x.branches = x.branches[:len(x.branches)-1]
	if b.dropped {
		x.tokens = x.tokens[:b.firstToken]
	}
	return b
}

// standsAlone reports whether the tokens of a branch can be followed by those of the next.
// A long one is taken to be whole.
func standsAlone(tokens []token) bool {
	if len(tokens) == 0 || len(tokens) > 4*maxLookahead {
		return true
	}
	open := 0
	for _, t := range tokens {
		switch t.kind {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
		}
	}
	return open == 0
}

// directiveEnd returns the end of a line of the preprocessor, with the lines that continue it.
func (x *lexer) directiveEnd(at int) int {
	text := x.text
	for at < len(text) && text[at] != '\n' {
		end := at
		switch text[at] {
		case '\\':
			if hasPrefix(text[at+1:], "\n") || hasPrefix(text[at+1:], "\r\n") {
				end = lineEnd(text, at) + 1
			}
		case '/':
			end = x.commentEnd(at)
		case '"', '\'':
			if at >= x.unclosedUntil {
				end = x.stringEnd(at, 0)
			}
		}
		at = max(end, at+1)
	}
	return at
}
