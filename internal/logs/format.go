// Package logs reads single lines of a log: their times, levels and headers, and the shapes of stack
// traces. Package entry puts lines together.
//
// Three steps keep what may be stored apart from what a call brings. Detect and Locate depend on
// the text alone and yield Stamps: times as written, with no zone or year supplied. A Span sums up
// the Stamps of a block for the index. A Clock then applies one call's Range, zone and the file's
// modification time to either. Everything here is safe for concurrent use, except changing a Span.
package logs

import (
	"bytes"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/logs/plain"
)

// ParseBytes is how much of a line is searched for its time, unless the line is a JSON object.
const ParseBytes = 8 << 10

// parserVersion is part of every ID. Raise it whenever Parse may answer differently for some line
// or a Span's encoding changes, so that indexes stop trusting the times they stored.
const parserVersion = 2

// A layout is a way to write a time, or a set of such ways.
type layout uint16

const (
	layoutISO      layout = 1 << iota // 2026-03-01T14:05:00, 2026/3/1 14:05:00
	layoutNamed                       // Mar  1 14:05:00, Sun, 01 Mar 2026 14:05:00
	layoutAccess                      // 01/Mar/2026:14:05:00
	layoutKlog                        // I0301 14:05:00.000000
	layoutFields                      // a JSON or logfmt time field
	layoutCompact                     // 20260301-14:05:00, 20260301140500
	layoutShort                       // 260301 140500
	layoutNumeric                     // 01/03/2026 14:05:00, 26/03/01 14:05:00
	layoutMonthDay                    // 03-01 14:05:00
	layoutSeconds                     // since the epoch, as are the next three
	layoutMillis
	layoutMicros
	layoutNanos
	layoutClock // 14:05:00, with no date

	// unmistakable layouts count at the start of any line, whether or not Detect met them.
	unmistakable = layoutISO | layoutNamed | layoutAccess | layoutKlog
	// unproven layouts count even in a time field only if Detect met them.
	unproven = layoutShort | layoutNumeric | layoutMonthDay
	// ordered layouts can be read only once the order of day and month is known.
	ordered   = layoutNumeric | layoutMonthDay
	epochs    = layoutSeconds | layoutMillis | layoutMicros | layoutNanos
	anyLayout = layoutNanos<<1 - 1
)

// A Format lists the doubtful ways of writing a time that the head of a file vouches for, such as
// a bare number at the start of each line. A line whose time is beyond doubt has it under every
// Format, the zero one included, so a file may change its ways at any line. It is comparable.
type Format struct {
	layouts layout   // those allowed after a prefix, and the mistakable ones allowed at all
	style   style    // what a prefix may hold
	depth   uint8    // the most columns that a prefix may have
	order   order    // of the parts of an all-numeric date
	dates   DateKind // the dates that order holds for, if any
}

// ID identifies the Format and the parser's behaviour under it. It is never 0.
func (f Format) ID() uint32 {
	return uint32(f.dates)<<28 | parserVersion<<24 |
		uint32(f.order)<<22 | uint32(f.depth)<<18 | uint32(f.style)<<14 | uint32(f.layouts)
}

// CurrentID reports whether id, which an index has stored, is that of a Format of this parser.
func CurrentID(id uint32) bool { return id>>24&0xf == parserVersion }

// A Stamp is a time as written: a missing zone or year stays missing.
//
// A Stamp and a Place are passed on several times for each line. The compiler keeps a struct in
// registers only if it has at most four fields and 32 bytes, and a summary is much slower otherwise.
type Stamp struct {
	wall   int64 // the clock in nanoseconds since 1970 as if it were UTC; since New Year if yearless
	offset int16 // minutes east of UTC, if zoned
	zone   zoneKind
	lacks  lack
}

// A lack is a set of things that a Stamp leaves open.
type lack uint8

const (
	// lacksOrder holds the DateKind of a date whose order of day and month is not known. wall is one reading.
	lacksOrder lack = 0x0f
	lacksYear  lack = 0x10 // wall counts through a leap year
	lacksDate  lack = 0x20 // a clock alone, for which wall counts from midnight
)

// NoDate reports whether s is a clock alone, which Clock.OnDay has to complete.
func (s Stamp) NoDate() bool { return s.lacks&lacksDate != 0 }

// NoYear reports whether s was written with a day and month but no year, as syslog does.
func (s Stamp) NoYear() bool { return s.lacks&lacksYear != 0 }

// Unordered returns the kind of s's date if its order is still to be found by a DateSurvey, or 0.
func (s Stamp) Unordered() DateKind { return DateKind(s.lacks & lacksOrder) }

// InUTC returns s with UTC for its zone, if it names none.
func (s Stamp) InUTC() Stamp {
	if s.zone == unzoned {
		s.zone = zoned
	}
	return s
}

// Sub returns how much later s's clock reads than t's.
func (s Stamp) Sub(t Stamp) time.Duration { return time.Duration(s.wall - t.wall) }

// A zoneKind says how a Stamp relates to an instant. A Span holds a set of them.
type zoneKind uint8

const (
	unzoned zoneKind = 1 << iota // a clock without a zone
	zoned                        // a clock and its offset
	instant                      // an epoch number: no clock at all
)

const (
	second = int64(time.Second)
	minute = int64(time.Minute)
	day    = 24 * int64(time.Hour)
)

// A Place is a time and where it stands in a line.
type Place struct {
	Stamp      Stamp
	Start, End int32
	InField    bool // it is the value of a JSON member or of a key=value pair
}

// Parse returns the time of a line, given without its terminator.
func (f Format) Parse(line []byte) (Stamp, bool) {
	if plain.HasCodes(line) {
		buf := lineBuffers.Get().(*[]byte)
		defer lineBuffers.Put(buf)
		*buf = plain.AppendUncoloured((*buf)[:0], line[:min(len(line), ParseBytes)])
		line = *buf
	}
	p, ok := f.Locate(line)
	return p.Stamp, ok
}

var lineBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Locate finds the time of a line that has no colour codes.
func (f Format) Locate(line []byte) (Place, bool) {
	if p := LocateISO(line); p.End > 0 {
		return p, true
	}
	if byteAt(line, 0) != '{' {
		line = line[:min(len(line), ParseBytes)]
	}
	m := f.locate(line)
	return f.place(line, m), m.found()
}

// LocateISO finds the time that every Format reads alike: an ISO time at the start of a line, after a
// bracket, or as an object's first member. Without one, End is 0.
func LocateISO(line []byte) Place {
	start := isoStart(line)
	if s, n := parseFixedISO(line[start:]); n > 0 {
		return Place{Stamp: s, Start: int32(start), End: int32(start + n), InField: start > 1}
	}
	return Place{}
}

// place describes a match, whose text is a part of line.
func (f Format) place(line []byte, m match) Place {
	if !m.found() {
		return Place{}
	}
	if m.layout&ordered != 0 {
		if kind := dateKindOf(m); kind != f.dates {
			m.stamp.lacks |= lack(kind)
		}
	}
	start := cap(line) - cap(m.text)
	return Place{Stamp: m.stamp, Start: int32(start), End: int32(start + m.length), InField: m.layout&layoutFields != 0}
}

// locate is the general parser.
func (f Format) locate(line []byte) match {
	if m := f.find(line); m.found() {
		return m
	}
	return f.findEvident(line)
}

// A match is a time and what surrounds it.
type match struct {
	stamp  Stamp
	text   []byte // the line from the time on
	length int    // of the time
	layout layout // for a field, layoutFields and what its value has of unproven
	style  style
	depth  uint8
}

func (m match) found() bool { return m.layout != 0 }

// find looks for a time in the ways that f vouches for.
func (f Format) find(line []byte) match {
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	text := skipOpeners(line)
	if len(text) == 0 {
		return match{}
	}
	if m := findAccessTime(line); m.found() {
		return m
	}
	if m := f.parseTime(text, f.layouts|unmistakable); m.found() {
		return m
	}
	if m := f.parseFields(text); m.found() {
		// Where the sample had no such lines, this one may be a dumped payload.
		if f.layouts&layoutFields != 0 || looksLikeEvent(text) {
			return m
		}
	}
	if f.style == 0 {
		return match{}
	}
	return f.findAfterPrefix(line)
}

const slowQueryOpener = "# Time: "

// skipOpeners passes what may stand before a time without being a prefix of its own.
func skipOpeners(b []byte) []byte {
	for len(b) > 0 {
		n := 0
		switch b[0] {
		case '[', '(', '"', 0:
			n = 1
		case '<':
			n = priorityLen(b)
		case '#':
			for _, opener := range [...]string{slowQueryOpener, "####"} { // the latter is WebLogic's
				if hasPrefix(b, opener) {
					n = len(opener)
				}
			}
		}
		if n == 0 {
			break
		}
		b = b[n:]
	}
	return b
}

// priorityLen measures syslog's "<34>" or "<34>1 ", or else a lone "<".
func priorityLen(b []byte) int {
	n := 1 + digitRun(b[1:])
	switch {
	case hasPrefix(b[n:], ">1 "):
		return n + 3
	case hasPrefix(b[n:], ">"):
		return n + 1
	}
	return 1
}
