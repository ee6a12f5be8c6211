package scan

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// countNewlinesVector needs a length that is a positive multiple of four vectors.
//
//go:noescape
func countNewlinesVector(b []byte) int
