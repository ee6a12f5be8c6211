package logs

import "bytes"

// A keyRank says how surely a field's name means the time of the entry itself.
type keyRank uint8

const (
	otherKey    keyRank = iota
	nanosKey            // completes the seconds before it
	wrapperKey          // an object that may hold the time
	fallbackKey         // counts if the line has no timeKey
	timeKey
)

func rankOf(key []byte) keyRank {
	var buf [foldBytes]byte
	switch string(fold(buf[:0], key)) {
	case "ts", "t", "time", "timestamp", "datetime", "asctime", "logtime", "eventtime", "timelocal",
		"timeiso8601", "timemillis", "timeunixnano", "timestampms", "realtimetimestamp", "instant":
		return timeKey
	case "date", "dt", "when", "epoch", "epochsecond", "seconds", "created", "createdat", "loggedat",
		"starttime", "startutc", "timegenerated", "stagetimestamp", "receivedat":
		return fallbackKey
	case "record", "meta", "metadata", "fields":
		return wrapperKey
	case "nanos", "nanoofsecond":
		return nanosKey
	}
	return otherKey
}

// parseFields finds the time among the fields of a JSON object or of a logfmt line.
func (f Format) parseFields(text []byte) match {
	const nesting = 2 // as in {"record":{"time":{"timestamp":...
	if text[0] == '{' {
		return f.parseObject(text, nesting)
	}
	return f.parsePairs(text)
}

// auditOpener stands before the time in Linux's audit log: msg=audit(1772373906.049:7).
const auditOpener = "audit("

// parseValue reads a time from the start of a field's value. The field's name vouches for it.
func (f Format) parseValue(value []byte) match {
	if byteAt(value, 0) == '"' {
		value = value[1:]
	}
	value = bytes.TrimPrefix(value, []byte(auditOpener))
	if s, ok := parseFixedISO(value); ok {
		return match{stamp: s, layout: layoutFields, text: value}
	}
	s, l := f.parseTime(value, f.layouts|anyLayout&^unproven)
	return match{stamp: s, layout: when(l != 0, layoutFields|l&unproven), text: value}
}

// parseObject walks an object's own members, so that a time inside a message or a payload is
// never taken. The object may be cut short.
func (f Format) parseObject(b []byte, nesting int) (fallback match) {
	for len(b) > 0 && (b[0] == '{' || b[0] == ',') {
		b = skipBlanks(b[1:])
		if byteAt(b, 0) != '"' {
			break
		}
		n := quotedLen(b)
		rank := rankOf(b[:n])
		if b = skipBlanks(b[n:]); byteAt(b, 0) != ':' {
			break
		}
		b = skipBlanks(b[1:])
		var m match
		switch {
		case byteAt(b, 0) == '{' && rank >= wrapperKey && nesting > 0:
			m = f.parseObject(b, nesting-1)
		case rank > wrapperKey:
			m = f.parseValue(b)
		case rank == nanosKey && fallback.stamp.zone == instant && fallback.stamp.wall%second == 0:
			fallback.stamp.wall += decimal(b[:min(digitRun(b), 9)])
		}
		if m.found() && rank == timeKey {
			return m
		}
		if !fallback.found() {
			fallback = m
		}
		b = b[valueLen(b):]
	}
	return fallback
}

// quotedLen measures the string that b begins with, quotes included.
func quotedLen(b []byte) int {
	for i := 1; i < len(b); i++ {
		switch b[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(b)
}

// valueLen measures a JSON value up to the comma or brace after it.
func valueLen(b []byte) int {
	open := 0
	for i := 0; i < len(b); i++ {
		switch b[i] {
		case '"':
			i += quotedLen(b[i:]) - 1
		case '{', '[':
			open++
		case '}', ']':
			if open--; open < 0 {
				return i
			}
		case ',':
			if open == 0 {
				return i
			}
		}
	}
	return len(b)
}

// parsePairs walks key=value pairs until something else comes.
func (f Format) parsePairs(b []byte) (fallback match) {
	for {
		n := 0
		for n < len(b) && (isAlnum(b[n]) || b[n] == '_' || b[n] == '.' || b[n] == '-' || b[n] == '@') {
			n++
		}
		if n == 0 || byteAt(b, n) != '=' {
			return fallback
		}
		rank := rankOf(b[:n])
		if b = b[n+1:]; hasPrefix(b, auditOpener) {
			rank = timeKey
		}
		if rank == timeKey {
			if m := f.parseValue(b); m.found() {
				return m
			}
		} else if rank == fallbackKey && !fallback.found() {
			fallback = f.parseValue(b)
		}
		if byteAt(b, 0) == '"' {
			b = b[quotedLen(b):]
		}
		for len(b) > 0 && !isBlank(b[0]) {
			b = b[1:]
		}
		b = skipBlanks(b)
	}
}

// looksLikeEvent reports whether a line of fields has one that only a logger would write.
func looksLikeEvent(text []byte) bool {
	for _, mark := range [...]string{`level"`, `"msg"`, `"severity"`, `"levelname"`, "level=", "lvl=", "msg="} {
		if bytes.Contains(text, []byte(mark)) {
			return true
		}
	}
	return false
}
