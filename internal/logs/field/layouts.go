package field

import (
	"slices"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A logger writes most of its lines with the same keys in the same order. So a Finder keeps the
// layouts of a few lines that it has read: their text, with a gap for each value. A gap holds none of
// the bytes that the syntax gives a meaning, so in any line that fits a layout the wanted fields lie in
// the same gaps, and nothing has to be parsed. Which layouts are known changes speed only.

const (
	maxLayouts = 8
	// One in learnEvery of the lines that fit no layout gives a new one.
	learnEvery = 8
	// Where lines are too varied, trying layouts only costs time. Each line that fits adds one to a
	// credit, and each other one takes one off. Once that is used up, restLines lines are not tried.
	maxCredit, restLines = 64, 4096
)

// layouts are those of one syntax, the most used first.
type layouts struct {
	known        []*layout
	gaps         *scan.Gaps
	debt, misses int // debt is the used part of the credit
	resting      int
}

type layout struct {
	skeleton scan.Skeleton
	places   []place // of the names that such a line has
	fits     int
}

// A place says in which gap a name's value lies, and how it is spelled.
type place struct {
	name, gap uint8
	kind      Kind // Escaped for any quoted value
}

// find fills in the values that are absent, and reports whether the line fits a layout.
func (s *layouts) find(line []byte, values []Value) bool {
	if s.resting > 0 {
		s.resting--
		return false
	}
	for i, l := range s.known {
		if !l.skeleton.Match(line, s.gaps) {
			continue
		}
		l.fits++
		s.debt = max(s.debt-1, 0)
		if i > 0 && l.fits > s.known[i-1].fits {
			s.known[i-1], s.known[i] = l, s.known[i-1]
		}
		return l.fill(line, s.gaps, values)
	}
	s.misses++
	s.debt++
	if s.debt > maxCredit {
		s.debt, s.resting = 0, restLines
	}
	return false
}

// fill returns false at a value that may be null, since another member could then count.
func (l *layout) fill(line []byte, gaps *scan.Gaps, values []Value) bool {
	for _, p := range l.places {
		v, gap := &values[p.name], gaps[p.gap]
		if v.Kind != Absent {
			continue
		}
		raw, kind := line[gap.Start:gap.End], p.kind
		if kind == Literal && raw[0] == 'n' {
			return false
		}
		if kind == Escaped && !hasBackslash(line, int(gap.Start), int(gap.End)) {
			kind = String
		}
		v.Raw, v.Kind = raw, kind
	}
	return true
}

// hasBackslash looks at line[start:end] a word at a time.
func hasBackslash(line []byte, start, end int) bool {
	for ; end-start >= 8; end -= 8 {
		if firstOf(wordBefore(line, end), '\\') != 0 {
			return true
		}
	}
	return firstOf(wordBefore(line, end)>>(64-8*uint(end-start)), '\\') != 0
}

// wants reports whether the line that find has just turned down should give a layout. That takes
// values which are all still absent, so that those found next are all the line's.
func (s *layouts) wants(values []Value) bool {
	return s.misses >= learnEvery && s.resting == 0 && !slices.ContainsFunc(values, Value.Present)
}

// A gapFinder calls gap for each part of a line that may vary, in order. It returns false if what
// the gaps hold could change how the rest is read.
type gapFinder func(line []byte, gap func(start, end int, kind Kind)) bool

// learn makes the layout of a line in which values have been found, in place of the least used one.
func (s *layouts) learn(line []byte, values []Value, stops scan.Stops, findGaps gapFinder) {
	if s.gaps == nil {
		s.gaps = new(scan.Gaps)
	}
	if len(s.known) < maxLayouts {
		s.known = append(s.known, new(layout))
	}
	s.misses = 0
	for _, l := range s.known {
		l.fits /= 2
	}
	if l := s.known[len(s.known)-1]; !l.learn(line, values, stops, findGaps) {
		l.skeleton.Reset(stops)
	}
}

func (l *layout) learn(line []byte, values []Value, stops scan.Stops, findGaps gapFinder) bool {
	l.skeleton.Reset(stops)
	l.places, l.fits = l.places[:0], 0
	done, present := 0, 0
	ok := findGaps(line, func(start, end int, kind Kind) {
		gap := scan.BareGap
		if kind == Escaped {
			gap = scan.QuotedGap
		}
		index := l.skeleton.Add(line[done:start], gap)
		done = end
		for name, v := range values {
			if v.Present() && startIn(line, v) == start && len(v.Raw) == end-start {
				l.places = append(l.places, place{uint8(name), uint8(index), kind})
			}
		}
	})
	for _, v := range values {
		if v.Present() {
			present++
		}
	}
	return ok && len(values) < 256 && present == len(l.places) && l.skeleton.Add(line[done:], scan.NoGap) >= 0
}

// startIn returns where a value starts that is a slice of line.
func startIn(line []byte, v Value) int { return cap(line) - cap(v.Raw) }

var jsonStops = scan.NewStops(`,:"{}[]\` + " \t\r\n")

// jsonGaps are all strings but keys, and all literals but null.
func jsonGaps(line []byte, gap func(start, end int, kind Kind)) bool {
	for at := 0; at < len(line); {
		switch end := jsonStops.Index(line, at); {
		case line[at] == '\\':
			return false
		case line[at] == '"':
			_, end, _ = parseQuoted(line, at) // it is closed, since the line is balanced
			if after := skipBlanks(line, end); after == len(line) || line[after] != ':' {
				gap(at+1, end-1, Escaped)
			}
			at = end
		case end == at:
			at++
		default:
			if string(line[at:end]) != "null" {
				gap(at, end, Literal)
			}
			at = end
		}
	}
	return true
}

var pairStops = scan.NewStops(`",;|&()[]{}'=` + " \t\r\n")

// pairGaps are the values in double quotes, those of one word, and the words that belong to no pair.
func pairGaps(text []byte, gap func(start, end int, kind Kind)) bool {
	words := func(at, limit int) {
		for ; at < limit; at++ {
			end := pairStops.Index(text, at)
			if end > at && (end == len(text) || text[end] != '=') {
				gap(at, end, String)
			}
			at = end
		}
	}
	done := 0
	for p := Pairs(text); p.Next(); done = p.End {
		words(done, p.Start)
		start := startIn(text, p.Value)
		switch end := start + len(p.Value.Raw); {
		case text[start-1] == '"' && p.End == end+1:
			gap(start, end, Escaped)
		case text[start-1] != '=' || start == end:
		case text[start] == '\'': // an apostrophe in a later gap would close it
			return false
		case pairStops.Index(text, start) == end:
			gap(start, end, String)
		}
	}
	words(done, len(text))
	return true
}
