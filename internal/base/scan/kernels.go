//go:build amd64 || arm64

package scan

// Each kernel needs len(b) >= vectorBytes.

//go:noescape
func asciiPrefixVector(b []byte) int

//go:noescape
func lastNewlineVector(b []byte) int

//go:noescape
func indexEitherVector(b []byte, c, d byte) int

// probesVector tries each position of b, reading up to p.reach bytes past its end.
//
//go:noescape
func probesVector(p *Probes, b []byte) int

// bucketsVector tries each position of b, reading up to t.reach bytes past its end.
//
//go:noescape
func bucketsVector(t *Buckets, b []byte) int
