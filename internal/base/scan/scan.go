// Package scan holds the byte-scanning loops that searches spend their time in.
// Each has a portable form and AVX2 and NEON twins, chosen at run time. None
// allocates or reads outside the slice it is given.
package scan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"os"
)

const (
	// vectorBytes is the least input an assembly kernel takes. They finish with a vector
	// that overlaps the one before, so they need one whole vector.
	vectorBytes = 32

	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

var vectorized = hasVectors && os.Getenv("RR_SIMD") != "off"

// SetVectorized switches the assembly kernels on, where the processor has
// them, or off. It is for tests: no scan may be running.
func SetVectorized(on bool) (restore func()) {
	was := vectorized
	vectorized = on && hasVectors
	return func() { vectorized = was }
}

// CountNewlines returns the number of '\n' bytes in b.
func CountNewlines(b []byte) int {
	const stride = 4 * vectorBytes
	count := 0
	if vectorized && len(b) >= stride {
		n := len(b) &^ (stride - 1)
		count, b = countNewlinesVector(b[:n]), b[n:]
	}
	return count + bytes.Count(b, []byte{'\n'})
}

// ASCIIPrefix returns the length of the leading run of bytes below 0x80.
func ASCIIPrefix(b []byte) int {
	if vectorized && len(b) >= vectorBytes {
		return asciiPrefixVector(b)
	}
	i := 0
	for i+8 <= len(b) && word(b, i)&highBits == 0 {
		i += 8
	}
	for i < len(b) && b[i] < 0x80 {
		i++
	}
	return i
}

// LastNewline returns the index of the last '\n' in b, or -1.
func LastNewline(b []byte) int {
	if vectorized && len(b) >= vectorBytes {
		return lastNewlineVector(b)
	}
	n := len(b)
	for ; n >= 8; n -= 8 {
		if found := zeroBytes(word(b, n-8) ^ '\n'*everyByte); found != 0 {
			return n - 1 - bits.LeadingZeros64(found)/8
		}
	}
	return bytes.LastIndexByte(b[:n], '\n')
}

// IndexEither returns the index of the first c or d in b, or -1.
func IndexEither(b []byte, c, d byte) int {
	if vectorized && len(b) >= vectorBytes {
		return indexEitherVector(b, c, d)
	}
	i := 0
	for ; i+8 <= len(b); i += 8 {
		if x := word(b, i); zeroBytes(x^uint64(c)*everyByte)|zeroBytes(x^uint64(d)*everyByte) != 0 {
			break
		}
	}
	for ; i < len(b); i++ {
		if b[i] == c || b[i] == d {
			return i
		}
	}
	return -1
}

// NextLine returns the position after the first '\n' at or after pos, or the end of b.
func NextLine(b []byte, pos int) int {
	if i := bytes.IndexByte(b[pos:], '\n'); i >= 0 {
		return pos + i + 1
	}
	return len(b)
}

func word(b []byte, i int) uint64 { return binary.LittleEndian.Uint64(b[i : i+8]) }

// zeroBytes sets the high bit of exactly those bytes of x that are zero.
func zeroBytes(x uint64) uint64 {
	const low = 0x7f * everyByte
	return ^((x&low + low) | x | low)
}
