package cursor

import (
	"path/filepath"
	"strings"
)

// A Name is a path as a token holds it. Abs is what gets opened, through the workspace, so that
// the token works from any directory. Spelling is only echoed.
type Name struct{ Abs, Spelling string }

// Name adds a name. The end that both spellings share is written once.
func (w *Writer) Name(n Name) {
	shared := 0
	for shared < len(n.Spelling) && strings.HasSuffix(n.Abs, n.Spelling[len(n.Spelling)-shared-1:]) {
		shared++
	}
	w.String(n.Abs)
	w.String(n.Spelling[:len(n.Spelling)-shared])
	w.Uint(uint64(shared))
}

// Name reads a name.
func (r *Reader) Name() Name {
	abs, own, shared := r.String(), r.String(), r.Count()
	if r.Require(filepath.IsAbs(abs) && shared <= int64(len(abs))); r.bad {
		return Name{}
	}
	return Name{abs, own + abs[len(abs)-int(shared):]}
}
