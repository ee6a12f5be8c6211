// Package read reads windows of a file of any size: bytes, lines, the tail, and what a writer adds.
//
// A compressed, non-UTF-8 or CR-only file is read as its decoded UTF-8 text, and offsets address
// that text. Lines end at \n, are numbered from 1, and come as NUMBER|text rows.
//
// A Pager is safe for concurrent use. Each call opens the file afresh, sees it as it is then,
// works in bounded memory, and stops when its context ends. Zero in a request means the default.
// Failures match fs.ErrNotExist, fs.ErrPermission or fs.ErrInvalid where one of those applies.
package read

import (
	"cmp"
	"context"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// defaultCacheBytes holds the line offsets of about two terabytes of text.
const defaultCacheBytes = 32 << 20

// An Index speeds up reads without changing their results. *index.Store is one.
type Index interface {
	source.CopyFinder
	// Checkpoint returns the last indexed line start at or before a line.
	Checkpoint(t *source.Text, line int64) (lines.Position, bool)
	// Touched reports that a call used the file.
	Touched(t *source.Text)
}

// Options configure a Pager.
type Options struct {
	Index      Index // may be nil
	CacheBytes int64 // bounds the cache of line offsets; 0 means 32 MiB
}

// A Pager reads files, and remembers where their lines are.
type Pager struct {
	index  Index
	tables tables
	counts countCache
}

// New returns a Pager, which must be closed.
func New(opt Options) (*Pager, error) {
	if opt.CacheBytes < 0 {
		return nil, fault.New(fault.Range, "CacheBytes is %d; give a positive size, or 0 for the default", opt.CacheBytes)
	}
	return &Pager{index: opt.Index, counts: countCache{maxBytes: cmp.Or(opt.CacheBytes, defaultCacheBytes)}}, nil
}

// Close frees the cache. Calls still in flight finish without it.
func (p *Pager) Close() { p.counts.close() }

// File is the part of every result that says which file was read.
type File struct {
	Path    string `json:"path"` // as the caller spelled it
	AbsPath string `json:"abs_path"`
	MtimeNS int64  `json:"mtime_ns"`
	// Notice tells of a page that ended early, a damaged archive, or lines that may be lost.
	Notice string `json:"notice,omitempty"`
}

func (f *File) notify(notice string) {
	if f.Notice != "" {
		f.Notice += " "
	}
	f.Notice += notice
}

// notifyDamage must follow the reads, since only they meet the damage.
func (f *File) notifyDamage(t *source.Text) {
	if err := t.Damage(); err != nil {
		f.notify(err.Error() + ".")
	}
}

func (p *Pager) sourceOptions(ctx context.Context, encoding string) source.Options {
	return source.Options{Encoding: encoding, Copies: p.index, Context: ctx}
}

func openStored(ctx context.Context, ws *workspace.Workspace, path string) (*osfile.File, File, error) {
	if err := ctx.Err(); err != nil {
		return nil, File{}, err
	}
	f, target, err := ws.OpenPath(path)
	if err != nil {
		return nil, File{}, err
	}
	return f, File{Path: path, AbsPath: target.Abs, MtimeNS: f.Stamp().MtimeNS}, nil
}

func (p *Pager) open(ctx context.Context, ws *workspace.Workspace, path, encoding string) (*source.Text, File, error) {
	f, file, err := openStored(ctx, ws, path)
	if err != nil {
		return nil, File{}, err
	}
	t, err := source.New(f, p.sourceOptions(ctx, encoding))
	return t, file, err
}

// release ends a call's use of t. The index hears of it last, so that a build which this starts
// does not compete with the call.
func (p *Pager) release(t *source.Text) {
	if p.index != nil {
		p.index.Touched(t)
	}
	_ = t.Close() // only read
}
