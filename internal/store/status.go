package store

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A Status says how much of a file or directory is indexed, as it is now.
type Status struct {
	// State is "none", "building", "partial" or "full".
	State        string `json:"state"`
	Files        int    `json:"files"`
	BytesTotal   int64  `json:"bytes_total"`
	BytesIndexed int64  `json:"bytes_indexed"`
	// IndexBytes is the size of the indexes that serve it, all of one built above it included.
	IndexBytes int64 `json:"index_bytes"`
	// Dir is the directory that holds them.
	Dir string `json:"-"`
	// Unreadable lists what a Build had to leave out.
	Unreadable []string `json:"unreadable,omitempty"`
}

// A tally adds up a Status.
type tally struct {
	Status
	missing, building bool
}

// Status examines a file or directory.
func (s *Store) Status(ctx context.Context, path string) (Status, error) {
	path, err := realPath(path)
	if err != nil {
		return Status{}, err
	}
	if !workspace.IsDir(path) {
		return s.fileStatus(ctx, path)
	}
	snapshot, err := walk(ctx, path)
	if err != nil {
		return Status{}, err
	}
	return s.treeStatus(ctx, snapshot)
}

// beingBuilt must be asked before the index is looked at, or a build that ends in between would
// seem never to have run.
func (s *Store) beingBuilt(name, source string) bool {
	if s.background.busyWith(source) {
		return true
	}
	for _, place := range s.places.near(source) {
		if locked(filepath.Join(place, name)) {
			return true
		}
	}
	return false
}

func (s *Store) fileStatus(ctx context.Context, path string) (Status, error) {
	f, err := osfile.Open(path)
	if err != nil {
		return Status{}, err
	}
	stamp := f.Stamp()
	t := tally{Status: Status{Files: 1, BytesTotal: stamp.Size}}
	if err := t.addOwnIndex(ctx, s, f); err != nil || t.Dir != "" {
		return t.status(), err
	}
	above := s.treeEntry(filepath.Dir(path))
	if kind := above.set().Find(filepath.Base(path), stamp).Kind; kind == segment.Text || kind == segment.Binary {
		t.addIndex(above)
		t.BytesIndexed, t.missing = stamp.Size, false
	}
	return t.status(), nil
}

func (s *Store) treeStatus(ctx context.Context, snapshot tree.Snapshot) (Status, error) {
	t := tally{building: s.beingBuilt(treeIndexName(snapshot.Root), snapshot.Root)}
	e := s.treeEntry(snapshot.Root)
	if e != nil {
		t.addIndex(e)
		t.building = t.building || s.background.busyWith(e.path)
	}
	for m := range members(snapshot, e.set()) {
		t.Files++
		t.BytesTotal += m.Stamp.Size
		switch {
		case m.standsAlone():
			f, err := osfile.Open(m.path(snapshot.Root))
			if err != nil || t.addOwnIndex(ctx, s, f) != nil {
				t.missing = true
			}
		case m.ref.Kind == segment.Unknown:
			t.missing = true
		default:
			t.BytesIndexed += m.Stamp.Size
		}
	}
	return t.status(), ctx.Err()
}

// addOwnIndex takes over f.
func (t *tally) addOwnIndex(ctx context.Context, s *Store, f *osfile.File) error {
	t.building = t.building || s.beingBuilt(fileIndexName(f.Stamp().ID), f.Path())
	text, err := source.New(f, source.Options{Copies: s, Context: ctx})
	if err != nil {
		return err
	}
	defer text.Close()
	e, stored := s.fileEntry(ctx, text), text.Stamp().Size
	if e == nil {
		t.missing = true
		return nil
	}
	t.addIndex(e)
	cover := e.cover(stored)
	if cover.Complete {
		t.BytesIndexed += stored
		return nil
	}
	t.missing = true
	end, _ := cover.End()
	if size, known := text.Size(); text.Format().Plain() {
		t.BytesIndexed += end.Offset
	} else if known && size > 0 {
		t.BytesIndexed += int64(float64(stored) * float64(end.Offset) / float64(size))
	}
	return nil
}

func (t *tally) addIndex(e *entry) {
	if t.IndexBytes += dirBytes(e.dir); t.Dir == "" {
		t.Dir = filepath.Dir(e.dir)
	}
}

func (t *tally) status() Status {
	switch {
	case t.Dir != "" && !t.missing:
		t.State = "full"
	case t.building:
		t.State = "building"
	case t.Dir != "":
		t.State = "partial"
	default:
		t.State = "none"
	}
	return t.Status
}

// dirBytes returns the size of the files in an index's directory.
func dirBytes(dir string) (size int64) {
	files, _ := os.ReadDir(dir) // what cannot be listed counts as nothing
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}
