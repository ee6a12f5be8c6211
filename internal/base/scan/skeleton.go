package scan

// A Skeleton is what many lines of a log have in common: fixed text, with gaps in which they differ.
// Matching a line against one takes a few instructions for each gap, and finds where the gaps lie.
// It belongs to one goroutine.
type Skeleton struct {
	// The assembly kernel knows the order and sizes of these fields.
	stops Stops
	count int
	parts [maxParts]part
}

// A part is some fixed text and the gap after it.
type part struct {
	text   [vectorBytes]byte
	mask   uint32 // a bit for each byte of the text
	length uint16
	gap    Gap
	// Many gaps nearly always have one width, as a time does. While steady is positive, the kernel
	// only checks that width, so that the next part need not wait for the search for the gap's end.
	width, steady int64 //nolint:unused // only the kernel uses width
	_             [8]byte
}

// A Gap says where the varying text after some fixed text ends.
type Gap uint8

// The kinds of gap.
const (
	NoGap     Gap = iota
	QuotedGap     // ends before the next double quote that no backslash escapes
	BareGap       // has at least one byte, and ends before the first of the Stops or with the line
)

const (
	maxParts = 96
	// widthPenalty is taken off steady when a gap's width changes. When it stays, steady gains one.
	widthPenalty = 6
	// maxSkeletonLine is the longest line that can match.
	maxSkeletonLine = 1 << 15
)

// Stops is a set of ASCII bytes. It has a bit for each high half of a byte, at the index of the low half.
type Stops [16]byte

// NewStops returns the set of those bytes.
func NewStops(set string) (s Stops) {
	for _, c := range []byte(set) {
		s[c&15] |= 1 << (c >> 4)
	}
	return s
}

// Index returns the position of the first byte of b, from at on, that is in the set, or len(b).
func (s *Stops) Index(b []byte, at int) int {
	for at < len(b) && s[b[at]&15]>>(b[at]>>4)&1 == 0 {
		at++
	}
	return at
}

// Gaps holds where the gap of each part of a Skeleton starts and ends in a line.
// It is longer than need be, so that any byte can index it without a check.
type Gaps [256]struct{ Start, End uint16 }

// Reset makes the Skeleton that of an empty line.
func (s *Skeleton) Reset(stops Stops) { s.stops, s.count = stops, 0 }

// Add appends fixed text and a gap. The text before a QuotedGap ends with the opening quote. It returns
// the gap's index in Gaps, or -1 if the Skeleton is full.
func (s *Skeleton) Add(text []byte, gap Gap) int {
	for ; s.count < maxParts; s.count++ {
		p := &s.parts[s.count]
		n := copy(p.text[:], text)
		p.mask, p.length, p.gap, p.steady = 1<<n-1, uint16(n), NoGap, 4*widthPenalty
		text = text[n:]
		if len(text) == 0 {
			p.gap = gap
			s.count++
			return s.count - 1
		}
	}
	return -1
}

// Match reports whether all of line has this skeleton, and then fills in gaps.
func (s *Skeleton) Match(line []byte, gaps *Gaps) bool {
	if len(line) > maxSkeletonLine || s.count == 0 {
		return false
	}
	if hasFieldKernels && vectorized && cap(line)-len(line) >= 2*vectorBytes {
		return skeletonVector(s, line, gaps)
	}
	return s.matchPortable(line, gaps)
}

func (s *Skeleton) matchPortable(line []byte, gaps *Gaps) bool {
	at := 0
	for i := range s.count {
		p := &s.parts[i]
		start := at + int(p.length)
		if start > len(line) || string(line[at:start]) != string(p.text[:p.length]) {
			return false
		}
		switch at = start; p.gap {
		case NoGap:
		case QuotedGap:
			at = closingQuote(line, start)
		case BareGap:
			at = s.stops.Index(line, start)
		}
		if at < 0 || at == start && p.gap == BareGap {
			return false
		}
		gaps[i].Start, gaps[i].End = uint16(start), uint16(at)
	}
	return at == len(line)
}

// closingQuote returns the position of the first double quote, from at on, that is not escaped, or -1.
func closingQuote(b []byte, at int) int {
	for ; at < len(b); at += len(`\"`) {
		i := IndexEither(b[at:], '"', '\\')
		if i < 0 {
			break
		}
		at += i
		if b[at] == '"' {
			return at
		}
	}
	return -1
}
