package logs

import "github.com/rapidread/rapidread/internal/logs/plain"

// uncoloured returns the part of a line that tells its time and shape, without colour codes.
func uncoloured(line []byte) []byte {
	if byteAt(line, 0) != '{' {
		line = line[:min(len(line), ParseBytes)]
	}
	if !plain.HasCodes(line) {
		return line
	}
	return plain.AppendUncoloured(nil, line)
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// byteAt is b[i], or 0 past the end.
func byteAt(b []byte, i int) byte {
	if uint(i) < uint(len(b)) {
		return b[i]
	}
	return 0
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

func hasSuffix(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && string(b[len(b)-len(suffix):]) == suffix
}

func digitRun(b []byte) int {
	n := 0
	for n < len(b) && isDigit(b[n]) {
		n++
	}
	return n
}

func letterRun(b []byte) int {
	n := 0
	for n < len(b) && isLetter(b[n]) {
		n++
	}
	return n
}

func skipBlanks(b []byte) []byte {
	for len(b) > 0 && isBlank(b[0]) {
		b = b[1:]
	}
	return b
}

// decimal is the value of at most 19 digits.
func decimal(digits []byte) int64 {
	var v int64
	for _, c := range digits {
		v = v*10 + int64(c-'0')
	}
	return v
}

// FoldBytes is the length of the longest name that is ever looked up.
const FoldBytes = 24

// Fold appends the lower-case letters and digits of a name, so that "@Time_Stamp" is "timestamp".
// A name too long to be looked up gives nothing.
func Fold(dst, name []byte) []byte {
	if len(name) > FoldBytes {
		return dst
	}
	for _, c := range name {
		if isAlnum(c) {
			dst = append(dst, c|0x20)
		}
	}
	return dst
}
