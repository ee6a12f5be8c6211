package scan

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// countNewlinesVector needs a length that is a positive multiple of four vectors.
//
//go:noescape
func countNewlinesVector(b []byte) int

// probedLinesVector counts the lines that end in b[:done] and have a position that passes.
// open says that the line which goes on from there has one too.
func probedLinesVector(p *Probes, b []byte) (count, done int, open bool) {
	if done = len(b) &^ (2*vectorBytes - 1); done > 0 {
		count, open = probedLinesAVX2(p, b[:done])
	}
	return count, done, open
}

//go:noescape
func probedLinesAVX2(p *Probes, b []byte) (count int, open bool)
