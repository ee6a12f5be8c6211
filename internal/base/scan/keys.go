package scan

// A keyFilter lets a kernel pass over most keys that are not wanted, by the low halves of their
// last three bytes. Keys are dealt into eight buckets. For each place from the end and each half
// byte, a table has a bit for every bucket that it rules out. The zero keyFilter rules out nothing.
type keyFilter [3][16]byte

func newKeyFilter(keys []string) (f keyFilter) {
	for place := range f {
		for half := range f[place] {
			f[place][half] = 0xff
			for i, key := range keys {
				if place >= len(key) || int(key[len(key)-1-place]&15) == half {
					f[place][half] &^= 1 << (i % 8)
				}
			}
		}
	}
	return f
}
