// Package pipeline takes a compiled query through the stages of a search.
//
//  1. Select (selection.go): pick the files of a tree. A single file or a pipe needs no such stage.
//  2. Prune (selection.go for whole files, ranges.go for blocks): drop what the index rules out.
//  3. Scan (scan.go; batch.go for the small files of a tree): read the rest in chunks, on all cores.
//  4. Collect: a Collector turns the selected lines of each chunk into a result.
//
// A caller opens a Scope, runs one Collector over it, asks for its report and closes it. A Scope
// serves one call, from one goroutine.
package pipeline

import "context"

// A Collector turns the selected lines of each chunk into a result, such as a page or a count.
// P is the partial result of one chunk.
//
// The filters and the limit of lines for each file are applied before it sees a chunk.
type Collector[P any] interface {
	Needs() Needs
	// ScanChunk runs on any core, and concurrently with all methods. It sees the chunk's selected
	// lines through Hits, Entries or Count, and may stop at any of them.
	ScanChunk(ctx context.Context, c *Chunk) P
	// Merge gets the partial results in the search's order, one at a time.
	Merge(c *Chunk, partial P) (Step, error)
	// EndFile follows the last chunk of a file, unless Merge returned Stop. A file of a tree that
	// has no selected line may get neither Merge nor EndFile.
	EndFile(f *File) (Step, error)
}

// Needs says what a Collector asks of the pipeline.
type Needs struct {
	// CountOnly says that neither line numbers nor the order within a file matter.
	CountOnly bool
	// Text says that Merge or EndFile reads the chunk's body or its file. Otherwise a small file is
	// scanned and closed on any core, before Merge is called.
	Text bool
	// Streams says that Merge hands lines on at once, and may wait for their reader. The file is
	// then checked for a rewrite before each chunk, and no core is kept during Merge.
	Streams bool
	// Entries says that ScanChunk calls Chunk.Entries.
	Entries bool
	// TimeWindow, if set, leaves out the files that have no times, and reports whether a line between
	// two instants could be of use. It may become stricter during the search.
	TimeWindow func(earliest, latest int64) bool
	// Wants, if set, leaves out the files of a tree for which it is false.
	Wants func(rel string) bool
	// ChangedSince, if set, leaves out the files that are as that run saw them.
	ChangedSince *PastRun
}

// A Step is what the search does next.
type Step int

// The steps.
const (
	Continue Step = iota
	NextFile
	Stop
)
