package scan

import "golang.org/x/sys/cpu"

var hasFieldKernels = cpu.X86.HasPCLMULQDQ

// These kernels need two vectors of input, and return how many positions they wrote.

//go:noescape
func jsonMarksVector(m *JSONMarks, window []byte) int

//go:noescape
func signsVector(s *Signs, b []byte) int

//go:noescape
func newlinesVector(n *Newlines, b []byte) int

// skipHeadsVector needs ends that lie in text.
//
//go:noescape
func skipHeadsVector(hs *Heads, text []byte, start int, ends []uint16, words *Words) int

// skeletonVector needs a skeleton with a part, and room for two vectors past the line.
//
//go:noescape
func skeletonVector(s *Skeleton, line []byte, gaps *Gaps) bool
