package plain

import (
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// IsBare reports whether r is one of the characters that loggers have no reason to escape: ASCII
// letters, digits and . - _ : @.
func IsBare(r rune) bool {
	return uint32(r) < utf8.RuneSelf && (isAlnum(byte(r)) || strings.IndexByte(".-_:@", byte(r)) >= 0)
}

var unicodeEscape = func() (p scan.Probes) {
	for slot := range scan.Slots {
		p.Set(slot, slot%2, 0, `\u`[slot%2])
	}
	return p
}()

// HasNeedlessEscape reports whether text spells a bare character, or another case of one, as \uXXXX.
// The value of a field may then hold a run of bare characters that is in neither its stored nor its plain text.
func HasNeedlessEscape(text []byte) bool {
	const kelvinSign, longS = '\u212a', '\u017f'
	for {
		at := unicodeEscape.Index(text)
		if at < 0 {
			return false
		}
		if r := codeUnit(text[at:]); IsBare(r) || r == kelvinSign || r == longS {
			return true
		}
		text = text[at+len(`\u`):]
	}
}
