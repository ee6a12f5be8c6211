package logs

import (
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A TimeFormat is a caller's description of how times are written, in strftime's notation.
// The standard library and the converters to its notation read only a whole string, with a
// year and a zone supplied; here a time is a part of a line, and what it lacks stays missing.
type TimeFormat struct{ text string }

var shorthands = strings.NewReplacer(
	"%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%X", "%H:%M:%S", "%R", "%H:%M", "%D", "%m/%d/%y", "%r", "%I:%M:%S %p",
	"%c", "%a %b %d %H:%M:%S %Y", "%:z", "%z", "%.f", ".%f", "%.3f", ".%f", "%.6f", ".%f", "%.9f", ".%f",
	"%3N", "%f", "%6N", "%f", "%9N", "%f", "%N", "%f", "%L", "%f", "%-", "%", "%_", "%",
)

const directives = "YymdejbBhaAHkIlMSfpPzZstn%"

// ParseTimeFormat checks a format.
func ParseTimeFormat(format string) (*TimeFormat, error) {
	const remedy = "write it in strftime's notation, such as %d/%m/%Y %H:%M:%S"
	text, used := shorthands.Replace(strings.TrimSpace(format)), ""
	for i := 0; i < len(text); i++ {
		if text[i] != '%' {
			continue
		}
		i++
		if i == len(text) || strings.IndexByte(directives, text[i]) < 0 {
			return nil, fault.New(fault.Time, "time_format %.60q has %q, which is not supported; %s", format, text[i-1:min(i+1, len(text))], remedy)
		}
		used += text[i : i+1]
	}
	if !strings.ContainsAny(used, "sdejHkIl") {
		return nil, fault.New(fault.Time, "time_format %.60q has neither a day nor an hour; %s", format, remedy)
	}
	return &TimeFormat{text}, nil
}

// Locate finds the first time in this format that starts a word in the first ParseBytes of text.
func (t *TimeFormat) Locate(text []byte) (Place, bool) {
	for i := range min(len(text), ParseBytes) {
		if i > 0 && (isDigit(text[i-1]) && isDigit(text[i]) || isLetter(text[i-1]) && isLetter(text[i])) {
			continue
		}
		if s, n := t.parse(text[i:]); n > 0 {
			return Place{Stamp: s, Start: int32(i), End: int32(i + n)}, true
		}
	}
	return Place{}, false
}

// parse returns the time that text begins with and its length, or 0.
func (t *TimeFormat) parse(text []byte) (Stamp, int) {
	r := reading{rest: text, year: noYear, suffix: suffix{zone: unzoned}}
	dayOfYear := 0
	for i := 0; i < len(t.text); i++ {
		var ok bool
		switch c := t.text[i]; {
		case c == ' ':
			ok = r.gap() || i > 0 && t.text[i-1] == ' '
		case c != '%':
			ok = r.skip(t.text[i : i+1])
		case t.text[i+1] == 's':
			s, l := parseEpoch(r.rest)
			if l == 0 {
				return Stamp{}, 0
			}
			return s, len(text) - len(r.rest) + epochLen(r.rest)
		case t.text[i+1] == 'j':
			i++
			ok = r.upTo(&dayOfYear, 3)
		default:
			i++
			ok = r.directive(t.text[i])
		}
		if !ok {
			return Stamp{}, 0
		}
	}
	if strings.HasSuffix(t.text, "%S") {
		r.clockEnd() // a fraction or a zone that the format left out
	}
	noDate := r.day == 0 && dayOfYear == 0 && !strings.ContainsAny(t.text, "dej")
	if noDate {
		r.year = 1970
	}
	if noDate || dayOfYear > 0 {
		r.month, r.day = 1, 1
	}
	s, ok := r.stamp()
	if !ok || dayOfYear > 366 {
		return Stamp{}, 0
	}
	s.wall += int64(max(dayOfYear-1, 0)) * day
	if noDate {
		s.lacks |= lacksDate
	}
	return s, len(text) - len(r.rest)
}

// upTo consumes a number of at most so many digits.
func (r *reading) upTo(into *int, most int) bool {
	n := min(digitRun(r.rest), most)
	*into = r.digits(n)
	return n > 0
}

func (r *reading) directive(c byte) bool {
	switch c {
	case 'Y':
		return digitRun(r.rest) >= 4 && r.upTo(&r.year, 4)
	case 'y':
		ok := r.upTo(&r.year, 2)
		r.year = fullYear(r.year)
		return ok
	case 'm':
		return r.upTo(&r.month, 2)
	case 'd', 'e':
		return r.upTo(&r.day, 2)
	case 'b', 'B', 'h':
		return r.monthName()
	case 'a', 'A':
		return r.name(weekdays) > 0
	case 'H', 'k', 'I', 'l':
		return r.upTo(&r.hour, 2)
	case 'M':
		return r.upTo(&r.minute, 2)
	case 'S':
		return r.upTo(&r.second, 2)
	case 'f':
		n := digitRun(r.rest)
		r.nanos, r.rest = nanosOf(r.rest[:n]), r.rest[n:]
		return n > 0
	case 'p', 'P':
		r.half = byteAt(r.rest, 0) | 0x20
		return r.take("AaPp") && r.take("Mm")
	case 'z', 'Z':
		if r.take("Z") {
			r.zone = zoned
			return true
		}
		before := len(r.rest)
		r.rest = r.readZone(r.rest)
		return len(r.rest) < before
	case 't', 'n':
		return r.take(" \t")
	}
	return r.take("%")
}
