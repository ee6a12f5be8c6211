package gunzip

import "encoding/binary"

// peek returns the 57 or more bits that start at a position. Those past the input are arbitrary.
func (r *Reader) peek(bit uint) uint64 {
	return binary.LittleEndian.Uint64(r.in[bit/8:]) >> (bit % 8)
}

// take reads an integer of n bits.
func (r *Reader) take(n uint) int {
	value := r.peek(r.bit) & (1<<n - 1)
	r.bit += n
	return int(value)
}

func (r *Reader) endBlock() {
	r.stage = atBlock
	if r.lastBlock {
		r.stage = atTrailer
	}
}

func (r *Reader) readBlockHeader() error {
	start := r.bit
	next, valid := inCoded, false
	r.lastBlock = r.take(1) == 1
	switch r.take(2) {
	case 0:
		r.bit = (r.bit + 7) &^ 7
		next, r.storedLeft = inStored, r.take(16)
		valid = r.storedLeft^r.take(16) == 0xffff
	case 1:
		r.lengths, valid = fixedLengths, true
	case 2:
		valid = r.readCodeLengths()
	}
	if r.bit > 8*r.inEnd {
		r.bit = start
		return errShort
	}
	if !valid || next == inCoded && !r.tables.build(&r.lengths) {
		return errCorrupt
	}
	r.stage = next
	return nil
}

// lengthOrder is the order in which a header lists the code for its code lengths.
var lengthOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readCodeLengths reads the header of a block that brings its own codes.
func (r *Reader) readCodeLengths() (valid bool) {
	literals, distances, listed := 257+r.take(5), 1+r.take(5), 4+r.take(4)
	var ownLengths [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:listed] {
		ownLengths[symbol] = uint8(r.take(3))
	}
	const ownBits = 7
	var table [1 << ownBits]entry
	if literals > 286 || distances > 30 || !fill(table[:], ownBits, ownLengths[:], literalMeanings[:]) {
		return false
	}
	var buffer [literalSymbols + distanceSymbols]uint8
	all := buffer[:literals+distances]
	for at := 0; at < len(all); {
		e := table[r.peek(r.bit)%(1<<ownBits)]
		r.bit += e.bits()
		length, repeat := uint8(e.value()), 1
		switch {
		case e&isInvalid != 0, length == 16 && at == 0:
			return false
		case length == 16:
			length, repeat = all[at-1], 3+r.take(2)
		case length == 17:
			length, repeat = 0, 3+r.take(3)
		case length == 18:
			length, repeat = 0, 11+r.take(7)
		}
		if at+repeat > len(all) {
			return false
		}
		for range repeat {
			all[at] = length
			at++
		}
	}
	r.lengths = codeLengths{}
	copy(r.lengths[:], all[:literals])
	copy(r.lengths[literalSymbols:], all[literals:])
	return true
}

func (r *Reader) copyStored(limit int) error {
	at := int(r.bit / 8)
	n := copy(r.out[r.written:limit], r.in[at:min(at+r.storedLeft, int(r.inEnd))])
	r.bit, r.written, r.storedLeft = r.bit+8*uint(n), r.written+n, r.storedLeft-n
	if r.storedLeft == 0 {
		r.endBlock()
	} else if n == 0 {
		return errShort
	}
	return nil
}

// decodeSymbols is where the time goes. One load holds a whole match (at most 48 bits) or several
// literals, and matches are copied in whole words that may overshoot into the slack.
func (r *Reader) decodeSymbols(limit int) error {
	const inMask, outMask = inBytes - 1, outBytes - 1
	bit, end, w := r.bit, 8*r.inEnd, r.written
	for w < limit {
		ahead := binary.LittleEndian.Uint64(r.in[bit/8&inMask:][:8]) >> (bit % 8)
		e := r.tables.literals[ahead%(1<<literalBits)]
		if e&isLiteral != 0 && bit+4*literalBits <= end {
			for range 4 {
				r.out[w&outMask] = byte(e.value())
				w++
				bit += e.bits()
				ahead >>= e.bits()
				e = r.tables.literals[ahead%(1<<literalBits)]
				if e&isLiteral == 0 {
					break
				}
			}
			ahead = binary.LittleEndian.Uint64(r.in[bit/8&inMask:][:8]) >> (bit % 8)
			if e&isLiteral != 0 {
				continue
			}
		}
		if e&(isLink|isLiteral|isEnd|isInvalid) != 0 {
			if e&isLink != 0 {
				e = r.tables.literals[e.linked(ahead, literalBits)%literalEntries]
			}
			if e&(isLiteral|isEnd|isInvalid) != 0 {
				if bit+e.bits() > end {
					return r.stopAt(bit, w, errShort)
				}
				bit += e.bits()
				if e&isLiteral != 0 {
					r.out[w&outMask] = byte(e.value())
					w++
					continue
				}
				if e&isInvalid != 0 {
					return r.stopAt(bit, w, errCorrupt)
				}
				r.endBlock()
				break
			}
		}
		length, next := e.plusExtra(ahead), bit+e.bits()
		ahead >>= e.bits()
		e = r.tables.distances[ahead%(1<<distanceBits)]
		if e&isLink != 0 {
			e = r.tables.distances[e.linked(ahead, distanceBits)%distanceEntries]
		}
		distance := e.plusExtra(ahead)
		next += e.bits()
		if next > end {
			return r.stopAt(bit, w, errShort)
		}
		from := w - distance
		if e&isInvalid != 0 || from < r.floor {
			return r.stopAt(bit, w, errCorrupt)
		}
		bit = next
		if distance >= 16 {
			*(*[16]byte)(r.out[w&outMask:]) = *(*[16]byte)(r.out[from&outMask:])
			for done := 16; done < length; done += 32 {
				*(*[16]byte)(r.out[(w+done)&outMask:]) = *(*[16]byte)(r.out[(from+done)&outMask:])
				*(*[16]byte)(r.out[(w+done+16)&outMask:]) = *(*[16]byte)(r.out[(from+done+16)&outMask:])
			}
		} else {
			r.repeat(from, w, length)
		}
		w += length
	}
	return r.stopAt(bit, w, nil)
}

func (r *Reader) stopAt(bit uint, written int, err error) error {
	r.bit, r.written = bit, written
	return err
}

// repeat copies a match that may overlap its own output, doubling what is copied each time.
func (r *Reader) repeat(from, to, length int) {
	for end := to + length; to < end; {
		to += copy(r.out[to:end], r.out[from:to])
	}
}
