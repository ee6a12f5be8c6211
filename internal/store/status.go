package store

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A Status says how much of a file or directory is indexed. Package index documents its fields.
type Status struct {
	State        string   `json:"state"`
	Files        int      `json:"files"`
	BytesTotal   int64    `json:"bytes_total"`
	BytesIndexed int64    `json:"bytes_indexed"`
	IndexBytes   int64    `json:"index_bytes"`
	Dir          string   `json:"-"`
	Unreadable   []string `json:"unreadable,omitempty"`
}

// A statusSum adds up a Status.
type statusSum struct {
	Status
	missing, building bool
	verify            bool // see status
}

// Status examines a file or directory.
func (s *Store) Status(ctx context.Context, path string) (Status, error) {
	return s.status(ctx, path, false)
}

// status first does the verifications that are due, if verify is set.
func (s *Store) status(ctx context.Context, path string, verify bool) (Status, error) {
	path, err := realPath(path)
	if err != nil {
		return Status{}, err
	}
	queued := s.background.busyWith(path) // an archive's build is queued under the file's own path
	snapshot, err := s.snapshotOf(ctx, path)
	if err != nil {
		return Status{}, err
	}
	if snapshot.Dir == nil {
		return s.fileStatus(ctx, path, verify)
	}
	status, err := s.treeStatus(ctx, snapshot, verify)
	if queued && status.State != "full" {
		status.State = "building"
	}
	return status, err
}

// beingBuilt must be asked before the index is looked at, or a build that ends in between would
// seem never to have run.
func (s *Store) beingBuilt(name, source string) bool {
	return s.background.busyWith(source) ||
		slices.ContainsFunc(s.stateDirs.near(source), func(dir string) bool { return locked(filepath.Join(dir, prefixes[0]+name)) })
}

func (s *Store) fileStatus(ctx context.Context, path string, verify bool) (Status, error) {
	t := statusSum{Status: Status{Files: 1}, verify: verify}
	stamp, err := t.addOwnIndex(ctx, s, path)
	t.BytesTotal = stamp.Size
	if err != nil || t.Dir != "" {
		return t.status(), err
	}
	above := s.indexAbove(filepath.Dir(path))
	if kind := above.asTree().Find(filepath.Base(path), stamp).Kind; kind == segment.Text || kind == segment.Binary {
		t.addIndex(above)
		t.BytesIndexed, t.missing = stamp.Size, false
	}
	return t.status(), nil
}

func (s *Store) treeStatus(ctx context.Context, snapshot tree.Snapshot, verify bool) (Status, error) {
	t := statusSum{verify: verify, building: s.beingBuilt(treeIndexName(snapshot.Root), snapshot.Root)}
	x := s.indexAbove(snapshot.Root)
	if x != nil {
		t.addIndex(x)
		t.building = t.building || s.background.busyWith(x.source.Path)
	}
	for m := range treeFiles(snapshot, x.asTree()) {
		t.Files++
		t.BytesTotal += m.Stamp.Size
		switch {
		case m.standsAlone():
			_, err := t.addOwnIndex(ctx, s, m.path(snapshot.Root))
			t.missing = t.missing || err != nil
		case m.ref.Kind == segment.Unknown:
			t.missing = true
		default:
			t.BytesIndexed += m.Stamp.Size
		}
	}
	return t.status(), ctx.Err()
}

// addOwnIndex adds what the file's own index covers, and returns the file's stamp.
func (t *statusSum) addOwnIndex(ctx context.Context, s *Store, path string) (osfile.Stamp, error) {
	text, err := openText(path, source.Options{Copies: s, Context: ctx})
	if err != nil {
		return osfile.Stamp{}, err
	}
	defer text.Close()
	stamp := text.Stamp()
	t.building = t.building || s.beingBuilt(fileIndexName(stamp.ID), path)
	x := s.ownIndex(ctx, text)
	same := x != nil
	if same && t.verify {
		same, _ = s.verifyGrowth(ctx, x, text, new(throttle)) // what cannot be compared counts as missing
	}
	if !same {
		t.missing = true
		return stamp, ctx.Err()
	}
	t.addIndex(x)
	indexed := x.asFile(stamp)
	t.missing = t.missing || !indexed.Complete
	end, _ := indexed.End()
	if size, known := text.Size(); indexed.Complete {
		t.BytesIndexed += stamp.Size
	} else if known && size > 0 {
		t.BytesIndexed += int64(float64(stamp.Size) / float64(size) * float64(end.Offset))
	}
	return stamp, nil
}

func (t *statusSum) addIndex(x *index) {
	t.IndexBytes += dirBytes(x.dir)
	t.Dir = cmp.Or(t.Dir, filepath.Dir(x.dir))
}

func (t *statusSum) status() Status {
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
