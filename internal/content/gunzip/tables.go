package gunzip

import "math/bits"

const (
	literalSymbols  = 288 // literals, the end of a block, and lengths of matches
	distanceSymbols = 32
	maxCodeBits     = 15

	// A table is indexed by this many bits of input. A longer code goes on in a second-level table
	// of the remaining bits, and there is room for one of those for every two symbols.
	literalBits, literalEntries   = 10, 8 << 10
	distanceBits, distanceEntries = 8, 4 << 10
)

// codeLengths holds the length of each symbol's code: those of literals, then those of distances.
type codeLengths [literalSymbols + distanceSymbols]uint8

// An entry says what a code means:
//
//	bits 0-5    the bits to consume: the code's, and the extra ones that follow it
//	bits 8-11   the code's own bits
//	bits 12-15  its kind, or none for a length or a distance
//	bits 16-31  a literal, the least length or distance, or where a second-level table starts
type entry uint32

const (
	isLiteral entry = 1 << (12 + iota)
	isEnd
	isLink
	isInvalid
)

func (e entry) bits() uint  { return uint(e & 63) }
func (e entry) value() uint { return uint(e >> 16) }

// plusExtra returns the length or distance that starts the input.
func (e entry) plusExtra(input uint64) int {
	return int(e.value()) + int(input&(1<<e.bits()-1)>>(e>>8&15))
}

// linked returns the index of the input's entry in the second-level table that e links to.
func (e entry) linked(input uint64, firstBits uint) uint {
	return e.value() + uint(input%(1<<maxCodeBits)>>firstBits)
}

// The entries of the symbols, before their codes are known, and the codes of RFC 1951, 3.2.6.
var literalMeanings, distanceMeanings, fixedLengths = standardCodes()

func standardCodes() (literals [literalSymbols]entry, distances [distanceSymbols]entry, fixed codeLengths) {
	for symbol := range 256 {
		literals[symbol] = isLiteral | entry(symbol)<<16
	}
	least := 3
	for i := range 28 {
		extra := max(i/4-1, 0)
		literals[257+i] = entry(least<<16 | extra)
		least += 1 << extra
	}
	literals[256], literals[285], literals[286], literals[287] = isEnd, 258<<16, isInvalid, isInvalid
	least = 1
	for i := range 30 {
		extra := max(i/2-1, 0)
		distances[i] = entry(least<<16 | extra)
		least += 1 << extra
	}
	distances[30], distances[31] = isInvalid, isInvalid
	for symbol := range fixed {
		switch {
		case symbol >= literalSymbols:
			fixed[symbol] = 5
		case symbol >= 256 && symbol < 280:
			fixed[symbol] = 7
		case symbol >= 144 && symbol < 256:
			fixed[symbol] = 9
		default:
			fixed[symbol] = 8
		}
	}
	return literals, distances, fixed
}

type tables struct {
	literals  [literalEntries]entry
	distances [distanceEntries]entry
	builtFrom codeLengths // so that a run of tiny blocks with the fixed codes builds them once
	built     bool
}

func (t *tables) build(lengths *codeLengths) (valid bool) {
	if !t.built || t.builtFrom != *lengths {
		t.builtFrom = *lengths
		t.built = fill(t.literals[:], literalBits, lengths[:literalSymbols], literalMeanings[:]) &&
			fill(t.distances[:], distanceBits, lengths[literalSymbols:], distanceMeanings[:])
	}
	return t.built
}

// fill makes the table of a canonical Huffman code. As in zlib, the code must be complete, unless
// it has no symbol or a single one of one bit.
func fill(table []entry, firstBits uint, lengths []uint8, meanings []entry) (valid bool) {
	var counts, starts [maxCodeBits + 2]uint
	for _, length := range lengths {
		counts[length%16]++
	}
	used := uint(0)
	for length := 1; length <= maxCodeBits; length++ {
		used = 2*used + counts[length]
		starts[length+1] = starts[length] + counts[length]
	}
	symbols := starts[maxCodeBits+1]
	if used != 1<<maxCodeBits && (symbols > 1 || symbols != counts[1]) {
		return false
	}
	var sorted [literalSymbols]entry // by the length of their codes, which is the order of the codes
	for symbol, length := range lengths {
		if n := uint(length % 16); n > 0 {
			sorted[starts[n]] = meanings[symbol] + entry(n<<8|n)
			starts[n]++
		}
	}

	// The table for codes of up to n bits is that for n-1 bits twice over, plus the codes of n bits.
	table[0] = isInvalid | 1
	rest, code, free := sorted[:symbols], uint(0), uint(1)<<firstBits
	for n := uint(1); n <= maxCodeBits; n++ {
		if n <= firstBits {
			copy(table[1<<(n-1):], table[:1<<(n-1)])
		}
		for _, e := range rest[:counts[n]] {
			index := uint(bits.Reverse16(uint16(code))) >> (16 - n) // input comes lowest bit first
			code++
			if n <= firstBits {
				table[index] = e
				continue
			}
			link, size := &table[index%(1<<firstBits)], uint(1)<<(maxCodeBits-firstBits)
			if *link&isLink == 0 {
				*link, free = isLink|entry(free)<<16, free+size
			}
			for index >>= firstBits; index < size; index += 1 << (n - firstBits) {
				table[link.value()+index] = e
			}
		}
		rest, code = rest[counts[n]:], 2*code
	}
	return true
}
