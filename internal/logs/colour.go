package logs

import "bytes"

const escape = 0x1b

func hasEscape(text []byte) bool { return bytes.IndexByte(text, escape) >= 0 }

// uncoloured returns the part of a line that tells its time and shape, without colour codes.
func uncoloured(line []byte) []byte {
	if line = line[:min(len(line), ParseBytes)]; !hasEscape(line) {
		return line
	}
	return AppendUncoloured(nil, line)
}

// AppendUncoloured appends line without its terminal escape sequences.
func AppendUncoloured(dst, line []byte) []byte {
	for {
		i := bytes.IndexByte(line, escape)
		if i < 0 {
			return append(dst, line...)
		}
		dst = append(dst, line[:i]...)
		line = line[i+escapeLen(line[i:]):]
	}
}

// escapeLen measures the escape sequence that b begins with. The result is at least 1.
func escapeLen(b []byte) int {
	switch {
	case hasPrefix(b[1:], "["):
		n := 2
		for n < len(b) && b[n] >= '0' && b[n] <= '?' {
			n++
		}
		if isLetter(byteAt(b, n)) {
			n++
		}
		return n
	case hasPrefix(b[1:], "(B"): // the first half of terminfo's reset
		return 3
	case hasPrefix(b[1:], "]"): // a link or a window's title
		end := 1 + bytes.IndexAny(b[1:], "\a\x1b")
		if b[end] == '\a' {
			return end + 1
		}
		if byteAt(b, end+1) == '\\' {
			return end + 2
		}
	}
	return 1
}
