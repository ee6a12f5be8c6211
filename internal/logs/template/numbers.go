package template

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rapidread/rapidread/internal/logs"
)

// Masking the words that hold digits is most of the work. A loop over a line's bytes
// mispredicts a branch at every word, so the bytes are first classed into bitmaps, without
// branches. The next digit and the end of its word are then a count of zeros each, and the text in
// between is copied whole.

// A bitmap has a bit for each byte of a line, and room to load 64 bits at any of them.
type bitmap [logs.ParseBytes/8 + 16]byte

// loadBits is how many of the bits that from returns are the bitmap's.
const loadBits = 56

func (b *bitmap) from(i int) uint64 {
	return binary.LittleEndian.Uint64(b[i>>3:]) >> (i & 7) & (1<<loadBits - 1)
}

// next returns the first set bit at or after i. There must be one.
func (b *bitmap) next(i int) int {
	for b.from(i) == 0 {
		i += loadBits
	}
	return i + bits.TrailingZeros64(b.from(i))
}

// A numberMasker holds the bitmaps of one line. In both, the bit after the line is set.
type numberMasker struct{ digits, breaks bitmap }

// classes has bit 0 for a digit, and bit 8 for a byte that no word holds.
var classes = func() (t [256]uint32) {
	for c := range t {
		if is(byte(c), digit) {
			t[c] = 1
		} else if !is(byte(c), letter|joiner) {
			t[c] = 1 << 8
		}
	}
	return t
}()

func (m *numberMasker) classify(line []byte) {
	i := 0
	for ; len(line) >= 8; i, line = i+1, line[8:] {
		eight := classes[line[0]] | classes[line[1]]<<1 | classes[line[2]]<<2 | classes[line[3]]<<3 |
			classes[line[4]]<<4 | classes[line[5]]<<5 | classes[line[6]]<<6 | classes[line[7]]<<7
		m.digits[i], m.breaks[i] = byte(eight), byte(eight>>8)
	}
	last := uint32(1<<8|1) << len(line)
	for j, c := range line {
		last |= classes[c] << j
	}
	m.digits[i], m.breaks[i] = byte(last), byte(last>>8)
}

// mask returns line with a wildcard for each variable that holds a digit, reusing buf.
// The line has at most logs.ParseBytes.
func (m *numberMasker) mask(buf, line []byte) []byte {
	m.classify(line)
	out := slices.Grow(buf[:0], len(line))
	for done := 0; ; {
		first := m.digits.next(done)
		if first == len(line) {
			return append(out, line[done:]...)
		}
		start, end := first, m.breaks.next(first)
		afterDots := endsWith(line[done:first], "..") // a row of dots leads from a label to its value
		for !afterDots && start > done && is(line[start-1], letter|joiner) {
			start--
		}
		for is(line[start], joiner) {
			start++
		}
		for is(line[end-1], joiner) {
			end--
		}
		out = append(out, line[done:start]...)
		digits := bits.OnesCount64(m.digits.from(first) & (1<<min(end-first, loadBits) - 1))
		out, done = appendNumber(out, line[start:end], digits), end
	}
}

// appendNumber appends a wildcard for a word with so many digits, or the word if it says something.
func appendNumber(shape, word []byte, digits int) []byte {
	const bytesPerDigit = 12 // with fewer digits it is a name, like org.example.v2.S3Client
	switch {
	case is(word[0], digit):
		if isServerError(word) && followsStatusLabel(shape) {
			return append(shape, word...)
		}
		if isEpoch(word, digits) && endsWith(shape, " ") {
			return append(shape, epoch)
		}
	case digits == 1:
		if _, all := scanWord(word); all&nonHex != 0 && !endsWith(shape, "=") {
			return append(shape, word...)
		}
	case min(len(word), loadBits) >= digits*bytesPerDigit:
		return append(shape, word...)
	}
	return append(shape, wild)
}

// followsStatusLabel reports whether an HTTP status would come next. A server error's is not masked,
// since it says that the request failed.
func followsStatusLabel(before []byte) bool {
	return endsWith(before, wildWord+`" `) || endsWith(before, `status":`) || endsWith(before, "status=")
}

// isEpoch recognises seconds since 1970, from 2001 to 2033.
func isEpoch(word []byte, digits int) bool { return digits == 10 && len(word) == 10 && word[0] == '1' }

func isServerError[T string | []byte](word T) bool {
	return len(word) == 3 && word[0] == '5' && word[1] == '0' && is(word[2], digit)
}
