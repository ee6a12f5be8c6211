package template

import (
	"encoding/binary"
	"math/bits"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
)

// Masking the words that hold digits is most of the work. A loop over a message's bytes mispredicts
// a branch at every word, so the bytes are first classed into bitmaps, without branches. The next
// digit and both ends of its word are then a count of zeros each, and the text in between is copied
// in pieces of a fixed size.

// A bitmap has a bit for each byte of a message, and room to load 64 bits at any of them.
type bitmap [logs.ParseBytes/8 + 16]byte

const (
	// loadBits is how many of the bits that from returns are the bitmap's.
	loadBits = 56
	loadMask = 1<<loadBits - 1
	// copyBytes are copied at once, whether or not all are needed.
	copyBytes = 32
)

func (b *bitmap) from(i int) uint64 {
	return binary.LittleEndian.Uint64(b[i>>3:]) >> (i & 7) & loadMask
}

// A numberMasker holds one message, followed by a blank and a digit that end every search.
type numberMasker struct {
	text, masked   [logs.ParseBytes + 2*scan.ClassBlock]byte
	inWord, digits bitmap
}

var wordClasses = func() *scan.Classes {
	var letters []byte
	for c := range byte(0x80) {
		if is(c, letter|joiner) {
			letters = append(letters, c)
		}
	}
	return scan.NewClasses(string(letters), "0123456789")
}()

// mask returns message with a wildcard for each variable that holds a digit. The message has at
// most logs.ParseBytes, and the result is valid until the next call.
func (m *numberMasker) mask(message []byte) []byte {
	size := copy(m.text[:], message)
	m.text[size], m.text[size+1] = ' ', '0'
	wordClasses.Mark(m.text[:(size+1+scan.ClassBlock)&^(scan.ClassBlock-1)], m.inWord[:], m.digits[:])
	out := 0
	for done := 0; ; {
		start, first := m.nextDigit(done)
		if first > size {
			return m.masked[:out+copy(m.masked[out:], m.text[done:size])]
		}
		end := m.wordEnd(first)
		digits := bits.OnesCount64(m.digits.from(first) & (1<<min(end-first, loadBits) - 1))
		if m.text[max(first-1, 0)] == '.' && first-start >= 2 && m.text[first-2] == '.' {
			start = first // a row of dots leads from a label to its value
		}
		for is(m.text[start], joiner) {
			start++
		}
		for is(m.text[end-1], joiner) {
			end--
		}
		*(*[copyBytes]byte)(m.masked[out:]) = [copyBytes]byte(m.text[done:])
		if start-done > copyBytes {
			copy(m.masked[out:], m.text[done:start])
		}
		out, done = out+start-done, end
		if length := end - start; digits > 1 && length < digits*bytesPerDigit && !mayTell(length, m.text[start]) {
			m.masked[out] = wild
			out++
		} else {
			out = len(appendNumber(m.masked[:out], m.text[start:end], digits))
		}
	}
}

// nextDigit returns the first digit at or after from, and the start of its word.
func (m *numberMasker) nextDigit(from int) (start, first int) {
	for start = from; ; from += loadBits {
		digits := m.digits.from(from)
		breaks := ^m.inWord.from(from) & (digits - 1) &^ digits & loadMask // before the first digit
		if breaks != 0 {
			start = from + bits.Len64(breaks)
		}
		if digits != 0 {
			return start, from + bits.TrailingZeros64(digits)
		}
	}
}

func (m *numberMasker) wordEnd(i int) int {
	for m.inWord.from(i) == loadMask {
		i += loadBits
	}
	return i + bits.TrailingZeros64(^m.inWord.from(i))
}

// mayTell reports whether a word might be a server error's status or a time. It takes no branch,
// since the lengths of numbers are hard to predict.
func mayTell(length int, first byte) bool {
	const status, seconds = 3<<8 | '5', 10<<8 | '1'
	both := length<<8 | int(first)
	return (both-status)*(both-seconds) == 0
}

// bytesPerDigit is how sparse the digits of a name may be, as in org.example.v2.S3Client.
const bytesPerDigit = 12

// appendNumber appends a wildcard for a word with so many digits, or the word if it says something.
func appendNumber(shape, word []byte, digits int) []byte {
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
