package store

import (
	"context"

	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A build brings the index of one file, or those of one tree, up to date.
type build struct {
	*Store
	throttle
	asked bool // by a person or a call, as against automatic

	builder    segment.Builder
	written    []string          // stateDirs
	built      map[string]string // the directory of each source's index
	unreadable []string
}

// Build indexes what has changed in a file or directory since the last build, and pins the index.
func (s *Store) Build(ctx context.Context, path string, progress func(done, total int64)) (Status, error) {
	path, err := realPath(path)
	if err != nil {
		return Status{}, err
	}
	s.background.interrupt()
	b := &build{Store: s, throttle: throttle{progress: progress}, asked: true}
	var snapshot tree.Snapshot
	err = b.run(ctx, func() (err error) {
		snapshot, err = b.path(ctx, path)
		return err
	})
	if err != nil {
		return Status{}, err
	}
	var status Status
	if snapshot.Dir == nil {
		status, err = s.fileStatus(ctx, path, false)
	} else {
		// The status is that of the tree as it was indexed, which also saves a second walk.
		status, err = s.treeStatus(ctx, snapshot, false)
	}
	status.Unreadable = b.unreadable
	if status.State == "building" {
		status.State = "partial" // what is queued is not the build that the caller waited for
	}
	return status, err
}

func (b *build) run(ctx context.Context, work func() error) error {
	if err := b.building.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.building.Release(1)
	b.built = map[string]string{}
	defer b.tidy()
	return work()
}

// path indexes a file or a tree, and returns the tree's snapshot.
func (b *build) path(ctx context.Context, path string) (tree.Snapshot, error) {
	snapshot, err := b.snapshotOf(ctx, path)
	if err != nil {
		return snapshot, err
	}
	if snapshot.Dir == nil {
		return snapshot, b.file(ctx, func() (*osfile.File, error) { return openFile(path, b.sourceOptions(ctx)) }, true)
	}
	return snapshot, b.tree(ctx, nil, snapshot)
}
