package scan

// ClassBlock is the unit in which Classes reads text.
const ClassBlock = 64

// Classes sorts bytes into a set and a subset of it, and marks where a text has them. It has an
// AVX2 kernel and a portable one.
type Classes struct {
	nibbles Nibbles     // the last bucket is the subset
	table   [256]uint32 // bit 0 for the set, bit 8 for the subset
}

// NewClasses takes ASCII bytes. Those of the subset must all have the same high four bits, as
// the digits do, and no others of the set may have those.
func NewClasses(set, subset string) *Classes {
	c, buckets := &Classes{}, map[byte]byte{subset[0] >> 4: 0x80}
	for _, b := range []byte(set + subset) {
		if buckets[b>>4] == 0 {
			buckets[b>>4] = 1 << (len(buckets) - 1)
		}
		c.nibbles.Add(b, buckets[b>>4])
		c.table[b] = 1 | uint32(buckets[b>>4]>>7)<<8
	}
	return c
}

// Mark sets bit i%8 of inSet[i/8] if text[i] is in the set and clears it if not, and likewise for
// inSubset. The length of text is a positive multiple of ClassBlock.
func (c *Classes) Mark(text, inSet, inSubset []byte) {
	inSet, inSubset = inSet[:len(text)/8], inSubset[:len(text)/8]
	if vectorized && hasClassKernel {
		markClassesVector(&c.nibbles, text, &inSet[0], &inSubset[0])
		return
	}
	for i := range inSet {
		b, t := text[8*i:8*i+8], &c.table
		eight := t[b[0]] | t[b[1]]<<1 | t[b[2]]<<2 | t[b[3]]<<3 | t[b[4]]<<4 | t[b[5]]<<5 | t[b[6]]<<6 | t[b[7]]<<7
		inSet[i], inSubset[i] = byte(eight), byte(eight>>8)
	}
}
