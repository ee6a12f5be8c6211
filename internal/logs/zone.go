package logs

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone database

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A zone converts between a place's clock and instants.
type zone struct{ toInstant, toClock shift }

var (
	utc       = fixedZone(0)
	localZone = sync.OnceValue(func() *zone { return zoneOf(time.Local) })
)

func fixedZone(minutes int16) *zone {
	offset := int64(minutes) * minute
	return &zone{toInstant: fixedShift(-offset), toClock: fixedShift(offset)}
}

func loadZone(name string) (*zone, error) {
	upper := strings.ToUpper(name)
	if upper == "" || upper == "LOCAL" {
		return localZone(), nil
	}
	offset := strings.TrimPrefix(strings.TrimPrefix(upper, "UTC"), "GMT")
	if minutes, n := parseOffset([]byte(offset)); n == len(offset) || upper == "Z" {
		return fixedZone(minutes), nil
	}
	if location, err := time.LoadLocation(name); err == nil {
		return zoneOf(location), nil
	}
	if minutes, kind := zoneNamed([]byte(upper)); kind == zoned {
		return fixedZone(minutes), nil
	}
	return nil, fault.New(fault.Time,
		"unknown timezone %.60q; give an IANA name such as Europe/Berlin, UTC, or an offset such as +05:30", name)
}

// zoneOf lists a location's changes of offset. A clock time that comes twice means the first, and
// one that was skipped keeps the offset from before.
func zoneOf(location *time.Location) *zone {
	at := time.Date(firstYear-5, 1, 1, 0, 0, 0, 0, location)
	_, before := at.Zone()
	z := &zone{toInstant: fixedShift(-int64(before) * second), toClock: fixedShift(int64(before) * second)}
	for at.Year() <= lastYear+1 {
		_, end := at.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(at) { // ZoneBounds stalls on the last day of a leap year
			end = at.Add(24 * time.Hour)
		}
		at = end
		if _, offset := at.Zone(); offset != before {
			z.toClock = append(z.toClock, step{at.UnixNano(), int64(offset) * second})
			z.toInstant = append(z.toInstant, step{at.UnixNano() + int64(max(before, offset))*second, -int64(offset) * second})
			before = offset
		}
	}
	return z
}
