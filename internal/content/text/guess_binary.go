package text

import (
	"bytes"
	"encoding/binary"
)

// binaryMagics begin formats that can be mostly text or padding, which statistics would miss.
var binaryMagics = []struct {
	at    int
	magic string
}{
	{0, "\x7fELF"}, {0, "\xcf\xfa\xed\xfe"}, {0, "\xca\xfe\xba\xbe"}, {0, "\x00asm"}, {0, "MZ\x90\x00"},
	{0, "\x89PNG\r\n"}, {0, "\xff\xd8\xff\xe0"}, {0, "\xff\xd8\xff\xe1"}, {0, "GIF87a"}, {0, "GIF89a"}, {0, "%PDF-"},
	{0, "PK\x03\x04"}, {0, "!<arch>\n"}, {257, "ustar\x00"}, {257, "ustar  \x00"},
	{0, "SQLite format 3\x00"}, {0, "LPKSHHRH"}, {0, "ElfFile\x00"}, {0, "DIRC\x00"},
	{0, "\xde\x12\x04\x95"}, {1, "\r\r\n\x00\x00\x00\x00"}, {1, "\x0e\r\n\x00\x00\x00\x00"}, // .mo and .pyc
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
// byte, even across pieces, so that the hole which a crash or copytruncate leaves in a log weighs
// next to nothing.
func (s sample) looksBinary() bool {
	var total, nulRuns, controls int
	inRun := false
	for _, piece := range s {
		for i := 0; i < len(piece); {
			if run := printablePrefix(piece[i:]); run > 0 {
				i, total, inRun = i+run, total+run, false
				continue
			}
			b := piece[i]
			switch {
			case b != 0:
				total++
				if isAlien(rune(b)) {
					controls++
				}
			case !inRun && !endsCString(piece, i):
				total, nulRuns = total+1, nulRuns+1
			}
			i, inRun = i+1, b == 0
		}
	}
	// Random bytes are 8% alien. A tiny file needs a larger share to prove anything.
	alien := nulRuns + controls
	return alien >= 8 && alien*25 > total || controls >= 2 && alien*7 > total
}

// printablePrefix skips whole words of eight bytes in which every byte is from ' ' to '~'.
func printablePrefix(b []byte) (n int) {
	const ones = 0x0101010101010101
	for ; n+8 <= len(b); n += 8 {
		if word := binary.LittleEndian.Uint64(b[n:]); ((word-' '*ones)|(word+ones)|word)&(0x80*ones) != 0 {
			break
		}
	}
	return n
}

// endsCString reports whether the NUL at i stands alone beside a line end, where a logger leaves
// one that writes its strings with their terminators.
func endsCString(piece []byte, i int) bool {
	if i == 0 || i+1 == len(piece) || piece[i+1] == 0 {
		return false
	}
	return piece[i-1] == '\n' || piece[i+1] == '\n' || piece[i+1] == '\r'
}
