package code

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// stringEnd returns the end of the string that starts at an offset, or that offset if none does.
// A string that is left open runs to the end of the text if it may span lines, and is none otherwise.
func (x *lexer) stringEnd(start, depth int) int {
	for i := range x.quotes {
		q := &x.quotes[i]
		switch {
		case !hasPrefix(x.text[start:], q.open):
		case q.close == "": // it quotes one byte
			return min(start+2, len(x.text))
		default:
			return x.quotedEnd(start, q, depth)
		}
	}
	return start
}

func (x *lexer) quotedEnd(start int, q *quote, depth int) int {
	text, at := x.text, start+len(q.open)
	for at < len(text) && (q.multiline || text[at] != '\n') {
		switch b := text[at]; {
		case b == '\\' && !q.raw:
			at += 2
			if hasPrefix(text[at-1:], "\r\n") {
				at++
			}
		case b == q.close[0] && hasPrefix(text[at:], q.close):
			at += len(q.close)
			for q.raw && len(q.close) > 1 && hasPrefix(text[at:], q.close[:1]) { // a quote just before the closing ones
				at++
			}
			return at
		case q.code == "{" && hasPrefix(text[at:], "{{"):
			at += 2
		case q.code != "" && b == q.code[0] && hasPrefix(text[at:], q.code) && depth < maxDepth:
			at = x.embeddedCodeEnd(at+len(q.code), q, depth+1)
		default:
			at++
		}
	}
	if q.multiline {
		return len(text)
	}
	x.unclosedUntil = at
	return start
}

// embeddedCodeEnd passes over the code inside a string, which may hold strings itself.
func (x *lexer) embeddedCodeEnd(at int, q *quote, depth int) int {
	opener := q.code[len(q.code)-1]
	for open := 1; open > 0 && at < len(x.text) && (q.multiline || x.text[at] != '\n'); {
		end := at
		switch b := x.text[at]; {
		case b == opener:
			open++
		case b == closerOf(opener):
			open--
		case b == '\\':
			end = min(at+2, len(x.text))
		case x.classes[b] != special || at < x.unclosedUntil:
		case b == '/':
			end = x.commentEnd(at)
			if end == at && x.literals['/'] != nil {
				end, _ = regexpLiteral(x, at)
			}
		default:
			end = x.stringEnd(at, depth)
		}
		at = max(end, at+1)
	}
	return at
}

func closerOf(opener byte) byte {
	if i := strings.IndexByte("([{<", opener); i >= 0 {
		return ")]}>"[i]
	}
	return opener
}

// A literalScanner returns the end and the kind of a literal that no quote describes. If none
// starts at the offset, the end is 0.
type literalScanner func(x *lexer, at int) (end int, kind byte)

// digitSeparator takes the quote in 1'000.
func digitSeparator(x *lexer, at int) (int, byte) {
	if n := len(x.tokens); n > 0 && int(x.tokens[n-1].End) == at && x.tokens[n-1].kind == number {
		return x.wordEnd(x.text, at+1), number
	}
	return 0, 0
}

// cppRawString takes R"tag(…)tag".
func cppRawString(x *lexer, at int) (int, byte) {
	const maxTagBytes = 16
	if at == 0 || x.text[at-1] != 'R' {
		return 0, 0
	}
	tag, _, ok := bytes.Cut(x.text[at+1:min(at+2+maxTagBytes, len(x.text))], []byte("("))
	prefix := x.text[wordStart(x.text, at) : at-1]
	if !ok || bytes.ContainsAny(tag, " \\\n\")") || len(prefix) > 2 || len(bytes.Trim(prefix, "uUL8")) > 0 {
		return 0, 0
	}
	return after(x.text, at, ")"+string(tag)+`"`), literal
}

// wordStart returns the start of the identifier that ends at an offset.
func wordStart(text []byte, end int) int {
	for end > 0 && isIdentifierByte(text[end-1]) {
		end--
	}
	return end
}

// rustRawString takes r"…" and r#"…"#.
func rustRawString(x *lexer, at int) (int, byte) {
	before := bytes.TrimRight(x.text[:at], "#")
	if prefix := string(before[wordStart(before, len(before)):]); prefix != "r" && prefix != "br" && prefix != "cr" {
		return 0, 0
	}
	return after(x.text, at+1, `"`+string(x.text[len(before):at])), literal
}

// rustCharacter takes 'x' and '\n', and a lifetime such as 'static, whose name is no keyword.
func rustCharacter(x *lexer, at int) (int, byte) {
	rest := x.text[at+1:]
	if _, size := utf8.DecodeRune(rest); hasPrefix(rest, `\`) || hasPrefix(rest[size:], "'") {
		return x.quotedEnd(at, &singleQuoted, 0), literal
	}
	return x.wordEnd(x.text, at+1), literal
}

// verbatimString takes C#'s @"…", in which a quote is written twice.
func verbatimString(x *lexer, at int) (int, byte) {
	if hasPrefix(x.text[at:], `@$"`) {
		at++
	}
	if !hasPrefix(x.text[at+1:], `"`) {
		return 0, 0
	}
	for at++; hasPrefix(x.text[at:], `"`); {
		at = after(x.text, at+1, `"`)
	}
	return at, literal
}

var beforeOperand = words("return typeof case yield await in of if elsif unless when while and or not then split match scan gsub sub")

// expectsOperand reports whether a value may start at an offset, so that "/" or "%" is no operator.
func (x *lexer) expectsOperand(at int) bool {
	before := bytes.TrimRight(x.text[:at], " \t\r\n")
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	if x.classes[last] < letter {
		return strings.IndexByte(")]}\"'`<.", last) < 0
	}
	previous := before[wordStart(before, len(before)):]
	// Ruby passes an argument without parentheses: "puts /x/".
	isArgument := x.ruby && len(before) < at && at+1 < len(x.text) && x.text[at+1] > ' ' && x.text[at+1] != '='
	return beforeOperand[string(previous)] || isArgument && string(previous) != "def"
}

// regexpLiteral takes /…/.
func regexpLiteral(x *lexer, start int) (int, byte) {
	if !x.expectsOperand(start) {
		return 0, 0
	}
	at, inClass := start+1, false
	for ; at < len(x.text) && x.text[at] != '\n'; at++ {
		switch x.text[at] {
		case '\\':
			at++
		case '[':
			inClass = true
		case ']':
			inClass = false
		case '/':
			if !inClass {
				return at + 1, literal
			}
		}
	}
	if x.ruby && len(bytes.TrimSpace(x.text[start+1:min(at, len(x.text))])) == 0 { // it spans lines
		return x.quotedEnd(start, &quote{open: "/", close: "/", multiline: true, code: "#{"}, maxDepth), literal
	}
	x.unclosedUntil = at
	return 0, 0
}

// percentLiteral takes Ruby's %w(…) and its like.
func percentLiteral(x *lexer, start int) (int, byte) {
	at := start + 1
	if at < len(x.text) && strings.IndexByte("qQwWiIrsx", x.text[at]) >= 0 {
		at++
	}
	if at == len(x.text) || strings.IndexByte(`([{<|!/"'`, x.text[at]) < 0 || at == start+1 && !x.expectsOperand(start) {
		return 0, 0
	}
	opener, open := x.text[at], 1
	for at++; at < len(x.text) && open > 0; at++ {
		switch x.text[at] {
		case '\\':
			at++
		case closerOf(opener):
			open--
		case opener:
			open++
		}
	}
	return min(at, len(x.text)), literal
}

// rubyCharacter takes the quote in $' and ?", which opens no string.
func rubyCharacter(x *lexer, at int) (int, byte) {
	if at > 1 && (x.text[at-1] == '$' || x.text[at-1] == '?' && !isIdentifierByte(x.text[at-2])) {
		return at + 1, literal
	}
	return 0, 0
}

// rubyBlockComment takes the lines from =begin to =end.
func rubyBlockComment(x *lexer, at int) (int, byte) {
	if at > x.outline.start() && x.text[at-1] != '\n' || !hasPrefix(x.text[at:], "=begin") {
		return 0, 0
	}
	return lineEnd(x.text, after(x.text, at, "\n=end")), skipped
}

// dollarQuoted takes the shell's $'…', in which a backslash escapes.
func dollarQuoted(x *lexer, at int) (int, byte) {
	if at == 0 || x.text[at-1] != '$' {
		return 0, 0
	}
	return x.quotedEnd(at, &quote{open: "'", close: "'", multiline: true}, 0), literal
}

// shellParameter takes ${…}, in which "#" starts no comment.
func shellParameter(x *lexer, at int) (int, byte) {
	if at == 0 || x.text[at-1] != '$' {
		return 0, 0
	}
	return x.embeddedCodeEnd(at+1, &quote{code: "${"}, 1), literal
}

// heredoc takes <<WORD, or PHP's <<<WORD, and notes the word that ends the lines which follow.
func heredoc(x *lexer, start int) (int, byte) {
	text, opener := x.text, "<<"
	if x.slashComments {
		opener = "<<<"
	}
	if !hasPrefix(text[start:], opener) || start > 0 && text[start-1] == '<' {
		return 0, 0
	}
	at := start + len(opener)
	marked := hasPrefix(text[at:], "-") || hasPrefix(text[at:], "~")
	if marked {
		at++
	}
	if !x.ruby {
		at = skipBlanks(text, at)
	}
	quoted := at < len(text) && strings.IndexByte(`"'\`, text[at]) >= 0
	if quoted {
		at++
	}
	end := at
	for end < len(text) && (isIdentifierByte(text[end]) || end > at && (text[end] == '-' || text[end] == '.') && !x.ruby) {
		end++
	}
	name := text[at:end]
	isShift := !marked && !quoted && (x.ruby && !isUpperCase(name) || hasPrefix(text[skipBlanks(text, end):], "))"))
	if len(name) == 0 || x.classes[name[0]] == digit || isShift {
		return 0, 0
	}
	if quoted && text[at-1] != '\\' {
		if !hasPrefix(text[end:], string(text[at-1:at])) {
			return 0, 0
		}
		end++
	}
	x.heredocs = append(x.heredocs, name)
	return end, literal
}

// afterHeredocs passes over the here documents that start at a line.
func (x *lexer) afterHeredocs(at int) int {
	for _, name := range x.heredocs {
		for at < len(x.text) {
			end := lineEnd(x.text, at)
			rest, closes := bytes.CutPrefix(bytes.TrimSpace(x.text[at:end]), name)
			if closes && x.slashComments && (len(rest) == 0 || !isIdentifierByte(rest[0])) { // PHP's statement goes on
				at = skipBlanks(x.text, at) + len(name)
				break
			}
			at = min(end+1, len(x.text))
			if closes && len(rest) == 0 {
				break
			}
		}
	}
	x.heredocs = x.heredocs[:0]
	return at
}

// markup takes the text between PHP's ?> and <?php, which ends a statement.
func markup(x *lexer, at int) (int, byte) {
	if !hasPrefix(x.text[at:], "?>") {
		return 0, 0
	}
	return afterMarkup(x.text, at), ';'
}

func afterMarkup(text []byte, at int) int {
	at = after(text, at, "<?")
	if hasPrefix(text[at:], "php") {
		at += len("php")
	}
	return at
}

// isUpperCase reports whether a name has capitals and no small letters, as macros and constants do.
func isUpperCase(name []byte) bool {
	capitals := false
	for _, b := range name {
		if b-'a' < 26 || b >= 0x80 {
			return false
		}
		capitals = capitals || b-'A' < 26
	}
	return capitals
}
