package field

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// JSON is read by following its strings and brackets. Nothing else is validated, so that a
// logger's NaN or trailing comma costs no entry.

// Parse returns the JSON value that b begins with, after any white space, and where it ends. If
// b ends inside the value, whole is false and the value is all the rest.
func Parse(b []byte) (v Value, end int, whole bool) {
	start := skipBlanks(b, 0)
	if start == len(b) {
		return Value{}, start, false
	}
	switch b[start] {
	case '"':
		return parseQuoted(b, start)
	case '{':
		end, whole = containerEnd(b, start)
		return Value{b[start:end], Object}, end, whole
	case '[':
		end, whole = containerEnd(b, start)
		return Value{b[start:end], Array}, end, whole
	}
	v, end = parseLiteral(b, start)
	return v, end, true
}

// parseQuoted reads the string whose opening quote, of either kind, is b[start].
func parseQuoted(b []byte, start int) (v Value, end int, whole bool) {
	quote, kind := b[start], String
	// Most strings are short, and a call of the vector kernel costs as much as a few words.
	at := start + 1
	for limit := min(len(b)-8, start+24); at <= limit; at += 8 {
		word := binary.LittleEndian.Uint64(b[at:])
		if found := firstOf(word, quote) | firstOf(word, '\\'); found != 0 {
			at += bits.TrailingZeros64(found) / 8
			if b[at] == quote {
				return Value{b[start+1 : at], String}, at + 1, true
			}
			break
		}
	}
	for ; at < len(b); at += 2 {
		i := scan.IndexEither(b[at:], quote, '\\')
		if i < 0 {
			break
		}
		at += i
		if b[at] == quote {
			return Value{b[start+1 : at], kind}, at + 1, true
		}
		kind = Escaped
	}
	return Value{b[start+1:], kind}, len(b), false
}

// firstOf sets the high bit of the first byte of word that is c, and of none before it.
func firstOf(word uint64, c byte) uint64 {
	const ones = 0x0101010101010101
	word ^= uint64(c) * ones
	return (word - ones) &^ word & (0x80 * ones)
}

var endsLiteral = [256]bool{
	',': true, ':': true, '"': true, '{': true, '}': true, '[': true, ']': true,
	' ': true, '\t': true, '\r': true, '\n': true,
}

func literalEnd(b []byte, at int) int {
	for at < len(b) && !endsLiteral[b[at]] {
		at++
	}
	return at
}

func parseLiteral(b []byte, start int) (v Value, end int) {
	end = literalEnd(b, start)
	if raw := b[start:end]; len(raw) > 0 && string(raw) != "null" {
		return Value{raw, Literal}, end
	}
	return Value{}, end
}

// containerEnd returns the position after the bracket that closes the one at b[start].
func containerEnd(b []byte, start int) (end int, whole bool) {
	depth := 0
	for i := start; i < len(b); i++ {
		switch b[i] {
		case '"':
			for i++; i < len(b) && b[i] != '"'; i++ {
				if b[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(b), false
}

// A MemberIter steps through the members of one JSON object:
//
//	for m := field.Members(object); m.Next(); { use(m.Key, m.Value) }
type MemberIter struct {
	Key, Value Value // a null Value is Absent
	End        int   // where Value ends in the object's text
	text       []byte
}

// Members starts on the object that text begins with, which may be cut short. Text that begins
// with no object has no members.
func Members(text []byte) MemberIter {
	if at := skipBlanks(text, 0); at < len(text) && text[at] == '{' {
		return MemberIter{text: text, End: at + 1}
	}
	return MemberIter{}
}

// Next moves to the next member, and reports whether there is one.
func (m *MemberIter) Next() bool {
	text := m.text
	for at := m.End; at < len(text); {
		switch text[at] {
		case '"':
			m.Key, at, _ = parseQuoted(text, at)
			at = skipBlanks(text, at)
			if at < len(text) && text[at] == ':' {
				value, n, _ := Parse(text[at+1:])
				m.Value, m.End = value, at+1+n
				return true
			}
		case '{', '[':
			at, _ = containerEnd(text, at)
		case '}', ']':
			return false
		default:
			at++
		}
	}
	return false
}

// An ElementIter steps through the elements of one JSON array, as a MemberIter does.
type ElementIter struct {
	Value      Value
	Start, End int // where Value lies in the array's text, with its quotes
	text       []byte
}

// Elements starts on the array that text begins with, which may be cut short.
func Elements(text []byte) ElementIter {
	if at := skipBlanks(text, 0); at < len(text) && text[at] == '[' {
		return ElementIter{text: text, End: at + 1}
	}
	return ElementIter{}
}

// Next moves to the next element, and reports whether there is one.
func (e *ElementIter) Next() bool {
	for at := e.End; at < len(e.text); at++ {
		switch e.text[at] {
		case ',', ':', ' ', '\t', '\r', '\n':
		case '}', ']':
			return false
		default:
			value, n, _ := Parse(e.text[at:])
			e.Value, e.Start, e.End = value, at, at+n
			return true
		}
	}
	return false
}

// Lookup returns the value at a dotted path in a JSON object. A longer key is preferred, so that
// "a.b" wins over the member b of a, and the last of equal keys counts.
func Lookup(object []byte, path string) Value {
	var buf [64]byte
	// Each round tries the longest key, shorter than the one tried before, that begins the path.
	for limit := len(path); limit >= 0; {
		length, value := -1, Value{}
		for m := Members(object); m.Next(); {
			key := m.Key.Raw
			if m.Key.Kind == Escaped {
				key = Unescape(buf[:0], key)
			}
			n := len(key)
			if length <= n && n <= limit && path[:n] == string(key) && (n == len(path) || path[n] == '.') {
				length, value = n, m.Value
			}
		}
		if length == len(path) && value.Present() {
			return value
		}
		if length < len(path) && value.Kind == Object {
			if inner := Lookup(value.Raw, path[length+1:]); inner.Present() {
				return inner
			}
		}
		limit = length - 1
	}
	return Value{}
}

// BeginsObject reports whether a line begins as a JSON object does, whatever follows.
func BeginsObject(line []byte) bool {
	return len(line) > 1 && (line[0] == '{' || line[0] <= ' ') && (string(line[:2]) == `{"` || beginsSpacedObject(line))
}

func beginsSpacedObject(line []byte) bool {
	at := skipBlanks(line, 0)
	if at == len(line) || line[at] != '{' {
		return false
	}
	at = skipBlanks(line, at+1)
	return at < len(line) && (line[at] == '"' || line[at] == '}')
}

// Balanced reports whether every string and bracket that the line opens is closed in it.
func Balanced(line []byte) bool {
	var marks scan.JSONMarks
	var open brackets
	for base := 0; base < len(line); base += scan.JSONWindow {
		for _, at := range marks.Next(line[base:]) {
			switch c := line[base+int(at)]; c {
			case '{', '[':
				open = open.push(c)
			case '}', ']':
				if !open.closedBy(c) {
					return false
				}
				open = open.pop()
			}
		}
	}
	return open.depth == 0 && !marks.InString()
}

// checkedDepth is how many brackets deep a closing one has to be of the right kind. Deeper ones are only counted.
const checkedDepth = 64

// brackets is a stack of open brackets.
type brackets struct {
	braces uint64 // a bit for each, set for a brace
	depth  int
}

// braceBit is 1 for a brace and 0 for a square bracket.
func braceBit(c byte) uint64 { return uint64(c >> 5 & 1) }

func (s brackets) push(c byte) brackets {
	if s.depth < checkedDepth {
		s.braces = s.braces<<1 | braceBit(c)
	}
	return brackets{s.braces, s.depth + 1}
}

func (s brackets) pop() brackets {
	if s.depth <= checkedDepth {
		s.braces >>= 1
	}
	return brackets{s.braces, s.depth - 1}
}

func (s brackets) closedBy(c byte) bool {
	return s.depth > 0 && (s.braces&1 == braceBit(c) || s.depth > checkedDepth)
}

// embeddedObject returns the JSON object that follows the header of a plain line, as in
// `12:00:01 INFO done {"took":5}`, with the text on either side of it.
func embeddedObject(line []byte) (before, object, after []byte) {
	start := bytes.IndexByte(line, '{')
	for start >= 0 && (start > 0 && !isBlank(line[start-1]) && line[start-1] != ':' || !BeginsObject(line[start:])) {
		next := bytes.IndexByte(line[start+1:], '{')
		if next < 0 {
			return line, nil, nil
		}
		start += 1 + next
	}
	if start < 0 || insideValue(line, start) {
		return line, nil, nil
	}
	end, whole := containerEnd(line, start)
	if !whole {
		return line, nil, nil
	}
	return line[:start], line[start:end], line[end:]
}
