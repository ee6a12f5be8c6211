package store

import (
	"context"
	"os"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// fits reports whether the index of a file of that stored size may be built unasked. That of
// plain text takes about a tenth of it, and with a decoded copy about twice as much as the file.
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
	s.enqueue(path, true, func(ctx context.Context, b *build) error {
		_, err := b.path(ctx, path)
		return err
	})
	return nil
}

// enqueue runs work in the background, on all cores but one, which is left to calls.
func (s *Store) enqueue(path string, asked bool, work func(context.Context, *build) error) {
	s.background.add(path, asked, func(ctx context.Context) error {
		b := &build{Store: s, throttle: throttle{workers: max(parallel.Cores-1, 1), pauses: &s.calls}, asked: asked}
		return b.run(ctx, func() error { return work(ctx, b) })
	})
}

// NoteUse reports that a call has used t. With Options.Auto, a large text is then indexed.
func (s *Store) NoteUse(t *source.Text) {
	size, known := t.Size()
	now := osfile.Version{Stamp: t.Stamp(), Path: t.Path()}
	if !s.auto || known && size < tuning.LargeFileBytes || t.Binary() || !s.fits(now.Path, now.Size, t.Format().Plain()) {
		return
	}
	for x := range s.indexes(fileIndexName(now.ID), now.Path) {
		if x.isCurrentFor(now.Stamp) {
			return
		}
	}
	open := func(ctx context.Context) (*osfile.File, error) {
		f, err := openFile(now.Path, s.sourceOptions(ctx))
		if err == nil && f.Stamp().ID != now.ID {
			defer f.Close()
			return nil, osfile.Changed(now.Path, now.Stamp, f.Stamp(), "another file has taken its name")
		}
		return f, err
	}
	s.enqueue(now.Path, false, func(ctx context.Context, b *build) error {
		return b.file(ctx, func() (*osfile.File, error) { return open(ctx) }, true)
	})
}

// NoteTreeUse reports that a search of root had to read small files of that total
// segment.FileWeight for lack of an index. With Options.Auto, they are then indexed: in the index
// above root if there is one, unless ignore rules hide root from that.
func (s *Store) NoteTreeUse(ws *workspace.Workspace, take tree.Taker, root string, hidden bool, unindexed int64) {
	if !s.auto || unindexed == 0 {
		return
	}
	if above := s.indexAbove(root); above != nil && (above.source.Path == root || !hidden && ws.Contains(above.source.Path)) {
		root = above.source.Path
	} else if unindexed < tuning.LargeFileBytes || holdsHome(root) {
		return
	}
	if s.evictions.bars(root) {
		return
	}
	s.enqueue(root, false, func(ctx context.Context, b *build) error {
		if inArchive(root) {
			_, err := b.path(ctx, root)
			return err
		}
		snapshot, _, err := take.Scope(ctx, root, tree.Options{})
		if err != nil {
			return err
		}
		return b.tree(ctx, ws, snapshot)
	})
}

func holdsHome(dir string) bool {
	home, err := os.UserHomeDir()
	resolved, _ := realPath(home)
	return err == nil && workspace.Within(dir, resolved)
}
