package redact

import "bytes"

const (
	dashes = "-----"
	// longRun is longer than the words and numbers that a logger puts around a line of a key.
	longRun = 16
	// headerLines may come between a key's first line and its body: "Proc-Type: …", or a blank one.
	headerLines = 4
)

var (
	base64Byte = classOf(alphanumeric + "+/=")
	labelByte  = classOf(digits + capitals + " ")
)

// privateKey masks the body of a PEM or OpenPGP private key whose first line starts at i. That line
// and the last stay, to show what was there, and so does what a logger has put around each line.
func (s *scanner) privateKey(i int) {
	text := s.ahead(i)
	if !hasAt(text, i, dashes+"BEGIN ") {
		return
	}
	start := labelByte.skip(text, i+len(dashes))
	if !bytes.Contains(text[i:start], []byte("PRIVATE KEY")) || !hasAt(text, start, dashes) {
		return
	}
	start += len(dashes)
	end := len(text)
	for _, marker := range []string{"BEGIN ", "END "} {
		if at := bytes.Index(text[start:end], []byte(dashes+marker)); at >= 0 {
			end = start + at
		}
	}
	if !hasAt(text, end, dashes+"END ") {
		end = unfinishedEnd(text[:end], start)
	}
	body := text[:end]
	// Source code may name both markers, with no key between them.
	bare, long := true, false
	for at := start; at < end; {
		from, to := nextRun(body, at)
		bare = bare && isSpacing(body[at:from])
		long, at = long || to-from >= 2*longRun, to
	}
	for at := start; at < end && (bare || long); {
		from, to := nextRun(body, at)
		if bare || to-from >= longRun || endsKeyLine(body, to) {
			s.mask(from, to)
		}
		at = to
	}
}

// unfinishedEnd returns where a key with no last line ends: at the first line with no long run,
// or after it if that is one short run.
func unfinishedEnd(text []byte, start int) int {
	at, began := start, false
	for n := 0; at < len(text); n++ {
		line := text[:lineEnd.find(text, at)]
		long := false
		for i := at; i < len(line) && !long; {
			from, to := nextRun(line, i)
			long, i = to-from >= longRun, to
		}
		switch {
		case long:
			began = true
		case began && base64Byte.skip(line, blank.skip(line, at)) == len(line):
			return len(line)
		case began || n > headerLines:
			return at
		}
		at = len(line) + 1
		if hasAt(text, len(line), "\r\n") {
			at++
		}
	}
	return len(text)
}

// nextRun returns the first run of base64 from i on, which is empty at the text's end. JSON's escapes
// for "/", "+" and "=" belong to a run, and those for line ends do not.
func nextRun(text []byte, i int) (from, to int) {
	for i < len(text) && symbolBytes(text, i) == 0 {
		i += max(escapedLineEnd(text, i), 1)
	}
	from = i
	for i < len(text) && symbolBytes(text, i) > 0 {
		i += symbolBytes(text, i)
	}
	return from, i
}

// symbolBytes returns the length of the base64 symbol at i, or 0.
func symbolBytes(text []byte, i int) int {
	switch {
	case base64Byte[text[i]]:
		return 1
	case hasAt(text, i, `\/`):
		return len(`\/`)
	case hasAt(text, i, `\u002`), hasAt(text, i, `\u003`):
		return len(`\u002`) // the last digit is a symbol itself
	}
	return 0
}

// escapedLineEnd returns the length of the \n or \r at i, which may be escaped twice, or 0.
func escapedLineEnd(text []byte, i int) int {
	for _, escape := range []string{`\n`, `\r`, `\\n`, `\\r`} {
		if hasAt(text, i, escape) {
			return len(escape)
		}
	}
	return 0
}

func isSpacing(gap []byte) bool {
	for i := whiteSpace.skip(gap, 0); i < len(gap); i = whiteSpace.skip(gap, i) {
		n := escapedLineEnd(gap, i)
		if n == 0 {
			return false
		}
		i += n
	}
	return true
}

// endsKeyLine reports whether a run that ends at i is last on its line, as a key's short last run is.
func endsKeyLine(body []byte, i int) bool {
	if body[i-1] == '=' && !hasAt(body, i, `"`) || hasAt(body, i-2, "==") {
		return true
	}
	i = blank.skip(body, i)
	return i == len(body) || lineEnd[body[i]] || escapedLineEnd(body, i) > 0
}
