//go:build amd64 || arm64

package scan

// addGramsVector adds the grams of the first positions whose 7-gram fits in text, and returns
// how many positions that was.
func addGramsVector(s *Signature, text []byte) int {
	// A step reads 16 bytes for its 8 positions, and short texts don't repay the set-up.
	if !vectorized || len(text) < 64 {
		return 0
	}
	steps := (len(text) - 8) / 8
	gramStepsVector(s, &text[0], steps)
	return steps * 8
}

//go:noescape
func gramStepsVector(s *Signature, text *byte, steps int)
