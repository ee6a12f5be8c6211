package store

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A TreeIndex is the segments that index the small files of a tree. The nil one knows no file.
type TreeIndex struct {
	segments []*segment.Segment
	ids      []uint64 // of the segments
	fail     func(error)
}

// A FileRef is a file's entry in a TreeIndex. Its Kind is segment.Unknown if it has none.
type FileRef struct {
	segment.Entry
	Segment uint64 // an id and not a pointer, so that a remembered FileRef keeps no segment alive
}

// StandsAlone reports whether a file of that size has, or should have, an index of its own.
func (r *FileRef) StandsAlone(size int64) bool {
	return r.Kind == segment.Standalone || r.Kind == segment.Unknown && size >= tuning.LargeFileBytes
}

// keyOf names one version of a small file. It holds no path, so moving a directory costs nothing.
// The base name is a guard for file systems that repeat inodes.
func keyOf(name string, stamp osfile.Stamp) segment.Key {
	b := make([]byte, 0, 128)
	for _, n := range [...]uint64{stamp.Dev, stamp.Ino, uint64(stamp.Size), uint64(stamp.MtimeNS), uint64(stamp.CtimeNS)} {
		b = le.AppendUint64(b, n)
	}
	return segment.Key(xxh3.Hash128(append(b, name...)))
}

// Find looks up one version of a file.
func (t *TreeIndex) Find(name string, stamp osfile.Stamp) FileRef {
	if t == nil {
		return FileRef{}
	}
	return t.find(keyOf(name, stamp), 0)
}

// find starts with the segment of that id, if there is one.
func (t *TreeIndex) find(key segment.Key, likely uint64) FileRef {
	first := max(slices.Index(t.ids, likely), 0)
	for i := range t.segments {
		s := t.segments[(first+i)%len(t.segments)]
		if entry, ok := s.Find(key); ok {
			return FileRef{entry, s.ID()}
		}
	}
	return FileRef{}
}

// FileIndex returns the blocks of one of the tree's files, or nil.
func (t *TreeIndex) FileIndex(ref FileRef) *segment.FileIndex {
	if ref.Kind != segment.Text {
		return nil
	}
	return t.segments[slices.Index(t.ids, ref.Segment)].FileIndex(ref.Entry, t.fail)
}

// Candidates are the blocks of a TreeIndex that may hold a match.
type Candidates struct {
	ids    []uint64
	blocks []segment.BlockSet // for each segment
}

// Candidates applies a filter to every segment.
func (t *TreeIndex) Candidates(f *segment.Filter) Candidates {
	if t == nil {
		return Candidates{}
	}
	c := Candidates{ids: t.ids}
	for _, s := range t.segments {
		blocks, err := f.Candidates(s)
		if err != nil {
			t.fail(err)
		}
		c.blocks = append(c.blocks, blocks)
	}
	return c
}

// InFile reports whether a text file of the index has a candidate.
func (c Candidates) InFile(ref *FileRef) bool {
	return c.blocks[slices.Index(c.ids, ref.Segment)].HasAny(int(ref.First), int(ref.First+ref.Count))
}

// InDir reports whether any text file in or below a directory may have a candidate.
func (c Candidates) InDir(d *DirIndex) bool {
	for i, r := range d.blocks {
		if c.blocks[i].HasAny(int(r.from), int(r.to)) {
			return true
		}
	}
	return false
}
