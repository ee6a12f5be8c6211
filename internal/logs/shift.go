package logs

import (
	"math"
	"time"
)

// A shift maps times by adding an amount that changes at a few points. Supplying a year, taking a
// clock to an instant and taking an instant to a clock are all shifts, so one piece of code maps
// a Stamp exactly and a Span safely, and the two cannot disagree.
//
// The steps are sorted, and the first begins at math.MinInt64.
type shift []step

type step struct{ from, add int64 }

func fixedShift(add int64) shift { return shift{{math.MinInt64, add}} }

// stepAt returns the index of the step that holds t.
func (s shift) stepAt(t int64) int {
	lo, hi := 0, len(s)
	for hi-lo > 1 {
		if mid := int(uint(lo+hi) >> 1); s[mid].from <= t {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

func (s shift) apply(t int64) int64 { return t + s[s.stepAt(t)].add }

// An extent is the times from first to last, both included.
type extent struct{ first, last int64 }

var noExtent = extent{math.MaxInt64, math.MinInt64}

func (e extent) union(o extent) extent { return extent{min(e.first, o.first), max(e.last, o.last)} }
func (e extent) meets(o extent) bool   { return e.first <= o.last && o.first <= e.last }
func (e extent) holds(t int64) bool    { return e.first <= t && t <= e.last }

// pieces passes on the image of each part of e that moves as one.
func (s shift) pieces(e extent, visit func(extent)) {
	for i := s.stepAt(e.first); i < len(s) && s[i].from <= e.last; i++ {
		first, last := max(e.first, s[i].from), e.last
		if i+1 < len(s) {
			last = min(last, s[i+1].from-1)
		}
		visit(extent{first + s[i].add, last + s[i].add})
	}
}

// image bounds what apply returns for the times of e.
func (s shift) image(e extent) extent {
	all := noExtent
	s.pieces(e, func(piece extent) { all = all.union(piece) })
	return all
}

// yearSlack is how far a stamp may lie after its file's modification time: a zone's offset, and
// a clock that runs fast.
const yearSlack = 48 * time.Hour

// yearShift gives each yearless time the latest year that puts it no later than mtime+yearSlack.
func yearShift(mtime time.Time) shift {
	limit := mtime.UTC().Add(yearSlack)
	year := min(max(limit.Year(), firstYear), lastYear)
	hour, minutes, seconds := limit.Clock()
	lastYearFrom := int64(daysBefore[limit.Month()-1]+limit.Day()-1)*day + int64(hour*3600+minutes*60+seconds+1)*second

	var s shift
	addStep := func(from int64) {
		y := year
		if from >= lastYearFrom {
			y--
		}
		for from/day == leapDay && !isLeap(y) {
			y--
		}
		add := daysToYear(y) * day
		if from/day > leapDay && !isLeap(y) {
			add -= day
		}
		s = append(s, step{from, add})
	}
	edges := [...]int64{0, leapDay * day, (leapDay + 1) * day, math.MaxInt64}
	for i, from := range edges[:3] {
		addStep(from)
		if from < lastYearFrom && lastYearFrom < edges[i+1] {
			addStep(lastYearFrom)
		}
	}
	s[0].from = math.MinInt64
	return s
}
