package pipeline

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/fileset"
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
	unfiltered    bool         // see fileset.Set.Unfiltered
	parts         []*partIndex // those for which the store was asked

	dirs       []candidateDir
	candidates []candidate
}

// A partIndex is what the index knows of one of the directories that a request names.
type partIndex struct {
	part   *fileset.Part    // nil for the files that are named beside them
	index  *store.TreeIndex // nil if there is none
	blocks store.Candidates
	// unindexed is the segment.FileWeight of the files that a build of the index would add.
	unindexed int64
}

// A candidateDir is a directory that has candidates.
type candidateDir struct {
	rel     string
	entries []tree.Entry
	refs    []store.FileRef // nil without an index
	index   *store.TreeIndex
}

// A candidate is a file to scan, as indexes into selection.dirs and that directory's entries. It is
// small because a search without an index has one for each file.
type candidate struct{ dir, entry int32 }

var noRef store.FileRef

func selectFiles(t *treeScope) *selection {
	s := &selection{tree: t, query: t.settings.query, timesRequired: t.settings.timesRequired(), unfiltered: t.files.Unfiltered()}
	s.visit(t.files.Dir, new(lazyPath), s.indexOf(t.files.PartOf("")))
	if t.report.Stats.FilesSelected == 0 && t.report.Unselected > 0 {
		t.report.Notify("No file was searched, since the globs select none.")
	}
	if wants := t.settings.needs.Wants; wants != nil {
		s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool { return !wants(s.rel(c)) })
	}
	t.selected = s
	return s
}

func (s *selection) indexOf(part *fileset.Part) *partIndex {
	x := &partIndex{part: part}
	if indexes := s.tree.settings.caches.Index; part != nil && indexes != nil && s.query.Encoding == "" {
		x.index = indexes.TreeIndex(part.Root)
		s.parts = append(s.parts, x)
	}
	if s.unfiltered {
		x.index.Prepare(s.tree.settings.ctx, s.tree.files.Dir)
	}
	x.blocks = x.index.Candidates(s.query.blocks)
	return x
}

// reportUnindexed lets the store index the files that had to be read for lack of an index.
func (s *selection) reportUnindexed() {
	caches, ws := s.tree.settings.caches, s.query.Workspace
	for _, x := range s.parts {
		// Files that only this search includes would look unindexed after every build.
		if x.index == nil || !s.query.IncludeIgnored {
			caches.Index.NoteTreeUse(ws.Whole(), caches.Trees.Taker(ws), x.part.Root, x.part.Lifted, x.unindexed)
		}
	}
}

// isUnverified reports whether the tree's index must not answer for a file. A large one keeps its own
// index, or a log would lose that for good as soon as its writer closed it.
func isUnverified(e *tree.Entry) bool { return e.Unverified && e.Stamp.Size < tuning.LargeFileBytes }

func (s *selection) resolve(c candidate) (dir string, e *tree.Entry, ref *store.FileRef) {
	d := &s.dirs[c.dir]
	if d.refs == nil || isUnverified(&d.entries[c.entry]) {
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

// visit adds the candidates below dir. Its loop may run for every file of a tree, so it avoids
// building paths and judging entries where it can.
func (s *selection) visit(dir *tree.Dir, at *lazyPath, x *partIndex) {
	files := s.tree.files
	var selector fileset.Selector
	if !s.unfiltered {
		selector = files.In(at.String())
		if part := files.PartOf(at.String()); part != x.part {
			x = s.indexOf(part)
		}
	}
	refs, dirIndex := x.index.Dir(dir).Refs, int32(-1)
	for i := range dir.Entries {
		e, ref := &dir.Entries[i], &noRef
		if !s.unfiltered || e.Kind != tree.File && e.Dir == nil || e.Ignored || e.Unreadable {
			if s.unfiltered {
				selector = files.In(at.String())
			}
			if !s.tree.admit(fileset.Item{Entry: e, Parent: at.String(), Verdict: selector.Judge(e)}) {
				continue
			}
		}
		if e.Dir != nil {
			if !s.pruneDir(e.Dir, x) {
				s.visit(e.Dir, &lazyPath{parent: at, name: e.Name}, x)
			}
			continue
		}
		if refs != nil {
			ref = &refs[i]
		}
		switch {
		case isUnverified(e):
			s.tree.report.countSelected(1, e.Stamp.Size, notIndexed)
		case ref.Kind == segment.Text:
			s.tree.report.countSelected(1, e.Stamp.Size, fullyIndexed)
			// A file without times must still be reported as such.
			if !x.blocks.InFile(ref) && (ref.TimeFormat != 0 || !s.timesRequired) {
				continue
			}
		case s.pruneByOwnIndex(e, ref, at, x):
			continue
		}
		if dirIndex < 0 {
			dirIndex, s.dirs = int32(len(s.dirs)), append(s.dirs, candidateDir{at.String(), dir.Entries, refs, x.index})
		}
		s.candidates = append(s.candidates, candidate{dirIndex, int32(i)})
	}
}

// pruneDir accounts for a whole directory at once, if the index rules out all that is below it and
// the report needs none of its names.
func (s *selection) pruneDir(dir *tree.Dir, x *partIndex) bool {
	if !s.unfiltered || dir.HasUnverified {
		return false
	}
	b, report := x.index.Dir(dir), s.tree.report
	ignored := report.Skipped[api.SkipIgnored]
	if !b.AllText || s.timesRequired && !b.AllTimed || b.Ignored > 0 && ignored.Count < maxExamples || x.blocks.InDir(b) {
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
func (s *selection) pruneByOwnIndex(e *tree.Entry, ref *store.FileRef, at *lazyPath, x *partIndex) bool {
	size, indexed, excluded := e.Stamp.Size, notIndexed, false
	switch index := s.tree.settings.caches.Index; {
	case ref.Kind == segment.Binary:
		indexed = fullyIndexed
	case index != nil && s.query.Encoding == "" && ref.StandsAlone(size):
		resolved, _ := s.tree.files.Real(path.Join(at.String(), e.Name))
		fileIndex, likely := index.FileIndexAt(resolved, e.Stamp)
		indexed = coverageOf(fileIndex)
		if likely {
			indexed = cmp.Or(indexed, partlyIndexed)
		}
		excluded = fileIndex != nil && (fileIndex.TimeFormat != 0 || !s.timesRequired) && fileIndex.Excludes(s.query.blocks)
	}
	s.tree.report.countSelected(1, size, indexed)
	if indexed == notIndexed && !e.Ignored && !s.tree.files.Added(at.String(), e.Name) {
		x.unindexed += segment.FileWeight(size)
	}
	return excluded
}

// fileIndexOf returns nil for a file that is best read whole.
func (s *selection) fileIndexOf(c candidate) *segment.FileIndex {
	_, _, ref := s.resolve(c)
	if ref.Count <= 1 {
		return nil
	}
	return s.dirs[c.dir].index.FileIndex(*ref)
}

// outOfPeriod saves opening a file whose blocks' times rule it out.
func (s *selection) outOfPeriod(c candidate) bool {
	_, e, ref := s.resolve(c)
	if !s.query.period.Bounded() || ref.Kind != segment.Text || !logs.CurrentID(ref.TimeFormat) || s.query.overridesTimes() {
		return false
	}
	fileIndex := s.dirs[c.dir].index.FileIndex(*ref)
	if fileIndex == nil {
		return false
	}
	clock := s.query.period.Clock(time.Unix(0, e.Stamp.MtimeNS))
	for range fileIndex.Extents(segment.Walk{Filter: s.query.blocks, Wanted: clock.Overlaps, To: chunk.Endless}) {
		return false
	}
	return true
}
