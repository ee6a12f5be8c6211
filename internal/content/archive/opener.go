// Package archive reads zip and tar files in place, as directories.
//
// The members of bundle.zip lie below the directory "bundle.zip!", which exists only here. A member
// is a virtual osfile.File that reads as the extracted file would, and an archive is a
// tree.Snapshot. So the pager, the engine and the index treat them as they do any file or tree.
// Nothing is ever extracted: a compressed archive is spooled to a nameless file at most.
package archive

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

const (
	// DirSuffix turns an archive's name into that of the directory of its members.
	DirSuffix = "!"
	// Separator lies between an archive's path and a member's.
	Separator = DirSuffix + "/"

	maxOpenArchives = 8
)

// OpenPath is ws.OpenPath for a path that may name a member. A real file of that name wins. Of
// opt, the Context and the Copies are used to read the archives.
func OpenPath(ws *workspace.Workspace, path string, opt source.Options) (*osfile.File, workspace.Target, error) {
	f, target, err := ws.OpenPath(path)
	if fault.HintOf(err) != fault.Missing || !MayBeInside(path) {
		return f, target, err
	}
	o := NewOpener(ws, opt)
	defer o.Close()
	return o.open(path)
}

// MayBeInside reports whether a path is spelled as one inside an archive is.
func MayBeInside(path string) bool {
	return strings.Contains(filepath.ToSlash(path)+"/", Separator)
}

// splits yields each way to cut a path into that of an archive and a slash-separated one in it.
func splits(path string) iter.Seq2[string, string] {
	return func(yield func(archive, inner string) bool) {
		slashed := filepath.ToSlash(path) + "/"
		for from := 0; ; {
			i := strings.Index(slashed[from:], Separator)
			if i < 0 {
				return
			}
			from += i + len(Separator)
			if !yield(path[:from-len(Separator)], strings.Trim(slashed[from:], "/")) {
				return
			}
		}
	}
}

// Host returns the real archive that a path lies in, at any depth.
func Host(ws *workspace.Workspace, path string) (host workspace.Target, inner string, ok bool) {
	for outer, inner := range splits(path) {
		if target, err := ws.Resolve(outer); err == nil && !target.IsDir {
			return target, inner, true
		}
	}
	return workspace.Target{}, "", false
}

// An Opener opens archives and their members for one call. It keeps the last few archives open,
// so that their members share decoded blocks. It is safe for concurrent use.
type Opener struct {
	ws      *workspace.Workspace
	options source.Options

	mu     sync.Mutex
	recent []openArchive // oldest first
}

type openArchive struct {
	*container
	spelled string // the path that it was asked for by
	abs     string // the same, made absolute
}

// NewOpener opens nothing yet. Of opt, the Context and the Copies are used.
func NewOpener(ws *workspace.Workspace, opt source.Options) *Opener {
	return &Opener{ws: ws, options: source.Options{Context: cmp.Or(opt.Context, context.Background()), Copies: opt.Copies}}
}

// Close releases the archives. Members that were opened stay open.
func (o *Opener) Close() {
	for _, a := range o.recent {
		a.release()
	}
	o.recent = nil
}

// Open opens the member at a path.
func (o *Opener) Open(path string) (*osfile.File, error) {
	f, _, err := o.open(path)
	return f, err
}

func (o *Opener) open(path string) (*osfile.File, workspace.Target, error) {
	a, name, err := o.locate(path)
	if err != nil {
		return nil, workspace.Target{}, err
	}
	defer a.release()
	target := workspace.Target{Abs: join(a.abs, name), Real: join(a.text.Path(), name)}
	m := a.find(name)
	if m == nil {
		return nil, target, a.noMember(name)
	}
	f, err := a.open(m, target.Real)
	return f, target, err
}

func join(archive, name string) string { return filepath.Join(archive+DirSuffix, name) }

func (c *container) noMember(name string) error {
	switch {
	case c.hasDir(name):
		return marked{fault.New(fault.NotFile, "%s is a directory in an archive; name a member in it", join(c.path, name)), ErrDirectory}
	case c.damage != nil:
		return c.damage
	}
	return fault.New(fault.Missing, "file not found: %s has no member %s; check the spelling, or list its members", c.path, name)
}

// locate returns the innermost archive that a path lies in, which the caller must release, and
// the rest of the path.
func (o *Opener) locate(path string) (a openArchive, name string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	err = fault.FromOS(path, fs.ErrNotExist)
	for outer, inner := range splits(path) {
		a, err = o.archive(outer, nil, "")
		if hint := fault.HintOf(err); hint != fault.Missing && hint != fault.NotFile || errors.Is(err, ErrNotArchive) {
			name = inner
			break
		}
	}
	for err == nil && a.find(name) == nil {
		outer, inner, nested := a.nested(name)
		if !nested {
			break
		}
		a, err = o.archive(join(a.spelled, outer), &a, outer)
		name = inner
	}
	if err != nil {
		return openArchive{}, "", err
	}
	a.references.Add(1)
	return a, name, nil
}

// nested cuts a name that leads into a member.
func (c *container) nested(name string) (outer, inner string, ok bool) {
	for outer, inner := range splits(name) {
		if c.find(outer) != nil && !c.hasDir(outer+DirSuffix) {
			return outer, inner, true
		}
	}
	return "", "", false
}

// archive opens a real archive, or else the member name of outer. The caller holds o.mu, and the
// result stays open for as long.
func (o *Opener) archive(spelled string, outer *openArchive, name string) (openArchive, error) {
	if i := slices.IndexFunc(o.recent, func(a openArchive) bool { return a.spelled == spelled }); i >= 0 {
		a := o.recent[i]
		o.recent = append(slices.Delete(o.recent, i, i+1), a)
		return a, nil
	}
	a := openArchive{spelled: spelled}
	f, around, err := o.openStored(&a, outer, name)
	if err != nil {
		return a, err
	}
	a.container, err = openContainer(f, around, name, o.options)
	if err != nil {
		return a, err
	}
	if len(o.recent) == maxOpenArchives {
		o.recent[0].release()
		o.recent = slices.Delete(o.recent, 0, 1)
	}
	o.recent = append(o.recent, a)
	return a, nil
}

// openStored opens the file that a is, and sets a.abs.
func (o *Opener) openStored(a, outer *openArchive, name string) (*osfile.File, *container, error) {
	if outer == nil {
		f, target, err := o.ws.OpenPath(a.spelled)
		a.abs = target.Abs
		return f, nil, err
	}
	a.abs = join(outer.abs, name)
	f, err := outer.open(outer.find(name), join(outer.text.Path(), name))
	return f, outer.container, err
}

// EachPacked calls use for each compressed layer below a member, or below an archive's directory,
// that can only be read from its start: a compressed tar, or the data of a zip's member. An index
// stores a copy of each, and then the members can be read anywhere.
func (o *Opener) EachPacked(path string, use func(*source.Text) error) error {
	a, name, err := o.locate(path)
	if err != nil {
		return err
	}
	defer a.release()
	layers := []*source.Text{a.text}
	if m := a.find(name); m != nil {
		f, err := a.open(m, join(a.text.Path(), name))
		if err != nil {
			return err
		}
		defer f.Close()
		layers = append(layers, f.Content().(*memberContent).packed)
	}
	for t := a.text; t.File().Content() != nil; {
		content := t.File().Content().(*memberContent)
		t = content.archive.text
		layers = append(layers, content.packed, t)
	}
	for _, t := range layers {
		if t != nil && !t.Format().Plain() && t.Sequential() {
			if err := use(t); err != nil {
				return err
			}
		}
	}
	return nil
}

// Resolve is ws.Resolve for a path that may lie in an archive. It does not look into the archive,
// so the target may prove to be missing, and is never marked as a directory.
func Resolve(ws *workspace.Workspace, path string) (workspace.Target, error) {
	target, err := ws.Resolve(path)
	if fault.HintOf(err) == fault.Missing {
		if host, inner, ok := Host(ws, path); ok {
			inner = strings.TrimLeft(filepath.Join("/", inner), `/\`) // no ".." leads out
			return workspace.Target{Abs: join(host.Abs, inner), Real: join(host.Real, inner)}, nil
		}
	}
	return target, err
}
