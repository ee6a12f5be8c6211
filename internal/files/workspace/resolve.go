package workspace

import (
	"errors"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// maxPathBytes is the most that the system accepts.
func maxPathBytes() int {
	if onWindows {
		return 32 << 10
	}
	return 4 << 10
}

// A Target is a path that exists and may be served.
type Target struct {
	Abs   string // the caller's spelling made absolute, and escaped as in a result
	Real  string // without links
	IsDir bool
}

// Resolve finds what path names. A relative path is tried against the anchor, then each root.
func (w *Workspace) Resolve(path string) (Target, error) {
	path, bases, err := w.prepare(path)
	if err != nil {
		return Target{}, err
	}
	var failure error
	for i, base := range bases {
		end := w.trace(base.real, path, nil)
		abs := Absolute(base.abs, path)
		switch {
		case !w.Contains(end.real):
			if end.linkInside { // the link exists, so it wins over later bases
				return Target{}, w.refusal(path)
			}
		case end.err == nil:
			if strings.Contains(path, "..") && w.trace("", abs, nil).real != end.real {
				abs = end.real // ".." after a link: the tidied spelling would name another file
			}
			return Target{Abs: w.Escape("", abs), Real: end.real, IsDir: end.isDir}, nil
		case errors.Is(end.err, errLinkLoop), errors.Is(end.err, syscall.ENAMETOOLONG):
			return Target{}, fault.New(fault.Missing, "file not found: %s: %v; name the file by another path", abs, end.err)
		case fault.HintOf(fault.FromOS(abs, end.err)) != fault.Missing:
			return Target{}, fault.FromOS(abs, end.err)
		case i == 0:
			failure = fault.FromOS(abs, end.err)
		case i == 1 && !w.Contains(bases[0].real):
			failure = fault.New(fault.Missing, "file not found: %s lies outside the roots, and none of them holds %s; check the spelling, or list %s",
				Absolute(bases[0].abs, path), path, base.abs)
		}
	}
	if failure == nil {
		failure = w.refusal(path)
	}
	return Target{}, failure
}

// prepare checks a caller's path, and returns it with the bases to try it against, at least one.
func (w *Workspace) prepare(path string) (string, []location, error) {
	switch {
	case len(path) > maxPathBytes():
		return "", nil, fault.New(fault.TooLarge, "the path is %d bytes long, more than any file's; check the argument", len(path))
	case strings.ContainsRune(path, 0):
		return "", nil, fault.New(fault.Argument, "the path %q holds a NUL, which no file name can; remove it", path)
	case onWindows && strings.Contains(path[len(filepath.VolumeName(path)):], ":"):
		return "", nil, fault.New(fault.Argument, "the path %s names an alternate data stream; name the file itself", path)
	case w == nil && filepath.IsAbs(path):
		return path, []location{{}}, nil
	case w == nil:
		current, err := locate(".")
		return path, []location{current}, fault.FromOS("the current directory", err)
	case len(w.roots) == 0:
		return "", nil, w.refusal(path)
	}
	path = expandHome(path)
	if rooted(path) {
		return path, w.bases[:1], nil
	}
	return path, w.bases, nil
}
