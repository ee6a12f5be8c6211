package scan

import "bytes"

// PositionsWindow is the most text that one call of Positions.Of takes.
const PositionsWindow = 1024

// Positions lists where a byte occurs. For a byte that comes every few words, one list is
// several times cheaper than a call of bytes.IndexByte for each.
type Positions struct {
	// The kernel writes positions in batches, so it needs room past the last one.
	list [PositionsWindow + 16]uint16
}

// Of returns the positions of c in the first PositionsWindow bytes of b, valid until the next call.
func (p *Positions) Of(b []byte, c byte) []uint16 {
	b = b[:min(len(b), PositionsWindow)]
	if hasFieldKernels && vectorized && len(b) >= 2*vectorBytes {
		return p.list[:positionsVector(p, b, c)]
	}
	list := p.list[:0]
	for at := 0; ; at++ {
		i := bytes.IndexByte(b[at:], c)
		if i < 0 {
			return list
		}
		at += i
		list = append(list, uint16(at))
	}
}
