package pipeline

import (
	"cmp"
	"path"
	"path/filepath"
	"time"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A selection is the candidates of a tree, in path order: the files that the request selects and
// the index cannot rule out.
type selection struct {
	tree          *treeScope
	query         *Query
	timesRequired bool
	set           *store.TreeIndex // the tree's index, or nil
	blocks        store.Candidates

	dirs       []candidateDir
	candidates []candidate
	// unindexed is the segment.FileWeight of the files that a build of the index would add.
	unindexed int64
}

// A candidateDir is a directory that has candidates.
type candidateDir struct {
	rel     string
	entries []tree.Entry
	refs    []store.FileRef // nil without an index
}

// A candidate is small, since a search without an index has one for each file.
type candidate struct{ dir, entry int32 }

var noRef store.FileRef

func selectFiles(t *treeScope) *selection {
	s := &selection{tree: t, query: t.settings.query, timesRequired: t.settings.timesRequired()}
	if index := t.settings.caches.Index; index != nil && s.query.Encoding == "" {
		s.set = index.TreeIndex(t.root)
	}
	s.blocks = s.set.Candidates(s.query.filter)
	if t.top.Unreadable {
		t.skipUnreadable("")
	}
	s.visit(t.top, new(lazyPath))
	if t.report.Stats.FilesSelected == 0 && t.report.Unselected > 0 {
		t.report.Notify("No file was searched, since the globs select none.")
	}
	return s
}

func (s *selection) resolve(c candidate) (dir string, e *tree.Entry, ref *store.FileRef) {
	d := &s.dirs[c.dir]
	if d.refs == nil {
		return d.rel, &d.entries[c.entry], &noRef
	}
	return d.rel, &d.entries[c.entry], &d.refs[c.entry]
}

func (s *selection) rel(c candidate) string {
	dir, e, _ := s.resolve(c)
	return path.Join(dir, e.Name)
}

// A lazyPath is the path of a directory, which for most is never needed as a string.
type lazyPath struct {
	parent    *lazyPath
	name, rel string
}

func (p *lazyPath) String() string {
	if p.rel == "" && p.parent != nil {
		p.rel = p.name
		if p.parent.parent != nil {
			p.rel = p.parent.String() + "/" + p.name
		}
	}
	return p.rel
}

func (s *selection) hasGlobs() bool { return s.query.patterns != nil || s.query.excludes != nil }

// visit may run for every file of a search, so it touches as little as it can.
func (s *selection) visit(dir *tree.Dir, at *lazyPath) {
	refs, dirIndex, globs := s.set.Dir(dir).Refs, int32(-1), s.hasGlobs()
	for i := range dir.Entries {
		e, ref := &dir.Entries[i], &noRef
		if (globs || e.Kind != tree.File || e.Ignored || e.Unreadable) && !s.admit(e, at) {
			continue
		}
		if e.Dir != nil {
			if !s.pruneDir(s.set.Dir(e.Dir)) {
				s.visit(e.Dir, &lazyPath{parent: at, name: e.Name})
			}
			continue
		}
		if refs != nil {
			ref = &refs[i]
		}
		if ref.Kind == segment.Text {
			s.tree.report.countSelected(1, e.Stamp.Size, fullyIndexed)
			// A file without times must still be reported as such.
			if !s.blocks.InFile(ref) && (ref.TimeFormat != 0 || !s.timesRequired) {
				continue
			}
		} else if s.pruneByOwnIndex(e, ref, at) {
			continue
		}
		if dirIndex < 0 {
			dirIndex, s.dirs = int32(len(s.dirs)), append(s.dirs, candidateDir{at.String(), dir.Entries, refs})
		}
		s.candidates = append(s.candidates, candidate{dirIndex, int32(i)})
	}
}

// admit reports whether e is a file to search or a directory to enter. If not, the report says why.
func (s *selection) admit(e *tree.Entry, at *lazyPath) bool {
	q, isDir := s.query, e.Kind == tree.Directory
	if q.excludes != nil && q.excludes.Match(at.String(), e.Name) || !isDir && q.patterns != nil && !q.patterns.Match(at.String(), e.Name) {
		if !e.Ignored {
			s.tree.report.Unselected++
		}
		return false
	}
	var reason api.Reason
	switch {
	case e.Ignored && (isDir || q.patterns == nil || q.ObeyIgnored):
		reason = api.SkipIgnored
	case e.Unreadable || e.Dir != nil && e.Dir.Unreadable:
		reason = api.SkipUnreadable
	case e.Kind == tree.File || e.Dir != nil:
		return true
	case e.Kind == tree.Symlink && e.Target != "" && !q.Workspace.Contains(e.Target):
		reason = api.SkipOutside
	default:
		reason = api.SkipSpecial
	}
	s.tree.skip(reason, at.String(), e.Name)
	return reason == api.SkipUnreadable && e.Dir != nil // some of it may have been listed
}

// pruneDir accounts for a whole directory at once, if the index rules out all that is below it and
// the report needs none of its names.
func (s *selection) pruneDir(b *store.DirIndex) bool {
	report := s.tree.report
	ignored := report.Skipped[api.SkipIgnored]
	if !b.AllText || s.hasGlobs() || s.timesRequired && !b.AllTimed || b.Ignored > 0 && ignored.Count < maxExamples || s.blocks.InDir(b) {
		return false
	}
	if b.Ignored > 0 {
		ignored.Count += b.Ignored
		report.Skipped[api.SkipIgnored] = ignored
	}
	report.countSelected(b.Files, b.Bytes, fullyIndexed)
	return true
}

// pruneByOwnIndex counts a file whose blocks are not in the tree's index, and reports whether an
// index of its own rules it out.
func (s *selection) pruneByOwnIndex(e *tree.Entry, ref *store.FileRef, at *lazyPath) bool {
	size, indexed, excluded := e.Stamp.Size, notIndexed, false
	switch index := s.tree.settings.caches.Index; {
	case ref.Kind == segment.Binary:
		indexed = fullyIndexed
	case index != nil && s.query.Encoding == "" && ref.StandsAlone(size):
		fileIndex, likely := index.FileIndexAt(filepath.Join(s.tree.root, at.String(), e.Name), e.Stamp)
		indexed = coverageOf(fileIndex)
		if likely {
			indexed = cmp.Or(indexed, partlyIndexed)
		}
		excluded = fileIndex != nil && (fileIndex.TimeFormat != 0 || !s.timesRequired) && fileIndex.Excludes(s.query.filter)
	}
	s.tree.report.countSelected(1, size, indexed)
	if indexed == notIndexed && !e.Ignored {
		s.unindexed += segment.FileWeight(size)
	}
	return excluded
}

// fileIndexOf returns nil for a file that is best read whole.
func (s *selection) fileIndexOf(ref *store.FileRef) *segment.FileIndex {
	if ref.Count <= 1 {
		return nil
	}
	return s.set.FileIndex(*ref)
}

// outOfPeriod saves opening a file whose blocks' times rule it out.
func (s *selection) outOfPeriod(e *tree.Entry, ref *store.FileRef) bool {
	if !s.query.period.Bounded() || ref.Kind != segment.Text || !logs.CurrentID(ref.TimeFormat) {
		return false
	}
	fileIndex := s.set.FileIndex(*ref)
	if fileIndex == nil {
		return false
	}
	clock := s.query.period.Clock(time.Unix(0, e.Stamp.MtimeNS))
	for range fileIndex.Extents(segment.Walk{Filter: s.query.filter, Wanted: clock.Overlaps, To: chunk.Endless}) {
		return false
	}
	return true
}
