package logs

// The years a Stamp may have. A clock that was never set shows 1969 west of Greenwich.
const (
	firstYear = 1969
	lastYear  = 2099
	noYear    = -1
)

// An order is the sequence of the parts of an all-numeric date.
type order uint8

const (
	monthFirst order = iota
	dayFirst
	yearFirst
	orders = iota
)

// A reading is a date and a clock, not yet checked, and the text that remains.
type reading struct {
	rest                 []byte
	year, month, day     int
	hour, minute, second int
	suffix
}

// parseTime reads a time in one of the allowed layouts from the start of text.
func (f Format) parseTime(text []byte, allowed layout) match {
	r := reading{rest: text}
	if l := r.dateAndClock(f.order); l&allowed != 0 {
		if s, ok := r.stamp(); ok {
			return match{stamp: s, layout: l, text: text, length: len(text) - len(r.rest)}
		}
	} else if allowed&epochs != 0 {
		if s, l := parseEpoch(text); l&allowed != 0 {
			return match{stamp: s, layout: l, text: text, length: epochLen(text)}
		}
	}
	return match{}
}

func (r *reading) dateAndClock(o order) layout {
	switch n := digitRun(r.rest); n {
	case 0:
		return r.fromLetter()
	case 1, 2:
		return r.fromDayOrMonth(o)
	case 4:
		return r.fromYear()
	case 6, 8, 14, 17:
		return r.compact(n)
	}
	return 0
}

// when is l if ok, and otherwise no layout.
func when(ok bool, l layout) layout {
	if ok {
		return l
	}
	return 0
}

// take consumes the next byte if it is one of set.
func (r *reading) take(set string) bool {
	for i := range len(set) {
		if len(r.rest) > 0 && r.rest[0] == set[i] {
			r.rest = r.rest[1:]
			return true
		}
	}
	return false
}

// skip consumes text if it comes next.
func (r *reading) skip(text string) bool {
	ok := hasPrefix(r.rest, text)
	if ok {
		r.rest = r.rest[len(text):]
	}
	return ok
}

// gap consumes one space, or the two before a padded number.
func (r *reading) gap() bool {
	ok := r.take(" ")
	r.take(" ")
	return ok
}

// number consumes a whole run of between least and most digits.
func (r *reading) number(into *int, least, most int) bool {
	n := digitRun(r.rest)
	if n < least || n > most {
		return false
	}
	*into = r.digits(n)
	return true
}

// digits consumes n bytes known to be digits.
func (r *reading) digits(n int) int {
	v := decimal(r.rest[:n])
	r.rest = r.rest[n:]
	return int(v)
}

// fromYear reads 2026-03-01, 2026/3/1, 2026.03.01, 2026-Mar-01 or 2026年3月1日, and a clock.
func (r *reading) fromYear() layout {
	r.year = r.digits(4)
	if r.skip("年") {
		ok := r.number(&r.month, 1, 2) && r.skip("月") && r.number(&r.day, 1, 2) && r.skip("日")
		r.gap()
		return when(ok && r.clock(), layoutISO)
	}
	ok := (r.take("-/.") && r.number(&r.month, 1, 2) || r.spacedMonthName()) &&
		r.take("-/. ") && r.number(&r.day, 1, 2) && r.dateEnd() && r.clock()
	return when(ok, layoutISO)
}

func (r *reading) spacedMonthName() bool {
	r.take(" ")
	return r.monthName()
}

// fromDayOrMonth reads the dates that begin with one or two digits, and a clock.
func (r *reading) fromDayOrMonth(o order) layout {
	var a, b, c int
	r.number(&a, 1, 2)
	separator := byteAt(r.rest, 0)
	if !r.take("-/. ") {
		return 0
	}
	if r.monthName() {
		r.day = a
		ok := r.take("-/ ") && r.anyYear() && r.dateEnd() && r.clock()
		if separator == '/' {
			return when(ok, layoutAccess)
		}
		return when(ok, layoutNamed)
	}
	if separator == ' ' || !r.number(&b, 1, 2) {
		return 0
	}
	r.month, r.day = a, b
	if o == dayFirst {
		r.month, r.day = b, a
	}
	if byteAt(r.rest, 0) != separator {
		r.year = noYear
		return when(o != yearFirst && r.gap() && r.clock(), layoutMonthDay)
	}
	r.rest = r.rest[1:]
	if o == yearFirst {
		ok := r.number(&c, 2, 2)
		r.year, r.month, r.day = fullYear(a), b, c
		return when(ok && r.dateEnd() && r.clock(), layoutNumeric)
	}
	return when(r.anyYear() && r.dateEnd() && r.clock(), layoutNumeric)
}

func (r *reading) anyYear() bool {
	if r.number(&r.year, 2, 2) {
		r.year = fullYear(r.year)
		return true
	}
	return r.number(&r.year, 4, 4)
}

func fullYear(twoDigits int) int {
	if 1900+twoDigits >= firstYear {
		return 1900 + twoDigits
	}
	return 2000 + twoDigits
}

// compact reads the dates that begin with a run of n digits, and a clock.
func (r *reading) compact(n int) layout {
	l := layoutCompact
	if n == 6 {
		l, r.year = layoutShort, fullYear(r.digits(2))
	} else {
		r.year = r.digits(4)
	}
	r.month, r.day = r.digits(2), r.digits(2)
	if n <= 8 && !r.dateEnd() {
		return 0
	}
	run := digitRun(r.rest)
	if run != 6 && run != 9 {
		return when(r.clock(), l)
	}
	r.hour, r.minute, r.second = r.digits(2), r.digits(2), r.digits(2)
	millis := r.digits(run - 6)
	r.clockEnd()
	r.nanos += int32(millis * 1e6)
	return l
}

// fromLetter reads klog's header, and the dates that begin with a weekday or a month.
func (r *reading) fromLetter() layout {
	if isDigit(byteAt(r.rest, 1)) {
		return when(r.klog(), layoutKlog)
	}
	if r.name(weekdays) > 0 {
		r.take(",")
		r.gap()
		switch digitRun(r.rest) {
		case 1, 2:
			return r.fromDayOrMonth(monthFirst) & layoutNamed
		case 4:
			return r.fromYear()
		}
	}
	return when(r.fromMonthName(), layoutNamed)
}

func (r *reading) klog() bool {
	if !r.take("IWEF") {
		return false
	}
	switch digitRun(r.rest) {
	case 4:
		r.year = noYear
	case 8:
		r.year = r.digits(4)
	default:
		return false
	}
	r.month, r.day = r.digits(2), r.digits(2)
	return r.take(" ") && r.clock()
}

// fromMonthName reads "Mar 1" and a clock, with a year before the clock, after it, or nowhere.
func (r *reading) fromMonthName() bool {
	if !r.monthName() || !r.gap() && !r.take("-/") || !r.number(&r.day, 1, 2) {
		return false
	}
	r.take(",")
	joined := r.take("-/")
	if !joined && !r.gap() {
		return false
	}
	if r.number(&r.year, 4, 4) || joined && byteAt(r.rest, 2) == ' ' && r.anyYear() {
		return r.dateEnd() && r.clock()
	}
	r.year = noYear
	if !r.clock() {
		return false
	}
	if byteAt(r.rest, 0) == ' ' && digitRun(r.rest[1:]) == 4 && !isLetter(byteAt(r.rest, 5)) {
		if year := int(decimal(r.rest[1:5])); year >= firstYear && year <= lastYear {
			r.year, r.rest = year, r.rest[5:]
		}
	}
	return true
}

var (
	weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	months   = []string{
		"january", "february", "march", "april", "may", "june",
		"july", "august", "september", "october", "november", "december",
	}
)

func (r *reading) monthName() bool {
	r.month = r.name(months)
	return r.month > 0
}

// name consumes one of names, or its first three letters or more. It returns its place from 1.
func (r *reading) name(names []string) int {
	n := letterRun(r.rest[:min(len(r.rest), len("september")+1)])
	if n < 3 {
		return 0
	}
	for i, name := range names {
		same := 0
		for same < n && same < len(name) && r.rest[same]|0x20 == name[same] {
			same++
		}
		if same == n {
			r.rest = r.rest[n:]
			return i + 1
		}
	}
	return 0
}

// dateEnd consumes what stands between a date and its clock.
func (r *reading) dateEnd() bool {
	if r.skip(" - ") || r.skip(" @ ") || r.skip("][") || r.skip("] [") || r.skip(`","`) {
		return true
	}
	comma := r.take(",")
	return r.gap() || comma || r.take("Tt_-:;\t|")
}

// clock reads 14:05:00, 14.05.00 or 14-05-00 and what follows it. After a full date, 14:05 will do.
func (r *reading) clock() bool {
	if !r.number(&r.hour, 1, 2) {
		return false
	}
	separator := byteAt(r.rest, 0)
	if !r.take(":.-") {
		return false
	}
	width := digitRun(r.rest)
	if !r.number(&r.minute, 1, 2) {
		return false
	}
	if byteAt(r.rest, 0) == separator && isDigit(byteAt(r.rest, 1)) {
		r.rest = r.rest[1:]
		if !r.number(&r.second, 1, 2) {
			return false
		}
	} else if separator != ':' || width != 2 || r.year == noYear {
		return false
	}
	r.clockEnd()
	return true
}

func (r *reading) clockEnd() {
	suffix, rest := parseSuffix(r.rest)
	r.suffix = suffix
	r.rest = r.rest[len(r.rest)-len(rest):] // storing rest itself would move every line to the heap
}
