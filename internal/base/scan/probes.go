package scan

import "math/bits"

// Slots is how many bytes Probes and Buckets test for each position. Fewer let too much
// through in logs, which are dense in digits and hex; more cost more than they save.
const Slots = 4

// Probes finds the positions i at which b[i+offset]|mask == value holds for every slot.
// A mask of 0x20 ignores the case of a letter. Set every slot before use, the most
// selective first.
type Probes struct {
	offsets       [Slots]int
	masks, values [Slots]byte
	reach         int // the greatest offset
	needed        int // the slots from this one on only repeat earlier ones
}

// Set makes a slot accept the bytes that differ from value only in the bits of mask.
func (p *Probes) Set(slot, offset int, mask, value byte) {
	p.offsets[slot], p.masks[slot], p.values[slot] = offset, mask, value|mask
	p.reach = greatest(&p.offsets)
	p.needed = Slots
	for p.repeats(p.needed - 1) {
		p.needed--
	}
}

func (p *Probes) repeats(slot int) bool {
	for other := range slot {
		if p.offsets[other] == p.offsets[slot] && p.masks[other] == p.masks[slot] && p.values[other] == p.values[slot] {
			return true
		}
	}
	return false
}

func greatest(offsets *[Slots]int) int { return max(offsets[0], offsets[1], offsets[2], offsets[3]) }

// Index returns the first position whose probes all lie in b and all pass, or -1.
func (p *Probes) Index(b []byte) int {
	n := len(b) - p.reach
	if vectorized && n >= vectorBytes {
		return probesVector(p, b[:n])
	}
	return p.indexPortable(b, n)
}

// CountLines returns the number of lines in b that have a position whose probes all lie in b
// and all pass. A line's terminator is one of its positions.
func (p *Probes) CountLines(b []byte) int {
	// Searching skips faster, but tallying pays nothing for each line that it counts.
	const sample, denseGap = 8, 1500
	count, pos := 0, 0
	for {
		i := p.Index(b[pos:])
		if i < 0 {
			return count
		}
		count, pos = count+1, NextLine(b, pos+i)
		if n := len(b) - p.reach; vectorized && count > sample+pos/denseGap && pos < n {
			lines, done, open := probedLinesVector(p, b[pos:n])
			if count, pos = count+lines, pos+done; open {
				count, pos = count+1, NextLine(b, pos)
			}
		}
	}
}

func (p *Probes) indexPortable(b []byte, n int) int {
	if n <= 0 {
		return -1
	}
	var masks, values [Slots]uint64
	for slot := range Slots {
		masks[slot], values[slot] = uint64(p.masks[slot])*everyByte, uint64(p.values[slot])*everyByte
	}
	b0, b1, b2, b3 := b[p.offsets[0]:][:n:n], b[p.offsets[1]:][:n:n], b[p.offsets[2]:][:n:n], b[p.offsets[3]:][:n:n]
	i := 0
	for ; i <= n-8; i += 8 {
		differs := ((word(b0, i) | masks[0]) ^ values[0]) | ((word(b1, i) | masks[1]) ^ values[1])
		if zeroBytes(differs) == 0 {
			continue
		}
		differs |= ((word(b2, i) | masks[2]) ^ values[2]) | ((word(b3, i) | masks[3]) ^ values[3])
		if found := zeroBytes(differs); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for ; i < n; i++ {
		if p.pass(b[i:]) {
			return i
		}
	}
	return -1
}

func (p *Probes) pass(b []byte) bool {
	for slot, offset := range p.offsets {
		if b[offset]|p.masks[slot] != p.values[slot] {
			return false
		}
	}
	return true
}
