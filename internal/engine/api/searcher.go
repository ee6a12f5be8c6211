// Package api holds the requests and results of a search, and the interface of whatever answers them.
//
// It knows neither how an answer is found nor how it is written out: package engine answers from
// local files, and package render turns results into JSON.
package api

import (
	"context"
)

// A Searcher answers requests. Its methods may be called concurrently. A cursor is opaque, and is
// understood only by the kind of Searcher that returned it.
type Searcher interface {
	// Search returns one page of results.
	Search(ctx context.Context, req Request) (*Result, error)
	// Stream gives emit every selected line and its context, each once and whole, until it returns
	// false. The calls of emit do not overlap, but may come from any goroutine.
	Stream(ctx context.Context, req Request, emit func(Line) bool) (*Report, error)
	// Summarize describes the selected entries, in bounded memory.
	Summarize(ctx context.Context, req Request, opt SummaryOptions) (*Summary, error)
	// Stats computes statistics over the selected entries, in bounded memory.
	Stats(ctx context.Context, req Request, opt StatsOptions) (*Table, error)
}
