package archive

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// A Tree is a snapshot that shows archives as directories. Its files whose IDs pass IsMember are
// opened by an Opener.
type Tree struct {
	tree.Snapshot
	// Problems are the archives whose members are missing from the snapshot, wholly or in part.
	Problems []fileset.Problem
	// Archives are the paths of the archives' directories.
	Archives []string
}

// Tree returns the snapshot of an archive, which may be a member of another, or of a directory in
// one. For a file that is no archive it fails with ErrNotArchive.
func (o *Opener) Tree(name string) (Tree, error) {
	a, dir, err := o.locateDir(name)
	if err != nil {
		return Tree{}, err
	}
	defer a.release()
	all, err := o.contentsOf(a)
	if err != nil {
		return Tree{}, err
	}
	t := Tree{Snapshot: tree.Snapshot{Root: join(a.text.Path(), dir), Dir: all.dir}, Archives: []string{join(a.text.Path(), "")}}
	for part := range strings.FieldsFuncSeq(dir, func(c rune) bool { return c == '/' }) {
		i, _ := t.Dir.Find(part)
		t.Dir = t.Dir.Entries[i].Dir
	}
	below := func(path string) bool { return strings.HasPrefix(path, t.Root+string(filepath.Separator)) }
	for _, p := range all.problems {
		if p.Path == a.path || below(p.Path) {
			t.Problems = append(t.Problems, p)
		}
	}
	for _, inside := range all.archives {
		if inside = join(a.path, inside+DirSuffix); below(inside) {
			t.Archives = append(t.Archives, inside)
		}
	}
	return t, nil
}

// locateDir is locate for a path that names an archive, or a directory in one.
func (o *Opener) locateDir(path string) (a openArchive, dir string, err error) {
	target, err := o.ws.Resolve(path)
	if err == nil && target.IsDir {
		return a, "", ErrNotArchive
	}
	if err == nil || !MayBeInside(path) {
		return o.locate(path + Separator)
	}
	a, dir, err = o.locate(path)
	if err != nil || a.hasDir(dir) {
		return a, dir, err
	}
	defer a.release()
	if a.find(dir) == nil {
		return openArchive{}, "", a.noMember(dir)
	}
	inner, dir, err := o.locate(path + Separator)
	if err == nil && dir != "" { // a directory has the name that the member's would have
		inner.release()
		return openArchive{}, "", ErrNotArchive
	}
	return inner, "", err
}

// contentsOf lists the archives inside a too, as deep as they may nest.
func (o *Opener) contentsOf(a openArchive) (*contents, error) {
	if made := a.contents.Load(); made != nil {
		return made, nil
	}
	made := &contents{dir: new(tree.Dir)}
	if a.damage != nil {
		made.problems = []fileset.Problem{{Path: a.path, Err: a.damage}}
	}
	dirs := directories{"": made.dir}
	for i := range a.members {
		m := &a.members[i]
		e := tree.Entry{Name: path.Base(m.name), Kind: m.kind, Stamp: stampOf(a.stamp, m), Unreadable: m.kind == tree.File && m.refusal != ""}
		if a.depth < limits.ArchiveDepth && m.refusal == "" && Named(e.Name) && !a.hasDir(m.name+DirSuffix) && a.find(m.name+DirSuffix) == nil {
			opened, keep, problems, err := o.asDirectory(e, join(a.spelled, m.name), join(a.path, m.name))
			// The limits are on the sum, so they refuse the whole archive.
			if i := slices.IndexFunc(problems, func(p fileset.Problem) bool { return fault.HintOf(p.Err) == fault.TooLarge }); i >= 0 {
				err = problems[i].Err
			}
			if err != nil {
				return nil, err
			}
			e, made.problems = opened, append(made.problems, problems...)
			if !keep {
				continue
			}
			if e.Dir != nil {
				made.archives = append(made.archives, m.name)
			}
		}
		dirs.add(parent(m.name), e)
	}
	for _, dir := range dirs {
		slices.SortFunc(dir.Entries, func(a, b tree.Entry) int { return strings.Compare(a.Name, b.Name) })
	}
	a.contents.Store(made)
	return made, nil
}

// asDirectory returns what takes the place of e, a file with an archive's name: the archive's
// directory, or e itself if it is none. If it cannot be listed nothing does, and problems say why.
// Only the end of the call fails it.
func (o *Opener) asDirectory(e tree.Entry, spelled, resolved string) (_ tree.Entry, keep bool, problems []fileset.Problem, _ error) {
	a, _, err := o.locate(spelled + Separator)
	var inside *contents
	if err == nil {
		inside, err = o.contentsOf(a)
		a.release()
	}
	switch {
	case err == nil:
		return tree.Entry{Name: e.Name + DirSuffix, Kind: tree.Directory, Dir: inside.dir}, true, inside.problems, nil
	case errors.Is(err, ErrNotArchive):
		return e, true, nil, nil
	case o.options.Context.Err() != nil:
		return e, false, nil, err
	}
	return e, false, []fileset.Problem{{Path: resolved, Err: err}}, nil
}

// directories makes a tree from slash-separated paths.
type directories map[string]*tree.Dir

func (d directories) add(dir string, e tree.Entry) {
	if d[dir] == nil {
		d[dir] = new(tree.Dir)
		d.add(parent(dir), tree.Entry{Name: path.Base(dir), Kind: tree.Directory, Dir: d[dir]})
	}
	d[dir].Entries = append(d[dir].Entries, e)
}
