package scan

import "bytes"

// NEON is part of every arm64 processor.
const hasVectors = true

// The standard library's count is NEON already.
func countNewlinesVector(b []byte) int { return bytes.Count(b, []byte{'\n'}) }

// NEON has no cheap way from lanes to bits, so lines are counted by searching for each.
func probedLinesVector(*Probes, []byte) (count, done int, open bool) { return 0, 0, false }
