package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// errNoDirectOpen means that the system cannot open a path while refusing all links in it.
var errNoDirectOpen = errors.New("no direct open")

// OpenPath is Resolve and open in one. A path without links costs one open and one stat.
func (w *Workspace) OpenPath(path string) (*osfile.File, Target, error) {
	if t, ok := w.guess(path); ok {
		if file, err := openDirect(t.Real); err == nil {
			return file, t, nil
		}
	}
	t, err := w.Resolve(path)
	if err != nil {
		return nil, t, err
	}
	file, err := w.open(t)
	return file, t, err
}

// guess returns what Resolve would if path is a file under the first base, reached by no link.
func (w *Workspace) guess(path string) (Target, bool) {
	path, bases, err := w.prepare(path)
	if err != nil || strings.Contains(path, "..") || strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/.") {
		return Target{}, false
	}
	t := Target{Abs: w.Escape("", Absolute(bases[0].abs, path)), Real: Absolute(bases[0].real, path)}
	return t, w.Contains(t.Real)
}

// open opens a regular file. A link put in its path since Resolve cannot lead it outside.
func (w *Workspace) open(t Target) (*osfile.File, error) {
	if !w.Contains(t.Real) {
		return nil, w.refusal(t.Real)
	}
	file, err := openDirect(t.Real)
	if errors.Is(err, errNoDirectOpen) {
		file, err = w.openIndirect(t.Real)
	}
	if hint := fault.HintOf(err); hint == fault.ReadFailed || hint == fault.OSPermission {
		if info, statErr := os.Lstat(t.Real); statErr == nil && info.Mode()&(os.ModeSocket|os.ModeDevice|os.ModeNamedPipe) != 0 {
			return nil, fault.New(fault.NotFile, "%s is a pipe, socket or device; name a regular file", t.Real)
		}
	}
	return file, err
}

func (w *Workspace) openIndirect(resolved string) (*osfile.File, error) {
	if w == nil {
		return osfile.Open(resolved)
	}
	file, err := w.openInRoot(resolved, osfile.OpenFlags)
	if err != nil {
		return nil, err
	}
	return osfile.FromFile(file, resolved)
}

// OpenDir opens a directory, named without links, as safely as OpenPath does a file.
func (w *Workspace) OpenDir(resolved string) (*os.File, error) {
	if !w.Contains(resolved) {
		return nil, w.refusal(resolved)
	}
	dir, err := openDirDirect(resolved)
	switch {
	case !errors.Is(err, errNoDirectOpen):
		return dir, err
	case w == nil:
		dir, err = os.OpenFile(resolved, dirFlags, 0)
		return dir, fault.FromOS(resolved, err)
	}
	return w.openInRoot(resolved, dirFlags)
}

// openInRoot opens a contained path through an os.Root, which lets no link out of that root.
func (w *Workspace) openInRoot(resolved string, flags int) (*os.File, error) {
	dir := w.roots[slices.IndexFunc(w.roots, func(root location) bool { return Within(root.real, resolved) })].real
	root, err := os.OpenRoot(dir + separator + ".") // with the dot, a FIFO in its place fails at once
	if err != nil {
		return nil, fault.FromOS(resolved, err)
	}
	defer root.Close()
	if !stillAt(root, dir) {
		return nil, w.refusal(resolved)
	}
	rel, _ := below(dir, resolved)
	file, err := root.OpenFile(filepath.Clean(rel), flags, 0)
	if err != nil && w.trace("", resolved, nil).links > 0 {
		return nil, relinked(resolved)
	}
	return file, fault.FromOS(resolved, err)
}

// stillAt reports whether root is the directory at dir, and not where a new link there leads.
func stillAt(root *os.Root, dir string) bool {
	opened, err := root.Stat(".")
	if err != nil {
		return false
	}
	named, err := os.Lstat(dir)
	return err == nil && os.SameFile(opened, named) && (*Workspace)(nil).trace("", dir, nil).links == 0
}

func relinked(path string) error {
	return fault.New(fault.OutsideWorkspace, "permission denied: part of %s became a symbolic link while it was being opened; repeat the call", path)
}
