package scan

// Nibbles says which of eight buckets accept a byte: those whose bit is set in the entries
// for both its halves. Sixteen entries are what one vector shuffle can look up.
type Nibbles struct{ low, high [16]byte }

// Add makes the buckets accept c, and with it any byte made of halves they already accept.
func (n *Nibbles) Add(c, buckets byte) {
	n.low[c&15] |= buckets
	n.high[c>>4] |= buckets
}

// Buckets looks for many strings at once, by the method known as Teddy. It finds the
// positions i at which some bucket accepts b[i+offset] in every slot. Set every slot before use.
type Buckets struct {
	nibbles [Slots]Nibbles
	offsets [Slots]int
	reach   int              // the greatest offset
	accepts [Slots][256]byte // nibbles, multiplied out
}

// Set makes a slot test the byte at offset against n.
func (t *Buckets) Set(slot, offset int, n *Nibbles) {
	t.offsets[slot], t.nibbles[slot] = offset, *n
	t.reach = greatest(&t.offsets)
	for c := range 256 {
		t.accepts[slot][c] = n.low[c&15] & n.high[c>>4]
	}
}

// Index returns the first position that some buckets accept, and those buckets, or -1.
// A slot that lies past the end of b passes, since a bucket's string may end before it.
func (t *Buckets) Index(b []byte) (index int, buckets byte) {
	n := max(len(b)-t.reach, 0)
	var i int
	if vectorized && n >= vectorBytes {
		i = bucketsVector(t, b[:n])
	} else {
		i = t.indexPortable(b, n)
	}
	if i < 0 {
		i = n
	}
	for ; i < len(b); i++ {
		if buckets := t.accepting(b[i:]); buckets != 0 {
			return i, buckets
		}
	}
	return -1, 0
}

func (t *Buckets) indexPortable(b []byte, n int) int {
	if n == 0 {
		return -1
	}
	b0, b1, b2, b3 := b[t.offsets[0]:][:n], b[t.offsets[1]:][:n], b[t.offsets[2]:][:n], b[t.offsets[3]:][:n]
	for i := range b0 {
		if t.accepts[0][b0[i]]&t.accepts[1][b1[i]]&t.accepts[2][b2[i]]&t.accepts[3][b3[i]] != 0 {
			return i
		}
	}
	return -1
}

func (t *Buckets) accepting(b []byte) byte {
	buckets := byte(0xff)
	for slot := range Slots {
		if offset := t.offsets[slot]; offset < len(b) {
			buckets &= t.accepts[slot][b[offset]]
		}
	}
	return buckets
}
