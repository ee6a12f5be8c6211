package match

import (
	"encoding/binary"
)

// A list of identifiers defeats the vector kernels: any four bytes of some UUID in the list
// stand in most other UUIDs too. But a long sequence holds many grams, each at its own offset.
// Of a text's grams it is enough to look up one in every so many, since any occurrence of the
// sequence holds one of those.

const (
	minSampledBytes = 8
	maxStride       = 16 // a longer one would crowd the table
	samplerBits     = 15
	caseBit         = 0x20
)

// A sampler is a hash table of the first stride grams of each sequence, without regard to case.
type sampler struct {
	stride int
	mask   uint64 // the bits of eight bytes that make a gram
	heads  [1 << samplerBits]uint16
	grams  []gram // each chain has its greatest offsets first; 0 ends it
}

type gram struct {
	bytes    uint64
	sequence sequence
	offset   int
	next     uint16
}

// strideFor returns how far apart samples may lie, given the shortest sequence's length.
func strideFor(shortest int) int { return min(max(shortest-7, 4), maxStride) }

// newSampler returns nil unless every sequence begins with a long literal.
func newSampler(sequences []sequence, shortest int) *sampler {
	if shortest < minSampledBytes {
		return nil
	}
	stride := strideFor(shortest)
	width := min(shortest-stride+1, 8)
	literals := make([][maxStride + 7]byte, len(sequences))
	for i, q := range sequences {
		for j := range stride + width - 1 {
			varying, value := q[j].probe()
			if varying&^caseBit != 0 {
				return nil
			}
			literals[i][j] = value
		}
	}
	s := &sampler{stride: stride, mask: ^uint64(caseBit*0x0101010101010101) >> (64 - 8*width), grams: make([]gram, 1)}
	for offset := range stride {
		for i, q := range sequences {
			bytes := s.gramAt(literals[i][offset:])
			head := &s.heads[slotOf(bytes)]
			s.grams = append(s.grams, gram{bytes, q, offset, *head})
			*head = uint16(len(s.grams) - 1)
		}
	}
	return s
}

func slotOf(gram uint64) uint64 { return gram * 0x9e3779b97f4a7c15 >> (64 - samplerBits) }

func (s *sampler) gramAt(text []byte) uint64 {
	if len(text) >= 8 {
		return binary.LittleEndian.Uint64(text) & s.mask
	}
	var padded [8]byte
	copy(padded[:], text)
	return binary.LittleEndian.Uint64(padded[:]) & s.mask
}

// skip passes the samples, from pos on, that are surely not in the table.
func (s *sampler) skip(text []byte, pos int) int {
	heads, mask, stride := &s.heads, s.mask, s.stride
	for ; pos+stride+8 <= len(text); pos += 2 * stride {
		first, second := binary.LittleEndian.Uint64(text[pos:pos+8]), binary.LittleEndian.Uint64(text[pos+stride:pos+stride+8])
		if heads[slotOf(first&mask)]|heads[slotOf(second&mask)] == 0 {
			continue
		}
		if heads[slotOf(first&mask)] == 0 {
			return pos + stride
		}
		break
	}
	return pos
}

// indexSampled is index, by way of the sampler. The text ends where the last sequence might.
func (f *finder) indexSampled(text []byte, from, to int) (start, end int) {
	s, counted := f.sampler, from
	for pos := from + s.stride - 1; ; pos += s.stride {
		pos = s.skip(text, pos)
		if pos >= len(text) {
			f.passed(max(to-counted, 0))
			return -1, -1
		}
		f.passed(pos - counted)
		counted = pos
		bytes := s.gramAt(text[pos:])
		for i := s.heads[slotOf(bytes)]; i != 0; i = s.grams[i].next {
			g := &s.grams[i]
			start = pos - g.offset
			if g.bytes != bytes || start >= to {
				continue
			}
			if n := g.sequence.matched(text[start:]); n == len(g.sequence) {
				return start, start + n
			}
			f.misses++
			if f.misses == reviewMisses && f.takeGap() < hopelessGap {
				return start, start
			}
		}
	}
}
