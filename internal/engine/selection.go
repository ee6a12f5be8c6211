package engine

import (
	"cmp"
	"path"
	"path/filepath"

	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A selection is the files of a tree that the index cannot answer for, in path order.
type selection struct {
	*grove
	sieve segment.Sieve

	folders    []folder
	candidates []candidate
	// unindexed is the segment.FileWeight of the files that a build would deal with.
	unindexed int64
}

// A folder is a directory that has candidates.
type folder struct {
	rel     string
	entries []tree.Entry
	refs    []segment.Ref // nil without an index
}

// A candidate is small, since a search without an index has one for each file.
type candidate struct{ folder, entry int32 }

var noRef segment.Ref

func (s *selection) resolve(c candidate) (dir string, e *tree.Entry, ref *segment.Ref) {
	f := &s.folders[c.folder]
	if f.refs == nil {
		return f.rel, &f.entries[c.entry], &noRef
	}
	return f.rel, &f.entries[c.entry], &f.refs[c.entry]
}

func (s *selection) rel(c candidate) string {
	dir, e, _ := s.resolve(c)
	return path.Join(dir, e.Name)
}

// A trail is the way to a directory. Most are never spelled out.
type trail struct {
	parent    *trail
	name, rel string
}

func (t *trail) path() string {
	if t.rel == "" && t.parent != nil {
		if t.rel = t.name; t.parent.parent != nil {
			t.rel = t.parent.path() + "/" + t.name
		}
	}
	return t.rel
}

// passOver accounts for a whole directory at once, if none of its entries needs a look.
func (s *selection) passOver(b *segment.Binding) bool {
	ignored := s.report.Skipped[skipIgnored]
	if !b.AllText || s.hasGlobs() || s.timesNeeded && !b.AllTimed || b.Ignored > 0 && ignored.Count < maxExamples || !s.sieve.RulesOut(b) {
		return false
	}
	if ignored.Count += b.Ignored; b.Ignored > 0 {
		s.report.Skipped[skipIgnored] = ignored
	}
	s.report.Stats.FilesSelected += b.Files
	s.report.Stats.BytesTotal += b.Bytes
	s.covered[fullyCovered] += b.Files
	return true
}

func (s *selection) hasGlobs() bool { return s.patterns != nil || s.excludes != nil }

// visit may run for every file of a search, so it touches as little as it can.
func (s *selection) visit(dir *tree.Dir, at *trail) {
	refs, folderIndex, globs := s.set.Bind(dir).Refs, int32(-1), s.hasGlobs()
	for i := range dir.Entries {
		e, ref := &dir.Entries[i], &noRef
		if (globs || e.Kind != tree.File || e.Ignored || e.Unreadable) && !s.admit(e, at) {
			continue
		}
		if e.Dir != nil {
			if !s.passOver(s.set.Bind(e.Dir)) {
				s.visit(e.Dir, &trail{parent: at, name: e.Name})
			}
			continue
		}
		if refs != nil {
			ref = &refs[i]
		}
		if ref.Kind == segment.Text {
			s.countSelected(e.Stamp.Size, fullyCovered)
			if !s.sieve.Passes(ref) && (ref.TimeFormat != 0 || !s.timesNeeded) {
				continue
			}
		} else if s.ruledOut(e, ref, at) {
			continue
		}
		if folderIndex < 0 {
			folderIndex, s.folders = int32(len(s.folders)), append(s.folders, folder{at.path(), dir.Entries, refs})
		}
		s.candidates = append(s.candidates, candidate{folderIndex, int32(i)})
	}
}

// admit reports whether e is a file to search or a directory to enter, and otherwise why not.
func (s *selection) admit(e *tree.Entry, at *trail) bool {
	isDir := e.Kind == tree.Directory
	if s.excludes != nil && s.excludes.Match(at.path(), e.Name) || !isDir && s.patterns != nil && !s.patterns.Match(at.path(), e.Name) {
		if !e.Ignored {
			s.report.Unselected++
		}
		return false
	}
	var reason Reason
	switch {
	case e.Ignored && (isDir || s.patterns == nil || s.ObeyIgnored):
		reason = skipIgnored
	case e.Unreadable || e.Dir != nil && e.Dir.Unreadable:
		reason = skipUnreadable
	case e.Kind == tree.File || e.Dir != nil:
		return true
	case e.Kind == tree.Symlink && e.Target != "" && !s.Workspace.Contains(e.Target):
		reason = skipOutside
	default:
		reason = skipSpecial
	}
	s.skip(reason, at.path(), e.Name)
	return reason == skipUnreadable && e.Dir != nil // some of it may have been listed
}

// ruledOut counts a file whose blocks are not in the tree's index, and asks its own index about it.
func (s *selection) ruledOut(e *tree.Entry, ref *segment.Ref, at *trail) bool {
	size := e.Stamp.Size
	if ref.Kind == segment.Binary {
		s.countSelected(size, fullyCovered)
		return false
	}
	covered, excluded := uncovered, false
	if s.index != nil && s.Encoding == "" && ref.StandsAlone(size) {
		cover, likely := s.index.CoverAt(filepath.Join(s.root, at.path(), e.Name), e.Stamp)
		if covered = coverageOf(cover); likely {
			covered = cmp.Or(covered, partlyCovered)
		}
		excluded = cover != nil && (cover.TimeFormat != 0 || !s.timesNeeded) && cover.Excludes(s.filter)
	}
	if s.countSelected(size, covered); covered == uncovered && !e.Ignored {
		s.unindexed += segment.FileWeight(size)
	}
	return excluded
}

// comparePaths orders slash-separated paths name by name, as a walk meets them.
func comparePaths(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}
