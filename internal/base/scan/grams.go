package scan

import "math/bits"

// A signature is a Bloom filter of the grams of a block of text. Each position of the text sets up
// to three bits, all in one 32-bit word, so that it costs one memory update:
//
//   - If the trigram centred there looks like part of a word, it chooses the word and two bits,
//     which is all that short queries and regexps can ask about. The 5-gram around it sets the third.
//   - Otherwise it has only digits, punctuation and up to two of the letters a to f. Nearly every block
//     of a log holds such a trigram, and it would crowd all numbers into a few words. So the 5-gram
//     chooses the word and one bit. The 7-gram sets another if its last six bytes are no letters,
//     since even the 5-grams of an IP address are in most blocks. It sets two if it is all digits,
//     since a long number has few grams to be known by.
//
// Bytes are hashed with bit 5 set, which folds ASCII case. Stored indexes depend on every
// constant here.

// SignatureWords is the length of a Signature. For a block of 64 KiB that is under a tenth.
const SignatureWords = 768

// A Signature has bit b%64 of word b/64 set for each bit b of its grams.
type Signature [SignatureWords]uint64

// GramReach is how far a gram extends to each side of its centre.
const GramReach = 3

const (
	trigramFactor   = 0x9E3779B1
	fiveGramFactor  = 0x85EBCA6B
	sevenGramFactor = 0xC2B2AE35
	letterBits      = 0x40404040 // clear in digits, spaces and most punctuation
	digitBits       = 0x10101010 // set in digits, and clear in spaces, dots, commas and dashes
	threeDigits     = 0x101010
	threeLetters    = 0x404040
	lastHexLetters  = 0x666666 // "fff"
	halfWords       = 2 * SignatureWords
)

// Add sets the bits of every gram of text.
func (s *Signature) Add(text []byte) {
	done := addGramsVector(s, text)
	if done > 0 {
		s.addCentres(text, 1, GramReach)
		s.addCentres(text, GramReach+done, len(text)-1)
		return
	}
	s.addCentres(text, 1, len(text)-1)
}

func (s *Signature) addCentres(text []byte, from, to int) {
	for centre := from; centre < to; centre++ {
		word, short, long := gramsAt(text, centre)
		s[word/2] |= uint64(short|long) << (word % 2 * 32)
	}
}

// gramsAt returns the 32-bit word that a position updates, its trigram's bits in that word, and
// the bits of its longer grams. A gram that does not fit in text has none.
func gramsAt(text []byte, centre int) (word, short, long uint32) {
	a, b, c := text[centre-1]|0x20, text[centre]|0x20, text[centre+1]|0x20
	inner := uint32(a) | uint32(b)<<8 | uint32(c)<<16
	hash, inWord := inner*trigramFactor, max(a, b, c) > 'f' || inner&threeLetters == threeLetters
	if inWord {
		word, short = hash>>16*halfWords>>16, 0x10001<<(hash>>11&15)
	}
	if centre < 2 || centre+2 >= len(text) {
		return word, short, 0
	}
	middle := uint32(text[centre-2]) | uint32(text[centre+2])<<24 | 0x20000020
	hash = (hash + middle) * fiveGramFactor
	if inWord {
		return word, short, 1 << (hash >> 27)
	}
	word, long = hash>>16*halfWords>>16, 1<<(hash>>11&31)
	if centre < 3 || centre+3 >= len(text) || (inner|middle|uint32(text[centre+3]))&letterBits != 0 {
		return word, 0, long
	}
	outer := uint32(text[centre-3])<<8 | uint32(text[centre+3])<<16 | 0x202000
	seven := (hash + outer) * sevenGramFactor >> 27
	if (middle|outer)&digitBits == digitBits && inner&threeDigits == threeDigits {
		long |= 1 << (seven ^ 16)
	}
	return word, 0, long | 1<<seven
}

// format1GramsAt is gramsAt for indexes of format 1. Their signatures have 2048 words, and any
// trigram with a letter chooses the word and sets one bit.
func format1GramsAt(text []byte, centre int) (word, short, long uint32) {
	inner := uint32(text[centre-1]) | uint32(text[centre])<<8 | uint32(text[centre+1])<<16 | 0x202020
	hash, hasLetter := inner*trigramFactor, inner&letterBits != 0
	if hasLetter {
		word, short = hash>>21, 1<<(hash>>16&31)
	}
	if centre < 2 || centre+2 >= len(text) {
		return word, short, 0
	}
	middle := uint32(text[centre-2]) | uint32(text[centre+2])<<24 | 0x20000020
	hash = (hash + middle) * fiveGramFactor
	if hasLetter {
		return word, short, 1 << (hash >> 27)
	}
	word, long = hash>>21, 1<<(hash>>16&31)
	if centre < 3 || centre+3 >= len(text) || (middle|uint32(text[centre+3]))&letterBits != 0 {
		return word, 0, long
	}
	outer := uint32(text[centre-3])<<8 | uint32(text[centre+3])<<16 | 0x202000
	return word, 0, long | 1<<((hash+outer)*sevenGramFactor>>27)
}

// GramBits returns the bits that are set in the signature of any block that holds text: first
// those of its longer grams, which rule out more, then those of its trigrams.
func GramBits(text []byte) (long, short []uint16) { return gramBits(text, gramsAt) }

// Format1GramBits is GramBits for the signatures in an index of format 1.
func Format1GramBits(text []byte) (long, short []uint16) { return gramBits(text, format1GramsAt) }

func gramBits(text []byte, at func(text []byte, centre int) (word, short, long uint32)) (long, short []uint16) {
	long, short = make([]uint16, 0, len(text)), make([]uint16, 0, 2*len(text))
	for centre := 1; centre < len(text)-1; centre++ {
		word, shortMask, longMask := at(text, centre)
		short = appendBits(short, word, shortMask)
		long = appendBits(long, word, longMask)
	}
	return long, short
}

func appendBits(dst []uint16, word, mask uint32) []uint16 {
	for ; mask != 0; mask &= mask - 1 {
		dst = append(dst, uint16(word*32)+uint16(bits.TrailingZeros32(mask)))
	}
	return dst
}
