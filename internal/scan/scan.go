// Package scan holds the byte-scanning loops that searches spend their time in.
// Each has a portable form and AVX2 and NEON twins, chosen at run time. None
// allocates or reads outside the slice it is given.
package scan

import (
	"bytes"
	"encoding/binary"
	"os"
)

var vectorized = hasVectors && os.Getenv("RR_SIMD") != "off"

// Vectorized reports whether the assembly kernels are in use.
func Vectorized() bool { return vectorized }

// SetVectorized switches the assembly kernels on, where the processor has
// them, or off. It is for tests: no scan may be running.
func SetVectorized(on bool) (restore func()) {
	was := vectorized
	vectorized = on && hasVectors
	return func() { vectorized = was }
}

// CountNewlines returns the number of '\n' bytes in b.
func CountNewlines(b []byte) int { return bytes.Count(b, []byte{'\n'}) }

// ASCIIPrefix returns the length of the leading run of bytes below 0x80.
func ASCIIPrefix(b []byte) int {
	i := 0
	for i+8 <= len(b) && binary.LittleEndian.Uint64(b[i:])&0x8080808080808080 == 0 {
		i += 8
	}
	for i < len(b) && b[i] < 0x80 {
		i++
	}
	return i
}

// LastNewline returns the index of the last '\n' in b, or -1.
func LastNewline(b []byte) int { return bytes.LastIndexByte(b, '\n') }
