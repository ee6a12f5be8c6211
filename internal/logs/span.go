package logs

import (
	"encoding/binary"
	"math"
)

// A Span bounds a set of Stamps, to the second. The zero Span is empty.
//
// It is stored as SpanBytes, little-endian:
//
//	span     = dated yearless minOffset:i16 maxOffset:i16 zones:u8
//	dated    = first:u32 last:u32    seconds on the clock since spanOrigin; last is 0 if none
//	yearless = first:u32 last:u32    likewise, the stamps being taken as of 1970
type Span struct {
	dated, yearless      interval
	minOffset, maxOffset int16    // of the zoned stamps
	zones                zoneKind // every kind met
}

// SpanBytes is the length of an encoded Span.
const SpanBytes = 21

// spanOrigin lies before firstYear, so that every stamp counts from 1.
const spanOrigin = -400 * day

// AnyTime is the Span of lines whose times depend on more than the block that they are in.
var AnyTime = Span{dated: interval{1, math.MaxUint32}, zones: unzoned | instant}

type interval struct{ first, last uint32 }

func (v *interval) merge(w interval) {
	if v.last == 0 {
		*v = w
	} else if w.last != 0 {
		v.first, v.last = min(v.first, w.first), max(v.last, w.last)
	}
}

func (v interval) extent() extent {
	return extent{spanOrigin + int64(v.first)*second, spanOrigin + (int64(v.last)+1)*second - 1}
}

// Empty reports whether no Stamp was added.
func (s Span) Empty() bool { return s.zones == 0 }

// Add widens the Span to hold t.
func (s *Span) Add(t Stamp) {
	if t.lacks&(lacksDate|lacksOrder) != 0 {
		s.Merge(AnyTime)
		return
	}
	at := uint32((t.wall - spanOrigin) / second)
	one := Span{minOffset: t.offset, maxOffset: t.offset, zones: t.zone}
	if t.NoYear() {
		one.yearless = interval{at, at}
	} else {
		one.dated = interval{at, at}
	}
	s.Merge(one)
}

// Merge widens the Span to hold all of other.
func (s *Span) Merge(other Span) {
	s.dated.merge(other.dated)
	s.yearless.merge(other.yearless)
	if s.zones&zoned == 0 {
		s.minOffset, s.maxOffset = other.minOffset, other.maxOffset
	} else if other.zones&zoned != 0 {
		s.minOffset, s.maxOffset = min(s.minOffset, other.minOffset), max(s.maxOffset, other.maxOffset)
	}
	s.zones |= other.zones
}

// Append appends the Span's SpanBytes to b.
func (s Span) Append(b []byte) []byte {
	for _, v := range [...]uint32{s.dated.first, s.dated.last, s.yearless.first, s.yearless.last} {
		b = binary.LittleEndian.AppendUint32(b, v)
	}
	b = binary.LittleEndian.AppendUint16(b, uint16(s.minOffset))
	b = binary.LittleEndian.AppendUint16(b, uint16(s.maxOffset))
	return append(b, byte(s.zones))
}

// DecodeSpan reads what Append wrote from the first SpanBytes of b.
func DecodeSpan(b []byte) Span {
	le := binary.LittleEndian
	return Span{
		dated:     interval{le.Uint32(b), le.Uint32(b[4:])},
		yearless:  interval{le.Uint32(b[8:]), le.Uint32(b[12:])},
		minOffset: int16(le.Uint16(b[16:])),
		maxOffset: int16(le.Uint16(b[18:])),
		zones:     zoneKind(b[20]),
	}
}
