package fileset

// A snapshot lists links, with where they lead, and follows none. There are three reasons to:
//
//   - the caller asked for it;
//   - a pattern spells out the link among its leading directories, as shared/**/*.ts does;
//   - the searched directory has nothing else, like /var/log/containers.
//
// A link that is followed is replaced by an entry for its target, under the link's own name. The
// target is always inside the workspace, and is opened by its own path, through the workspace.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// maxRootsNamed bounds the directories that a notice suggests as roots.
const maxRootsNamed = 3

// A linker follows the links of one Set.
type linker struct {
	*builder
	// onlyLinks holds the named directories that have no regular file of their own. The value says
	// that none of their subdirectories has one either.
	onlyLinks map[*Part]bool

	// What is searched already, so that no target is searched twice. They are nil until needed.
	files map[osfile.ID]bool
	dirs  map[string]bool

	followedUnasked int
	outside         []string // the directories of targets that would have been followed unasked
}

func (b *builder) followLinks() error {
	if !b.set.Dir.HasLinks {
		return nil
	}
	l := &linker{builder: b, onlyLinks: map[*Part]bool{}}
	wanted := b.req.FollowLinks
	for _, part := range b.set.Parts {
		if part.filter.Strict {
			continue
		}
		if dir := b.set.dirAt(part.rel); dir.HasLinks && !holdsFile(dir, false) {
			l.onlyLinks[part] = !holdsFile(dir, true)
		}
		wanted = wanted || len(l.onlyLinks) > 0 || part.filter.patterns.HasFixedDirs()
	}
	if !wanted {
		return nil
	}
	b.set.links = map[string]string{}
	top, err := l.rewrite(b.set.Dir, "", false)
	if err != nil {
		return err
	}
	b.set.Dir = top
	l.explain()
	return nil
}

// dirAt returns the directory at the path of a Part.
func (s *Set) dirAt(rel string) *tree.Dir {
	dir := s.Dir
	for name := range strings.FieldsFuncSeq(rel, func(r rune) bool { return r == '/' }) {
		i, _ := dir.Find(name)
		dir = dir.Entries[i].Dir
	}
	return dir
}

func holdsFile(dir *tree.Dir, atAnyDepth bool) bool {
	return slices.ContainsFunc(dir.Entries, func(e tree.Entry) bool {
		return e.Kind == tree.File && !e.Ignored && !ignore.Placeholder(e.Name) || atAnyDepth && e.Dir != nil && holdsFile(e.Dir, true)
	})
}

// rewrite returns dir, which is at rel, with its links followed. If a link led to it, the files that
// are searched under another name are dropped.
func (l *linker) rewrite(dir *tree.Dir, rel string, linked bool) (*tree.Dir, error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	selector := l.set.In(rel)
	var entries []tree.Entry // nil for as long as they are dir's own
	for i := range dir.Entries {
		old := &dir.Entries[i]
		e, keep := *old, true
		var err error
		switch {
		case e.Kind == tree.Symlink:
			err = l.follow(&e, selector)
		case e.Dir != nil && (linked || e.Dir.HasLinks) && selector.Judge(&e) == Selected:
			keep = !linked || l.isNewDir(join(rel, e.Name), selector.filter)
			if keep {
				e.Dir, err = l.rewrite(e.Dir, join(rel, e.Name), linked)
			}
		case e.Kind == tree.File && linked && selector.Judge(&e) == Selected:
			keep = l.isNewFile(&e, selector.filter)
		}
		if err != nil {
			return nil, err
		}
		if entries == nil && (!keep || e != *old) {
			entries = append(make([]tree.Entry, 0, len(dir.Entries)), dir.Entries[:i]...)
		}
		if entries != nil && keep {
			entries = append(entries, e)
		}
	}
	if entries == nil {
		return dir, nil
	}
	return tree.NewDir(entries, dir.Unreadable), nil
}

// follow replaces link by its target, if that is wanted.
func (l *linker) follow(link *tree.Entry, in Selector) error {
	f, rel := in.filter, join(in.dir, link.Name)
	everywhere, unasked := l.onlyLinks[l.set.PartOf(in.dir)]
	unasked = unasked && (everywhere || in.below == "")
	spelled := !f.Strict && f.patterns.StartsWith(join(in.below, link.Name))
	if link.Target == "" || !unasked && !spelled && !l.req.FollowLinks {
		return nil
	}
	if !l.set.ws.Contains(link.Target) {
		if spelled || unasked && in.Judge(link) == Outside {
			l.outside = append(l.outside, outsideDir(link.Target, spelled))
		}
		return nil
	}
	info, err := os.Lstat(link.Target)
	switch {
	case err != nil || slices.Contains(strings.Split(filepath.ToSlash(link.Target), "/"), ignore.GitDir):
	case info.IsDir() && (spelled || l.req.FollowLinks):
		return l.followToDir(link, in, spelled)
	case info.Mode().IsRegular() && (unasked || l.req.FollowLinks):
		e, err := fileEntry(l.set.ws, link.Target)
		e.Name, e.Ignored, e.Reincluded = link.Name, link.Ignored, link.Reincluded
		if err != nil || in.Judge(&e) == Selected && !l.isNewFile(&e, f) {
			return nil // it stays a link, which is reported as skipped
		}
		if !l.req.FollowLinks && in.Judge(&e) == Selected {
			l.followedUnasked++
		}
		l.set.links[rel], *link = link.Target, e
	}
	return nil
}

func outsideDir(target string, isDir bool) string {
	if isDir {
		return target
	}
	return filepath.Dir(target)
}

func (l *linker) followToDir(link *tree.Entry, in Selector, spelled bool) error {
	f, rel, target := in.filter, join(in.dir, link.Name), link.Target
	e := tree.Entry{Name: link.Name, Kind: tree.Directory, Ignored: link.Ignored, Reincluded: link.Reincluded}
	if f.judge(in.below, &e) != Selected || !spelled && l.loops(in.dir, target) {
		return nil
	}
	l.noteSearched() // before the link is in the Set
	l.set.links[rel] = target
	if !l.isNewDir(rel, f) {
		delete(l.set.links, rel)
		return nil
	}
	snapshot, err := l.take(l.ctx, target, l.options(f, join(in.below, link.Name)))
	if err == nil {
		e.Dir, err = l.rewrite(snapshot.Dir, rel, true)
	}
	e.Ignored, e.Unreadable = false, err != nil
	*link = e
	return l.ctx.Err()
}

// loops reports whether target is one of the directories that lead to dir.
func (l *linker) loops(dir, target string) bool {
	for ; ; dir = parentOf(dir) {
		if resolved, _ := l.set.Real(dir); resolved == target {
			return true
		}
		if dir == "" {
			return false
		}
	}
}

// noteSearched records what is selected without following any link.
func (l *linker) noteSearched() {
	if l.files != nil {
		return
	}
	l.files, l.dirs = map[osfile.ID]bool{}, map[string]bool{}
	for it := range l.set.All() {
		switch part := l.set.PartOf(it.Parent); {
		case it.Verdict != Selected:
		case it.Dir == nil:
			l.files[it.Stamp.ID] = true
		// Where globs look at directories, a link's name may select files that the real one does not.
		case part != nil && !part.filter.dependsOnPath():
			l.dirs[filepath.Join(l.set.Root, it.Path())] = true
		}
	}
}

// isNewFile reports whether a file that a link leads to is yet to be searched, and notes that it will be.
func (l *linker) isNewFile(e *tree.Entry, f *filter) bool {
	if f.EveryLink || e.Stamp.Ino == 0 {
		return true
	}
	l.noteSearched()
	known := l.files[e.Stamp.ID]
	l.files[e.Stamp.ID] = true
	return !known
}

// isNewDir is isNewFile for the directory at rel. One that a pattern spells out is always entered.
func (l *linker) isNewDir(rel string, f *filter) bool {
	resolved, _ := l.set.Real(rel)
	known := l.dirs[resolved]
	l.dirs[resolved] = true
	return !known || f.EveryLink || f.patterns.StartsWith(l.set.In(rel).below)
}

func (l *linker) explain() {
	if l.followedUnasked > 0 {
		l.notify("The directory holds links but no regular file, so %d link(s) to files were followed.", l.followedUnasked)
	}
	if len(l.outside) == 0 {
		return
	}
	roots := []string{commonDir(l.outside)}
	if roots[0] == "" || workspace.Protected(roots[0]) {
		roots = slices.Compact(slices.Sorted(slices.Values(l.outside)))
	}
	roots = slices.DeleteFunc(roots, workspace.Protected) // which cannot be roots
	remedy := ""
	if len(roots) > 0 {
		remedy = "; to search them, start the server with -w " + strings.Join(roots[:min(len(roots), maxRootsNamed)], " -w ")
	}
	l.notify("%d link(s) lead outside the roots and were skipped%s.", len(l.outside), remedy)
}
