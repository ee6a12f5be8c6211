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

// fileEntry returns the index of t's own that describes it, or nil.
func (s *Store) fileEntry(ctx context.Context, t *source.Text) *entry {
	for e := range s.entries(fileIndexName(t.Stamp().ID), t.Path()) {
		if e.describes(ctx, t) {
			e.recordUse()
			return e
		}
	}
	return nil
}

// treeEntry returns the index of the nearest tree that holds dir, or nil.
func (s *Store) treeEntry(dir string) *entry {
	places := s.places.near(dir)
	for root := range lineage(dir) {
		name := treeIndexName(root)
		for _, place := range places {
			if e, _ := s.load(filepath.Join(place, name)); e != nil && e.is(flagTree) {
				e.recordUse()
				return e
			}
		}
	}
	return nil
}

// cover is for a file of that size which e describes.
func (e *entry) cover(size int64) *segment.Cover {
	return &segment.Cover{
		Parts: e.parts, TimeFormat: e.timeFormat, OnFailure: e.fail,
		Complete: e.is(flagComplete) && size == e.stamp.Size,
		Whole:    e.is(flagWhole) && size == e.stamp.Size,
	}
}

func (e *entry) set() *segment.Set {
	if e == nil {
		return nil
	}
	return &segment.Set{Segments: e.segments, OnFailure: e.fail}
}

// Cover returns what the file's own index says of t, or nil.
func (s *Store) Cover(ctx context.Context, t *source.Text) *segment.Cover {
	if e := s.fileEntry(ctx, t); e != nil {
		return e.cover(t.Stamp().Size)
	}
	return nil
}

// CoverAt is Cover for a file that has not been opened, read with its guessed encoding. It answers
// only for the very version that was indexed; likely says that opening the file may do better.
func (s *Store) CoverAt(path string, stamp osfile.Stamp) (cover *segment.Cover, likely bool) {
	for e := range s.entries(fileIndexName(stamp.ID), path) {
		if e.stamp == stamp {
			e.recordUse()
			return e.cover(stamp.Size), true
		}
		likely = likely || e.mayLeadTo(version{path, stamp})
	}
	return nil, likely
}

// SetAbove returns the index of the nearest tree that holds dir, a path without links, or nil.
func (s *Store) SetAbove(dir string) *segment.Set { return s.treeEntry(dir).set() }

// Checkpoint returns the last indexed line start at or before a line.
func (s *Store) Checkpoint(t *source.Text, line int64) (lines.Position, bool) {
	if size, known := t.Size(); known && size <= int64(tuning.ChunkBytes) {
		return lines.Position{}, false // counting is quicker than looking
	}
	return s.Cover(context.Background(), t).Checkpoint(line)
}

// FindCopy returns the decoded copy of f, if there is one in that encoding or encoding is "".
func (s *Store) FindCopy(f *osfile.File, encoding string) (source.Copy, bool) {
	for e := range s.entries(fileIndexName(f.Stamp().ID), f.Path()) {
		if e.copyID != 0 && (encoding == "" || encoding == e.format.Encoding) && e.describesStored(f) {
			e.recordUse()
			return source.Copy{Path: filepath.Join(e.dir, copyName(e.copyID)), Format: e.format, OnFailure: e.fail}, true
		}
	}
	return source.Copy{}, false
}
