package aggregate

import (
	"math/big"
	"math/bits"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// sum serves sum and avg. It adds decimals as a 128-bit count of the smallest fraction that a
// Number keeps, so ten times 0.1 is exactly 1 and large integers lose no digit.
type sum struct {
	high int64
	low  uint64
	n    uint64
	// rest takes what does not fit: very large totals, and numbers that are kept only as floats.
	rest *big.Float
}

const (
	unitsInOne    = 1e18 // ten to the power of field.MaxScale
	restPrecision = 256
	restBytes     = 128
)

func (s *sum) update(n *field.Number) (grown int) {
	s.n++
	if !n.Exact {
		return s.addToRest(big.NewFloat(n.Float))
	}
	high, low := bits.Mul64(n.Digits, field.PowersOfTen[field.MaxScale-n.Scale])
	if n.Negative {
		high, low = negate(high, low)
	}
	return s.addUnits(int64(high), low)
}

func negate(high, low uint64) (uint64, uint64) {
	low, borrow := bits.Sub64(0, low, 0)
	return -high - borrow, low
}

func (s *sum) addUnits(high int64, low uint64) (grown int) {
	const nearOverflow = 1 << 61
	low, carry := bits.Add64(s.low, low, 0)
	s.high, s.low = s.high+high+int64(carry), low
	if s.high >= nearOverflow || s.high <= -nearOverflow {
		grown = s.addToRest(s.units())
		s.high, s.low = 0, 0
	}
	return grown
}

// units returns the value of the 128-bit count.
func (s *sum) units() *big.Float {
	x := new(big.Float).SetPrec(restPrecision).SetInt64(s.high)
	x.Add(x.SetMantExp(x, 64), new(big.Float).SetUint64(s.low))
	return x.Quo(x, big.NewFloat(unitsInOne))
}

func (s *sum) addToRest(x *big.Float) (grown int) {
	if s.rest == nil {
		s.rest, grown = new(big.Float).SetPrec(restPrecision), restBytes
	}
	s.rest.Add(s.rest, x)
	return grown
}

func (s *sum) merge(other *sum) {
	s.n += other.n
	s.addUnits(other.high, other.low)
	if other.rest != nil {
		s.addToRest(other.rest)
	}
}

func (s *sum) finish(m *Metric) Figure {
	if s.n == 0 {
		return Figure{}
	}
	total := s.total()
	if m.Function == "avg" && total.Valid {
		return Float(total.Float / float64(s.n))
	}
	return total
}

func (s *sum) total() Figure {
	if n, ok := s.decimal(); ok {
		return Figure{Number: n, Valid: true}
	}
	total := s.units()
	if s.rest != nil {
		total.Add(total, s.rest)
	}
	nearest, _ := total.Float64()
	return Float(nearest)
}

// decimal returns the total as an exact Number, if it has few enough digits.
func (s *sum) decimal() (field.Number, bool) {
	high, low := uint64(s.high), s.low
	if s.high < 0 {
		high, low = negate(high, low)
	}
	if s.rest != nil || high >= unitsInOne {
		return field.Number{}, false
	}
	whole, fraction := bits.Div64(high, low, unitsInOne)
	scale := 0
	if fraction != 0 {
		for scale = field.MaxScale; fraction%10 == 0; scale-- {
			fraction /= 10
		}
	}
	overflow, digits := bits.Mul64(whole, field.PowersOfTen[scale])
	digits, carry := bits.Add64(digits, fraction, 0)
	n, _ := field.Decimal(digits, scale)
	if s.high < 0 {
		n.Negative, n.Float = true, -n.Float
	}
	return n, overflow|carry == 0
}

func (s *sum) shrink(bool) int {
	if s.rest != nil {
		return restBytes
	}
	return 0
}
