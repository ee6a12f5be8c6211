package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxLinks is Linux's own limit on the links in one path.
const maxLinks = 40

var errLinkLoop = errors.New("its symbolic links form a loop")

// A resolution is the state of resolving a path one name at a time. Outside the roots, a name that is
// missing or unreadable counts as a plain directory, so that where a resolution ends never reveals what
// exists there.
type resolution struct {
	real        string
	isDir       bool
	err         error // the first failure inside the roots
	links       int
	linkInside  bool   // a link inside the roots was followed
	lastOutside string // the last link followed outside them
}

// trace resolves path from dir, which has no links. If set, visit gets each path consulted.
func (w *Workspace) trace(dir, path string, visit func(path string)) resolution {
	t := resolution{real: dir, isDir: true}
	pending := t.push(nil, path)
	for len(pending) > 0 {
		name := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !t.isDir && t.err == nil && w.Contains(t.real) {
			t.err = syscall.ENOTDIR
		}
		if name == "" || name == "." || name == ".." {
			t.real, t.isDir = filepath.Join(t.real, name), true
			continue
		}
		t.real = filepath.Join(t.real, name)
		if t.err != nil || !w.mayConsult(t.real) {
			continue
		}
		if visit != nil {
			visit(t.real)
		}
		if target := t.examine(w); target != "" {
			t.real = filepath.Dir(t.real)
			pending = t.push(pending, target)
		}
	}
	if errors.Is(t.err, errLinkLoop) && t.lastOutside != "" {
		t.real = t.lastOutside
	}
	return t
}

// push puts path's names on the stack of those still to resolve.
func (t *resolution) push(pending []string, path string) []string {
	if rooted(path) {
		volume := filepath.VolumeName(path)
		t.real, path = Absolute(t.real, volume+separator), path[len(volume):]
	}
	names := strings.Split(filepath.FromSlash(path), separator)
	slices.Reverse(names)
	return append(pending, names...)
}

// examine looks at the resolution's end, and returns its target if it is a link to follow.
func (t *resolution) examine(w *Workspace) (target string) {
	info, err := os.Lstat(t.real)
	if err != nil {
		if raw, ok := unescapeName(filepath.Base(t.real)); ok {
			t.real = filepath.Join(filepath.Dir(t.real), raw)
			info, err = os.Lstat(t.real)
		}
	}
	t.isDir = err != nil || info.IsDir()
	if err == nil && t.isDir {
		t.real = w.knownSpelling(t.real, info)
	}
	switch {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		target, err = os.Readlink(t.real)
	case onWindows:
		// A junction is irregular, as are files that only a cloud drive's filter understands.
		if info.Mode()&fs.ModeIrregular != 0 {
			target, _ = os.Readlink(t.real)
		}
		if long, err := filepath.EvalSymlinks(t.real); err == nil && target == "" {
			t.real = long // in its stored case, and not as an 8.3 name
		}
	}
	if err != nil && w.Contains(t.real) {
		t.err = errors.Unwrap(err)
	}
	if target == "" {
		return ""
	}
	t.isDir = true
	if w.Contains(t.real) {
		t.linkInside = true
	} else {
		t.lastOutside = t.real
	}
	t.links++
	if t.links > maxLinks {
		t.err = errLinkLoop
		return ""
	}
	return target
}

// knownSpelling returns how the workspace spells dir, if that is a root or a hidden directory which
// was typed in another case, on a volume that ignores case.
func (w *Workspace) knownSpelling(dir string, info fs.FileInfo) string {
	if w == nil {
		return dir
	}
	isRespelled := func(known string) bool {
		if known == dir || !strings.EqualFold(known, dir) {
			return false
		}
		named, err := os.Lstat(known)
		return err == nil && os.SameFile(info, named)
	}
	for _, root := range w.roots {
		if isRespelled(root.real) {
			return root.real
		}
	}
	if i := slices.IndexFunc(w.hidden, isRespelled); i >= 0 {
		return w.hidden[i]
	}
	return dir
}

// mayConsult keeps Windows from contacting a server merely because a caller named its share.
func (w *Workspace) mayConsult(path string) bool {
	volume := filepath.VolumeName(path)
	return w == nil || len(volume) <= len("C:") || slices.ContainsFunc(w.roots, func(root location) bool {
		return samePath(filepath.VolumeName(root.real), volume) || samePath(filepath.VolumeName(root.abs), volume)
	})
}

// Follow returns where the link name in dir leads, or "" if it is broken or loops. A link that
// leads outside has a destination whether or not that exists. If set, visit gets each path on
// which the answer depends.
func (w *Workspace) Follow(dir, name string, visit func(path string)) string {
	end := w.trace(dir, name, visit)
	if end.err != nil && w.Contains(end.real) {
		return ""
	}
	return end.real
}
