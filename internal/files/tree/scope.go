package tree

import (
	"context"
	"iter"
	"path"
)

// A Taker takes a snapshot of root: by a walk, or through a Cache.
type Taker func(ctx context.Context, root string, opt Options) (Snapshot, error)

// Scope returns the snapshot that a search of root works on. If ignore rules would leave it
// nothing, they are not applied, and lifted says so.
func (take Taker) Scope(ctx context.Context, root string, opt Options) (s Snapshot, lifted bool, err error) {
	if s, err = take(ctx, root, opt); err != nil {
		return s, false, err
	}
	if visible, ignored := s.Dir.survey(); visible || !ignored {
		return s, s.rootIgnored, nil
	}
	s, err = take(ctx, root, Options{IncludeIgnored: true})
	return s, true, err
}

// survey stops at the first visible file. Those that only keep a directory in git don't count.
func (d *Dir) survey() (visible, ignored bool) {
	for i := 0; i < len(d.Entries) && !visible; i++ {
		switch e := &d.Entries[i]; {
		case e.Ignored:
			ignored = true
		case e.Dir != nil:
			visibleBelow, ignoredBelow := e.Dir.survey()
			visible, ignored = visibleBelow, ignored || ignoredBelow
		case e.Kind == File:
			visible = e.Name != ".gitignore" && e.Name != ".ignore" && e.Name != ".gitkeep" && e.Name != ".keep"
		}
	}
	return visible, ignored
}

// Dirs yields each directory that is not ignored, with its slash-separated path below the root.
func (s Snapshot) Dirs() iter.Seq2[string, *Dir] {
	return func(yield func(string, *Dir) bool) { s.Dir.descend("", yield) }
}

func (d *Dir) descend(rel string, yield func(string, *Dir) bool) bool {
	more := yield(rel, d)
	for i := 0; i < len(d.Entries) && more; i++ {
		if e := &d.Entries[i]; e.Dir != nil {
			more = e.Dir.descend(path.Join(rel, e.Name), yield)
		}
	}
	return more
}
