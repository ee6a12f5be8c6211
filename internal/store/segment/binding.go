package segment

import (
	"slices"

	"github.com/rapidread/rapidread/internal/files/tree"
)

// A Binding is what a Set knows of one version of a directory.
//
// Files are signed directory by directory, so the blocks of all that lies below one are close
// together. A search can thus pass over most directories without looking at their files.
type Binding struct {
	// Refs has one for each of the directory's entries. It is nil for the nil Set.
	Refs []Ref

	// The rest covers the directories below too.

	// AllText says that each entry is ignored, a Text file or a readable directory.
	AllText bool
	// AllTimed says that each Text file has timestamps.
	AllTimed       bool
	Files, Ignored int
	Bytes          int64

	segments []uint64     // of the Set
	blocks   []blockRange // in each of them
}

type blockRange struct{ from, to uint32 }

func (r *blockRange) include(other blockRange) {
	if r.from == r.to {
		*r = other
	} else if other.from != other.to {
		r.from, r.to = min(r.from, other.from), max(r.to, other.to)
	}
}

var unbound Binding

// Bind returns an immutable Binding. Directories are immutable too and outlive a search, so it is
// kept with dir, and only what a refresh of the index can have changed is looked up again.
func (s *Set) Bind(dir *tree.Dir) *Binding {
	if s == nil {
		return &unbound
	}
	old, _ := dir.Memo.Load().(*Binding)
	if old != nil && slices.EqualFunc(old.segments, s.Segments, func(id uint64, g *Segment) bool { return id == g.id }) {
		return old
	}
	b := &Binding{segments: make([]uint64, len(s.Segments)), blocks: make([]blockRange, len(s.Segments))}
	for i, segment := range s.Segments {
		b.segments[i] = segment.id
	}
	b.findRefs(s, dir, old)
	b.sumUp(s, dir)
	dir.Memo.Store(b)
	return b
}

func (b *Binding) findRefs(s *Set, dir *tree.Dir, old *Binding) {
	shared := old != nil
	if shared {
		b.Refs = old.Refs
	} else {
		b.Refs = make([]Ref, len(dir.Entries))
	}
	for i := range dir.Entries {
		ref := b.Refs[i]
		if ref.Kind != Unknown && slices.Contains(b.segments, ref.Segment) || dir.Entries[i].Kind != tree.File {
			continue
		}
		if found := s.Find(dir.Entries[i].Name, dir.Entries[i].Stamp); found != ref {
			if shared {
				b.Refs, shared = slices.Clone(b.Refs), false
			}
			b.Refs[i] = found
		}
	}
}

func (b *Binding) sumUp(s *Set, dir *tree.Dir) {
	b.AllText, b.AllTimed = !dir.Unreadable, true
	for i := range dir.Entries {
		switch e, ref := &dir.Entries[i], &b.Refs[i]; {
		case e.Ignored:
			b.Ignored++
		case e.Dir != nil:
			below := s.Bind(e.Dir)
			b.AllText, b.AllTimed = b.AllText && below.AllText && !e.Unreadable, b.AllTimed && below.AllTimed
			b.Files, b.Ignored, b.Bytes = b.Files+below.Files, b.Ignored+below.Ignored, b.Bytes+below.Bytes
			for i, r := range below.blocks {
				b.blocks[i].include(r)
			}
		case ref.Kind == Text:
			b.AllTimed, b.Files, b.Bytes = b.AllTimed && ref.TimeFormat != 0, b.Files+1, b.Bytes+e.Stamp.Size
			b.blocks[s.position(ref)].include(blockRange{ref.First, ref.First + ref.Count})
		default:
			b.AllText = false
		}
	}
}
