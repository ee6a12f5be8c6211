package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// Verify checks the indexes that serve path, and their every block against its source.
func (s *Store) Verify(ctx context.Context, path string, progress func(done, total int64)) (Status, error) {
	path, err := realPath(path)
	if err != nil {
		return Status{}, err
	}
	v := &verification{Store: s, throttle: throttle{progress: progress}}
	snapshot, err := s.snapshotOf(ctx, path)
	if err != nil {
		return Status{}, err
	}
	if snapshot.Dir != nil {
		err = v.tree(ctx, snapshot)
	} else {
		err = v.file(ctx, path)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return Status{}, err
	}
	status, err := s.Status(ctx, path)
	return status, cmp.Or(v.invalid, err)
}

// A verification goes on after an invalid index, so that all of them are set aside.
type verification struct {
	*Store
	throttle
	invalid error // the first
}

var errOutdated = errors.New("the text has changed")

func (v *verification) reject(x *index, source string, cause error) {
	if x != nil {
		x.fail(cause)
	}
	if v.invalid == nil {
		v.invalid = fmt.Errorf("%w of %s: %w; it is set aside, so build it again", ErrInvalid, source, cause)
	}
}

// sound returns the indexes of that name whose own files are undamaged.
func (v *verification) sound(ctx context.Context, name, source string, stateDirs []string) (sound []*index) {
	for dir := range indexDirs(stateDirs, name) {
		x, err := v.load(dir)
		if x != nil {
			err = x.verifyFiles(ctx)
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			v.reject(x, source, err)
		case x != nil:
			sound = append(sound, x)
		}
	}
	return sound
}

func (x *index) verifyFiles(ctx context.Context) error {
	for _, s := range x.segments {
		if err := s.Verify(ctx); err != nil {
			return err
		}
	}
	if x.copyID == 0 {
		return nil
	}
	return source.VerifyCopy(ctx, filepath.Join(x.dir, copyName(x.copyID)))
}

func (v *verification) treeAbove(ctx context.Context, dir string) *index {
	stateDirs := v.stateDirs.near(dir)
	for root := range selfAndAncestors(dir) {
		if sound := v.sound(ctx, treeIndexName(root), root, stateDirs); len(sound) > 0 {
			return sound[0]
		}
	}
	return nil
}

func (v *verification) file(ctx context.Context, path string) error {
	file, err := versionAt(path)
	if err != nil {
		return err
	}
	m := treeFile{Entry: &tree.Entry{Name: filepath.Base(path), Stamp: file.Stamp}}
	v.total = m.Stamp.Size
	if err := v.ownIndex(ctx, path); err != nil || signedSize(m.Stamp.Size) == 0 {
		return err
	}
	above := v.treeAbove(ctx, filepath.Dir(path))
	m.ref = above.asTree().Find(m.Name, m.Stamp)
	return v.smallFile(ctx, above, m, path)
}

func (v *verification) tree(ctx context.Context, snapshot tree.Snapshot) (err error) {
	root := snapshot.Root
	for m := range treeFiles(snapshot, nil) {
		v.total += m.Stamp.Size
	}
	above := v.treeAbove(ctx, root)
	for m := range treeFiles(snapshot, above.asTree()) {
		began, path := v.done, m.path(root)
		if m.standsAlone() {
			err = v.ownIndex(ctx, path)
		} else {
			err = v.smallFile(ctx, above, m, path)
		}
		// A file that cannot be read any more is not served by the index either.
		if err != nil && fault.HintOf(err) == "" || ctx.Err() != nil {
			return err
		}
		v.reach(began + m.Stamp.Size)
	}
	return nil
}

func (v *verification) ownIndex(ctx context.Context, path string) error {
	t, err := openText(path, source.Options{Context: ctx}) // the file itself, and not a stored copy
	if err != nil {
		return err
	}
	defer t.Close()
	for _, x := range v.sound(ctx, fileIndexName(t.Stamp().ID), t.Path(), v.stateDirs.near(t.Path())) {
		same := t.Format() == x.format && (x.format.Plain() || x.format.Appendable() || t.Stamp().Size == x.source.Size)
		if same {
			same, err = x.matchesAll(ctx, t, &v.throttle)
		}
		if err != nil {
			return err
		}
		if !same {
			v.reject(x, t.Path(), errOutdated)
		}
	}
	return nil
}

func (v *verification) smallFile(ctx context.Context, above *index, m treeFile, path string) error {
	if m.ref.Kind != segment.Text {
		return nil
	}
	t, err := openText(path, source.Options{Context: ctx})
	if err != nil {
		return err
	}
	defer t.Close()
	indexed := above.asTree().FileIndex(m.ref)
	if indexed == nil || t.Stamp() != m.Stamp {
		return nil
	}
	x := &index{parts: indexed.Parts, fail: above.fail}
	same, err := x.matchesAll(ctx, t, &throttle{workers: 1})
	if err == nil && !same {
		v.reject(above, above.source.Path, fmt.Errorf("%w in %s", errOutdated, path))
	}
	return err
}
