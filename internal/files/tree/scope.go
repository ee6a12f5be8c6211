package tree

import (
	"context"
	"iter"
	"path"

	"github.com/rapidread/rapidread/internal/files/ignore"
)

// A Taker takes a snapshot of root: by a walk, or through a Cache.
type Taker func(ctx context.Context, root string, opt Options) (Snapshot, error)

// Scope returns the snapshot that a search of root works on. If ignore rules would leave it
// nothing, they are lifted for all but hidden files, and lifted says so.
func (take Taker) Scope(ctx context.Context, root string, opt Options) (s Snapshot, lifted bool, err error) {
	s, err = take(ctx, root, opt)
	if err != nil || opt.Rules.Strict {
		return s, false, err
	}
	if visible, liftable := s.Dir.survey(); visible || !liftable {
		return s, s.rootIgnored, nil
	}
	s, err = take(ctx, root, Options{IncludeIgnored: true, NoStamps: opt.NoStamps, Filter: opt.Filter, lifted: true})
	return s, true, err
}

// survey reports whether there is a file to search, and if not, whether lifting the rules could
// bring one. Files that only keep a directory in git don't count.
func (d *Dir) survey() (visible, liftable bool) {
	for i := 0; i < len(d.Entries) && !visible; i++ {
		switch e := &d.Entries[i]; {
		case e.Ignored:
			liftable = liftable || !ignore.StaysIgnored(e.Name)
		case e.Dir != nil:
			visibleBelow, liftableBelow := e.Dir.survey()
			visible, liftable = visibleBelow, liftable || liftableBelow
		case e.Kind == File, e.Pruned:
			visible = !ignore.Placeholder(e.Name)
		}
	}
	return visible, liftable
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
