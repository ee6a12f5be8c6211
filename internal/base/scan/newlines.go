package scan

import "bytes"

// NewlinesWindow is the most text that one call of Newlines.In takes.
const NewlinesWindow = 4096

// Newlines lists the line ends of some text. That is about twice as quick as a search for each, which
// ends on a branch that the processor cannot predict.
type Newlines struct {
	// The kernel writes positions in batches, so it needs room past the last one.
	positions [NewlinesWindow + 16]uint16
}

// In returns the positions of the newlines in the first NewlinesWindow bytes of b, valid until the next call.
func (n *Newlines) In(b []byte) []uint16 {
	b = b[:min(len(b), NewlinesWindow)]
	if hasFieldKernels && vectorized && len(b) >= 2*vectorBytes {
		return n.positions[:newlinesVector(n, b)]
	}
	return appendPositions(n.positions[:0], b, '\n')
}

func appendPositions(list []uint16, b []byte, c byte) []uint16 {
	for at := 0; ; at++ {
		i := bytes.IndexByte(b[at:], c)
		if i < 0 {
			return list
		}
		at += i
		list = append(list, uint16(at))
	}
}
