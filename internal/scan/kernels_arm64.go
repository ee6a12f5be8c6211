package scan

import "bytes"

// NEON is part of every arm64 processor.
const hasVectors = true

// The standard library's count is NEON already.
func countNewlinesVector(b []byte) int { return bytes.Count(b, []byte{'\n'}) }
