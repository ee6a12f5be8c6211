package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// Verify checks every byte of the indexes that serve a file or directory, and compares every
// block with its source, which finds even the changes that a search cannot see. An index that
// fails is set aside, and the error matches ErrInvalid. progress is as for Build.
func (s *Store) Verify(ctx context.Context, path string, progress func(done, total int64)) (Status, error) {
	path, err := realPath(path)
	if err != nil {
		return Status{}, err
	}
	v := &verification{Store: s, pace: pace{progress: progress}}
	if workspace.IsDir(path) {
		err = v.tree(ctx, path)
	} else {
		err = v.file(ctx, path)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Status{}, err
	}
	status, err := s.Status(ctx, path)
	return status, cmp.Or(v.invalid, err)
}

// A verification goes on after an invalid index, so that all of them are set aside.
type verification struct {
	*Store
	pace
	invalid error // the first
}

var errOutdated = errors.New("the text has changed")

func (v *verification) reject(e *entry, source string, cause error) {
	if e != nil {
		e.fail(cause)
	}
	if v.invalid == nil {
		v.invalid = fmt.Errorf("%w of %s: %w; it is set aside, so build it again", ErrInvalid, source, cause)
	}
}

// sound returns the indexes of that name whose own files are undamaged.
func (v *verification) sound(ctx context.Context, name, source string, places []string) (sound []*entry) {
	for _, place := range places {
		e, err := v.load(filepath.Join(place, name))
		if e != nil {
			err = e.verifyFiles(ctx)
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			v.reject(e, source, err)
		case e != nil:
			sound = append(sound, e)
		}
	}
	return sound
}

func (e *entry) verifyFiles(ctx context.Context) error {
	for _, s := range e.segments {
		if err := s.Verify(ctx); err != nil {
			return err
		}
	}
	if e.copyID == 0 {
		return nil
	}
	return source.VerifyCopy(ctx, filepath.Join(e.dir, copyName(e.copyID)))
}

func (v *verification) treeAbove(ctx context.Context, dir string) *entry {
	places := v.places.near(dir)
	for root := range lineage(dir) {
		if sound := v.sound(ctx, treeIndexName(root), root, places); len(sound) > 0 {
			return sound[0]
		}
	}
	return nil
}

func (v *verification) file(ctx context.Context, path string) error {
	f, err := osfile.Open(path)
	if err != nil {
		return err
	}
	m := member{Entry: &tree.Entry{Name: filepath.Base(path), Stamp: f.Stamp()}}
	v.total = m.Stamp.Size
	if err := v.ownIndex(ctx, f); err != nil || signedSize(m.Stamp.Size) == 0 {
		return err
	}
	above := v.treeAbove(ctx, filepath.Dir(path))
	m.ref = above.set().Find(m.Name, m.Stamp)
	return v.entryIn(ctx, above, m, path)
}

func (v *verification) tree(ctx context.Context, root string) error {
	snapshot, err := walk(ctx, root)
	if err != nil {
		return err
	}
	for m := range members(snapshot, nil) {
		v.total += m.Stamp.Size
	}
	above := v.treeAbove(ctx, root)
	for m := range members(snapshot, above.set()) {
		began, path := v.done, m.path(root)
		var f *osfile.File
		if !m.standsAlone() {
			err = v.entryIn(ctx, above, m, path)
		} else if f, err = osfile.Open(path); err == nil {
			err = v.ownIndex(ctx, f)
		}
		// A file that cannot be read any more is not served by the index either.
		if err != nil && fault.HintOf(err) == "" || ctx.Err() != nil {
			return err
		}
		v.reach(began + m.Stamp.Size)
	}
	return nil
}

// ownIndex takes over f. It reads the file itself, and not a stored copy.
func (v *verification) ownIndex(ctx context.Context, f *osfile.File) error {
	t, err := source.New(f, source.Options{Context: ctx})
	if err != nil {
		return err
	}
	defer t.Close()
	for _, e := range v.sound(ctx, fileIndexName(t.Stamp().ID), t.Path(), v.places.near(t.Path())) {
		same := t.Format() == e.format && (e.format.Plain() || t.Stamp().Size == e.stamp.Size)
		if same {
			if same, err = e.matchesAll(ctx, t, &v.pace); err != nil {
				return err
			}
		}
		if !same {
			v.reject(e, t.Path(), errOutdated)
		}
	}
	return nil
}

func (v *verification) entryIn(ctx context.Context, above *entry, m member, path string) error {
	if m.ref.Kind != segment.Text {
		return nil
	}
	f, err := osfile.Open(path)
	if err != nil {
		return err
	}
	t, err := source.New(f, source.Options{Context: ctx})
	if err != nil {
		return err
	}
	defer t.Close()
	cover := above.set().Cover(m.ref)
	if cover == nil || t.Stamp() != m.Stamp {
		return nil
	}
	entry := &entry{parts: cover.Parts, fail: above.fail}
	same, err := entry.matchesAll(ctx, t, &pace{workers: 1})
	if err == nil && !same {
		v.reject(above, above.path, fmt.Errorf("%w in %s", errOutdated, path))
	}
	return err
}
