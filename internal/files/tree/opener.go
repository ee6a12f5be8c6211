package tree

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// entryInfo is what a dirHandle tells of one name.
type entryInfo struct {
	kind       Kind
	stamp      osfile.Stamp // of a File
	hardLinked bool
}

// vanished reports whether a path failed to open because it is no longer what it was listed as.
func vanished(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// A dirCursor holds one directory open below a base, however deep the tree, and follows no link.
type dirCursor struct {
	base dirHandle
	dir  dirHandle
	rel  string
	held bool
	// lookupOnly says that its directories are never listed, which makes them cheaper to open.
	lookupOnly bool
}

// moveTo opens rel anew. A chain of directories takes one step each.
func (c *dirCursor) moveTo(rel string) (dirHandle, error) {
	from, rest := c.base, rel
	if c.held && len(rel) > len(c.rel) && rel[len(c.rel)] == '/' && rel[:len(c.rel)] == c.rel {
		from, rest = c.dir, rel[len(c.rel)+1:]
	}
	if rest == "" {
		rest = "."
	}
	dir, err := from.descend(rest, c.lookupOnly)
	c.leave()
	c.dir, c.rel, c.held = dir, rel, err == nil
	return dir, err
}

func (c *dirCursor) leave() {
	if c.held {
		c.dir.close()
		c.held = false
	}
}

// descendStepwise opens a slash-separated path one name at a time.
func (d dirHandle) descendStepwise(rel string) (dirHandle, error) {
	name, rest, more := strings.Cut(rel, "/")
	dir, err := d.subdirectory(name)
	for more && err == nil {
		above := dir
		name, rest, more = strings.Cut(rest, "/")
		dir, err = above.subdirectory(name)
		above.close()
	}
	return dir, err
}

// An Opener opens files below one root, fastest when those of a directory come together. It never
// follows a link, and is for one goroutine at a time. It holds directories open wherever they are
// moved, so it should not outlast the search that it serves.
type Opener struct {
	ws        *workspace.Workspace
	root      string
	dirCursor dirCursor
	prefix    string // the path of the dirCursor's directory, ending in a separator
}

// NewOpener opens root, a path without links.
func NewOpener(ws *workspace.Workspace, root string) (*Opener, error) {
	base, err := openBase(ws, root)
	if err != nil {
		return nil, err
	}
	return &Opener{ws: ws, root: root, dirCursor: dirCursor{base: base, lookupOnly: true}}, nil
}

// Open opens the regular file name in dir, which is slash-separated below the root, or "" for the
// root. A name that has become a link is reported as missing.
func (o *Opener) Open(dir, name string) (*osfile.File, error) {
	if !plainName(name) {
		return nil, notBelow(o.root, dir+"/"+name)
	}
	if !o.dirCursor.held || o.dirCursor.rel != dir {
		if err := o.enter(dir); err != nil {
			return nil, err
		}
	}
	path := o.prefix + name
	file, err := o.dirCursor.dir.open(name, path)
	return file, explain(path, err)
}

func (o *Opener) enter(dir string) error {
	for name := range strings.SplitSeq(dir, "/") {
		if dir != "" && !plainName(name) {
			return notBelow(o.root, dir)
		}
	}
	path := filepath.Join(o.root, dir)
	if err := checkInside(o.ws, path); err != nil {
		return err
	}
	const separator = string(filepath.Separator)
	o.prefix = strings.TrimSuffix(path, separator) + separator
	_, err := o.dirCursor.moveTo(dir)
	return explain(path, err)
}

// Close releases the directories. Files that were opened stay open.
func (o *Opener) Close() {
	o.dirCursor.leave()
	o.dirCursor.base.close()
}

func plainName(name string) bool {
	return name != "" && name != "." && name != ".." && strings.IndexByte(name, '/') < 0 && strings.IndexByte(name, filepath.Separator) < 0
}

func notBelow(root, rel string) error {
	return fault.New(fault.OutsideWorkspace, "permission denied: %q is not a plain path below %s; start the search again", rel, root)
}

func explain(path string, err error) error {
	if err != nil && vanished(err) {
		err = fs.ErrNotExist
	}
	return fault.FromOS(path, err)
}
