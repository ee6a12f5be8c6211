// Package plain gives the plain text of a stored line: what a reader would see of it.
//
// Plain text has no colour codes, has the escapes of JSON strings decoded, and has the pieces of a
// line that a container runtime split joined again. Two things stay in place: an escape that spells
// an ASCII letter or digit, and colour codes between two such characters. So, unless a line was
// split, every run of ASCII letters and digits in its plain text is also in the line as stored.
// Searches and indexes rely on that to skip text without decoding it.
package plain

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// Index returns the position of the first byte that may begin a colour code or an escape, or -1.
func Index(text []byte) int { return scan.IndexEither(text, Escape, '\\') }

// MayDiffer is false if each line of text, taken by itself, is its own plain text.
// HasPieces tells whether lines have to be joined.
func MayDiffer(text []byte) bool { return Index(text) >= 0 }

// Append appends the plain text of one line. In source code, escapes stay as they are written.
func Append(dst, line []byte, sourceCode bool) []byte {
	start := len(dst)
	dst = dropCodes(append(dst, line...), start)
	if sourceCode || bytes.IndexByte(dst[start:], '\\') < 0 {
		return dst
	}
	at := jsonStart(dst[start:])
	if at < 0 {
		return dst
	}
	wrapsJSON := bytes.HasPrefix(dst[start+at:], []byte(dockerOpening+"{"))
	dst = decodeEscapes(dst, start+at)
	if wrapsJSON {
		dst = decodeEscapes(dst, start+at)
	}
	return dropCodes(dst, start)
}

// AppendText appends the plain text of those lines of text that differ from it, each with a line
// end. It is for an index, which does not know source code from logs, and so gets both readings.
func AppendText(dst, text []byte) []byte {
	for {
		at := Index(text)
		if at < 0 {
			return dst
		}
		next := scan.NextLine(text, at)
		line := bytes.TrimRight(text[scan.LastNewline(text[:at])+1:next], "\r\n")
		text = text[next:]
		dst = appendIfDifferent(dst, line, false)
		if bytes.IndexByte(line, Escape) >= 0 && bytes.IndexByte(line, '\\') >= 0 {
			dst = appendIfDifferent(dst, line, true)
		}
	}
}

func appendIfDifferent(dst, line []byte, sourceCode bool) []byte {
	start := len(dst)
	dst = Append(dst, line, sourceCode)
	if len(dst)-start == len(line) { // every change shortens a line
		return dst[:start]
	}
	return append(dst, '\n')
}

// jsonStart returns where JSON begins in a line that is JSON, is a line of a pretty-printed value,
// or is an object behind a runtime's prefix. For any other line it returns -1.
func jsonStart(line []byte) int {
	text := bytes.TrimLeft(line, " \t\x00")
	bare := bytes.TrimLeft(text, "[]{}, \t")
	if len(bare) > 0 && bare[0] == '"' {
		after := bytes.TrimLeft(bare[stringLen(bare):], " ")
		isMember := len(after) > 0 && after[0] == ':'
		isElement := text[0] == '[' || len(text) < len(line) && (len(after) == 0 || string(after) == ",")
		if isMember || isElement {
			return len(line) - len(text)
		}
	}
	const longestPrefix = 512
	at := bytes.Index(line[:min(len(line), longestPrefix)], []byte(`{"`))
	if at > 0 && (line[at-1] == ' ' || line[at-1] == '\t') && bytes.HasSuffix(bytes.TrimRight(line, " "), []byte("}")) {
		return at
	}
	return -1
}

// stringLen measures the JSON string that b begins with, quotes included.
func stringLen(b []byte) int {
	for at := 1; at < len(b); at += 2 {
		i := scan.IndexEither(b[at:], '"', '\\')
		if i < 0 {
			break
		}
		at += i
		if b[at] == '"' {
			return at + 1
		}
	}
	return len(b)
}

// decodeEscapes decodes the JSON escapes of b[from:] in place.
func decodeEscapes(b []byte, from int) []byte {
	out, rest := b[:from], b[from:]
	for {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			return append(out, rest...)
		}
		r, n := escapeAt(rest[i:])
		switch {
		case r < 0 || r < utf8.RuneSelf && isAlnum(byte(r)):
			out = append(out, rest[:i+n]...)
		case r == '\n' || r == '\r':
			out = append(append(out, rest[:i]...), ' ')
		default:
			out = utf8.AppendRune(append(out, rest[:i]...), r)
		}
		rest = rest[i+n:]
	}
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escapeAt reads the escape that b begins with. The rune is negative if it is not a valid one.
func escapeAt(b []byte) (r rune, n int) {
	const size = len(`\u0000`)
	if len(b) > 1 && shortEscapes[b[1]] != 0 {
		return rune(shortEscapes[b[1]]), 2
	}
	r = codeUnit(b)
	switch {
	case r < 0:
		return r, 1
	case !utf16.IsSurrogate(r):
		return r, size
	}
	if pair := utf16.DecodeRune(r, codeUnit(b[size:])); pair != utf8.RuneError {
		return pair, 2 * size
	}
	return -1, size
}

// codeUnit reads \uXXXX, or returns -1.
func codeUnit(b []byte) rune {
	if len(b) < len(`\u0000`) || b[0] != '\\' || b[1] != 'u' {
		return -1
	}
	unit, err := strconv.ParseUint(string(b[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isAlnum(c byte) bool  { return c-'0' < 10 || isLetter(c) }

// BeginsJSON reports whether a line that begins with head is JSON.
func BeginsJSON(head []byte) bool { return jsonStart(head) >= 0 }

// AppendPart is Append for a part of a line that is too long to be in memory.
func AppendPart(dst, part []byte, isJSON bool) []byte {
	start := len(dst)
	dst = append(dst, part...)
	if isJSON {
		dst = decodeEscapes(dst, start)
	}
	return dropCodes(dst, start)
}
