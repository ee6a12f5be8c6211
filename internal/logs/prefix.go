package logs

// A time in the middle of a line is either the line's own, after a prefix such as a level or a
// host, or one that a message quotes. Two things tell them apart. A prefix never reads like a
// sentence; and it is no longer, nor of a looser style, than those Detect met in the same file.

// A style is a set of things that a prefix holds.
type style uint8

const (
	styleTagged   style = 1 << iota // levels, brackets, addresses, names with digits or punctuation
	styleWorded                     // plain words
	styleLabelled                   // ":", "=" or a quote just before the time
	styleIndented                   // leading blanks

	anyStyle = styleIndented<<1 - 1
)

const (
	prefixBytes   = 256 // pod and container names are long
	maxDepth      = 10  // an access line behind a few proxies
	maxPlainWords = 2   // a host and a program; more is prose
)

// separators end a word of a prefix. A time may begin after any of them.
var separators = func() (is [256]bool) {
	for _, c := range []byte(" \t[]()<>{}|,;:=\"'") {
		is[c] = true
	}
	return is
}()

// A prefix describes the part of a line passed so far.
type prefix struct {
	style      style
	depth      uint8
	plainWords int
	brackets   int  // how many are open
	inColumn   bool // no gap since the last word
	labelled   bool
	triedPairs bool
}

func (f Format) findAfterPrefix(line []byte) match {
	p := prefix{style: styleTagged}
	text := skipBlanks(line)
	if isComment(text) || hasPrefix(text, "SET timestamp=") { // the latter in a slow query's block
		return match{}
	}
	if indent := len(line) - len(text); indent > 2 || indent > 0 && LevelNamed(text[:letterRun(text)]) == 0 {
		p.style |= styleIndented // not just a right-aligned level
	}
	for len(text) > 0 && len(line)-len(text) < prefixBytes && p.style&^f.style == 0 && p.depth <= f.depth {
		if text[0] == '{' && !isDigit(byteAt(text, 1)) { // not uWSGI's "{44 vars in 1322 bytes}"
			return f.fieldsAfter(&p, text)
		}
		if separators[text[0]] {
			p.passSeparator(text[0])
			text = text[1:]
			continue
		}
		n := 1
		for n < len(text) && !separators[text[n]] {
			n++
		}
		if m := f.timeAfter(&p, text, n); m.found() {
			return m
		}
		if !p.passWord(text[:n], text[n:]) {
			break
		}
		text = text[n:]
	}
	return match{}
}

// timeAfter tries text, whose first word has n bytes, as the time that follows p.
func (f Format) timeAfter(p *prefix, text []byte, n int) match {
	if byteAt(text, n) == '=' && !p.triedPairs {
		p.triedPairs = true
		return f.fieldsAfter(p, text)
	}
	style, allowed := p.style, f.layouts
	if p.labelled {
		style |= styleLabelled
	}
	if style != styleTagged {
		allowed &^= epochs // "order 1700000001" and "id=1700000001" name something else
	}
	if style&^f.style != 0 {
		return match{}
	}
	m := f.parseTime(text, allowed)
	m.style, m.depth = style, p.depth
	return m
}

func (f Format) fieldsAfter(p *prefix, text []byte) match {
	if f.layouts&layoutFields != 0 {
		if m := f.parseFields(text); m.found() {
			m.style, m.depth = p.style, p.depth
			return m
		}
	}
	return match{}
}

func (p *prefix) passSeparator(c byte) {
	switch c {
	case '[', '(', '<', '{':
		p.brackets++
		p.labelled = false
	case ']', ')', '>', '}':
		p.brackets = max(p.brackets-1, 0)
	case ':', '=', '"', '\'':
		p.labelled = true
	default:
		p.inColumn = p.inColumn && p.brackets > 0
	}
}

// passWord takes in a word, and reports whether the line can still be a prefix and a time.
func (p *prefix) passWord(word, rest []byte) bool {
	if p.style&styleIndented != 0 {
		return false
	}
	if !p.inColumn {
		p.depth++
	}
	p.inColumn, p.labelled = true, false
	switch {
	case p.brackets > 0 || LevelNamed(word) != 0:
		return true
	case introducesDate(word) || isExceptionName(word):
		return false
	case letterRun(word) < len(word) || isUpper(word[len(word)-1]):
		return true
	case hasPrefix(skipBlanks(rest), "|"): // a service of docker compose
		return true
	}
	p.style |= styleWorded
	p.plainWords++
	return p.plainWords <= maxPlainWords
}

func introducesDate(word []byte) bool {
	var buf [FoldBytes]byte
	switch string(Fold(buf[:0], word)) {
	case "at", "on", "since", "until", "from", "to", "of", "by", "for", "is", "was", "the", "and",
		"before", "after", "between", "expected", "got", "expires", "expired", "where", "return":
		return letterRun(word) == len(word)
	}
	return false
}

func isComment(text []byte) bool {
	return hasPrefix(text, "#") || hasPrefix(text, "*") || hasPrefix(text, "//") || hasPrefix(text, "/*")
}
