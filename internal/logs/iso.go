package logs

import (
	"bytes"
	"encoding/binary"
)

// Short cuts for the commonest layout, whose parts all have fixed places. Where they find a time,
// the general parser finds the same.

// fixedISOBytes is the length of "2026-03-01T14:05:00".
const fixedISOBytes = 19

// Eight bytes of a layout as a little-endian word. '0' stands for any digit.
const (
	ones        = 0x0101010101010101
	dashedDate  = '0'*ones ^ ('0'^'-')<<32 ^ ('0'^'-')<<56 // 0000-00-
	slashedDate = '0'*ones ^ ('0'^'/')<<32 ^ ('0'^'/')<<56 // 0000/00/
	colonClock  = '0'*ones ^ ('0'^':')<<16 ^ ('0'^':')<<40 // 00:00:00
)

// fits compares eight bytes with a layout's at once.
func fits(word, want uint64) bool {
	marks := (want ^ '0'*ones + 0x7f*ones) >> 7 & ones // 1 in each byte that is no digit
	diff := word ^ want
	return (diff|(diff+0x76*ones+marks*9))&(0x80*ones) == 0
}

// digitPairs has, in each byte, the value of the two digits that begin at that byte of word.
func digitPairs(word uint64) uint64 {
	word &= 0x0f * ones
	return word*10 + word>>8
}

// parseFixedISO reads "2026-03-01T14:05:00" or "2026/03/01 14:05:00", and what follows. It returns
// the time's length, or 0 if there is none.
func parseFixedISO(b []byte) (Stamp, int) {
	if len(b) < fixedISOBytes {
		return Stamp{}, 0
	}
	date, clock := binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[11:])
	rest := b[fixedISOBytes:]
	if !fits(date, dashedDate) && !fits(date, slashedDate) || !fits(clock, colonClock) ||
		!isDigit(b[8]) || !isDigit(b[9]) || b[10] != 'T' && b[10] != ' ' || isDigit(byteAt(rest, 0)) {
		return Stamp{}, 0
	}
	date, clock = digitPairs(date), digitPairs(clock)
	days, ok := daysTo(int(date&0xff)*100+int(date>>16&0xff), int(date>>40&0xff), int(b[8]-'0')*10+int(b[9]-'0'))
	hour, minutes, seconds := int64(clock&0xff), int64(clock>>24&0xff), int64(clock>>48&0xff)
	if !ok || hour > 23 || minutes > 59 || seconds > 59 {
		return Stamp{}, 0
	}
	wall := days*day + (hour*3600+minutes*60+seconds)*second
	if len(rest) >= len(".000Z") && rest[4] == 'Z' && rest[0] == '.' && isDigit(rest[1]) && isDigit(rest[2]) && isDigit(rest[3]) {
		millis := int64(rest[1]-'0')*100 + int64(rest[2]-'0')*10 + int64(rest[3]-'0')
		return Stamp{wall: wall + millis*1e6, zone: zoned}, fixedISOBytes + len(".000Z")
	}
	s, rest := parseSuffix(rest)
	if s.half != 0 {
		return Stamp{}, 0
	}
	return Stamp{wall: wall + int64(s.nanos), offset: s.offset, zone: s.zone}, len(b) - len(rest)
}

// isoStart is where a time would begin after a bracket, or as the value of an object's first and
// usual key. Otherwise it is 0.
func isoStart(line []byte) int {
	switch byteAt(line, 0) {
	case '[':
		return 1
	case '{':
		if looksLikeEvent(line) {
			return keyedISOStart(line)
		}
	}
	return 0
}

func keyedISOStart(line []byte) int {
	switch {
	case hasPrefix(line, `{"ts":"`):
		return len(`{"ts":"`)
	case hasPrefix(line, `{"time":"`):
		return len(`{"time":"`)
	case hasPrefix(line, `{"timestamp":"`):
		return len(`{"timestamp":"`)
	case hasPrefix(line, `{"@timestamp":"`):
		return len(`{"@timestamp":"`)
	}
	return 0
}

// findAccessTime finds the time of an access log's line: client - user [01/Mar/2026:14:05:06 -0700].
func findAccessTime(line []byte) match {
	open := bytes.IndexByte(line[:min(len(line), prefixBytes)], '[')
	if open < len("a - - ") || byteAt(line, open+3) != '/' || line[open-1] != ' ' || !isAlnum(line[0]) && line[0] != ':' {
		return match{}
	}
	if client := bytes.IndexByte(line, ' '); !hasPrefix(line[client:], " - ") || client > len("2026-03-01") && line[4] == '-' {
		return match{}
	}
	m := parseFixedAccess(line[open+1:])
	if !m.found() {
		m = Format{}.parseTime(line[open+1:], layoutAccess)
	}
	m.style, m.depth = styleTagged, 3
	return m
}

// parseFixedAccess reads "01/Mar/2026:14:05:06 -0700]".
func parseFixedAccess(b []byte) match {
	const length, names = len("01/Mar/2026:14:05:06 -0700"), "JanFebMarAprMayJunJulAugSepOctNovDec"
	if len(b) <= length || b[2] != '/' || b[6] != '/' || b[11] != ':' || b[20] != ' ' || b[length] != ']' ||
		digitRun(b) != 2 || digitRun(b[7:]) != 4 || !fits(binary.LittleEndian.Uint64(b[12:]), colonClock) {
		return match{}
	}
	month := 1
	for month <= 12 && names[3*month-3:3*month] != string(b[3:6]) {
		month++
	}
	days, ok := daysTo(int(decimal(b[7:11])), month, int(decimal(b[:2])))
	offset, n := parseOffset(b[21:])
	clock := digitPairs(binary.LittleEndian.Uint64(b[12:]))
	hour, minutes, seconds := int64(clock&0xff), int64(clock>>24&0xff), int64(clock>>48&0xff)
	if !ok || n != len("-0700") || hour > 23 || minutes > 59 || seconds > 59 {
		return match{}
	}
	stamp := Stamp{wall: days*day + (hour*3600+minutes*60+seconds)*second, offset: offset, zone: zoned}
	return match{stamp: stamp, layout: layoutAccess, text: b, length: length}
}
