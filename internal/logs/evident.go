package logs

import "bytes"

// The head of a file vouches for doubtful times, but what follows the head may be written in any
// other way. So a time that the Format does not allow still counts if its own line leaves no doubt.

// findEvident finds a time that counts in any log.
func (f Format) findEvident(line []byte) match {
	text := skipBlanks(line)
	if len(line)-len(text) > 2 || len(text) == 0 || line[0] == '\t' || text[0] == '|' {
		return match{}
	}
	if !hasClock(text[:min(len(text), 2*prefixBytes)]) && !mayBeginWithNumber(text) {
		return findEvidentField(line)
	}
	if m := findClock(line); m.found() {
		return m
	}
	m := permissive.findInAnyOrder(line)
	if !m.found() || !isEvident(m, line) {
		return match{}
	}
	if m.layout&ordered != 0 && dateKindOf(m) == f.dates {
		inOrder := f.parseTime(m.text, ordered)
		m.stamp, m.layout = inOrder.stamp, when(inOrder.found(), m.layout)
	}
	return m
}

// hasClock reports whether text has a colon between two digits.
func hasClock(text []byte) bool {
	for at := 0; ; at++ {
		i := bytes.IndexByte(text[at:], ':')
		if i < 0 {
			return false
		}
		at += i
		if isDigit(byteAt(text, at-1)) && isDigit(byteAt(text, at+1)) {
			return true
		}
	}
}

// mayBeginWithNumber reports whether a time without colons may stand at the start of text, or after a level.
func mayBeginWithNumber(text []byte) bool {
	n := 0
	for n < len(text) && n < len("[WARNING] [") && !isDigit(text[n]) {
		n++
	}
	return n < len(text) && isDigit(text[n]) && mayHoldTime(text[n:min(len(text), n+len("2026-03-01"))])
}

// findEvidentField finds a time without colons, such as a number, in a line of fields.
func findEvidentField(line []byte) match {
	if line[0] != '{' && !BeginsWithPair(line) {
		return match{}
	}
	m := permissive.parseFields(line)
	if !m.found() || !looksLikeEvent(line) {
		return match{}
	}
	return m
}

func isEvident(m match, line []byte) bool {
	if m.layout&layoutFields != 0 {
		return looksLikeEvent(skipBlanks(line))
	}
	before, written, after := line[:cap(line)-cap(m.text)], m.text[:m.length], m.text[m.length:]
	hasColons := bytes.IndexByte(written, ':') >= 0
	switch {
	case m.style == 0 && hasColons:
		return true
	case ReadHeader(before, after, true).Level != 0:
		return true
	case bytes.IndexFunc(after, isWordRune) < 0:
		return false
	case m.style == 0 && m.layout&epochs != 0: // more precise than an id would be
		return m.length > len("1772373906") || byteAt(line, 0) == '['
	case m.style == 0:
		return m.layout == layoutCompact
	case m.style == styleTagged:
		return hasColons
	}
	// Prose seldom quotes a time as a machine writes it.
	isMachines := m.layout == layoutAccess || m.layout == layoutISO && byteAt(written, 10) == 'T'
	return isMachines && m.style&(styleLabelled|styleIndented) == 0
}

// findClock finds a clock with no date. It counts at the start of a line, beside a level.
func findClock(line []byte) match {
	text := skipOpeners(line)
	if n := letterRun(text); n > 0 {
		if LevelNamed(text[:n]) == 0 {
			return match{}
		}
		text = bytes.TrimLeft(text[n:], " \t[]|:")
	}
	if byteAt(text, digitRun(text)) != ':' {
		return match{}
	}
	r := reading{rest: text, year: 1970, month: 1, day: 1}
	if !r.clock() {
		return match{}
	}
	length := len(text) - len(r.rest)
	s, ok := r.stamp()
	hasSeconds := bytes.Count(text[:length], []byte(":")) >= 2
	if !ok || !hasSeconds && r.half == 0 || ReadHeader(line[:cap(line)-cap(text)], text[length:], true).Level == 0 {
		return match{}
	}
	s.lacks |= lacksDate
	return match{stamp: s, layout: layoutClock, text: text, length: length}
}
