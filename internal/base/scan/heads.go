package scan

// HeadBytes is how much of a line a Head tests.
const HeadBytes = 48

// A Head is a test for the start of a line. The zero Head passes every line.
type Head struct {
	// The bits in Mask must be those of Want, both before and after Add is added. So a byte with Want
	// '0', Mask 0xf0 and Add 6 must be a digit. Add is 0 where Mask is.
	Want, Mask, Add [HeadBytes]byte
	// Heads.Skip also requires that the bits in WordMask, of the eight bytes at WordAt, are those of
	// one of its words. WordAt is at most HeadBytes.
	WordAt, WordMask uint64
	// Stop is 0 unless Heads.Skip may pass no line.
	Stop uint64
}

// Begins reports whether a line begins as h says.
func (h *Head) Begins(line *[HeadBytes]byte) bool {
	return h.diff(line, 0)|h.diff(line, 8)|h.diff(line, 16)|h.diff(line, 24)|h.diff(line, 32)|h.diff(line, 40) == 0
}

func (h *Head) diff(line *[HeadBytes]byte, at int) uint64 {
	got, want := word(line[:], at), word(h.Want[:], at)
	return (got ^ want | (got + word(h.Add[:], at) ^ want)) & word(h.Mask[:], at)
}

// Heads holds the Head for lines that do not begin with a brace, and the one for those that do.
type Heads [2]Head

// IndexOf returns the index of the Head for a line that begins with first.
func (*Heads) IndexOf(first byte) int {
	if first == '{' {
		return 1
	}
	return 0
}

// Words holds each word, in little-endian order, at its second byte modulo 32.
type Words [32]uint64

// Skip passes the lines of text, from the one at start on, that pass their Head and have HeadBytes+8
// bytes or more. ends are the positions of their newlines, and it returns how many it has passed.
// Which Head and which word a line has takes no branch.
func (hs *Heads) Skip(text []byte, start int, ends []uint16, words *Words) int {
	if hasFieldKernels && vectorized {
		return skipHeadsVector(hs, text, start, ends, words)
	}
	for i, end := range ends {
		if int(end)-start < HeadBytes+8 {
			return i
		}
		line := (*[HeadBytes + 8]byte)(text[start:])
		h := &hs[hs.IndexOf(line[0])&1]
		got := word(line[:], int(min(h.WordAt, HeadBytes)))
		if (got^words[got>>8%32])&h.WordMask|h.Stop != 0 || !h.Begins((*[HeadBytes]byte)(line[:])) {
			return i
		}
		start = int(end) + 1
	}
	return len(ends)
}
