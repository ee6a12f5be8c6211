package logs

import (
	"math"
	"sync/atomic"
	"time"
)

// A Clock is a Range as it applies to one file. It supplies the years and zones that the file's
// stamps leave out.
type Clock struct {
	clocks   extent // what the bounds without a zone allow
	instants extent // what the others allow
	years    shift
	zone     *zone
	mtime    int64
}

var allTime = extent{math.MinInt64, math.MaxInt64}

// Clock applies the Range to a file that was last modified at mtime.
func (r Range) Clock(mtime time.Time) *Clock {
	c := &Clock{clocks: allTime, instants: allTime, years: yearShift(mtime), zone: r.zone, mtime: mtime.UnixNano()}
	if c.zone == nil {
		c.zone = utc
	}
	switch r.since.kind {
	case unzoned:
		c.clocks.first = r.since.at
	case zoned:
		c.instants.first = r.since.at
	}
	switch r.until.kind {
	case unzoned:
		c.clocks.last = r.until.at - 1
	case zoned:
		c.instants.last = r.until.at - 1
	}
	return c
}

// resolve returns a stamp's clock and its instant. An epoch number shows the zone's clock.
func (c *Clock) resolve(s Stamp) (clock, at int64) {
	clock = s.wall
	if s.NoYear() {
		clock = c.years.apply(clock)
	}
	switch s.zone {
	case unzoned:
		return clock, c.zone.toInstant.apply(clock)
	case instant:
		return c.zone.toClock.apply(clock), clock
	}
	return clock, clock - int64(s.offset)*minute
}

// Contains reports whether s lies in the range.
func (c *Clock) Contains(s Stamp) bool {
	clock, at := c.resolve(s)
	return c.clocks.holds(clock) && c.instants.holds(at)
}

// Instant returns s in nanoseconds since 1970 UTC.
func (c *Clock) Instant(s Stamp) int64 {
	_, at := c.resolve(s)
	return at
}

// Time returns s in the zone it was written in.
func (c *Clock) Time(s Stamp) time.Time {
	clock, at := c.resolve(s)
	return time.Unix(0, at).In(locationAt(clock - at))
}

// locations keeps one Location for each quarter of an hour around UTC, so Time allocates nothing.
var locations [2*24*4 + 1]atomic.Pointer[time.Location]

func locationAt(offset int64) *time.Location {
	const quarter = 15 * minute
	if offset == 0 {
		return time.UTC
	}
	if offset%quarter != 0 || max(offset, -offset) > day {
		return time.FixedZone("", int(offset/second))
	}
	slot := &locations[(offset+day)/quarter]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, time.FixedZone("", int(offset/second)))
	}
	return slot.Load()
}

// Overlaps is false only if Contains is false for every Stamp in s.
func (c *Clock) Overlaps(s Span) bool {
	overlaps := false
	c.resolveSpan(s, func(clocks, instants extent) {
		overlaps = overlaps || clocks.meets(c.clocks) && instants.meets(c.instants)
	})
	return overlaps
}

// Covers is true only if s has Stamps, and Contains is true for every one.
func (c *Clock) Covers(s Span) bool {
	covers := !s.Empty()
	c.resolveSpan(s, func(clocks, instants extent) {
		covers = covers && c.clocks.holds(clocks.first) && c.clocks.holds(clocks.last) &&
			c.instants.holds(instants.first) && c.instants.holds(instants.last)
	})
	return covers
}

// Bounds encloses the Instant of every Stamp in s. For an empty Span, earliest exceeds latest.
func (c *Clock) Bounds(s Span) (earliest, latest int64) {
	all := noExtent
	c.resolveSpan(s, func(_, instants extent) { all = all.union(instants) })
	return all.first, all.last
}

// resolveSpan is resolve for a Span: each of its stamps falls within one of the visited pairs.
func (c *Clock) resolveSpan(s Span, visit func(clocks, instants extent)) {
	inEachZone := func(e extent) {
		if s.zones&unzoned != 0 {
			visit(e, c.zone.toInstant.image(e))
		}
		if s.zones&zoned != 0 {
			visit(e, extent{e.first - int64(s.maxOffset)*minute, e.last - int64(s.minOffset)*minute})
		}
		if s.zones&instant != 0 {
			visit(c.zone.toClock.image(e), e)
		}
	}
	if s.dated.last != 0 {
		inEachZone(s.dated.extent())
	}
	if s.yearless.last != 0 {
		c.years.pieces(s.yearless.extent(), inEachZone)
	}
}

// OnDay completes a clock that has no date. The file's last such clock is last, and so many
// midnights lie between the two. The last one is given the latest day that does not put it after
// the file's modification time.
func (c *Clock) OnDay(s, last Stamp, midnights int) Stamp {
	const slack = 10 * minute // a file server's clock may run behind
	modified := c.zone.toClock.apply(c.mtime)
	if last.zone == zoned {
		modified = c.mtime + int64(last.offset)*minute
	}
	lastDay := (modified + slack - last.wall) / day
	s.wall += (lastDay - int64(midnights)) * day
	s.lacks &^= lacksDate
	return s
}
