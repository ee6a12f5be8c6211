package match

import (
	"fmt"
	"iter"
	"math/bits"
	"strings"
)

// A byteSet is the bytes allowed at one place in a sequence.
type byteSet [4]uint64

func (s *byteSet) add(c byte)      { s[c>>6] |= 1 << (c & 63) }
func (s *byteSet) has(c byte) bool { return s[c>>6]&(1<<(c&63)) != 0 }

func (s *byteSet) merge(t *byteSet) {
	for i := range s {
		s[i] |= t[i]
	}
}

func (s *byteSet) size() int {
	return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) + bits.OnesCount64(s[2]) + bits.OnesCount64(s[3])
}

func (s *byteSet) all() iter.Seq[byte] {
	return func(yield func(byte) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(byte(i<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// probe returns the narrowest test of the form c|mask == value that all members pass.
func (s *byteSet) probe() (mask, value byte) {
	common := byte(0xff)
	for c := range s.all() {
		value |= c
		common &= c
	}
	return value &^ common, value
}

// widened returns the bytes that pass the set's probe.
func (s *byteSet) widened() byteSet {
	mask, value := s.probe()
	var wide byteSet
	for ignored := mask; ; ignored = (ignored - 1) & mask {
		wide.add(value &^ ignored)
		if ignored == 0 {
			return wide
		}
	}
}

// share estimates the part of a text's bytes that are in the set.
func (s *byteSet) share() float64 {
	sum := 0.0
	for c := range s.all() {
		sum += byteShares[c]
	}
	return min(sum, 1)
}

// byteShares is a rough guess at logs and source code. It only ranks the choices of a plan,
// and a finder corrects it by what it meets.
var byteShares = func() (shares [256]float64) {
	for c := range shares {
		shares[c] = 0.001
	}
	for members, share := range map[string]float64{
		" ":                    0.08,
		"0e":                   0.06,
		"12at":                 0.04,
		`3456789cdinors"`:      0.025,
		"\t-.:_bflmpu":         0.018,
		",/=ghv()":             0.008,
		"kwxy[]{};*ACEINORSTZ": 0.004,
	} {
		for _, c := range []byte(members) {
			shares[c] = share
		}
	}
	// Text in another script repeats a few lead bytes.
	for c := 0xc2; c <= 0xf0; c++ {
		shares[c] = 0.01
	}
	return shares
}()

// A sequence matches as many bytes as it has sets, each from its set.
type sequence []byteSet

// matched returns how many leading bytes of text fit the sequence.
func (q sequence) matched(text []byte) int {
	text = text[:min(len(text), len(q))]
	for i, c := range text {
		if !q[i].has(c) {
			return i
		}
	}
	return len(text)
}

// String writes the sequence like a regexp over bytes.
func (q sequence) String() string {
	var out strings.Builder
	for i := range q {
		var members []byte
		for c := range q[i].all() {
			switch {
			case c > 0 && q[i].has(c-1) && q[i].has(c+1):
				if !q[i].has(c - 2) {
					members = append(members, '-')
				}
			case c < ' ' || c > '~':
				members = fmt.Appendf(members, `\x%02X`, c)
			default:
				members = append(members, c)
			}
		}
		if q[i].size() == 1 {
			out.Write(members)
		} else {
			fmt.Fprintf(&out, "[%s]", members)
		}
	}
	return out.String()
}
