package logs

import (
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// ParseDuration reads a length of time such as 5m, 1h30m or 2 days.
func ParseDuration(text string) (time.Duration, bool) {
	age, ok := parseAge(strings.ToLower(strings.TrimSpace(text)))
	return time.Duration(age), ok && age > 0
}

// instantOf takes a bound without a zone to be in the Range's.
func (r Range) instantOf(b bound) int64 {
	if b.kind == unzoned && r.zone != nil {
		return r.zone.toInstant.apply(b.at)
	}
	return b.at
}

// Since returns the start of the range, if it has one.
func (r Range) Since() (time.Time, bool) {
	return time.Unix(0, r.instantOf(r.since)), r.since.kind != 0
}

// Length returns how long the range is, or 0 if it lacks a start or an end.
func (r Range) Length() time.Duration {
	if r.since.kind == 0 || r.until.kind == 0 {
		return 0
	}
	return time.Duration(r.instantOf(r.until) - r.instantOf(r.since))
}

// Until returns the end of the range, if it has one.
func (r Range) Until() (time.Time, bool) {
	return time.Unix(0, r.instantOf(r.until)), r.until.kind != 0
}

// Earlier returns the since and until of a range as long as r that lies before it: just before it
// if by is "previous", and otherwise by that age. An open end is now. A bound that was written
// without a zone stays so, because it is compared with the clock that a log shows.
func (r Range) Earlier(by string, now time.Time) (since, until string, err error) {
	if r.since.kind == 0 {
		return "", "", fault.New(fault.Argument, `baseline %.40q needs since, as in since "1h" with baseline "previous"`, by)
	}
	end := r.until
	if end.kind == 0 {
		end = bound{max(now.UnixNano(), r.instantOf(r.since)), zoned}
	}
	if strings.EqualFold(strings.TrimSpace(by), "previous") {
		length := end.at - r.since.at
		if end.kind != r.since.kind {
			length = r.instantOf(end) - r.instantOf(r.since)
		}
		return r.since.spellEarlier(time.Duration(max(length, 0))), r.since.spellEarlier(0), nil
	}
	age, ok := ParseDuration(by)
	if !ok {
		return "", "", fault.New(fault.Time,
			`baseline %.40q is neither "previous" nor an age such as 1h, 1d or 1w; for any other range give baseline_since and baseline_until`, by)
	}
	return r.since.spellEarlier(age), end.spellEarlier(age), nil
}

func (b bound) spellEarlier(by time.Duration) string {
	t := time.Unix(0, b.at).UTC().Add(-by)
	if b.kind == unzoned {
		return t.Format("2006-01-02 15:04:05.999999999")
	}
	return t.Format(time.RFC3339Nano)
}

// Buckets divide time into equal spans of a zone's clock. Those shorter than a day start anew at
// each midnight, and weeks start on Monday.
type Buckets struct {
	length int64
	zone   *zone
}

// Buckets returns buckets of that length in the Range's zone.
func (r Range) Buckets(length time.Duration) Buckets {
	if r.zone == nil {
		return Buckets{int64(length), utc}
	}
	return Buckets{int64(length), r.zone}
}

// Start returns the instant at which the bucket of an instant starts. Both are in nanoseconds
// since 1970. When clocks go back, the hour that is repeated has buckets of its own.
func (b Buckets) Start(at int64) int64 {
	const firstMonday = 4 * day
	clock := b.zone.toClock.apply(at)
	into := floorMod(clock-firstMonday, b.length)
	if b.length < day {
		into = floorMod(clock, day) % b.length
	}
	if b.zone.toClock.apply(at-into) == clock-into {
		return at - into
	}
	return b.zone.toInstant.apply(clock - into) // the zone's offset changed within the bucket
}

// Time returns an instant in the buckets' zone.
func (b Buckets) Time(at int64) time.Time {
	return time.Unix(0, at).In(locationAt(b.zone.toClock.apply(at) - at))
}

func floorMod(a, b int64) int64 {
	if a %= b; a < 0 {
		return a + b
	}
	return a
}
