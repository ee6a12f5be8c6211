package logs

import (
	"bytes"
	"encoding/binary"
)

// A log large enough to index writes many lines a second, and a Span counts whole seconds. So
// a line need not be parsed that begins as an earlier one did, apart from the digits of the
// fraction: a few word comparisons show that it would add nothing.

// A LastSecond remembers the latest ISO time at the start of a plain line and of a JSON line.
type LastSecond [2]opening

// openingBytes holds `{"@timestamp":"2026-03-01T14:05:00.000000+01:00"`.
const openingBytes = 48

// An opening is the first bytes of a line, through all that decided its second and its zone.
type opening struct {
	words [openingBytes / 8]wordTest
	long  bool // more than the first four words matter
	// zoneAt, if not 0, is where a zone might have stood and did not. What stands there instead,
	// such as a level, varies.
	zoneAt int
	known  bool
	end    int // of the time
	// skips says that SkipRepeats may pass a line. levelMask is all ones if that takes a level at levelAt.
	skips     bool
	levelAt   uint
	levelMask uint64
}

type wordTest struct {
	want   uint64
	mask   uint64 // the bits that must be equal
	digits uint64 // 6 in each byte of the fraction: added to 0x3a-0x3f, it changes those bits
}

// diff is 0 if the eight bytes that b begins with pass the test.
func (w *wordTest) diff(b []byte) uint64 {
	got := binary.LittleEndian.Uint64(b)
	return (got ^ w.want | (got + w.digits ^ w.want)) & w.mask
}

func slotOf(line []byte) int {
	if line[0] == '{' {
		return 1
	}
	return 0
}

// Repeats reports whether a line begins with the time last remembered, to the second, and where that ends.
func (l *LastSecond) Repeats(line []byte) (end int, ok bool) {
	if len(line) < openingBytes {
		return 0, false
	}
	o, head := &l[slotOf(line)], (*[openingBytes]byte)(line)
	diff := o.words[0].diff(head[:]) | o.words[1].diff(head[8:]) | o.words[2].diff(head[16:]) | o.words[3].diff(head[24:])
	if o.long {
		diff |= o.words[4].diff(head[32:]) | o.words[5].diff(head[40:])
	}
	if diff != 0 || !o.known {
		return 0, false
	}
	if o.zoneAt == 0 {
		return o.end, true
	}
	s, _ := parseSuffix(line[o.zoneAt:])
	return o.end, s == suffix{zone: unzoned}
}

// levelWords holds a common level between two spaces, or its first six bytes, by its initial.
var levelWords = func() (words [32]uint64) {
	for i := range words {
		words[i] = 1 << 48 // no six bytes are equal to this
	}
	for _, word := range []string{" INFO ", " DEBUG", " WARN ", " ERROR", " TRACE"} {
		words[word[1]%32] = binary.LittleEndian.Uint64([]byte(word + "\x00\x00"))
	}
	return words
}()

// SkipRepeats passes the lines of text, from the one at start on, for which Repeats holds and that
// are JSON or have a common level straight after the time. ends are the positions of their newlines,
// and it returns how many it has passed. Which of those forms a line has takes no branch.
func (l *LastSecond) SkipRepeats(text []byte, start int, ends []uint16) int {
	for i, end := range ends {
		if int(end)-start < openingBytes+8 {
			return i
		}
		head := (*[openingBytes + 8]byte)(text[start:])
		o := &l[slotOf(head[:])&1]
		after := binary.LittleEndian.Uint64(head[min(o.levelAt, openingBytes):]) << 16 >> 16
		diff := o.words[0].diff(head[:]) | o.words[1].diff(head[8:]) | o.words[2].diff(head[16:]) | o.words[3].diff(head[24:]) |
			(after^levelWords[after>>8%32])&o.levelMask
		if o.long {
			diff |= o.words[4].diff(head[32:]) | o.words[5].diff(head[40:])
		}
		if diff != 0 || !o.skips {
			return i
		}
		start = int(end) + 1
	}
	return len(ends)
}

// Remember notes a line that has a time, and no colour codes.
func (l *LastSecond) Remember(line []byte) {
	if len(line) < openingBytes {
		return
	}
	start := leadingValue(line)
	_, length := parseFixedISO(line[start:])
	if length == 0 {
		return
	}
	fraction := start + fixedISOBytes + 1
	end := fraction - 1
	if c := byteAt(line, end); c == '.' || c == ',' {
		end = fraction + digitRun(line[fraction:])
	}
	fixed, zoneAt := decidingBytes(line, start+fixedISOBytes, end)
	if fixed == 0 || fixed > openingBytes {
		return
	}
	var mask, digits [openingBytes]byte
	for i := range fixed {
		mask[i] = 0xff
	}
	for i := fraction; i < end; i++ {
		mask[i], digits[i] = 0xf0, 6
	}
	o := &l[slotOf(line)]
	o.known, o.long, o.zoneAt, o.end = true, fixed > 4*8, zoneAt, start+length
	// A level in capitals is no zone, so where one stands in a zone's place there is nothing to parse.
	o.skips, o.levelMask = zoneAt == 0 || zoneAt == o.end && line[0] != '{', 0
	if line[0] != '{' {
		o.levelAt, o.levelMask = uint(o.end), ^uint64(0)
	}
	if byteAt(line, o.end) == ']' && fixed > o.end {
		o.levelAt++
	}
	for i := range o.words {
		w, le := &o.words[i], binary.LittleEndian
		w.want, w.mask, w.digits = le.Uint64(line[i*8:]), le.Uint64(mask[i*8:]), le.Uint64(digits[i*8:])
	}
}

// decidingBytes says how much of a line decides its second and zone, given where its seconds and
// its fraction end; 0 if that is not plain.
func decidingBytes(line []byte, secondsEnd, fractionEnd int) (n, zoneAt int) {
	s, rest := parseSuffix(line[secondsEnd:])
	end, next := len(line)-len(rest), byteAt(rest, 0)
	switch {
	case s.zone == zoned && end == fractionEnd+1: // Z
		return end, 0
	case next == '"' || next == ']' || next == ' ' && s.zone == zoned:
		if s.zone == zoned && end-fractionEnd < len(" +0100") && line[fractionEnd] == ' ' {
			return 0, 0 // a short offset counts by what follows it
		}
		return end + 1, 0
	case next == ' ' && end == fractionEnd:
		return end + 1, end
	}
	return 0, 0
}

// leadingValue is where the time begins if only a bracket or its own JSON key stands before it.
func leadingValue(line []byte) int {
	if line[0] == '[' {
		return 1
	}
	if !hasPrefix(line, `{"`) {
		return 0
	}
	keyEnd := 3 + bytes.IndexByte(line[2:], '"')
	for _, colon := range [...]string{`:"`, `: "`} {
		if bytes.HasPrefix(line[keyEnd:], []byte(colon)) && RankOf(line[1:keyEnd]) == TimeKey {
			return keyEnd + len(colon)
		}
	}
	return 0
}
