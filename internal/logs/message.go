package logs

import "bytes"

// Body returns the text after the time and the level.
func (h Header) Body() []byte { return bytes.TrimLeft(h.Rest, " \t]>):|,!") }

// Message returns the text after the header: after the bracketed groups, process ids and logger's
// name that follow the level. Where it is unsure, it leaves a word in the message.
func (h Header) Message() []byte {
	text := h.Body()
	if h.tagged {
		text = bytes.TrimPrefix(text, []byte("/"))
	}
	message := text
	for range headerWords {
		n := groupLen(text)
		if len(text) == 0 {
			break
		}
		if n > 0 && text[0] == '<' && (n == len(text) || text[n-1] != '>') { // WebLogic's last group
			return bytes.TrimSuffix(text[1:], []byte(">"))
		}
		if n > 0 && isGroup(text[:n], text[n:]) {
			text = bytes.TrimLeft(text[n:], " \t:|")
			message = text
			continue
		}
		n = tokenLen(text)
		token, rest := text[:n], skipBlanks(text[n:])
		switch {
		case len(bytes.Trim(token, "-:|")) == 0:
			message = rest
		case h.endsHeader(token, rest):
			return bytes.TrimLeft(rest, " \t-:|")
		case !isName(token):
			return message
		}
		text = rest
	}
	return message
}

// endsHeader reports whether token is the name of a logger or a source file.
func (h Header) endsHeader(token, rest []byte) bool {
	switch token[len(token)-1] {
	case ':':
		name := token[:len(token)-1]
		_, isException := NamesException(name)
		return h.tagged || isName(name) && !isException
	case ']': // klog's main.go:12] and .NET's Shop.App[0]
		return isName(token) && (len(rest) == 0 || bytes.IndexByte(token, '[') < 0)
	}
	return bytes.IndexFunc(token, isWordRune) >= 0 && (hasPrefix(rest, "- ") || hasPrefix(rest, ": ") || hasPrefix(rest, "| "))
}

// isGroup reports whether a bracketed group belongs to the header, which it does if text follows.
func isGroup(group, rest []byte) bool {
	last := group[len(group)-1]
	return (last == ']' || last == ')' || last == '>') && len(rest) > 1 && !isAlnum(rest[0])
}

// groupLen measures the bracketed group that text begins with, or all the text if it is not closed.
func groupLen(text []byte) int {
	kind := bytes.IndexByte([]byte("[(<"), byteAt(text, 0))
	if kind < 0 {
		return 0
	}
	depth := 0
	for i, c := range text {
		switch c {
		case text[0]:
			depth++
		case "])>"[kind]:
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func tokenLen(text []byte) int {
	n := 0
	for n < len(text) && !isBlank(text[n]) {
		n++
	}
	return n
}

// isName reports whether a token is a number, or a name that no sentence would have as a word.
func isName(token []byte) bool {
	if bytes.ContainsAny(token, `="'{,`) || len(token) == 0 || token[0] == '/' {
		return false
	}
	inner := token[:len(token)-1]
	return digitRun(token) == len(token) || bytes.ContainsAny(inner, ".:[_$")
}
