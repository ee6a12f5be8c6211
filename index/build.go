package index

import (
	"context"
	"os"

	"github.com/rapidread/rapidread/internal/osfile"
	"github.com/rapidread/rapidread/internal/segment"
	"github.com/rapidread/rapidread/internal/tree"
	"github.com/rapidread/rapidread/internal/workspace"
)

// A build brings the index of one file, or those of one tree, up to date.
type build struct {
	*Store
	pace
	asked bool // by a person or a call, as against automatic

	builder    segment.Builder
	written    []string // places
	unreadable []string
}

// A snapshotter returns a tree as it is now.
type snapshotter func(ctx context.Context, root string) (tree.Snapshot, error)

func walkIn(ws *workspace.Workspace) snapshotter {
	return func(ctx context.Context, root string) (tree.Snapshot, error) {
		return tree.Walk(ctx, ws, root, tree.Options{})
	}
}

// Build indexes a file or directory, or whatever has changed in it since the last build. It waits
// for another process that is doing the same. If it is interrupted, the next build resumes.
// progress, which may be nil, gets counts of bytes.
func (s *Store) Build(ctx context.Context, path string, progress func(done, total int64)) (Status, error) {
	path, err := realPath(path)
	if err != nil {
		return Status{}, err
	}
	b := &build{Store: s, pace: pace{progress: progress}, asked: true}
	var snapshot tree.Snapshot
	// The status is that of the tree as it was indexed, which also saves a second walk.
	walk := func(ctx context.Context, root string) (_ tree.Snapshot, err error) {
		snapshot, err = walkIn(nil)(ctx, root)
		return snapshot, err
	}
	if err := b.run(ctx, func() error { return b.path(ctx, path, walk) }); err != nil {
		return Status{}, err
	}
	if snapshot.Dir == nil {
		return s.fileStatus(ctx, path)
	}
	status, err := s.treeStatus(ctx, snapshot)
	status.Unreadable = b.unreadable
	return status, err
}

func (b *build) run(ctx context.Context, work func() error) error {
	if err := b.building.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.building.Release(1)
	err := work()
	for _, place := range b.written {
		b.tidy(place)
	}
	return err
}

func (b *build) path(ctx context.Context, path string, walk snapshotter) error {
	if isDir(path) {
		return b.tree(ctx, nil, path, walk)
	}
	open := func() (*osfile.File, error) { return osfile.Open(path) }
	return b.file(ctx, open, true)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
