package source

import "time"

// Memory, for the whole process. These are variables so that tests can shrink them.
var (
	// blockBytes is the unit of decoding and caching. A lookup in a copy unpacks one or two.
	blockBytes int64 = 64 << 10
	// smallBytes is the text that is decoded when it is opened, in the hope that that is all.
	smallBytes int64 = 4 << 20
	// cacheBlocks bounds the blocks of all windows together: 32 MiB.
	cacheBlocks = 512
	// decoderBudget bounds all decoders together, but for one that alone needs more.
	decoderBudget int64 = 48 << 20
	// spoolBudget bounds the temporary files together.
	spoolBudget int64 = 2 << 30
)

// Memory, for each pipe.
var (
	pipePageBytes int64 = 256 << 10
	// pipeHeadBytes are never released, because formats and headers are judged by a text's head.
	pipeHeadBytes int64 = 1 << 20
	// pipeAheadBytes is how far the input is read past what has been awaited.
	pipeAheadBytes int64 = 2 << 20
	// pipeMemoryPages is 16 MiB. More than that goes to a temporary file.
	pipeMemoryPages = 64
)

const (
	// headBlocks are kept while a window moves on: most calls look at the head of a file, to
	// recognise it or its timestamps, before they go on from a cursor.
	headBlocks = 4
	// streamWindowBlocks holds a small text whole, and twice the largest page of a large one.
	streamWindowBlocks = 72
	// copyWindowBlocks spares neighbouring reads a second unpacking of the blocks they share.
	copyWindowBlocks = 16
	// seekingWindowBlocks holds a directory of a tar, whose files are read by name and not as stored.
	seekingWindowBlocks = 192

	// A stream that no Text uses is parked, for a caller that comes back for the next page.
	maxParked = 32
	parkTime  = 2 * time.Minute
)
