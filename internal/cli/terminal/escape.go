package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendEscaped appends text with everything that could move the cursor, recolour the screen or
// reorder the line spelled out: control codes other than tab, and invalid bytes, as \x1b; the
// others as \u202e.
func AppendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	plain := 0
	for i := 0; i < len(text); {
		c := text[i]
		if ' ' <= c && c < 0x7f || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		switch {
		case size == 1:
			dst = append(append(dst, text[plain:i]...), '\\', 'x', hex[c>>4], hex[c&15])
			plain = i + size
		case Obeys(r):
			dst = fmt.Appendf(append(dst, text[plain:i]...), `\u%04x`, r)
			plain = i + size
		}
		i += size
	}
	return append(dst, text[plain:]...)
}

// Obeys reports whether a terminal acts on r: a control code, or a bidirectional embedding,
// override or isolate.
func Obeys(r rune) bool {
	return unicode.IsControl(r) || 0x202a <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// Escape is AppendEscaped for a string.
func Escape(text string) string { return string(AppendEscaped(nil, []byte(text))) }

// EscapeJSON spells out, in compact JSON, the characters that JSON allows and a terminal obeys.
func EscapeJSON(encoded []byte) string {
	var escaped strings.Builder
	for _, r := range string(encoded) {
		if Obeys(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
