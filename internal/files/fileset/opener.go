package fileset

import (
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// An Opener opens the files of a Set, fastest when those of a directory come together. It is for
// one goroutine at a time, and must be closed.
type Opener struct {
	set  *Set
	part *Part        // that tree belongs to
	tree *tree.Opener // nil until a file of a Part is opened
}

// NewOpener returns an Opener for the Set.
func (s *Set) NewOpener() *Opener { return &Opener{set: s} }

// Open opens the file name of the directory at dir.
func (o *Opener) Open(dir, name string) (*osfile.File, error) {
	part := o.set.PartOf(dir)
	if part == nil || len(o.set.links) > 0 {
		if resolved, linked := o.set.Real(join(dir, name)); linked || part == nil {
			file, _, err := o.set.ws.OpenPath(resolved)
			return file, err
		}
	}
	if part != o.part {
		opener, err := tree.NewOpener(o.set.ws, part.Root)
		if err != nil {
			return nil, err
		}
		o.Close()
		o.part, o.tree = part, opener
	}
	return o.tree.Open(part.below(dir), name)
}

// Close releases the directories that are held open. Files that were opened stay open.
func (o *Opener) Close() {
	if o.tree != nil {
		o.tree.Close()
		o.part, o.tree = nil, nil
	}
}
