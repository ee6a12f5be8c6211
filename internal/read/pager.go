// Package read reads windows of a file of any size: bytes, lines, the tail, and what a writer adds.
// Package pager is its public face, and documents its behaviour and the fields of its requests.
package read

import (
	"cmp"
	"context"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// defaultCacheBytes holds the line offsets of about two terabytes of text.
const defaultCacheBytes = 32 << 20

// An Index speeds up reads without changing their results. *store.Store is one.
type Index interface {
	source.CopyFinder
	// Checkpoint returns the last indexed line start at or before a line.
	Checkpoint(t *source.Text, line int64) (lines.Position, bool)
	// NoteUse reports that a call used the file.
	NoteUse(t *source.Text)
}

// Options configure a Pager.
type Options struct {
	Index      Index // may be nil
	CacheBytes int64 // bounds the cache of line offsets; 0 means 32 MiB
}

// A Pager reads files, and remembers where their lines are. It is safe for concurrent use.
type Pager struct {
	index  Index
	tables *tables
	ws     *workspace.Workspace // nil allows any path
	sizer  Sizer                // nil sets no budget
}

// New returns a Pager, which must be closed.
func New(opt Options) (*Pager, error) {
	if opt.CacheBytes < 0 {
		return nil, fault.New(fault.Range, "CacheBytes is %d; give a positive size, or 0 for the default", opt.CacheBytes)
	}
	return &Pager{index: opt.Index, tables: newTables(cmp.Or(opt.CacheBytes, defaultCacheBytes))}, nil
}

// With returns a Pager that shares p's caches, opens files through ws, and measures results
// against a request's MaxResultBytes with sizer. It needs no closing of its own.
func (p *Pager) With(ws *workspace.Workspace, sizer Sizer) *Pager {
	return &Pager{p.index, p.tables, ws, sizer}
}

// Close frees the caches. Calls still in flight finish without them.
func (p *Pager) Close() {
	p.tables.byFile.close()
	p.tables.counts.close()
}

// A Handle is embedded in the public Pager, so that Unwrap reaches p with no exported method.
type Handle struct{ p *Pager }

// Handle returns a Handle on p.
func (p *Pager) Handle() Handle { return Handle{p} }

func (h Handle) unwrap() *Pager { return h.p }

// Unwrap returns the Pager inside a *pager.Pager, or nil for nil.
func Unwrap[T interface{ unwrap() *Pager }](public *T) *Pager {
	if public == nil {
		return nil
	}
	return (*public).unwrap()
}

// File is the part of every result that says which file was read.
type File struct {
	Path    string `json:"path"`
	AbsPath string `json:"abs_path"`
	MtimeNS int64  `json:"mtime_ns"`
	Notice  string `json:"notice,omitempty"`
}

func (f *File) notify(notice string) { f.Notice = strings.TrimSpace(f.Notice + " " + notice) }

// notifyDamage adds a notice if a compressed file is cut short or corrupt. It must follow the
// reads, since only they find that out.
func (f *File) notifyDamage(t *source.Text) {
	if err := t.Damage(); err != nil {
		f.notify(err.Error() + ".")
	}
}

func (p *Pager) sourceOptions(ctx context.Context, encoding string) source.Options {
	return source.Options{Encoding: encoding, Copies: p.index, Context: ctx, Redact: p.ws.Redacts()}
}

func (p *Pager) openStored(ctx context.Context, path string) (*osfile.File, File, error) {
	if err := ctx.Err(); err != nil {
		return nil, File{}, err
	}
	f, target, err := archive.OpenPath(p.ws, path, p.sourceOptions(ctx, ""))
	if err != nil {
		return nil, File{}, err
	}
	return f, File{Path: path, AbsPath: target.Abs, MtimeNS: f.Stamp().MtimeNS}, nil
}

func (p *Pager) open(ctx context.Context, path, encoding string) (*source.Text, File, error) {
	f, file, err := p.openStored(ctx, path)
	if err != nil {
		return nil, File{}, err
	}
	t, err := source.New(f, p.sourceOptions(ctx, encoding))
	return t, file, err
}

// release closes t. It tells the index of the use only now, at the end of the call, because that
// may start a build, which would compete with the call.
func (p *Pager) release(t *source.Text) {
	if p.index != nil {
		p.index.NoteUse(t)
	}
	_ = t.Close() // only read
}
