package engine

// A tree is searched in the order of its names, and rotation changes names between two pages. So a
// cursor marks its file by content. If that has moved, the search finishes it under its new name and
// goes on after whichever of the two names comes first, which is exact for the usual schemes: the
// file's neighbours have either kept their names, or shifted along with it.

import (
	"cmp"
	"encoding/binary"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

const (
	// anchorBytes of its head tell a file that has yet to be begun, or is finished.
	anchorBytes = 256
	// maxPassed bounds the moved files that a cursor remembers.
	maxPassed = 8
)

// compare orders paths as the search meets them.
func (g *grove) compare(a, b string) int {
	if g.Reverse {
		return comparePaths(b, a)
	}
	return comparePaths(a, b)
}

// following returns the candidates that are still to come, from a position between files.
func (s *selection) following() []candidate {
	if s.at.stage == atStart {
		return s.candidates
	}
	rest := s.candidates[sort.Search(len(s.candidates), func(i int) bool {
		order := s.compare(s.rel(s.candidates[i]), s.at.rel)
		return order > 0 || order == 0 && s.at.stage == before
	}):]
	if len(s.passed) == 0 {
		return rest
	}
	return slices.DeleteFunc(rest, func(c candidate) bool {
		_, e, _ := s.resolve(c)
		return slices.Contains(s.passed, e.Stamp.ID)
	})
}

// relocate opens the file of a position, wherever rotation has taken it. It returns no text if
// that is no longer to be had.
func (g *grove) relocate(p position) (t *source.Text, rel string) {
	if p.mark == (cursor.Mark{}) {
		return nil, p.rel
	}
	t, err := cursor.Relocate(g.Workspace, filepath.Join(g.root, p.rel), p.mark, g.sourceOptions())
	if err != nil {
		return nil, p.rel
	}
	return t, path.Join(path.Dir(p.rel), filepath.Base(t.Path()))
}

// resume deals with the file that the cursor names, and leaves a position between files.
func (g *grove) resume() (next step, err error) {
	if t, rel := g.relocate(g.shown.position); t != nil {
		g.shown.rel = rel
		_ = t.Close() // only read
	}
	from := g.at
	if from.stage == atStart {
		return goOn, nil
	}
	t, rel := g.relocate(from)
	if rel != from.rel || g.names != g.namesBeside(from.rel) {
		g.notify("Files in %s were added, renamed or replaced since the last page, so lines may repeat or be missing.", g.display(path.Dir(rel)))
	}
	slot := slices.MinFunc([]string{cmp.Or(g.slot, from.rel), rel}, g.compare)
	if g.slot = ""; t == nil {
		if from.stage == within {
			g.at = position{stage: before, rel: slot}
		}
		if from.taken > 0 {
			g.notify("%s has changed since the last page, so it was searched anew.", g.display(rel))
		}
		return goOn, nil
	}
	f, id := &file{run: g.run, text: t, rel: rel}, t.Stamp().ID
	switch g.at.rel = rel; {
	case from.stage == after:
		f.close()
	case from.stage == before && rel == from.rel:
		f.close()
		return goOn, nil
	default:
		next, err = g.searchMember(f, from)
	}
	if slot != rel && g.at.stage == after {
		g.at, g.passed = position{stage: after, rel: slot}, append(g.passed[max(len(g.passed)+1-maxPassed, 0):], id)
	} else if slot != rel {
		g.slot = slot
	}
	return next, err
}

// listed returns the entries of the directory that holds rel.
func (g *grove) listed(rel string) []tree.Entry {
	dir, names := g.top, strings.Split(rel, "/")
	for _, name := range names[:len(names)-1] {
		e := entryNamed(dir.Entries, name)
		if e == nil || e.Dir == nil {
			return nil
		}
		dir = e.Dir
	}
	return dir.Entries
}

func entryNamed(entries []tree.Entry, name string) *tree.Entry {
	if i, ok := slices.BinarySearchFunc(entries, name, func(e tree.Entry, name string) int { return cmp.Compare(e.Name, name) }); ok {
		return &entries[i]
	}
	return nil
}

// namesBeside returns a hash of which file has which name in the directory that holds rel.
func (g *grove) namesBeside(rel string) (sum uint32) {
	var b []byte
	for _, e := range g.listed(rel) {
		if e.Kind == tree.File {
			b = binary.LittleEndian.AppendUint64(append(b[:0], e.Name...), e.Stamp.Ino)
			sum += uint32(xxh3.Hash(b))
		}
	}
	return sum
}

// anchor prepares the position for a cursor. One that cannot be marked goes by its name alone.
func (g *grove) anchor() {
	if g.top == nil || g.at.stage == atStart {
		return
	}
	g.names = g.namesBeside(g.at.rel)
	e := entryNamed(g.listed(g.at.rel), path.Base(g.at.rel))
	if g.at.stage == within || e == nil {
		return
	}
	g.at.mark = cursor.Mark{}
	if f, err := g.openRel(g.at.rel, e, nil); err == nil {
		defer f.close()
		n, _ := f.text.ReadAt(make([]byte, anchorBytes), 0)
		if mark, err := cursor.MarkAt(f.text, int64(n)); err == nil && n > 0 {
			g.at.mark = mark
		}
	}
}
