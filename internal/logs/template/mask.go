package template

import (
	"bytes"
	"slices"
)

// Masking turns a message into its shape: words that are plainly variable (numbers, ids, addresses,
// dates) become a wildcard, and blanks become one space. Every message has its numbers masked
// (numbers.go), and only what is then new to the Masker goes through the slower rest, in this file.

// wild stands for a variable in a shape. It is the control code SUB, which is no loss to a line.
const (
	wild     = 0x1a
	wildWord = "\x1a"

	// epoch stands for seconds since 1970 until the header is found, and then becomes wild.
	epoch     = 0x19
	epochWord = "\x19"
)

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

// maskWords finishes the shape of a line whose numbers are masked, reusing buf.
func maskWords(buf, line []byte) []byte {
	out := slices.Grow(buf[:0], len(line))
	for i := 0; i < len(line); {
		n := 1
		switch c := line[i]; {
		case is(c, wordByte):
			var all uint8
			n, all = scanWord(line[i:])
			if isVariable(out, line[i:i+n], line[i+n:], all) {
				out = appendWild(out)
			} else {
				out = append(out, line[i:i+n]...)
			}
		case c == wild || c == epoch:
			out = appendWild(out)
		case c == '<' && isUpperBound(line[i+1:]):
		case c == ')' && endsWith(out, " bytes ("+wildWord): // the same size in a larger unit, which small sizes lack
			out = out[:len(out)-len(" ("+wildWord)]
		case !is(c, blank):
			out = append(out, c)
		case len(out) > 0 && out[len(out)-1] != ' ':
			out = append(out, ' ')
		}
		i += n
	}
	return bytes.TrimSuffix(out, []byte(" "))
}

// isUpperBound reports whether the "<" before rest belongs to a number, as in "<1 sec".
func isUpperBound(rest []byte) bool {
	return bytes.HasPrefix(rest, []byte(wildWord+" ")) && bytes.IndexByte(rest, '>') < 0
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

// isVariable recognises the variables that have no digit: some ids and parts of network addresses,
// mail addresses, parts of dates, and units.
func isVariable(before, word, after []byte, all uint8) bool {
	const hexIDBytes = 8 // no English word this long is all a to f
	if all&nonHex == 0 {
		inAddress := endsWith(before, wildWord+":") || len(word) == 2 && len(after) > 3 && after[0] == ':' && (after[1] == wild || after[3] == ':')
		if len(word) >= hexIDBytes || inAddress {
			return true
		}
	}
	if all&joiner != 0 {
		at := bytes.IndexByte(word, '@')
		return at > 0 && bytes.IndexByte(word[at:], '.') > 0 && !endsWith(word, ".service")
	}
	switch string(word) {
	case "AM", "PM", "B", "kB", "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB",
		"ns", "us", "ms", "sec", "secs", "min":
		return endsWith(before, wildWord+" ")
	}
	return isDateWord(word)
}

func isDateWord(word []byte) bool {
	switch string(word) {
	case "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun":
		return true
	}
	return false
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
		if c != ' ' && c != ':' && c != ',' && c != '/' && c != '~' && c != '#' {
			break
		}
	}
	return append(shape[:n], wild)
}

func endsWith(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && string(b[len(b)-len(suffix):]) == suffix
}
