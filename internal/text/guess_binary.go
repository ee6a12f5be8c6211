package text

import "bytes"

// binaryMagics begin formats that can be mostly text or padding, which statistics would miss.
var binaryMagics = []struct {
	at    int
	magic string
}{
	{0, "\x7fELF"}, {0, "\xcf\xfa\xed\xfe"}, {0, "\xca\xfe\xba\xbe"}, {0, "\x00asm"}, {0, "MZ\x90\x00"},
	{0, "\x89PNG\r\n"}, {0, "\xff\xd8\xff\xe0"}, {0, "\xff\xd8\xff\xe1"}, {0, "GIF87a"}, {0, "GIF89a"}, {0, "%PDF-"},
	{0, "PK\x03\x04"}, {0, "!<arch>\n"}, {257, "ustar\x00"}, {257, "ustar  \x00"},
	{0, "SQLite format 3\x00"}, {0, "LPKSHHRH"}, {0, "ElfFile\x00"}, {0, "DIRC\x00"},
}

func hasBinaryMagic(head []byte) bool {
	for _, m := range binaryMagics {
		if len(head) > m.at && bytes.HasPrefix(head[m.at:], []byte(m.magic)) {
			return true
		}
	}
	return false
}

// textControls are the control codes that text uses: white space, what terminals obey, and the
// separators of fields and records (FIX puts \x01 between fields).
const textControls = 1<<'\a' | 1<<'\b' | 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<0x1b |
	1<<0x01 | 1<<0x1c | 1<<0x1d | 1<<0x1e | 1<<0x1f

// isAlien reports whether c is a control code, NUL included, that text has no use for.
func isAlien(c rune) bool { return c < ' ' && textControls>>c&1 == 0 || c == 0x7f }

// looksBinary weighs alien control codes against the other bytes. A run of NULs counts as one
// byte, so that the hole which a crash or copytruncate leaves in a log weighs next to nothing.
func (s sample) looksBinary() bool {
	var total, nulRuns, controls int
	for _, piece := range s {
		previous := byte(' ')
		for _, b := range piece {
			if b != 0 || previous != 0 {
				total++
				if b == 0 {
					nulRuns++
				} else if isAlien(rune(b)) {
					controls++
				}
			}
			previous = b
		}
	}
	// Random bytes are 8% alien. A tiny file needs a larger share to prove anything.
	alien := nulRuns + controls
	return alien >= 8 && alien*25 > total || controls >= 2 && alien*7 > total
}
