package summary

import (
	"bytes"
	"slices"
)

// Masking turns a line into its shape: words that are plainly variable (numbers, ids, addresses,
// dates) become a wildcard, and blanks become one space. It looks at nothing but the line, so any
// worker can do it. Variables that look like words are left for cluster.go to find.

// wild stands for a variable in a shape. A line's own control codes are masked as blanks.
const wild = '\x01'

// What a byte may be to a word. A word's traits are those of all its bytes.
const (
	digit    = 1 << iota
	letter   // or an underscore
	nonHex   // a letter that no hexadecimal number has
	joiner   // inside a word only between two of the above
	blank    // or a control code
	wordByte = digit | letter
)

var traits = func() (t [256]uint8) {
	for c := range byte(0x80) {
		switch lower := c | 0x20; {
		case c <= ' ' || c == 0x7f:
			t[c] = blank
		case c >= '0' && c <= '9':
			t[c] = digit
		case lower >= 'a' && lower <= 'f':
			t[c] = letter
		case lower >= 'g' && lower <= 'z' || c == '_':
			t[c] = letter | nonHex
		case c == '.' || c == '-' || c == '+' || c == '@' || c == '%':
			t[c] = joiner
		}
	}
	return t
}()

func is(c byte, trait uint8) bool { return traits[c]&trait != 0 }

// mask returns the shape of line, reusing buf.
func mask(buf, line []byte) []byte {
	out := slices.Grow(buf[:0], len(line))
	for i := 0; i < len(line); {
		c := line[i]
		if !is(c, wordByte) {
			if !is(c, blank) {
				out = append(out, c)
			} else if len(out) > 0 && out[len(out)-1] != ' ' {
				out = append(out, ' ')
			}
			i++
			continue
		}
		n, all := scanWord(line[i:])
		word := line[i : i+n]
		i += n
		switch {
		case !isVariable(word, all, out) || isLevelNumber(word, out):
			out = append(out, word...)
		case len(out) == 0 && isKlogDate(word):
			out = append(out, word[0], wild)
		default:
			out = appendWild(out)
		}
	}
	return bytes.TrimSuffix(out, []byte(" "))
}

// scanWord measures the word that b begins with, and gathers its traits.
func scanWord(b []byte) (n int, all uint8) {
	for ; n < len(b); n++ {
		t := traits[b[n]]
		if t&wordByte == 0 && (t != joiner || n+1 == len(b) || !is(b[n+1], wordByte)) {
			break
		}
		all |= t
	}
	return n, all
}

// isVariable judges a word with the given traits that follows the shape before.
func isVariable(word []byte, all uint8, before []byte) bool {
	const (
		hexIDBytes    = 8  // no English word this long is all a to f
		bytesPerDigit = 12 // with fewer digits it is a name, like org.example.v2.S3Client
	)
	switch {
	case all&digit == 0:
		if len(word) <= 3 {
			return isDateOrUnit(word, before) || all&nonHex == 0 && len(word) == 2 && endsWith(before, "\x01:")
		}
		return all&nonHex == 0 && (len(word) >= hexIDBytes || endsWith(before, "\x01:"))
	case all&nonHex == 0 || is(word[0], digit):
		return true
	}
	digits := 0
	for _, c := range word {
		digits += int(traits[c] & digit)
	}
	return digits > 1 && digits*bytesPerDigit > len(word)
}

func isDateOrUnit(word, before []byte) bool {
	switch string(word) {
	case "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun":
		return true
	case "AM", "PM", "B", "kB", "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB":
		return endsWith(before, "\x01 ")
	}
	return false
}

// isLevelNumber recognises pino's "level":30 and syslog's <34>, which levelOf needs.
func isLevelNumber(word, before []byte) bool {
	return len(word) <= 3 && (endsWith(before, `"level":`) || string(before) == "<")
}

func isKlogDate(word []byte) bool {
	return (len(word) == len("I0301") || len(word) == len("I20260301")) &&
		levelOfInitial(word[0]) != 0 && len(bytes.TrimLeft(word[1:], "0123456789")) == 0
}

// appendWild ends shape with a wildcard. One wildcard covers a sign, and a whole run of variables
// such as a date and its clock or a list of any length.
func appendWild(shape []byte) []byte {
	n := len(shape)
	if n > 0 && (shape[n-1] == '-' || shape[n-1] == '+') && (n == 1 || shape[n-2] != '-') {
		n--
	}
	for i := n - 1; i >= 0 && i >= n-3; i-- {
		c := shape[i]
		if c == wild {
			return shape[:i+1]
		}
		if c != ' ' && c != ':' && c != ',' && c != '/' {
			break
		}
	}
	return append(shape[:n], wild)
}

func endsWith(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && string(b[len(b)-len(suffix):]) == suffix
}
