package logs

import "bytes"

// daysBefore[m] counts the days of a leap year before month m+1.
var daysBefore = [13]int{0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366}

const leapDay = 59 // February 29 as a day of the year, from 0

// isLeap holds for 1901 to 2099.
func isLeap(year int) bool { return year%4 == 0 }

// daysToYear counts the days from 1970 to the start of a year from 1901 to 2099.
func daysToYear(year int) int64 {
	return int64((year-1970)*365 + (year-1901)/4 - (1970-1901)/4)
}

// daysTo counts the days from 1970 to a date, or from New Year if it has noYear.
// It reports whether the date exists.
func daysTo(year, month, dayOfMonth int) (int64, bool) {
	if month < 1 || month > 12 || dayOfMonth < 1 {
		return 0, false
	}
	days := int64(daysBefore[month-1] + dayOfMonth - 1)
	switch {
	case days >= int64(daysBefore[month]):
		return 0, false
	case year == noYear:
		return days, true
	case year < firstYear || year > lastYear || days == leapDay && !isLeap(year):
		return 0, false
	case days > leapDay && !isLeap(year):
		days--
	}
	return days + daysToYear(year), true
}

// stamp checks the reading against the calendar.
func (r *reading) stamp() (Stamp, bool) {
	days, ok := daysTo(r.year, r.month, r.day)
	if !ok || r.hour > 23 || r.minute > 59 || r.second > 60 {
		return Stamp{}, false
	}
	hour := r.hour
	if r.half != 0 && hour <= 12 {
		hour %= 12
		if r.half == 'p' {
			hour += 12
		}
	}
	seconds := hour*3600 + r.minute*60 + min(r.second, 59) // a leap second stays in its minute
	wall := days*day + int64(seconds)*second + int64(r.nanos)
	s := Stamp{wall: wall, offset: r.offset, zone: r.zone}
	if r.year == noYear {
		s.lacks = lacksYear
	}
	return s, true
}

// The seconds since 1970 that a number may stand for. Round counters start at 1,000,000,000, and
// the range is narrow so that few identifiers fall into it.
const (
	firstEpoch = 1_050_000_000 // 2003
	lastEpoch  = 2_600_000_000 // 2052
)

// parseEpoch reads seconds, milliseconds, microseconds or nanoseconds since 1970.
func parseEpoch(b []byte) (Stamp, layout) {
	n := digitRun(b)
	if n == 1 {
		s, ok := parseScientificEpoch(b)
		return s, when(ok, layoutSeconds)
	}
	if n < 10 || n > 19 || n%3 != 1 {
		return Stamp{}, 0
	}
	seconds := decimal(b[:10])
	if seconds < firstEpoch || seconds > lastEpoch {
		return Stamp{}, 0
	}
	nanos, end := nanosOf(b[10:n]), n
	if byteAt(b, n) == '.' {
		end += 1 + digitRun(b[n+1:])
		nanos += nanosOf(b[n+1:end]) / powersOfTen[n-10]
	}
	if next := byteAt(b, end); isLetter(next) || next == '_' || next == '-' {
		return Stamp{}, 0
	}
	return Stamp{wall: seconds*second + int64(nanos), zone: instant}, layoutSeconds << ((n - 10) / 3)
}

// epochLen measures the number that b begins with, which parseEpoch has accepted.
func epochLen(b []byte) int { return len(b) - len(bytes.TrimLeft(b, "0123456789.eE+")) }

// parseScientificEpoch reads seconds written as 1.7723739e+09.
func parseScientificEpoch(b []byte) (Stamp, bool) {
	if byteAt(b, 1) != '.' {
		return Stamp{}, false
	}
	digits := b[2 : 2+digitRun(b[2:])]
	exponent := b[2+len(digits):]
	if !hasPrefix(exponent, "e+09") && !hasPrefix(exponent, "e9") && !hasPrefix(exponent, "E9") {
		return Stamp{}, false
	}
	seconds := decimal(b[:1])*1e9 + int64(nanosOf(digits))
	wall := seconds*second + int64(nanosOf(digits[min(9, len(digits)):]))
	return Stamp{wall: wall, zone: instant}, seconds >= firstEpoch && seconds <= lastEpoch
}

var powersOfTen = [10]int32{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// nanosOf is the value of the digits after a decimal point.
func nanosOf(digits []byte) int32 {
	digits = digits[:min(len(digits), 9)]
	return int32(decimal(digits)) * powersOfTen[9-len(digits)]
}
