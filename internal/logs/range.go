package logs

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A Range selects times from since, included, to until, excluded. The zero Range selects all,
// and takes stamps without a zone as UTC.
type Range struct {
	since, until bound
	zone         *zone
}

// A bound is a clock as written if its kind is unzoned, an instant if zoned, and absent if 0.
type bound struct {
	at   int64
	kind zoneKind
}

// ParseRange reads a call's since, until and timezone, any of which may be empty.
// Relative bounds count back from now.
func ParseRange(since, until, timezone string, now time.Time) (Range, error) {
	var r Range
	var err error
	if r.since, err = parseBound("since", since, now); err != nil {
		return Range{}, err
	}
	if r.until, err = parseBound("until", until, now); err != nil {
		return Range{}, err
	}
	if r.since.kind == r.until.kind && r.since.at > r.until.at {
		return Range{}, fault.New(fault.Time, "since %.60q is later than until %.60q; swap them", since, until)
	}
	if r.zone, err = loadZone(strings.TrimSpace(timezone)); err != nil {
		return Range{}, err
	}
	return r, nil
}

// Bounded reports whether since or until was given.
func (r Range) Bounded() bool { return r.since.kind != 0 || r.until.kind != 0 }

func parseBound(name, text string, now time.Time) (bound, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return bound{}, nil
	}
	if strings.Trim(text, "0123456789.") == "" {
		if s, l := parseEpoch([]byte(text)); l != 0 {
			return bound{s.wall, zoned}, nil
		}
	}
	for _, whole := range [...]string{text, text + " 00:00"} {
		if b, ok := parseAbsolute(whole); ok {
			return b, nil
		}
	}
	if age, ok := parseAge(strings.ToLower(text)); ok {
		return bound{now.UnixNano() - age, zoned}, nil
	}
	return bound{}, fault.New(fault.Time, "%s %.60q is not a time; write 2026-03-01T14:05:00Z, "+
		"2026-03-01 14:05, 2026-03-01, or an age such as 15m, 2h or 1d", name, text)
}

// parseAbsolute also reads a time copied from a log, if its year and its order are plain.
func parseAbsolute(text string) (bound, bool) {
	r := reading{rest: []byte(text)}
	if r.dateAndClock(monthFirst)&^unproven == 0 || len(r.rest) > 0 || r.year == noYear {
		return bound{}, false
	}
	// A year that no stamp can have stands for all that is earlier, or later.
	year := r.year
	if year < firstYear || year > lastYear {
		r.year = 2000
	}
	s, ok := r.stamp()
	switch {
	case year < firstYear:
		s.wall = daysToYear(firstYear-10) * day
	case year > lastYear:
		s.wall = daysToYear(lastYear+10) * day
	}
	return bound{s.wall - int64(s.offset)*minute, s.zone}, ok
}

var agePart = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-z]+) ?`)

var ageUnits = map[string]int64{
	"ms": second / 1000,
	"s":  second, "sec": second, "second": second,
	"m": minute, "min": minute, "minute": minute,
	"h": 60 * minute, "hr": 60 * minute, "hour": 60 * minute,
	"d": day, "day": day,
	"w": 7 * day, "week": 7 * day,
}

// parseAge reads "now", "15m", "-1h30m" or "2 days ago" as nanoseconds.
func parseAge(text string) (int64, bool) {
	const oldest = float64(200 * 365 * day) // keeps now-age within an int64
	if text == "now" {
		return 0, true
	}
	text = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(text, " ago"), "now-"), "-")
	age := 0.0
	for {
		part := agePart.FindStringSubmatch(text)
		if part == nil {
			return 0, false
		}
		unit, ok := ageUnits[part[2]]
		if !ok && len(part[2]) > 2 {
			unit, ok = ageUnits[strings.TrimSuffix(part[2], "s")]
		}
		count, err := strconv.ParseFloat(part[1], 64)
		if !ok || err != nil {
			return 0, false
		}
		age += count * float64(unit)
		if text = text[len(part[0]):]; text == "" {
			return int64(math.Round(min(age, oldest))), true
		}
	}
}
