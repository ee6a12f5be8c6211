// Package pager is the public face of package read.
package pager

import (
	"github.com/rapidread/rapidread/index"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/store"
)

// The released types.
type (
	Bytes         = read.Bytes
	BytesRequest  = read.BytesRequest
	Cursor        = read.Cursor
	File          = read.File
	FollowRequest = read.FollowRequest
	Info          = read.Info
	Lines         = read.Lines
	LinesRequest  = read.LinesRequest
	NewLines      = read.NewLines
	NextRequest   = read.NextRequest
	Pager         = read.Pager
	StatRequest   = read.StatRequest
	TailRequest   = read.TailRequest
)

// An Index speeds up reads without changing their results.
type Index = *index.Store

// Options configure a Pager.
type Options struct {
	Index      Index // may be nil
	CacheBytes int64 // bounds the cache of line offsets; 0 means 32 MiB
}

// New returns a Pager, which must be closed.
func New(opt Options) (*Pager, error) {
	options := read.Options{CacheBytes: opt.CacheBytes}
	if opt.Index != nil {
		options.Index = store.Unwrap(opt.Index)
	}
	return read.New(options)
}
