package field

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// MaxScale is the most decimal places that a Number keeps exactly.
const MaxScale = 18

// A Number is a field's value as a quantity. A decimal of up to 19 digits is kept exactly, as
// ±Digits ÷ 10^Scale, so that large ids compare rightly and sums do not depend on their order.
type Number struct {
	Float    float64 // the nearest float, never NaN or infinite
	Digits   uint64
	Scale    uint8
	Negative bool
	Exact    bool // Digits, Scale and Negative are set
}

// PowersOfTen holds those that fit in a uint64.
var PowersOfTen = [20]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// A unit is worth factor ÷ 10^scale milliseconds or bytes.
type unit struct {
	factor   uint64
	scale    int
	duration bool
}

// unitOf knows sizes in any letter case. A lone capital M is neither minutes nor megabytes.
func unitOf(name []byte) (u unit, ok bool) {
	switch string(name) {
	case "ns":
		return unit{1, 6, true}, true
	case "us", "µs", "μs":
		return unit{1, 3, true}, true
	case "ms", "MS", "msec":
		return unit{1, 0, true}, true
	case "s", "sec":
		return unit{1000, 0, true}, true
	case "m", "min":
		return unit{60_000, 0, true}, true
	case "h":
		return unit{3_600_000, 0, true}, true
	case "d":
		return unit{86_400_000, 0, true}, true
	case "B", "bytes":
		return unit{factor: 1}, true
	}
	if len(name) < 2 || len(name) > 3 || name[len(name)-1]|0x20 != 'b' {
		return unit{}, false
	}
	power := 1 + bytes.IndexByte([]byte("kmgtp"), name[0]|0x20)
	if len(name) == 2 {
		return unit{factor: PowersOfTen[3*power]}, power > 0
	}
	return unit{factor: 1 << (10 * power)}, power > 0 && name[1]|0x20 == 'i'
}

// Number returns the value as ParseNumber reads it.
func (v Value) Number() (Number, bool) {
	if v.Kind == Escaped {
		var buf [64]byte
		return ParseNumber(Unescape(buf[:0], v.Raw))
	}
	return ParseNumber(v.Raw)
}

// ParseNumber reads a decimal number, a duration (1.5s, 1m30s) as milliseconds, or a size (3KiB,
// 2 MB) as bytes. The whole text must be one.
func ParseNumber(text []byte) (n Number, ok bool) {
	ok = n.Parse(text)
	return n, ok
}

// Parse is ParseNumber in place.
func (n *Number) Parse(text []byte) (ok bool) {
	// Nearly all values are a few digits with at most a point.
	if uint(len(text)-1) < 8 && cap(text) >= 8 && n.parseWord(binary.LittleEndian.Uint64(text[:8]), len(text)) {
		return true
	}
	*n, ok = parseQuantity(text)
	return ok
}

// parseWord reads up to eight bytes of digits with at most a point after the first. It does not branch
// on their number, which varies from entry to entry in a way that no processor can predict.
func (n *Number) parseWord(word uint64, length int) bool {
	const ones = 0x0101010101010101
	word = (word ^ '0'*ones) << (64 - 8*uint(length)) // the last digit is in the top byte, with zeros before the first
	others := (word&(0x7f*ones) + 0x76*ones | word) & (0x80 * ones)
	scale := 0
	if others != 0 {
		point := uint(bits.TrailingZeros64(others)) &^ 7
		scale = int(7 - point/8)
		if others&(others-1) != 0 || byte(word>>point) != '.'^'0' || scale == length-1 {
			return false
		}
		before := uint64(1)<<point - 1
		word = word&before<<8 | word>>point>>8<<8<<point
	}
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	digits := uint32(word*10000 + word>>32)
	n.Float, n.Digits, n.Scale, n.Negative, n.Exact = float64(digits), uint64(digits), uint8(scale), false, true
	if scale > 0 {
		n.Float /= float64(uint32(PowersOfTen[scale]))
	}
	return true
}

func parseQuantity(text []byte) (Number, bool) {
	text = text[skipBlanks(text, 0):]
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	negative := len(text) > 0 && text[0] == '-'
	if negative || len(text) > 0 && text[0] == '+' {
		text = text[1:]
	}
	var total Number
	for first := true; first || len(text) > 0; first = false {
		part, rest, ok := cutDecimal(text)
		if !ok {
			return Number{}, false
		}
		start := skipBlanks(rest, 0)
		end := start
		for end < len(rest) && !isDigit(rest[end]) && rest[end] != ' ' {
			end++
		}
		text = rest[skipBlanks(rest, end):]
		if first && len(rest) == 0 {
			total = part
			break
		}
		u, ok := unitOf(rest[start:end])
		if !ok || !u.duration && (!first || len(text) > 0) {
			return Number{}, false
		}
		if first {
			total = part.times(u)
		} else {
			total = total.plus(part.times(u))
		}
	}
	if negative && total.Float != 0 {
		total.Negative, total.Float = true, -total.Float
	}
	return total, !math.IsInf(total.Float, 0)
}

// cutDecimal reads the unsigned number that text begins with.
func cutDecimal(text []byte) (n Number, rest []byte, ok bool) {
	var digits uint64
	scale, point, fits, i := 0, false, true, 0
	for ; i < len(text); i++ {
		if text[i] == '.' && !point {
			point = true
			continue
		}
		if !isDigit(text[i]) {
			break
		}
		high, low := bits.Mul64(digits, 10)
		sum, carry := bits.Add64(low, uint64(text[i]-'0'), 0)
		digits, fits, ok = sum, fits && high|carry == 0, true
		if point {
			scale++
		}
	}
	if !ok {
		return Number{}, nil, false
	}
	if exponent, length := cutExponent(text[i:]); length > 0 {
		scale, i = scale-exponent, i+length
	}
	if n, ok := Decimal(digits, scale); ok && fits {
		return n, text[i:], true
	}
	float, err := strconv.ParseFloat(string(text[:i]), 64)
	return Number{Float: float}, text[i:], err == nil
}

func cutExponent(b []byte) (exponent, length int) {
	if len(b) < 2 || b[0]|0x20 != 'e' {
		return 0, 0
	}
	i := 1
	if b[1] == '+' || b[1] == '-' {
		i++
	}
	for ; i < len(b) && isDigit(b[i]); i++ {
		exponent, length = min(exponent*10+int(b[i]-'0'), 1<<24), i+1
	}
	if b[1] == '-' {
		return -exponent, length
	}
	return exponent, length
}

// Decimal returns digits ÷ 10^scale, if a Number holds that exactly.
func Decimal(digits uint64, scale int) (Number, bool) {
	if scale < -MaxScale || scale > MaxScale {
		return Number{}, false
	}
	if scale < 0 {
		high, low := bits.Mul64(digits, PowersOfTen[-scale])
		if high != 0 {
			return Number{}, false
		}
		digits, scale = low, 0
	}
	n := Number{Float: float64(digits) / float64(PowersOfTen[scale]), Digits: digits, Scale: uint8(scale), Exact: true}
	if digits > 1<<53 && scale > 0 { // the division would round twice
		var buf [32]byte
		spelled := strconv.AppendInt(append(strconv.AppendUint(buf[:0], digits, 10), 'e'), int64(-scale), 10)
		n.Float, _ = strconv.ParseFloat(string(spelled), 64)
	}
	return n, true
}

func (n Number) times(u unit) Number {
	if high, low := bits.Mul64(n.Digits, u.factor); n.Exact && high == 0 {
		if product, ok := Decimal(low, int(n.Scale)+u.scale); ok {
			return product
		}
	}
	return Number{Float: n.Float * float64(u.factor) / float64(PowersOfTen[u.scale])}
}

// plus adds numbers that are not negative.
func (n Number) plus(m Number) Number {
	if n.Scale < m.Scale {
		n, m = m, n
	}
	high, low := bits.Mul64(m.Digits, PowersOfTen[n.Scale-m.Scale])
	if digits, carry := bits.Add64(n.Digits, low, 0); n.Exact && m.Exact && high|carry == 0 {
		sum, _ := Decimal(digits, int(n.Scale))
		return sum
	}
	return Number{Float: n.Float + m.Float}
}

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than m.
func (n Number) Compare(m Number) int {
	if n.Float != m.Float || !n.Exact || !m.Exact {
		return cmp.Compare(n.Float, m.Float)
	}
	nHigh, nLow := bits.Mul64(n.Digits, PowersOfTen[m.Scale])
	mHigh, mLow := bits.Mul64(m.Digits, PowersOfTen[n.Scale])
	order := cmp.Or(cmp.Compare(nHigh, mHigh), cmp.Compare(nLow, mLow))
	if n.Negative {
		return -order
	}
	return order
}
