package logs

// A suffix is what may follow a clock's seconds.
type suffix struct {
	nanos  int32
	offset int16
	zone   zoneKind
	half   byte // 'a' or 'p' on a 12-hour clock
}

// parseSuffix reads a fraction, AM or PM, and a zone, each optional, and returns what remains.
func parseSuffix(b []byte) (suffix, []byte) {
	s := suffix{zone: unzoned}
	if mark := byteAt(b, 0); mark == '.' || mark == ',' || mark == ':' {
		switch n := digitRun(b[1:]); {
		case mark == ':' && n > 0 && n <= 3: // a count of milliseconds, not always padded
			s.nanos, b = int32(decimal(b[1:1+n]))*1e6, b[1+n:]
		case mark == '.' && n > 0, mark == ',' && n >= 3: // fewer after a comma are a CSV column
			s.nanos, b = nanosOf(b[1:1+n]), b[1+n:]
		}
	}
	if c := byteAt(b, 0); c == 'Z' || c == 'z' {
		s.zone = zoned
		return s, b[1:]
	}
	word := skipSpace(b)
	if c := byteAt(word, 0) | 0x20; (c == 'a' || c == 'p') && byteAt(word, 1)|0x20 == 'm' && endsWord(word, 2) {
		s.half, b = c, word[2:]
	}
	return s, s.readZone(b)
}

// skipSpace passes one space, or the narrow one that Java puts before AM.
func skipSpace(b []byte) []byte {
	const narrow = "\u202f"
	switch {
	case byteAt(b, 0) == ' ':
		return b[1:]
	case hasPrefix(b, narrow):
		return b[len(narrow):]
	}
	return b
}

// endsWord reports whether b[:n] stands alone, and is not the start of a name such as "pm-host".
func endsWord(b []byte, n int) bool {
	c := byteAt(b, n)
	return !isAlnum(c) && c != '-' && c != '_' && c != '.' && c != '='
}

func (s *suffix) readZone(b []byte) (rest []byte) {
	word := skipSpace(b)
	switch c := byteAt(word, 0); {
	case c == '+' || c == '-':
		offset, n := parseOffset(word)
		// A short offset after a space is a negative number, unless PostgreSQL's process id follows.
		if n == 0 || len(word) < len(b) && n < len("+0100") && !hasPrefix(word[n:], " [") {
			return b
		}
		s.zone, s.offset = zoned, offset
		return word[n:]
	case isUpper(c):
		n := letterRun(word[:min(len(word), 5)])
		offset, kind := zoneNamed(word[:n])
		if kind == zoned && offset == 0 { // as in GMT+0100
			var more int
			offset, more = parseOffset(word[n:])
			n += more
		}
		if kind == 0 || !endsWord(word, n) {
			return b
		}
		s.zone, s.offset = kind, offset
		return word[n:]
	}
	return b
}

// parseOffset reads +01:00, +0100, +01 or +1, and returns its minutes and its length, or zeros.
func parseOffset(b []byte) (minutes int16, n int) {
	sign := byteAt(b, 0)
	if sign != '+' && sign != '-' {
		return 0, 0
	}
	var h, m int64
	switch n = 1 + digitRun(b[1:]); n {
	case len("+0100"):
		h, m = decimal(b[1:3]), decimal(b[3:5])
	case len("+1"), len("+01"):
		h = decimal(b[1:n])
		if byteAt(b, n) == ':' && digitRun(b[n+1:]) == 2 {
			m, n = decimal(b[n+1:n+3]), n+3
		}
	default:
		return 0, 0
	}
	if h > 14 || m > 45 || m%15 != 0 || isLetter(byteAt(b, n)) {
		return 0, 0
	}
	if sign == '-' {
		return int16(-h*60 - m), n
	}
	return int16(h*60 + m), n
}

// zoneNamed looks up an abbreviation. One that several countries use is unzoned; a word that is
// no abbreviation has kind 0.
func zoneNamed(name []byte) (minutes int16, kind zoneKind) {
	switch string(name) {
	case "UTC", "GMT", "WET":
		return 0, zoned
	case "CET", "WEST":
		return 60, zoned
	case "CEST", "EET", "SAST":
		return 2 * 60, zoned
	case "EEST", "MSK":
		return 3 * 60, zoned
	case "HKT", "SGT", "AWST":
		return 8 * 60, zoned
	case "JST", "KST":
		return 9 * 60, zoned
	case "AEST":
		return 10 * 60, zoned
	case "AEDT":
		return 11 * 60, zoned
	case "NZST":
		return 12 * 60, zoned
	case "NZDT":
		return 13 * 60, zoned
	case "EDT":
		return -4 * 60, zoned
	case "EST", "CDT":
		return -5 * 60, zoned
	case "MDT":
		return -6 * 60, zoned
	case "MST", "PDT":
		return -7 * 60, zoned
	case "PST":
		return -8 * 60, zoned
	case "CST", "IST", "BST", "AST":
		return 0, unzoned
	}
	return 0, 0
}
