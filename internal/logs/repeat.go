package logs

import (
	"bytes"
	"encoding/binary"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A log large enough to index writes many lines a second, and a Span counts whole seconds. So
// a line need not be parsed that begins as an earlier one did, apart from the digits of the
// fraction: a few word comparisons show that it would add nothing.

// A LastSecond remembers the latest ISO time at the start of a plain line and of a JSON line.
type LastSecond struct {
	// heads test the first bytes of a line, through all that decided its second and its zone. They
	// have room for `{"@timestamp":"2026-03-01T14:05:00.000000+01:00"`.
	heads scan.Heads
	times [len(scan.Heads{})]leadingTime
}

type leadingTime struct {
	end int // 0 if none is remembered
	// zoneAt, if not 0, is where a zone might have stood and did not. What stands there instead,
	// such as a level, varies.
	zoneAt int
}

// NewLastSecond returns a LastSecond that remembers nothing.
func NewLastSecond() *LastSecond { return &LastSecond{heads: scan.Heads{{Stop: 1}, {Stop: 1}}} }

// Repeats reports whether a line begins with the time last remembered, to the second, and where that
// ends. That says nothing of a line with colour codes, which could hide a zone.
func (l *LastSecond) Repeats(line []byte) (end int, ok bool) {
	if len(line) < scan.HeadBytes {
		return 0, false
	}
	i := l.heads.IndexOf(line[0])
	last := l.times[i]
	if last.end == 0 || !l.heads[i].Begins((*[scan.HeadBytes]byte)(line)) {
		return 0, false
	}
	if last.zoneAt == 0 {
		return last.end, true
	}
	s, _ := parseSuffix(line[last.zoneAt:])
	return last.end, s == suffix{zone: unzoned}
}

// levelMask covers a level between two spaces, or its first six bytes.
const levelMask = 1<<48 - 1

// levelWords holds the common levels. Where it has none, no word that leads there is equal.
var levelWords = func() (words scan.Words) {
	for i := range words {
		words[i] = uint64(i+1) << 8
	}
	for _, word := range []string{" INFO ", " DEBUG", " WARN ", " ERROR", " TRACE"} {
		words[word[1]%32] = binary.LittleEndian.Uint64([]byte(word + "\x00\x00"))
	}
	return words
}()

// SkipRepeats passes the lines of text, from the one at start on, for which Repeats holds and that
// are JSON or have a common level straight after the time. ends are the positions of their newlines,
// and it returns how many it has passed. Any colour code in such a line comes too late to matter.
func (l *LastSecond) SkipRepeats(text []byte, start int, ends []uint16) int {
	return l.heads.Skip(text, start, ends, &levelWords)
}

// Remember notes a line that has a time, and no colour codes.
func (l *LastSecond) Remember(line []byte) {
	if len(line) < scan.HeadBytes {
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
	if fixed == 0 || fixed > scan.HeadBytes {
		return
	}
	i, timeEnd := l.heads.IndexOf(line[0]), start+length
	l.times[i] = leadingTime{end: timeEnd, zoneAt: zoneAt}
	h := &l.heads[i]
	*h = scan.Head{Want: [scan.HeadBytes]byte(line)}
	for at := range fixed {
		h.Mask[at] = 0xff
	}
	for at := fraction; at < end; at++ {
		h.Mask[at], h.Add[at] = 0xf0, 6
	}
	if line[0] != '{' {
		if byteAt(line, timeEnd) == ']' && fixed > timeEnd {
			timeEnd++
		}
		h.WordAt, h.WordMask = uint64(min(timeEnd, scan.HeadBytes)), levelMask
	}
	// A level in capitals is no zone, so where one stands in a zone's place there is nothing to parse.
	if zoneAt != 0 && (zoneAt != start+length || line[0] == '{') {
		h.Stop = 1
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
