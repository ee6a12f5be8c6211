package aggregate

import (
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/DataDog/sketches-go/ddsketch/store"

	"github.com/rapidread/rapidread/internal/logs/field"
)

const (
	// ExactValues is how many values a percentile or a distinct count keeps before it turns to a sketch.
	ExactValues = 10_000
	// fewValues are kept even when memory is short, since a sketch would be no smaller.
	fewValues = 1000

	// sketchError leaves room within 1% for rounding to a whole number, which can double it.
	sketchError = 0.0045
	// smallest is the least size that a sketch tells from 0.
	smallest = 1e-300
)

var sketchMapping, _ = mapping.NewCubicallyInterpolatedMapping(sketchError)

// percentile serves pNN by nearest rank: the least value that NN% of the values do not exceed.
type percentile struct {
	values []float64
	sketch *valueSketch // replaces values
}

// A valueSketch is a DDSketch: a count for each of some ranges that widen by a fixed ratio. It uses
// the library's mapping and stores directly, since its own type ranks differently and costs five
// calls through interfaces for each value.
type valueSketch struct {
	positive, negative *store.DenseStore
	count              uint64 // with the zeros
	least, greatest    float64
	// nearest is the least size of a value other than 0.
	nearest   float64
	fractions bool

	// Values wait here to be counted together. One at a time, the counts of hundreds of groups would
	// each be fetched from another core's cache.
	waiting [256]float64
	waits   int
}

func (p *percentile) update(n *field.Number) (grown int) {
	if p.sketch != nil {
		return p.sketch.add(n.Float)
	}
	if len(p.values) < min(cap(p.values), ExactValues) {
		p.values = append(p.values, n.Float)
		return 0
	}
	before := p.shrink(false)
	p.values = append(p.values, n.Float)
	return p.shrink(len(p.values) > ExactValues) - before
}

func (p *percentile) shrink(sketch bool) int {
	if sketch && len(p.values) > fewValues {
		p.toSketch()
	}
	if p.sketch != nil {
		return p.sketch.size()
	}
	return 8 * cap(p.values)
}

func (p *percentile) toSketch() {
	if p.sketch == nil {
		p.sketch = &valueSketch{positive: store.NewDenseStore(), negative: store.NewDenseStore(), least: math.Inf(1), greatest: math.Inf(-1), nearest: math.Inf(1)}
	}
	for _, x := range p.values {
		p.sketch.add(x)
	}
	p.values = nil
}

func (p *percentile) merge(other *percentile) {
	for _, x := range other.values {
		p.update(&field.Number{Float: x})
	}
	if o := other.sketch; o != nil {
		p.toSketch()
		s := p.sketch
		o.flush()
		s.positive.MergeWith(o.positive)
		s.negative.MergeWith(o.negative)
		s.count += o.count
		s.least, s.greatest, s.nearest = min(s.least, o.least), max(s.greatest, o.greatest), min(s.nearest, o.nearest)
		s.fractions = s.fractions || o.fractions
	}
}

func (p *percentile) finish(m *Metric) Figure {
	if p.sketch != nil {
		figure := Float(p.sketch.at(nearestRank(m.Percent, p.sketch.count)))
		figure.Approximate = true
		return figure
	}
	if len(p.values) == 0 {
		return Figure{}
	}
	slices.Sort(p.values)
	return Float(p.values[nearestRank(m.Percent, uint64(len(p.values)))-1])
}

// nearestRank counts from 1. It uses integers, because 0.07 × 100 is more than 7 in floats.
func nearestRank(percent field.Number, n uint64) uint64 {
	high, low := bits.Mul64(percent.Digits, n)
	rank, remainder := bits.Div64(high, low, 100*field.PowersOfTen[percent.Scale])
	if remainder > 0 || rank == 0 {
		rank++
	}
	return rank
}

func (s *valueSketch) add(x float64) (grown int) {
	if size := math.Abs(x); x < s.least || x > s.greatest || size < s.nearest && size >= smallest {
		grown = -s.size()
		s.least, s.greatest = min(s.least, x), max(s.greatest, x)
		if size >= smallest {
			s.nearest = min(s.nearest, size)
		}
		grown += s.size()
	}
	if s.waits == len(s.waiting) {
		s.flush()
	}
	s.waiting[s.waits] = x
	s.waits++
	s.count++
	return grown
}

func (s *valueSketch) flush() {
	for _, x := range s.waiting[:s.waits] {
		s.fractions = s.fractions || x != math.Trunc(x)
		if x >= smallest {
			s.positive.AddWithCount(sketchMapping.Index(x), 1)
		} else if x <= -smallest {
			s.negative.AddWithCount(sketchMapping.Index(-x), 1)
		}
	}
	s.waits = 0
}

// size reckons with a bin for every step between the smallest and the largest value of each sign.
func (s *valueSketch) size() int {
	const fixed, bytesPerBin = 3 << 10, 10
	size := fixed
	for _, farthest := range [...]float64{s.greatest, -s.least} {
		if farthest >= s.nearest {
			size += bytesPerBin * (sketchMapping.Index(farthest) - sketchMapping.Index(s.nearest))
		}
	}
	return size
}

// at returns about the value of that rank, without the digits that a sketch cannot know.
func (s *valueSketch) at(rank uint64) float64 {
	s.flush()
	negative, notPositive := s.negative, float64(s.count)-s.positive.TotalCount()
	x := 0.0
	switch below := float64(rank - 1); {
	case rank == 1:
		return s.least
	case rank == s.count:
		return s.greatest
	case below < negative.TotalCount():
		x = -sketchMapping.Value(negative.KeyAtRank(negative.TotalCount() - 1 - below))
	case below >= notPositive:
		x = sketchMapping.Value(s.positive.KeyAtRank(below - notPositive))
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	if !s.fractions {
		x = math.Round(x)
	}
	return min(max(x, s.least), s.greatest)
}
