package api

// A BinaryRule says which files of a directory are left out as binary. A file that is named never is.
type BinaryRule uint8

// The rules. The last two are ripgrep's, with and without its -z.
const (
	SkipBinaryFiles BinaryRule = iota // those whose content is no text in any known encoding
	SearchBinary
	SkipWithNUL // those with a NUL near their start
	SkipWithNULOrCompressed
)
