package store

import (
	"context"
	"slices"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A DirIndex is what a TreeIndex knows of one version of a directory.
//
// Files are signed directory by directory, so the blocks of all that lies below one are close
// together. A search can thus pass over most directories without looking at their files.
type DirIndex struct {
	// Refs has one for each of the directory's entries. It is nil for the nil TreeIndex.
	Refs []FileRef

	// The rest covers the directories below too.

	// AllText says that each entry is ignored, a Text file or a readable directory.
	AllText bool
	// AllTimed says that each Text file has timestamps.
	AllTimed       bool
	Files, Ignored int
	Bytes          int64

	segments []uint64     // of the TreeIndex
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

var unindexedDir DirIndex

// Dir returns what the index knows of dir, which must not be changed.
// Directories are immutable too and outlive a search, so the result is
// kept with dir, and only what a refresh of the index can have changed is looked up again.
func (t *TreeIndex) Dir(dir *tree.Dir) *DirIndex {
	if t == nil {
		return &unindexedDir
	}
	old, _ := dir.Memo.Load().(*DirIndex)
	if old != nil && slices.Equal(old.segments, t.ids) {
		return old
	}
	d := &DirIndex{segments: t.ids, blocks: make([]blockRange, len(t.ids))}
	d.findRefs(t, dir, old)
	d.sumUp(t, dir)
	dir.Memo.Store(d)
	return d
}

// Prepare looks up, on all cores, a large tree that has never been looked up, so that Dir has little left to do.
func (t *TreeIndex) Prepare(ctx context.Context, top *tree.Dir) {
	const depth, worthwhile = 2, 64
	if t == nil || top.Memo.Load() != nil {
		return
	}
	dirs := []*tree.Dir{top}
	for range depth {
		var below []*tree.Dir
		for _, dir := range dirs {
			for i := range dir.Entries {
				if sub := dir.Entries[i].Dir; sub != nil && sub.Memo.Load() == nil {
					below = append(below, sub)
				}
			}
		}
		dirs = below
	}
	if len(dirs) < worthwhile {
		return
	}
	step := len(dirs) / worthwhile
	_ = parallel.Job[[]*tree.Dir, bool]{ // what the end of ctx leaves undone, Dir does
		Next: func() (run []*tree.Dir, ok bool) {
			run, dirs = dirs[:min(step, len(dirs))], dirs[min(step, len(dirs)):]
			return run, len(run) > 0
		},
		Work: func(_ context.Context, run []*tree.Dir) bool {
			for _, dir := range run {
				t.Dir(dir)
			}
			return true
		},
		Deliver: func(more bool) bool { return more },
	}.Run(ctx)
}

func (d *DirIndex) findRefs(t *TreeIndex, dir *tree.Dir, old *DirIndex) {
	shared := old != nil
	if shared {
		d.Refs = old.Refs
	} else {
		d.Refs = make([]FileRef, len(dir.Entries))
	}
	var likely uint64 // the files of a directory mostly share a segment
	for i := range dir.Entries {
		ref := d.Refs[i]
		if ref.Kind != segment.Unknown && slices.Contains(d.segments, ref.Segment) || dir.Entries[i].Kind != tree.File {
			continue
		}
		found := t.find(keyOf(dir.Entries[i].Name, dir.Entries[i].Stamp), likely)
		likely = found.Segment
		if found != ref {
			if shared {
				d.Refs, shared = slices.Clone(d.Refs), false
			}
			d.Refs[i] = found
		}
	}
}

func (d *DirIndex) sumUp(t *TreeIndex, dir *tree.Dir) {
	d.AllText, d.AllTimed = !dir.Unreadable, true
	for i := range dir.Entries {
		switch e, ref := &dir.Entries[i], &d.Refs[i]; {
		case e.Ignored:
			d.Ignored++
		case e.Dir != nil:
			below := t.Dir(e.Dir)
			d.AllText, d.AllTimed = d.AllText && below.AllText && !e.Unreadable, d.AllTimed && below.AllTimed
			d.Files, d.Ignored, d.Bytes = d.Files+below.Files, d.Ignored+below.Ignored, d.Bytes+below.Bytes
			for i, r := range below.blocks {
				d.blocks[i].include(r)
			}
		case ref.Kind == segment.Text:
			d.AllTimed, d.Files, d.Bytes = d.AllTimed && ref.TimeFormat != 0, d.Files+1, d.Bytes+e.Stamp.Size
			d.blocks[slices.Index(t.ids, ref.Segment)].include(blockRange{ref.First, ref.First + ref.Count})
		default:
			d.AllText = false
		}
	}
}
