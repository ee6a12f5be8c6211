package text

import "github.com/rapidread/rapidread/internal/base/scan"

// Almost any bytes are valid in the legacy encodings, so validity proves nothing. Each must
// instead show what its languages look like: common characters side by side in Chinese and
// Japanese, accented letters within words in the West. Stray bytes show neither, and leave a file
// as UTF-8.

// guessLegacy is for a sample with more bytes that are invalid as UTF-8 than valid characters.
func guessLegacy(s sample, valid, invalid int) string {
	chinese, japanese := s.eastAsianScore(gbCharacter), s.eastAsianScore(shiftJISCharacter)
	// A sampled file is large, and transcoding it is slow, so it takes more to convince.
	westernNeeded := 3 * min(len(s), 2)
	switch {
	case japanese > chinese:
		return ShiftJIS
	case chinese > 0:
		return GB18030
	case valid*16 < invalid && s.westernScore() >= westernNeeded:
		return Windows1252
	}
	return UTF8
}

// A rarity says how often a character is used.
type rarity uint8

const (
	impossible rarity = iota
	rare
	common
)

// A characterFunc measures the character that b begins with. b holds two bytes or more, and does
// not begin with ASCII.
type characterFunc func(b []byte) (size int, r rarity)

func within(b, low, high byte) bool { return low <= b && b <= high }

func gbCharacter(b []byte) (int, rarity) {
	lead, trail := b[0], b[1]
	switch {
	case !within(lead, 0x81, 0xfe):
		return 1, impossible
	case len(b) >= 4 && within(trail, '0', '9') && within(b[2], 0x81, 0xfe) && within(b[3], '0', '9'):
		return 4, rare
	case !within(trail, 0x40, 0xfe) || trail == 0x7f:
		return 1, impossible
	case trail >= 0xa1 && (within(lead, 0xb0, 0xd7) || lead == 0xa1 || lead == 0xa3):
		return 2, common // the first level of GB 2312, and punctuation
	}
	return 2, rare
}

func shiftJISCharacter(b []byte) (int, rarity) {
	lead, trail := b[0], b[1]
	switch {
	case within(lead, 0xa1, 0xdf):
		return 1, rare // half-width katakana
	case !within(lead, 0x81, 0x9f) && !within(lead, 0xe0, 0xfc), !within(trail, 0x40, 0xfc), trail == 0x7f:
		return 1, impossible
	case lead == 0x81 && trail <= 0x7e, lead == 0x82 && trail >= 0x9f, lead == 0x83 && trail <= 0x96, within(lead, 0x88, 0x98):
		return 2, common // punctuation, kana, and the first level of kanji
	}
	return 2, rare
}

// eastAsianScore counts the common characters that follow another, or returns 0 if the sample as
// a whole speaks against the encoding.
func (s sample) eastAsianScore(character characterFunc) int {
	var counts [common + 1]int
	neighbours := 0
	for i, piece := range s {
		// A piece may begin inside a character, but a byte below '0' is never part of one.
		for i > 0 && len(piece) > 0 && piece[0] >= '0' {
			piece = piece[1:]
		}
		previous := impossible
		for len(piece) >= 2 {
			if run := scan.ASCIIPrefix(piece); run > 0 {
				piece, previous = piece[run:], impossible
				continue
			}
			size, r := character(piece)
			counts[r]++
			if r == common && previous == common {
				neighbours++
			}
			piece, previous = piece[size:], r
		}
	}
	if counts[impossible]*10 > counts[common] || counts[rare] > 2*counts[common] || neighbours*8 < counts[common] {
		return 0
	}
	return neighbours
}

// westernScore gives an accented letter a point for each ASCII letter beside it, and a common
// sign one point. It returns 0 if many bytes are neither.
func (s sample) westernScore() int {
	var score, likely, unlikely int
	for _, piece := range s {
		at := func(i int) byte {
			if i < 0 || i >= len(piece) {
				return ' '
			}
			return piece[i]
		}
		for i := scan.ASCIIPrefix(piece); i < len(piece); i += 1 + scan.ASCIIPrefix(piece[i+1:]) {
			before, after := at(i-1), at(i+1)
			switch b := piece[i]; {
			case before >= 0x80 && after >= 0x80:
				unlikely++
			case isWesternLetter(b):
				likely++
				score += letterCount(before) + letterCount(after)
			case isWesternSign(b):
				likely++
				if before < 0x80 && after < 0x80 {
					score++
				}
			default:
				unlikely++
			}
		}
	}
	if unlikely*4 > likely {
		return 0
	}
	return score
}

func letterCount(b byte) int {
	if within(b|0x20, 'a', 'z') {
		return 1
	}
	return 0
}

// isWesternLetter leaves out þ and ÿ, which are far more often debris.
func isWesternLetter(b byte) bool {
	return within(b, 0xc0, 0xfd) || b|0x10 == 0x9a || b|0x10 == 0x9c || b|0x10 == 0x9e
}

// isWesternSign is true of the euro, typographic quotes and dashes, and Latin-1's signs.
func isWesternSign(b byte) bool {
	return b == 0x80 || b == 0x84 || b == 0x85 || within(b, 0x91, 0x97) || b == 0x99 || within(b, 0xa0, 0xbf)
}
