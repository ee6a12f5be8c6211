package summary

import (
	"maps"
	"math"
	"time"
)

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	maxBuckets = 24
	// maxSlots seconds, minutes or hours make buckets of at least the next unit anyway.
	maxSlots = 1 << 13
)

// units are the widths in which a timeline counts, and bucketWidths those that it shows, in seconds.
var (
	units        = [...]int64{1, minute, hour, day}
	bucketWidths = [...]int64{
		1, 2, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day, 30 * day, 90 * day,
		365 * day, 2 * 365 * day, 10 * 365 * day,
	}
)

type tally struct{ lines, entries, errors int64 }

// A tick counts what came in one second since 1970.
type tick struct {
	second int64
	tally
}

// A timeline counts entries in the finest unit that needs no more than maxSlots. It keeps the clock
// of the first timed entry, so that buckets begin at that clock's midnight.
type timeline struct {
	slots  map[int64]tally // by their first second on that clock
	unit   int             // indexes units
	zone   *time.Location
	offset int64
}

func (t *timeline) add(ticks []tick, opening time.Time) {
	if t.slots == nil {
		_, offset := opening.Zone()
		t.slots, t.zone, t.offset = map[int64]tally{}, opening.Location(), int64(offset)
	}
	for _, tick := range ticks {
		t.count(tick.second+t.offset, tick.tally)
		for len(t.slots) > maxSlots && t.unit < len(units)-1 {
			finer := maps.Clone(t.slots)
			clear(t.slots)
			t.unit++
			for second, n := range finer {
				t.count(second, n)
			}
		}
	}
}

func (t *timeline) count(second int64, n tally) {
	start := floorDiv(second, units[t.unit]) * units[t.unit]
	old := t.slots[start]
	t.slots[start] = tally{old.lines + n.lines, old.entries + n.entries, old.errors + n.errors}
}

// histogram returns buckets of the narrowest round width that needs no more than maxBuckets.
func (t *timeline) histogram() (buckets []Bucket, width int64) {
	if len(t.slots) == 0 {
		return []Bucket{}, 0
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for second := range t.slots {
		first, last = min(first, second), max(last, second)
	}
	for _, width = range bucketWidths {
		if width >= units[t.unit] && floorDiv(last, width)-floorDiv(first, width) < maxBuckets {
			break
		}
	}
	first = floorDiv(first, width) * width
	buckets = make([]Bucket, (last-first)/width+1)
	for i := range buckets {
		buckets[i].Time = time.Unix(first+int64(i)*width-t.offset, 0).In(t.zone)
	}
	for second, n := range t.slots {
		b := &buckets[(second-first)/width]
		b.Count += n.lines
		b.Entries += n.entries
		b.Errors += n.errors
	}
	return buckets, width
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
