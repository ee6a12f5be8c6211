// Package pager is the public face of package read.
package pager

import "github.com/rapidread/rapidread/internal/read"

// The released types.
type (
	Bytes         = read.Bytes
	BytesRequest  = read.BytesRequest
	Cursor        = read.Cursor
	File          = read.File
	FollowRequest = read.FollowRequest
	Index         = read.Index
	Info          = read.Info
	Lines         = read.Lines
	LinesRequest  = read.LinesRequest
	NewLines      = read.NewLines
	NextRequest   = read.NextRequest
	Options       = read.Options
	Pager         = read.Pager
	StatRequest   = read.StatRequest
	TailRequest   = read.TailRequest
)

// New returns a Pager, which must be closed.
func New(opt Options) (*Pager, error) { return read.New(opt) }
