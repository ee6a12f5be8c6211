// Package limits names, in one place, the sizes past which a call is refused.
package limits

// Past each of these a call fails at once with too_large.
const (
	RequestBytes   = 4 << 20
	QueryBytes     = 16 << 10
	Terms          = 100
	ContextLines   = 1000
	GlobExpansions = 1000
	Paths          = 1000

	// DecodedBytes bounds a compressed file's text. Past BombFloorBytes the text may also be
	// at most BombRatio times the stored size.
	DecodedBytes   = 64 << 30
	BombFloorBytes = 1 << 30
	BombRatio      = 500

	// An archive has those limits too, on the sum over all inside it, and these.
	ArchiveMembers = 100_000
	ArchiveDepth   = 2
)

// MultilineBytes is the longest span of a multiline match, from the start of its first line.
const MultilineBytes = 2 << 20
