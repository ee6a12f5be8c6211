// Package tuning holds the sizes that trade speed against space. None of them changes an answer,
// which tests show by shrinking them until a few hundred bytes take every path of a huge file.
package tuning

import "os"

var (
	// BlockBytes is the text that one signature describes, and so the cost of one candidate.
	// Halving it would double the rows' length for little less scanning.
	BlockBytes = 64 << 10

	// ChunkBytes is the text that one task reads. It stays in a core's L2 cache between the read
	// and the scan, and is long enough to hide the system call.
	ChunkBytes = 256 << 10

	// SegmentBytes is the text that one segment covers. Its signatures, a tenth of that, are
	// the builder's memory, and a lookup pays a few reads for each segment.
	SegmentBytes int64 = 512 << 20

	// LargeFileBytes is the size from which a file has an index of its own, which survives
	// appends and renames. A smaller one scans in under a millisecond.
	LargeFileBytes int64 = 4 << 20

	// SampleBytes is how much of a grown or renamed file is compared with its index. A file up
	// to this size is compared whole.
	SampleBytes int64 = 1 << 20

	// Prune is false under RR_PRUNE=off, when every block of an index is a candidate.
	Prune = os.Getenv("RR_PRUNE") != "off"
)

// Shrink makes blocks about blockBytes long, and scales the rest to match. It is for tests,
// which must not run in parallel with it. Pass restore to t.Cleanup before starting a server, so
// that its background work has stopped by then.
func Shrink(blockBytes int) (restore func()) {
	block, chunk, segment, large := BlockBytes, ChunkBytes, SegmentBytes, LargeFileBytes
	BlockBytes, ChunkBytes = blockBytes, 4*blockBytes
	SegmentBytes, LargeFileBytes = int64(64*blockBytes), int64(16*blockBytes)
	return func() { BlockBytes, ChunkBytes, SegmentBytes, LargeFileBytes = block, chunk, segment, large }
}

// ShrinkSample sets SampleBytes for a test, under the same rules as Shrink.
func ShrinkSample(sampleBytes int64) (restore func()) {
	sample := SampleBytes
	SampleBytes = sampleBytes
	return func() { SampleBytes = sample }
}
