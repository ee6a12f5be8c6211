//go:build !amd64 && !arm64

package scan

// With hasVectors false, nothing calls the functions below.
const hasVectors = false

const noKernels = "scan: no vector kernels on this architecture"

func countNewlinesVector([]byte) int                     { panic(noKernels) }
func asciiPrefixVector([]byte) int                       { panic(noKernels) }
func lastNewlineVector([]byte) int                       { panic(noKernels) }
func probesVector(*Probes, []byte) int                   { panic(noKernels) }
func bucketsVector(*Buckets, []byte) int                 { panic(noKernels) }
func indexEitherVector([]byte, byte, byte) int           { panic(noKernels) }
func probedLinesVector(*Probes, []byte) (int, int, bool) { panic(noKernels) }
