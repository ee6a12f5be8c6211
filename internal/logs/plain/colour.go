package plain

import "bytes"

// Escape is the byte with which every colour code begins.
const Escape = 0x1b

// HasCodes reports whether text may hold a colour code.
func HasCodes(text []byte) bool { return bytes.IndexByte(text, Escape) >= 0 }

// AppendUncoloured appends line without any of its terminal escape sequences. It is for parsing a
// line. For matching, Append keeps those inside a word.
func AppendUncoloured(dst, line []byte) []byte {
	for {
		i := bytes.IndexByte(line, Escape)
		if i < 0 {
			return append(dst, line...)
		}
		dst = append(dst, line[:i]...)
		line = line[i+codeLen(line[i:]):]
	}
}

// dropCodes removes the codes of the line b[from:] in place, except between two letters or digits.
func dropCodes(b []byte, from int) []byte {
	i := bytes.IndexByte(b[from:], Escape)
	if i < 0 {
		return b
	}
	out, rest := b[:from], b[from:]
	for ; i >= 0; i = bytes.IndexByte(rest, Escape) {
		end := i
		for end < len(rest) && rest[end] == Escape {
			end += codeLen(rest[end:])
		}
		if i > 0 && isAlnum(rest[i-1]) && end < len(rest) && isAlnum(rest[end]) {
			i = end
		}
		out, rest = append(out, rest[:i]...), rest[end:]
	}
	return append(out, rest...)
}

// codeLen measures the escape sequence that b begins with. The result is at least 1.
func codeLen(b []byte) int {
	switch {
	case bytes.HasPrefix(b[1:], []byte("[")):
		n := 2
		for n < len(b) && b[n] >= '0' && b[n] <= '?' {
			n++
		}
		if n < len(b) && isLetter(b[n]) {
			n++
		}
		return n
	case bytes.HasPrefix(b[1:], []byte("(B")): // the first half of terminfo's reset
		return 3
	case bytes.HasPrefix(b[1:], []byte("]")): // a link or a window's title
		end := 1 + bytes.IndexAny(b[1:], "\a\x1b")
		if b[end] == '\a' {
			return end + 1
		}
		if bytes.HasPrefix(b[end+1:], []byte(`\`)) {
			return end + 2
		}
	}
	return 1
}
