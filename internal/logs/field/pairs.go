package field

import "bytes"

// A pair is key=value, anywhere in a line.
//
//   - The key is the letters, digits and _ . - @ before the sign, less any leading dashes or dots.
//   - A value in double or single quotes runs to the closing quote, and one that is a JSON
//     object or array to the closing bracket.
//   - Any other value ends at white space, at a quote, or at a bracket that it did not open. It
//     also ends at , ; or | where white space or another pair follows, and at & in a URL's query.
//   - A value holds no pairs: status is no field of msg="got status=500".

var keyByte = func() (table [256]bool) {
	for c := range table {
		lower := c | 0x20
		table[c] = isDigit(byte(c)) || 'a' <= lower && lower <= 'z' || c >= 0x80 || c == '_' || c == '.' || c == '-' || c == '@'
	}
	return table
}()

// A PairIter steps through the key=value pairs of a line:
//
//	for p := field.Pairs(line); p.Next(); { use(p.Key, p.Value) }
type PairIter struct {
	Key        []byte
	Value      Value
	Start, End int // where the pair lies in the line
	text       []byte
}

// Pairs starts on a line.
func Pairs(line []byte) PairIter { return PairIter{text: line} }

// Next moves to the next pair, and reports whether there is one.
func (p *PairIter) Next() bool {
	text := p.text
	for at := p.End; ; at++ {
		i := bytes.IndexByte(text[at:], '=')
		if i < 0 {
			return false
		}
		at += i
		start := at
		for start > p.End && keyByte[text[start-1]] {
			start--
		}
		for start < at && (text[start] == '-' || text[start] == '.') {
			start++
		}
		if start < at {
			inQuery := start > 0 && (text[start-1] == '?' || text[start-1] == '&')
			p.Key, p.Start = text[start:at], start
			p.Value, p.End = pairValue(text, at+1, inQuery)
			return true
		}
	}
}

// mayEnclose holds the bytes with which a value that has white space in it can begin.
var mayEnclose = [256]bool{'"': true, '\'': true, '{': true, '[': true}

var mayEndValue = [256]bool{
	' ': true, '\t': true, '\r': true, '\n': true, '"': true, ',': true, ';': true, '|': true, '&': true,
	'(': true, ')': true, '[': true, ']': true, '{': true, '}': true,
}

// pairValue reads the value that begins at text[start].
func pairValue(text []byte, start int, inQuery bool) (v Value, end int) {
	if start < len(text) && mayEnclose[text[start]] && !inQuery {
		if v, end, ok := enclosedValue(text, start); ok {
			return v, end
		}
	}
	depth := 0
	for end = start; end < len(text); end++ {
		c := text[end]
		if !mayEndValue[c] {
			continue
		}
		ends := true
		switch c {
		case '(', '[', '{':
			depth++
			ends = false
		case ')', ']', '}':
			depth--
			ends = depth < 0
		case ',', ';', '|':
			ends = depth == 0 && separates(text[end+1:])
		case '&':
			ends = inQuery
		}
		if ends {
			break
		}
	}
	return Plain(text[start:end]), end
}

// enclosedValue reads a value in quotes, or a JSON object or array. One that is never closed runs
// to the line's end, as in a line that was cut, except after an apostrophe.
func enclosedValue(text []byte, start int) (v Value, end int, ok bool) {
	rest := text[start:]
	switch rest[0] {
	case '"':
		v, end, _ = parseQuoted(text, start)
		return v, end, true
	case '\'':
		return parseQuoted(text, start)
	}
	if !bytes.HasPrefix(rest, []byte(`{"`)) && !bytes.HasPrefix(rest, []byte(`["`)) && !bytes.HasPrefix(rest, []byte(`[{"`)) {
		return Value{}, 0, false
	}
	v, n, whole := Parse(rest)
	if !whole {
		v.Kind = String
	}
	return v, start + n, true
}

// separates reports whether what follows a comma or the like shows that it ends a value.
func separates(rest []byte) bool {
	n := 0
	for n < len(rest) && keyByte[rest[n]] {
		n++
	}
	if n == 0 {
		return len(rest) == 0 || isBlank(rest[0])
	}
	return n < len(rest) && rest[n] == '='
}

// insideValue reports whether a position of the line lies in a pair's value.
func insideValue(line []byte, at int) bool {
	for p := Pairs(line); p.Next() && p.Start < at; {
		if p.End > at {
			return true
		}
	}
	return false
}
