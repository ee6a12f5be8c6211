// Package field reads the fields of a log line: the members of a JSON object, key=value pairs
// and the columns of an access log. A Finder looks for a few named fields in one pass, a Walker
// visits them all, and Members, Elements and Pairs step through one syntax.
//
// Nothing here allocates for a line: values point into the text that was passed, and are valid
// as long as it is. A Finder or Walker belongs to one goroutine.
package field

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// A Kind says how a value is spelled.
type Kind uint8

// The kinds of value.
const (
	Absent  Kind = iota // no such field, or JSON's null
	String              // text that needs no decoding
	Escaped             // text with backslash escapes
	Literal             // a JSON number, true or false
	Object
	Array
)

// A Value is a field's value as the line spells it, without the quotes of a string.
type Value struct {
	Raw  []byte
	Kind Kind
}

// Plain returns the value that is this text.
func Plain(text []byte) Value { return Value{text, String} }

// Present reports whether there is a value.
func (v Value) Present() bool { return v.Kind != Absent }

// IsString reports whether the value is text, with or without escapes.
func (v Value) IsString() bool { return v.Kind == String || v.Kind == Escaped }

// Text returns the value with its escapes decoded, overwriting *scratch if there are any.
// Objects and arrays stay as they are spelled.
func (v Value) Text(scratch *[]byte) []byte {
	if v.Kind != Escaped {
		return v.Raw
	}
	*scratch = Unescape((*scratch)[:0], v.Raw)
	return *scratch
}

// AppendText appends the value's Text to dst.
func (v Value) AppendText(dst []byte) []byte {
	if v.Kind == Escaped {
		return Unescape(dst, v.Raw)
	}
	return append(dst, v.Raw...)
}

// String returns a copy of the value's Text.
func (v Value) String() string { return string(v.AppendText(nil)) }

// Unescape appends the inside of a JSON string to dst, decoded. What is not one of JSON's
// escapes stays as it is, and half a surrogate pair becomes U+FFFD.
func Unescape(dst, raw []byte) []byte {
	// Escapes may be a few bytes apart, as in JSON inside a string, so no call is made for each. The
	// text is copied a word at a time, and the copy is cut back to the first backslash.
	const ones, word = 0x0101010101010101, 8
	n := len(dst)
	dst = slices.Grow(dst, len(raw))[:n+len(raw)]
	for at := 0; at < len(raw); {
		if at+word <= len(raw) {
			x := binary.LittleEndian.Uint64(raw[at:])
			binary.LittleEndian.PutUint64(dst[n:], x)
			x ^= '\\' * ones
			plain := bits.TrailingZeros64((x-ones)&^x&(0x80*ones)) / 8
			at, n = at+plain, n+plain
			if plain == word {
				continue
			}
		}
		switch {
		case raw[at] != '\\':
			dst[n] = raw[at]
			at, n = at+1, n+1
		case at+1 < len(raw) && shortEscapes[raw[at+1]] != 0:
			dst[n] = shortEscapes[raw[at+1]]
			at, n = at+2, n+1
		default:
			r, size := DecodeEscape(raw[at:])
			at, n = at+size, n+utf8.EncodeRune(dst[n:], r)
		}
	}
	return dst[:n]
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// DecodeEscape returns the character that the escape at the start of b spells, and the escape's
// length. A backslash that begins no escape stands for itself.
func DecodeEscape(b []byte) (r rune, n int) {
	if len(b) >= 2 && shortEscapes[b[1]] != 0 {
		return rune(shortEscapes[b[1]]), 2
	}
	r, ok := codeUnit(b)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := codeUnit(b[6:])
	if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
		return pair, 12
	}
	return utf8.RuneError, 6
}

// codeUnit reads \uXXXX.
func codeUnit(b []byte) (r rune, ok bool) {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	for _, c := range b[2:6] {
		switch lower := c | 0x20; {
		case isDigit(c):
			r = r<<4 | rune(c-'0')
		case 'a' <= lower && lower <= 'f':
			r = r<<4 | rune(lower-'a'+10)
		default:
			return 0, false
		}
	}
	return r, true
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isBlank(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n') }

// skipBlanks returns the first position from i on that holds no white space.
func skipBlanks(b []byte, i int) int {
	for i < len(b) && isBlank(b[i]) {
		i++
	}
	return i
}
