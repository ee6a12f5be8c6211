package text

import (
	"bytes"
	"unicode/utf16"
)

// guessWide returns the UTF-16 or UTF-32 encoding that a sample is in, or "".
func guessWide(s sample, mostlyUTF8 bool) string {
	marked := byteOrderMark(s[0])
	if marked == UTF32LE || marked == UTF32BE {
		return marked
	}
	if !s.contains(0) {
		// Lines of UTF-16 hold NULs, so before 8-bit lines these two bytes are only debris.
		if marked != "" && s.contains('\n') && (mostlyUTF8 || countUnits(s, marked).mostlyPairs()) {
			return ""
		}
		return marked
	}
	if marked != "" {
		return marked
	}
	encoding, units := likelierOrder(s)
	switch {
	case units.ascii < 2 || units.invalid*50 > units.ascii+units.other:
		return ""
	case units.ascii >= 2*units.other:
		return encoding
	case units.lineEnds > 0 && !units.mostlyPairs() && !mostlyUTF8:
		return encoding
	}
	return ""
}

func byteOrderMark(head []byte) string {
	for _, mark := range [][2]string{
		{"\xff\xfe\x00\x00", UTF32LE}, {"\x00\x00\xfe\xff", UTF32BE}, {"\xff\xfe", UTF16LE}, {"\xfe\xff", UTF16BE},
	} {
		if bytes.HasPrefix(head, []byte(mark[0])) {
			return mark[1]
		}
	}
	return ""
}

// withByteOrder settles the order of an override that names none.
func withByteOrder(encoding string, s sample) string {
	marked := byteOrderMark(s[0])
	switch {
	case encoding == anyUTF32 && (marked == UTF32BE || bytes.HasPrefix(s[0], []byte{0, 0})):
		return UTF32BE
	case encoding == anyUTF32:
		return UTF32LE
	case encoding == anyUTF16 && (marked == UTF16LE || marked == UTF16BE):
		return marked
	case encoding == anyUTF16:
		encoding, _ = likelierOrder(s)
	}
	return encoding
}

func likelierOrder(s sample) (string, unitCounts) {
	little, big := countUnits(s, UTF16LE), countUnits(s, UTF16BE)
	if big.ascii > little.ascii {
		return UTF16BE, big
	}
	return UTF16LE, little
}

// unitCounts describes a sample read as UTF-16. Units of zero, as in a hole, are left out.
type unitCounts struct {
	ascii, other, invalid int
	lineEnds              int // among ascii
	pairs                 int // among other: both bytes are ASCII text
}

// mostlyPairs is true of 8-bit text, which read as UTF-16 is valid, and looks Chinese. In real
// Chinese, about a third of the units are pairs.
func (c unitCounts) mostlyPairs() bool { return c.pairs*10 > c.other*7 }

func countUnits(s sample, order string) (c unitCounts) {
	high := 1
	if order == UTF16BE {
		high = 0
	}
	isText := func(b byte) bool { return ' ' <= b && b < 0x7f || b == '\n' }
	for _, piece := range s {
		unitAt := func(i int) rune { return rune(piece[i+high])<<8 | rune(piece[i+1-high]) }
		for i := 0; i+1 < len(piece); i += 2 {
			switch unit := unitAt(i); {
			case unit == 0 || unit == 0xfeff:
			case isAlien(unit) || unit == 1 || 0xe000 <= unit && unit < 0xf900 || unit >= 0xfffe:
				c.invalid++
			case unit < 0x80:
				c.ascii++
				if unit == '\n' || unit == '\r' {
					c.lineEnds++
				}
			case !utf16.IsSurrogate(unit):
				c.other++
				if isText(piece[i]) && isText(piece[i+1]) {
					c.pairs++
				}
			case i+3 < len(piece) && utf16.DecodeRune(unit, unitAt(i+2)) > 0xffff:
				c.other++
				i += 2
			default:
				c.invalid++
			}
		}
	}
	return c
}
