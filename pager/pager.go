// Package pager reads windows of a file of any size: bytes, lines, the tail, and what a writer adds.
//
// A compressed, non-UTF-8 or CR-only file is read as its decoded UTF-8 text, and offsets address
// that text. Lines end at \n and are numbered from 1. ReadPage, TailPage and FollowPage return them
// as Line values; ReadLines, Tail and Follow return only a string of NUMBER|text rows.
//
// A Pager is safe for concurrent use. Each call opens the file afresh, sees it as it is then,
// works in bounded memory, and stops when its context ends. Zero in a request means the default.
// Failures match ErrChanged, fs.ErrNotExist, fs.ErrPermission or fs.ErrInvalid where one applies.
package pager

import (
	"github.com/rapidread/rapidread/index"
	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/mcp/render"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/store"
)

// ErrChanged matches, through errors.Is, the failure of a call whose file changed under it or
// under its cursor.
var ErrChanged = fault.ErrChanged

// An Index speeds up reads without changing their results. *index.Store is the only one.
type Index interface{ Dir() string }

// Options configure a Pager.
type Options struct {
	Index      Index // may be nil
	CacheBytes int64 // bounds the cache of line offsets; 0 means 32 MiB
}

// A Pager reads files, and remembers where their lines are.
type Pager struct{ handle }

type handle = read.Handle

// New returns a Pager, which must be closed.
func New(opt Options) (*Pager, error) {
	options := read.Options{CacheBytes: opt.CacheBytes}
	if s, ok := opt.Index.(*index.Store); ok && s != nil {
		options.Index = store.Unwrap(s)
	} else if !ok && opt.Index != nil {
		return nil, fault.New(fault.Argument, "Index is a %T; give an *index.Store, or nil", opt.Index)
	}
	core, err := read.New(options)
	if err != nil {
		return nil, err
	}
	return &Pager{core.With(nil, render.ReadSizer{}).Handle()}, nil
}

// Close frees the cache. Calls still in flight finish without it.
func (p *Pager) Close() { read.Unwrap(p).Close() }

// File is the part of every result that says which file was read.
type File struct {
	Path    string `json:"path"` // as the caller spelled it
	AbsPath string `json:"abs_path"`
	MtimeNS int64  `json:"mtime_ns"`
	// Notice tells of a page that ended early, a damaged archive, or lines that may be lost.
	Notice string `json:"notice,omitempty"`
}
