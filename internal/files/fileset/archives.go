package fileset

// An archive is shown as a directory, under its own name and a "!". Each is a Part, so that it can
// have an index of its own.

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

const archiveSuffix = "!"

// Archives is what a Lister needs of the package that reads zip and tar files.
type Archives interface {
	// Named reports whether a file's name is that of an archive.
	Named(name string) bool
	// List returns the snapshot of an archive, or of a directory in one, with the archives in it
	// that could not be listed in full. For any other file the snapshot has no Dir.
	List(ctx context.Context, ws *workspace.Workspace, path string) (tree.Snapshot, []Problem, error)
	// Open opens a real file or a member.
	Open(ctx context.Context, ws *workspace.Workspace, path string) (*osfile.File, error)
}

// A Problem is why files of an archive are missing from a Set.
type Problem struct {
	Path string // the archive's, absolute
	Err  error
}

// listNamedArchives turns each target that is an archive into the directory of its members.
func (b *builder) listNamedArchives() error {
	targets := make([]workspace.Target, 0, len(b.req.Targets))
	for _, t := range b.req.Targets {
		if t.IsDir {
			targets = append(targets, t)
			continue
		}
		snapshot, problems, err := b.archives.List(b.ctx, b.set.ws, t.Real)
		switch hint := fault.HintOf(err); {
		case hint == fault.CorruptArchive && len(b.req.Targets) > 1:
			snapshot = tree.Snapshot{Root: t.Real + archiveSuffix, Dir: new(tree.Dir)}
			problems = []Problem{{t.Real, err}}
		case err != nil && hint != fault.OSPermission: // fileEntry reports that
			return err
		}
		if snapshot.Dir != nil {
			t = workspace.Target{Abs: t.Abs + strings.TrimPrefix(snapshot.Root, t.Real), Real: snapshot.Root, IsDir: true}
			b.listed[t.Real] = snapshot
			b.set.Problems = append(b.set.Problems, problems...)
		}
		targets = append(targets, t)
	}
	b.req.Targets = targets
	return nil
}

// expandArchives returns dir, which is at rel, with a directory in place of each wanted archive.
func (b *builder) expandArchives(dir *tree.Dir, rel string) (*tree.Dir, error) {
	if part := b.set.PartOf(rel); part != nil && b.listed[part.Root].Dir != nil {
		return dir, nil // the archives inside an archive are directories already
	}
	selector, entries, changed := b.set.In(rel), dir.Entries, false
	for i := range dir.Entries {
		e := dir.Entries[i]
		var err error
		if e.Dir != nil && selector.Judge(&e) == Selected {
			e.Dir, err = b.expandArchives(e.Dir, join(rel, e.Name))
		} else if _, taken := dir.Find(e.Name + archiveSuffix); e.Kind == tree.File && b.archives.Named(e.Name) && !taken && selector.wantsArchive(&e) {
			e, err = b.expandArchive(e, join(rel, e.Name))
		}
		if err != nil {
			return nil, err
		}
		if e != dir.Entries[i] {
			if !changed {
				entries, changed = slices.Clone(entries), true
			}
			entries[i] = e
		}
	}
	if !changed {
		return dir, nil
	}
	slices.SortFunc(entries, func(a, b tree.Entry) int { return strings.Compare(a.Name, b.Name) })
	return tree.NewDir(entries, dir.Unreadable), nil
}

// wantsArchive reports whether the file e is selected, or files in it might be.
func (s Selector) wantsArchive(e *tree.Entry) bool {
	asDir := tree.Entry{Name: e.Name, Kind: tree.Directory, Ignored: e.Ignored, Unreadable: e.Unreadable, Dir: new(tree.Dir)}
	return s.Judge(e) == Selected || s.Judge(&asDir) == Selected
}

// expandArchive returns the directory of the archive e, which is at rel, or e if it is none.
func (b *builder) expandArchive(e tree.Entry, rel string) (tree.Entry, error) {
	s := b.set
	resolved, linked := s.Real(rel)
	snapshot, problems, err := b.archives.List(b.ctx, s.ws, resolved)
	switch {
	case b.ctx.Err() != nil:
		return e, b.ctx.Err()
	case err != nil:
		snapshot = tree.Snapshot{Root: resolved + archiveSuffix, Dir: new(tree.Dir)}
		problems = []Problem{{resolved, err}}
	case snapshot.Dir == nil:
		return e, nil
	}
	s.Problems = append(s.Problems, problems...)
	if linked {
		s.links[rel+archiveSuffix] = snapshot.Root
	}
	// Globs stay relative to the named directory.
	around := s.PartOf(parentOf(rel))
	if s.single() {
		s.parts, s.named = map[string]*Part{"": around}, map[string]bool{}
	}
	s.parts[rel+archiveSuffix] = &Part{Root: snapshot.Root, rel: around.rel, filter: around.filter}
	return tree.Entry{Name: e.Name + archiveSuffix, Kind: tree.Directory, Dir: snapshot.Dir}, nil
}

// inMatchingArchive reports whether dir lies in an archive that a pattern names, as *.zip does.
func (f *filter) inMatchingArchive(dir string) bool {
	for ; strings.Contains(dir, archiveSuffix); dir = parentOf(dir) {
		if name, ok := strings.CutSuffix(filepath.Base(dir), archiveSuffix); ok && f.patterns.Match(parentOf(dir), name) {
			return true
		}
	}
	return false
}
