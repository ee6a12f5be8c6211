package scan

// SignsWindow is the most text that one call of Signs.In takes.
const SignsWindow = 1024

// Signs finds the equals signs of key=value pairs. One list for a line is several times cheaper
// than a call of bytes.IndexByte for each pair.
type Signs struct {
	// The assembly kernel knows the order and sizes of these fields.
	keys keyFilter
	// The kernel writes positions in batches, so it needs room past the last one.
	positions [SignsWindow + 16]uint16
}

// Want lets In leave out the signs that follow none of these keys.
func (s *Signs) Want(keys []string) { s.keys = newKeyFilter(keys) }

// In returns the positions of equals signs in the first SignsWindow bytes of b, valid until the
// next call. Among them are all that follow a wanted key, or come before a quote or an opening
// bracket, either of which may begin a value with spaces in it.
func (s *Signs) In(b []byte) []uint16 {
	b = b[:min(len(b), SignsWindow)]
	if hasFieldKernels && vectorized && len(b) >= 2*vectorBytes {
		return s.positions[:signsVector(s, b)]
	}
	return appendPositions(s.positions[:0], b, '=')
}
