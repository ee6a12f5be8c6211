package tools

// growStack makes the goroutine's stack large enough for a search while it is still shallow. Each
// call has a new goroutine, and doubling its stack several times deep inside a search took a tenth
// of an indexed lookup. The index i keeps the compiler from dropping the frame.
//
//go:noinline
func growStack(i int) byte {
	var frame [16 << 10]byte
	frame[i] = 1
	return frame[len(frame)-1-i]
}
