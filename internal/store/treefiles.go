package store

import (
	"context"
	"iter"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A treeFile is a file of a tree, and what the tree's index knows of it.
type treeFile struct {
	dir string
	*tree.Entry
	ref FileRef
}

// treeFiles yields the files that a search of the tree selects by default. set may be nil.
func treeFiles(snapshot tree.Snapshot, set *TreeIndex) iter.Seq[treeFile] {
	return func(yield func(treeFile) bool) {
		for rel, dir := range snapshot.Dirs() {
			refs := set.Dir(dir).Refs
			for i := range dir.Entries {
				m := treeFile{dir: rel, Entry: &dir.Entries[i]}
				if refs != nil {
					m.ref = refs[i]
				}
				if m.Kind == tree.File && !m.Ignored && !yield(m) {
					return
				}
			}
		}
	}
}

func (m treeFile) path(root string) string { return filepath.Join(root, m.dir, m.Name) }

// standsAlone reports whether the file's blocks belong in an index of its own.
func (m treeFile) standsAlone() bool { return m.ref.StandsAlone(m.Stamp.Size) }

// weight is the file's share of a segment's.
func (m treeFile) weight() int64 { return segment.FileWeight(signedSize(m.Stamp.Size)) }

// signedSize is 0 for a large file, of which a tree's index holds at most an entry.
func signedSize(size int64) int64 {
	if size >= tuning.LargeFileBytes {
		return 0
	}
	return size
}

// walk takes a snapshot that no workspace confines.
func walk(ctx context.Context, root string) (tree.Snapshot, error) {
	take := tree.Taker(func(ctx context.Context, root string, opt tree.Options) (tree.Snapshot, error) {
		return tree.Walk(ctx, nil, root, opt)
	})
	snapshot, _, err := take.Scope(ctx, root, tree.Options{})
	return snapshot, err
}
