// Package logs finds the time of a log line, and tells which lines make up one entry.
//
// Three steps keep what may be stored apart from what a call brings. Detect and Parse depend on
// the text alone and yield Stamps: times as written, with no zone or year supplied. A Span sums up
// the Stamps of a block for the index. A Clock then applies one call's Range, zone and the file's
// modification time to either. Everything here is safe for concurrent use, except changing a Span.
package logs

import (
	"bytes"
	"time"

	"github.com/rapidread/rapidread/internal/logs/plain"
)

// ParseBytes is how much of a line Parse looks at. Some JSON loggers write the time last.
const ParseBytes = 8 << 10

// parserVersion is part of every ID. Raise it whenever Parse may answer differently for some line
// or a Span's encoding changes, so that indexes stop trusting the times they stored.
const parserVersion = 1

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

	// unmistakable layouts count at the start of any line, whether or not Detect met them.
	unmistakable = layoutISO | layoutNamed | layoutAccess | layoutKlog
	// unproven layouts count even in a time field only if Detect met them.
	unproven  = layoutShort | layoutNumeric | layoutMonthDay
	epochs    = layoutSeconds | layoutMillis | layoutMicros | layoutNanos
	anyLayout = layoutNanos<<1 - 1
)

// A Format says where and how one file writes its times. It is comparable.
type Format struct {
	layouts layout // those allowed after a prefix, and the mistakable ones allowed at all
	style   style  // what a prefix may hold
	depth   uint8  // the most columns that a prefix may have
	order   order  // of the parts of an all-numeric date
}

// ID identifies the Format and the parser's behaviour under it. It is never 0.
func (f Format) ID() uint32 {
	return parserVersion<<24 | uint32(f.order)<<22 | uint32(f.depth)<<18 | uint32(f.style)<<14 | uint32(f.layouts)
}

// CurrentID reports whether id, which an index has stored, is that of a Format of this parser.
func CurrentID(id uint32) bool { return id>>24 == parserVersion }

// A Stamp is a time as written: a missing zone or year stays missing.
type Stamp struct {
	wall   int64 // the clock in nanoseconds since 1970 as if it were UTC; since New Year if yearless
	offset int16 // minutes east of UTC, if zoned
	zone   zoneKind
	noYear bool // wall counts through a leap year
}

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

// Parse returns the time of a line, given without its terminator.
func (f Format) Parse(line []byte) (Stamp, bool) {
	if line = line[:min(len(line), ParseBytes)]; plain.HasCodes(line) {
		return f.parseColoured(line)
	}
	if s, ok := parseFixedISO(line[f.isoStart(line):]); ok {
		return s, true
	}
	m := f.find(line)
	return m.stamp, m.found()
}

func (f Format) parseColoured(line []byte) (Stamp, bool) {
	var buf [512]byte // most lines need no more
	m := f.find(plain.AppendUncoloured(buf[:0], line))
	return m.stamp, m.found()
}

// A match is a time and what surrounds it.
type match struct {
	stamp  Stamp
	layout layout // for a field, layoutFields and what its value has of unproven
	style  style
	depth  uint8
	text   []byte // the line from the time on
}

func (m match) found() bool { return m.layout != 0 }

// find is the general parser. The line has no colour codes.
func (f Format) find(line []byte) match {
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	text := skipOpeners(line)
	if len(text) == 0 {
		return match{}
	}
	if s, l := f.parseTime(text, f.layouts|unmistakable); l != 0 {
		return match{stamp: s, layout: l, text: text}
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
			if slowQuery := "# Time: "; hasPrefix(b, slowQuery) {
				n = len(slowQuery)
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
