package logs

import (
	"bytes"
	"cmp"
	"math/bits"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// SampleBytes is how much of a text's head Detect looks at.
const SampleBytes = 64 << 10

const (
	// patience is how many lines without a time get the full search. Later ones are tried only at
	// their start, which is enough to get past a long banner and keeps source code cheap.
	patience = 64
	// clearTimes at the start of lines make a log, however much else it holds.
	clearTimes = 16
)

// ErrNoTimes is the failure for a text without times.
var ErrNoTimes = fault.New(fault.Time,
	"no timestamps found; leave out since, until and order \"time\", search for the date as text, or give time_format or time_field")

// Detect works out which doubtful times the first SampleBytes of a text vouch for. It fails with
// ErrNoTimes if they are not a log's. If the order of day and month is unclear, it returns an error
// that says so together with a Format that leaves the order open.
func Detect(head []byte) (Format, error) {
	var s survey
	for line := range bytes.Lines(head[:min(len(head), SampleBytes)]) {
		s.add(uncoloured(bytes.TrimRight(line, "\r\n")))
	}
	return s.conclude()
}

// permissive reads every time that any file could vouch for.
var permissive = Format{layouts: anyLayout, style: anyStyle, depth: maxDepth}

// A survey counts what a permissive parser finds in a sample.
type survey struct {
	lines, unindented int // blank ones aside
	times             int
	leading           [16]tally // by the bit of their layout
	prefixed          [16]tally
	styles            [anyStyle + 1]tally
	inFields          layout
	dates             dateEvidence
}

// A tally counts the lines with one kind of time.
type tally struct {
	count  int
	opens  bool  // the sample's first line is one of them
	depth  uint8 // of the longest prefix
	last   int64 // the latest one's clock
	steady int   // how many came within a week of the one before
	// The number of the latest one's line, how many lines in a row end with it, and the most in a row.
	line, run, longestRun int
}

func (t *tally) add(m match, line int) {
	if line != t.line+1 {
		t.run = 0
	}
	t.line, t.run = line, t.run+1
	t.longestRun = max(t.longestRun, t.run)
	if gap := m.stamp.wall - t.last; t.count > 0 && max(gap, -gap) < 7*day {
		t.steady++
	}
	t.count++
	t.opens = t.opens || line == 1
	t.depth, t.last = max(t.depth, m.depth), m.stamp.wall
}

func (s *survey) add(line []byte) {
	text := skipBlanks(line)
	if len(text) == 0 {
		return
	}
	s.lines++
	if len(text) == len(line) {
		s.unindented++
	}
	start := isoStart(line)
	if stamp, n := parseFixedISO(line[start:]); n > 0 {
		s.record(match{stamp: stamp, layout: cmp.Or(when(start > 1, layoutFields), layoutISO)})
		return
	}
	f := permissive
	if s.times == 0 && s.lines > patience {
		if len(text) < len(line) {
			return
		}
		f.style = 0
	}
	if !mayHoldTime(text) {
		return
	}
	m := f.findInAnyOrder(line)
	if !m.found() {
		m = findClock(line)
	} else if hasPrefix(line, slowQueryOpener) {
		m.layout = layoutISO // no other text begins so, however the time is written
	}
	if !m.found() || m.layout&epochs != 0 && bytes.IndexFunc(m.text, isWordRune) < 0 {
		return // a column of bare numbers is no log
	}
	s.record(m)
}

func isWordRune(r rune) bool { return r > 0x7f || isLetter(byte(r)) }

// mayHoldTime is a quick test that most source code fails: every date has six digits or more.
func mayHoldTime(text []byte) bool {
	if len(text) > 2 && (text[1] == ':' || text[2] == ':') && isDigit(text[0]) {
		return true // 2:05PM
	}
	digits := 0
	for _, c := range text {
		if isDigit(c) {
			digits++
			if digits == 6 {
				return true
			}
		}
	}
	return false
}

func (f Format) findInAnyOrder(line []byte) match {
	var best match
	for o := range order(orders) {
		f.order = o
		// A date that fails in one order may let the search run on to a quoted one.
		if m := f.find(line); m.found() && (!best.found() || len(m.text) > len(best.text)) {
			best = m
		}
		if best.found() && (best.style == 0 || best.layout == layoutAccess) || !hasNumericDate(line) {
			break
		}
	}
	return best
}

// hasNumericDate is false if no order of day and month can change how line is read.
func hasNumericDate(line []byte) bool {
	line = line[:min(len(line), ParseBytes)]
	for i := 1; i+1 < len(line); i++ {
		if line[i]-'-' < 3 && isDigit(line[i-1]) && isDigit(line[i+1]) { // one of - . /
			return true
		}
	}
	return false
}

func (s *survey) record(m match) {
	s.times++
	bit := bits.TrailingZeros16(uint16(m.layout))
	if m.layout&ordered != 0 {
		s.dates.add(m)
	}
	if m.layout&layoutFields != 0 {
		s.inFields |= m.layout
	}
	if m.style == 0 {
		s.leading[bit].add(m, s.lines)
		return
	}
	s.prefixed[bit].add(m, s.lines)
	if m.layout == layoutAccess {
		m.style = styleTagged // whatever the host and the user are called
	}
	s.styles[m.style].add(m, s.lines)
}

func (s *survey) conclude() (Format, error) {
	var f Format
	leading := 0
	for bit, t := range s.leading {
		if l := layout(1) << bit; s.believes(l, t) {
			leading += t.count
			f.layouts |= l &^ (unmistakable | layoutClock)
		}
	}
	s.allowPrefixes(&f, leading)
	if leading == 0 && f.style == 0 {
		return Format{}, ErrNoTimes
	}
	if f.layouts&layoutFields != 0 {
		f.layouts |= s.inFields
	}
	if f.layouts&ordered == 0 {
		return f, nil
	}
	o, err := s.dates.decide()
	if err != nil {
		return f, err
	}
	f.order, f.dates = o, dateKindOf(s.dates.example)
	return f, nil
}

// believes reports whether the times of layout l at the start of lines are really the lines' own.
func (s *survey) believes(l layout, t tally) bool {
	switch {
	case t.count == 0:
		return false
	case l&(unmistakable|layoutFields|layoutClock) != 0:
		return t.opens || t.count >= clearTimes || s.times*4 >= s.unindented
	}
	return s.plausible(l, t) && (t.count >= clearTimes || s.common(t, s.unindented))
}

// plausible rejects layouts that other times outnumber, and numbers that jump about as ids do.
func (s *survey) plausible(l layout, t tally) bool {
	if l&(unmistakable|layoutFields) != 0 {
		return true
	}
	if l&(epochs|layoutShort) != 0 && t.steady*2 < t.count {
		return false
	}
	return t.longestRun >= clearTimes || t.opens && t.count*4 >= s.times || t.count*2 > s.times
}

// common reports whether t is too large a share of lines to be examples in a document.
func (s *survey) common(t tally, lines int) bool {
	return t.count*2 >= lines || t.opens && t.count*8 >= lines
}

// allowPrefixes admits the prefixes that the sample vouches for. Beside lines that begin with
// their time, a wordy prefix is more likely a continuation line, so it has to outnumber them.
func (s *survey) allowPrefixes(f *Format, leading int) {
	var layouts layout
	var all tally
	for bit, t := range s.prefixed {
		if l := layout(1) << bit; t.count > 0 && s.plausible(l, t) {
			layouts |= l
			all.count += t.count
			all.opens = all.opens || t.opens
		}
	}
	if leading == 0 && all.count < 2*clearTimes && !s.common(all, s.unindented) || all.count*8 < leading {
		return
	}
	for i, t := range s.styles {
		if st := style(i); t.count > 0 && s.vouchesFor(st, t, leading) {
			f.style |= st
			f.depth = max(f.depth, t.depth)
		}
	}
	if f.style == 0 || layouts == 0 {
		f.style, f.depth = 0, 0
		return
	}
	f.layouts |= layouts
	if layouts&layoutAccess != 0 {
		f.style, f.depth = f.style|styleWorded, maxDepth
	}
}

func (s *survey) vouchesFor(st style, t tally, leading int) bool {
	switch {
	case st == styleTagged:
		return true
	case st&styleIndented != 0:
		return t.count*2 > s.times && s.common(t, s.lines)
	}
	return t.opens || t.longestRun >= clearTimes || leading == 0 && t.count > s.styles[styleTagged].count
}
