package scan

import "math/bits"

// A signature is a Bloom filter of the grams of a block of text. Each position of the text sets up
// to two bits, both in one 32-bit word, so that it costs one memory update:
//
//   - If the trigram centred there has a letter, it chooses the word and one bit, which is all that
//     short queries and regexps can ask about. The 5-gram around it sets the other, since most
//     blocks of a log hold most hex trigrams.
//   - If it is all digits and punctuation, it is in nearly every block, and would crowd all numbers
//     into a few words. So the 5-gram chooses the word and one bit. The 7-gram sets the other if its
//     last six bytes are no letters, since even the 5-grams of an IP address are in most blocks.
//
// Bytes are hashed with bit 5 set, which folds ASCII case. Stored indexes depend on every
// constant here.

// SignatureWords is the length of a Signature.
const SignatureWords = 1024

// A Signature has bit b%64 of word b/64 set for each bit b of its grams.
type Signature [SignatureWords]uint64

// GramReach is how far a gram extends to each side of its centre.
const GramReach = 3

const (
	trigramFactor   = 0x9E3779B1
	fiveGramFactor  = 0x85EBCA6B
	sevenGramFactor = 0xC2B2AE35
	letterBits      = 0x40404040 // clear in digits, spaces and most punctuation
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
		s[word/2%SignatureWords] |= uint64(short|long) << (word % 2 * 32)
	}
}

// gramsAt returns the 32-bit word that a position updates, its trigram's bit in that word, and
// the bits of its longer grams. A gram that does not fit in text has none.
func gramsAt(text []byte, centre int) (word, short, long uint32) {
	inner := uint32(text[centre-1]) | uint32(text[centre])<<8 | uint32(text[centre+1])<<16 | 0x202020
	hash, hasLetter := inner*trigramFactor, inner&letterBits != 0
	if hasLetter {
		word, short = hash>>21, 1<<(hash>>16&31)
	}
	if centre < 2 || centre+2 >= len(text) {
		return word, short, 0
	}
	middle := uint32(text[centre-2]) | uint32(text[centre+2])<<24 | 0x20000020
	if hash = (hash + middle) * fiveGramFactor; hasLetter {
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
func GramBits(text []byte) (long, short []uint16) {
	long, short = make([]uint16, 0, len(text)), make([]uint16, 0, len(text))
	for centre := 1; centre < len(text)-1; centre++ {
		word, shortMask, longMask := gramsAt(text, centre)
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
