package field

import "encoding/binary"

// A suffix is a key that is recognised from its end, where a kernel has found a colon or an equals
// sign. One comparison of eight bytes settles most keys.
type suffix struct {
	tail, mask uint64 // the last eight bytes, as they lie in a word that ends with them
	text       string
}

func newSuffix(text string) suffix {
	return suffix{wordBefore([]byte(text), len(text)), ^uint64(0) << (8 * max(0, 8-len(text))), text}
}

// ends reports whether line[:end] ends in s. word is wordBefore(line, end).
func (s *suffix) ends(line []byte, end int, word uint64) bool {
	n := len(s.text)
	if word&s.mask != s.tail || end < n {
		return false
	}
	for i := range n - 8 { // a call would cost its caller its registers
		if line[end-n+i] != s.text[i] {
			return false
		}
	}
	return true
}

// wordBefore returns the eight bytes before b[end], with zeros for those before the start.
func wordBefore(b []byte, end int) (word uint64) {
	if end >= 8 {
		return binary.LittleEndian.Uint64(b[end-8 : end])
	}
	for _, c := range b[:end] {
		word = word>>8 | uint64(c)<<56
	}
	return word
}
