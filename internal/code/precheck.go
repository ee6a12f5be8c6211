package code

import (
	"bytes"
	"strings"
)

// precheckBytes is how far MayDeclare looks on each side of a name.
const precheckBytes = 256

// MayDeclare reports whether the name at text[start:end] could be that of a declaration. It looks at
// the bytes around it alone, and is false only where those show a use: an operand, an argument, a
// call or a comment. A file in which it is false of each occurrence of a name need not be parsed.
// The text may be any run of whole lines.
func (l *Language) MayDeclare(text []byte, start, end int) bool {
	from := max(start-precheckBytes, 0)
	lineStart := from + bytes.LastIndexByte(text[from:start], '\n') + 1
	if start-lineStart == precheckBytes {
		return true
	}
	before, rest := bytes.TrimSpace(bytes.TrimPrefix(text[lineStart:start], []byte(byteOrderMark))), text[end:min(end+precheckBytes, len(text))]
	if l.headings {
		next := bytes.TrimSpace(rest[lineEnd(rest, 0):])
		return hasPrefix(before, "#") || len(next) == 0 || next[0] == '=' || next[0] == '-'
	}
	rest = bytes.TrimLeft(rest, " \t\r\n")
	previous := before[wordStart(before, len(before)):]
	_, afterKeyword := l.keywords[string(previous)]
	switch {
	case l.inComment(before) || l.slashComments && continuesComment(text[from:lineStart], before):
		return false
	case afterKeyword, l.preprocessor && string(previous) == "define", len(rest) == 0, string(text[start:end]) == "operator":
		return true
	case beforeUse[string(previous)], l.preprocessor && hasPrefix(before, "#"):
		return false
	case l.typed:
		return l.mayDeclareTyped(text[from:start], before, rest)
	case len(before) == 0:
		return rest[0] != '.' || l.layout == indentation
	}
	switch last := before[len(before)-1]; {
	case last == '.':
		return l.objects && rest[0] == '=' || l.startsWithKeyword(before)
	case last == '(' || last == '[':
		return l.startsWithKeyword(before) || l.objects && last == '[' || l.bareFunctions == anywhere
	case l.layout == indentation:
		return last == ',' || last == ';' || last == ':' || l.startsWithKeyword(before)
	default:
		return strings.IndexByte("=+-|?%^", last) < 0 || l.bareFunctions == anywhere
	}
}

var beforeUse = words("return sizeof goto throw await if while")

// inComment reports whether the start of a line plainly leaves the rest of it in a comment.
func (l *Language) inComment(before []byte) bool {
	if l.hashComments && hasPrefix(before, "#") && !hasPrefix(before, "#[") {
		return !bytes.Contains(before, []byte("?>"))
	}
	for at := 0; l.slashComments && at+1 < len(before) && strings.IndexByte("\"'`", before[at]) < 0; at++ {
		if before[at] == '/' {
			rest := before[at+2:]
			return before[at+1] == '/' && !bytes.Contains(rest, []byte("?>")) || before[at+1] == '*' && !bytes.Contains(rest, []byte("*/"))
		}
	}
	return false
}

// continuesComment reports whether a line that starts with a star lies in a block comment, as the
// last of the lines above it shows. The star may also be that of a pointer or a generator.
func continuesComment(above, before []byte) bool {
	if !hasPrefix(before, "*") || bytes.Contains(before, []byte("*/")) {
		return false
	}
	above = bytes.TrimRight(above, "\r\n")
	last := bytes.TrimSpace(above[bytes.LastIndexByte(above, '\n')+1:])
	return (hasPrefix(last, "/*") || hasPrefix(last, "*")) && !bytes.Contains(last, []byte("*/")) &&
		(len(before) == 1 || before[1] <= ' ') && (len(before) > 1 || strings.IndexByte(",;{}", last[len(last)-1]) < 0)
}

// startsWithKeyword reports whether the first word of a line, other than modifiers, is a keyword.
func (l *Language) startsWithKeyword(line []byte) bool {
	for field := range bytes.FieldsSeq(line) {
		first := field[:l.wordEnd(field, 0)]
		if _, ok := l.keywords[string(first)]; ok || hasPrefix(field, "@") {
			return true
		}
		if !l.modifiers[string(first)] {
			break
		}
	}
	return false
}

// mayDeclareTyped is MayDeclare for C and its like. above ends where the name starts, and before is
// the part of that on the name's line.
func (l *Language) mayDeclareTyped(above, before, rest []byte) bool {
	next, previous := rest[0], string(before[wordStart(before, len(before)):])
	nextWord := rest[:l.wordEnd(rest, 0)]
	if previous == "struct" || previous == "union" || previous == "enum" || previous == "class" && !bytes.HasSuffix(before, []byte("struct class")) {
		return strings.IndexByte("{:</#[", next) >= 0 || looksLikeMacro(nextWord) || string(nextWord) == "final"
	}
	if previous == "operator" || bytes.HasSuffix(bytes.TrimRight(above, " "), []byte("::")) && next == '(' {
		return true
	}
	if len(nextWord) > 0 && !looksLikeMacro(nextWord) && !attributes[string(nextWord)] && string(nextWord) != "final" ||
		len(nextWord) == 0 && strings.IndexByte("(=;,[{}):</#", next) < 0 {
		return false
	}
	if len(before) == 0 {
		return next != '(' || !l.isCall(bytes.TrimSpace(above), rest)
	}
	last := before[len(before)-1]
	if _, value, ok := bytes.Cut(before, []byte(" = ")); ok && last == ')' && !bytes.ContainsAny(value, ";{}") { // after a cast
		return false
	}
	if bytes.Count(before, []byte("(")) > bytes.Count(before, []byte(")")) {
		// Inside parentheses, only a declarator such as "(*name)(…)" or "(name)(…)" declares.
		afterType := last == '*' || last == '&' || isIdentifierByte(last)
		return l.tags && (next == ')' && (afterType || last == '(') || (next == '(' || next == '[') && afterType)
	}
	return strings.IndexByte("=+-|%^!<\"", last) < 0 && (last != '.' || !l.tags) && !bytes.HasSuffix(before, []byte("->")) &&
		(last != '&' || next != ';' && next != ',' || len(before) > 1 && before[len(before)-2] != '=')
}

// isCall reports whether a name that starts its line, after the text above, is called there.
func (l *Language) isCall(above, rest []byte) bool {
	if len(above) > 0 && strings.IndexByte("=?(", above[len(above)-1]) >= 0 {
		return !bytes.ContainsAny(above[bytes.LastIndexByte(above, '\n')+1:], "/#") // which may end a comment or a directive
	}
	if len(above) == 0 || !l.tags || l.constructors {
		return false
	}
	previous := string(above[wordStart(above, len(above)):])
	line, _, _ := bytes.Cut(rest[:lineEnd(rest, 0)], []byte("/*"))
	afterStatement := strings.IndexByte(";{}/:", above[len(above)-1]) >= 0 || previous == "else" || previous == "do"
	if above[len(above)-1] == ')' {
		lastLine := bytes.TrimSpace(above[bytes.LastIndexByte(above, '\n')+1:])
		afterStatement = l.ignored[string(lastLine[:l.wordEnd(lastLine, 0)])]
	}
	return afterStatement && bytes.HasSuffix(bytes.TrimSpace(line), []byte(");"))
}
