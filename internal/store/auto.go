package store

import (
	"context"
	"os"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// fits reports whether the index of a file of that stored size may be built unasked. That of
// plain text takes about an eighth of it, and with a decoded copy about twice as much as the file.
func (s *Store) fits(path string, size int64, plain bool) bool {
	if plain {
		size /= 16
	}
	return 2*size <= s.maxBytes && !s.evictions.bars(path)
}

// Start is Build in the background. Its failures go to the logger.
func (s *Store) Start(path string) error {
	path, err := realPath(path)
	if err != nil {
		return err
	}
	s.later(path, true, func(ctx context.Context, b *build) error {
		_, err := b.path(ctx, path)
		return err
	})
	return nil
}

// later leaves one core to calls.
func (s *Store) later(path string, asked bool, work func(context.Context, *build) error) {
	s.background.add(path, asked, func(ctx context.Context) error {
		b := &build{Store: s, pace: pace{workers: max(parallel.Cores-1, 1), pauses: &s.calls}, asked: asked}
		return b.run(ctx, func() error { return work(ctx, b) })
	})
}

// Touched reports that a call has used t. With Options.Auto, a large text is then indexed.
func (s *Store) Touched(t *source.Text) {
	size, known := t.Size()
	now := versionOf(t.File())
	if !s.auto || known && size < tuning.LargeFileBytes || t.Binary() || !s.fits(now.path, now.stamp.Size, t.Format().Plain()) {
		return
	}
	for e := range s.entries(fileIndexName(now.stamp.ID), now.path) {
		if e.stamp == now.stamp && e.is(flagComplete) {
			return
		}
	}
	open := func() (*osfile.File, error) {
		f, err := osfile.Open(now.path)
		if err == nil && f.Stamp().ID != now.stamp.ID {
			defer f.Close()
			return nil, osfile.Changed(now.path, now.stamp, f.Stamp(), "another file has taken its name")
		}
		return f, err
	}
	s.later(now.path, false, func(ctx context.Context, b *build) error { return b.file(ctx, open, true) })
}

// TouchedTree reports that a search of root had to read small files of that total
// segment.FileWeight for lack of an index. With Options.Auto, they are then indexed: in the index
// above root if there is one, unless ignore rules hide root from that.
func (s *Store) TouchedTree(ws *workspace.Workspace, take tree.Taker, root string, hidden bool, unindexed int64) {
	if !s.auto || unindexed == 0 {
		return
	}
	if above := s.treeEntry(root); above != nil && (above.path == root || !hidden && ws.Contains(above.path)) {
		root = above.path
	} else if unindexed < tuning.LargeFileBytes || holdsHome(root) {
		return
	}
	if s.evictions.bars(root) {
		return
	}
	s.later(root, false, func(ctx context.Context, b *build) error {
		snapshot, _, err := take.Scope(ctx, root, tree.Options{})
		if err != nil {
			return err
		}
		return b.tree(ctx, ws, snapshot)
	})
}

func holdsHome(dir string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, _ = realPath(home)
	}
	return err == nil && workspace.Within(dir, home)
}

// sourceChanged reports whether a build failed only because its source moved on.
func sourceChanged(err error) bool {
	hint := fault.HintOf(err)
	return hint == fault.FileChanged || hint == fault.Missing
}
