package store

import (
	"context"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// ownIndex returns the index of t's own that describes it, or nil.
func (s *Store) ownIndex(ctx context.Context, t *source.Text) *index {
	for x := range s.indexes(fileIndexName(t.Stamp().ID), t.Path()) {
		if x.describes(ctx, t.Unmasked()) {
			x.recordUse()
			s.verifyLater(x, t.Path(), t.Stamp())
			return x
		}
	}
	return nil
}

// indexAbove returns the index of the nearest tree that holds dir, or nil.
func (s *Store) indexAbove(dir string) *index {
	stateDirs := s.stateDirs.near(dir)
	members := inArchive(dir)
	for root := range selfAndAncestors(dir) {
		if members && !inArchive(root) {
			break // the index of a real directory holds no members
		}
		for dir := range indexDirs(stateDirs, treeIndexName(root)) {
			if x, _ := s.load(dir); x != nil && x.is(flagTree) {
				x.recordUse()
				return x
			}
		}
	}
	return nil
}

// asFile is for a version of a file which x describes.
func (x *index) asFile(now osfile.Stamp) *segment.FileIndex {
	return &segment.FileIndex{
		Parts: x.parts, TimeFormat: x.timeFormat, OnFailure: x.fail,
		Complete: x.is(flagComplete) && now.Size == x.source.Size,
		Whole:    x.is(flagWhole) && now.Size == x.source.Size,
		Current:  x.isCurrentFor(now),
	}
}

func (x *index) isCurrentFor(now osfile.Stamp) bool {
	return x.source.Stamp == now && x.is(flagComplete) && x.version == currentVersion
}

func (x *index) asTree() *TreeIndex {
	if x == nil {
		return nil
	}
	return &TreeIndex{x.segments, x.segmentIDs, x.fail}
}

// FileIndex returns what the file's own index says of t, or nil.
func (s *Store) FileIndex(ctx context.Context, t *source.Text) *segment.FileIndex {
	if x := s.ownIndex(ctx, t); x != nil {
		return x.asFile(t.Stamp())
	}
	return nil
}

// FileIndexAt is FileIndex for a file that has not been opened, read with its guessed encoding. It answers
// only for the very version that was indexed; likely says that opening the file may do better.
func (s *Store) FileIndexAt(path string, stamp osfile.Stamp) (indexed *segment.FileIndex, likely bool) {
	for x := range s.indexes(fileIndexName(stamp.ID), path) {
		if x.source.Stamp == stamp && !x.stale.Load() {
			x.recordUse()
			s.verifyLater(x, path, stamp)
			return x.asFile(stamp), true
		}
		likely = likely || x.source.ChangeTo(osfile.Version{Stamp: stamp, Path: path}).KeepsContent()
	}
	return nil, likely
}

// TreeIndex returns the index of the nearest tree that holds dir, a path without links, or nil.
func (s *Store) TreeIndex(dir string) *TreeIndex { return s.indexAbove(dir).asTree() }

// Checkpoint returns the last indexed line start at or before a line.
func (s *Store) Checkpoint(t *source.Text, line int64) (lines.Position, bool) {
	if size, known := t.Size(); known && size <= int64(tuning.ChunkBytes) {
		return lines.Position{}, false // counting is quicker than looking
	}
	return s.FileIndex(context.Background(), t).Checkpoint(line)
}

// FindCopy returns the decoded copy of f, if there is one in that encoding or encoding is "".
func (s *Store) FindCopy(f *osfile.File, encoding string) (source.Copy, bool) {
	for x := range s.indexes(fileIndexName(f.Stamp().ID), f.Path()) {
		if x.copyID != 0 && (encoding == "" || encoding == x.format.Encoding) && x.copyServes(f) {
			x.recordUse()
			return source.Copy{Path: filepath.Join(x.dir, copyName(x.copyID)), Format: x.format, OnFailure: x.fail}, true
		}
	}
	return source.Copy{}, false
}
