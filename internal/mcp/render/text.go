package render

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/content/lines"
)

// AppendRow appends NUMBER|text.
func AppendRow(dst []byte, l lines.Line) []byte {
	return appendText(append(strconv.AppendInt(dst, l.Number, 10), '|'), l)
}

// appendText appends the line's text as valid UTF-8. A clipped line gets a marker with its full
// length and the offsets of what was left out.
func appendText(dst []byte, l lines.Line) []byte {
	if !l.Clipped() {
		return lines.AppendValid(dst, l.Text)
	}
	shownEnd := l.TextStart + int64(len(l.Text))
	before, after := l.TextStart > l.Start, shownEnd < l.End
	if before {
		dst = append(dst, "…"...)
	}
	dst = lines.AppendValid(dst, l.Text)
	if after {
		dst = append(dst, "…"...)
	}
	dst = fmt.Appendf(dst, " [clipped: line is %d bytes; rr.read_bytes ", l.End-l.Start)
	switch {
	case before && after:
		return fmt.Appendf(dst, "offset=%d for the rest, offset=%d for its start]", shownEnd, l.Start)
	case before:
		return fmt.Appendf(dst, "offset=%d for its start]", l.Start)
	}
	return fmt.Appendf(dst, "offset=%d for the rest]", shownEnd)
}

const unicodeEscapeBytes = len(`\u0000`)

// asciiJSONLen is the length of each ASCII character inside a JSON string.
var asciiJSONLen = func() (table [utf8.RuneSelf]uint8) {
	for c := range table {
		table[c] = 1
		if c < ' ' {
			table[c] = uint8(unicodeEscapeBytes)
		}
	}
	for _, c := range "\"\\\b\f\n\r\t" {
		table[c] = 2
	}
	return table
}()

// JSONLen returns the bytes that b takes inside a JSON string, as encoding/json writes it without
// HTML escaping.
func JSONLen(b []byte) int {
	total := 0
	for i := 0; i < len(b); {
		if c := b[i]; c < utf8.RuneSelf {
			total += int(asciiJSONLen[c])
			i++
			continue
		}
		r, size := utf8.DecodeRune(b[i:])
		if size == 1 || r == '\u2028' || r == '\u2029' {
			total += unicodeEscapeBytes
		} else {
			total += size
		}
		i += size
	}
	return total
}
