package scan

import "golang.org/x/sys/cpu"

var hasFieldKernels = cpu.X86.HasPCLMULQDQ

// These kernels need two vectors of input, and return how many positions they wrote.

//go:noescape
func jsonMarksVector(m *JSONMarks, window []byte) int

//go:noescape
func signsVector(s *Signs, b []byte) int
