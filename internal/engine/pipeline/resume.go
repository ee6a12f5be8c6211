package pipeline

// A tree is searched in the order of its names, and rotation changes names between two pages. So a
// cursor marks its file by content. If that file has been renamed, the search finishes it under its
// new name, and goes on after whichever of the two names comes first. That is exact for the usual
// schemes, in which the file's neighbours have either kept their names or shifted along with it.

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
	// headBytes identify a file that has yet to be begun, or is finished.
	headBytes = 256
	// MaxFinished bounds the renamed files that a checkpoint remembers.
	MaxFinished = 8
)

// compare orders paths as the search meets them.
func (w *treeWalk) compare(a, b string) int {
	if w.selected.query.Reverse {
		return ComparePaths(b, a)
	}
	return ComparePaths(a, b)
}

// remaining returns the candidates that are still to come, from a checkpoint between two files.
func (w *treeWalk) remaining() []candidate {
	at, all := w.checkpoint.At, w.selected.candidates
	if at.Where == Start {
		return all
	}
	rest := all[sort.Search(len(all), func(i int) bool {
		order := w.compare(w.selected.rel(all[i]), at.Rel)
		return order > 0 || order == 0 && at.Where == Before
	}):]
	if len(w.checkpoint.Finished) == 0 {
		return rest
	}
	return slices.DeleteFunc(rest, func(c candidate) bool {
		_, e, _ := w.selected.resolve(c)
		return slices.Contains(w.checkpoint.Finished, e.Stamp.ID)
	})
}

// resume finishes the file that the checkpoint names, and so moves the checkpoint between two files.
func (w *treeWalk) resume() (step Step, err error) {
	c, from, report := w.checkpoint, w.checkpoint.At, w.tree.report
	if from.Where == Start {
		return Continue, nil
	}
	text, rel := w.tree.relocate(from)
	if rel != from.Rel || c.DirHash != w.tree.dirHash(from.Rel) {
		report.Notify("Files in %s were added, renamed or replaced since the last page, so lines may repeat or be missing.", w.tree.display(path.Dir(rel)))
	}
	firstName := slices.MinFunc([]string{cmp.Or(c.ResumeAfter, from.Rel), rel}, w.compare)
	c.ResumeAfter = ""
	if text == nil {
		if from.Where == Within {
			c.At = Position{Where: Before, Rel: firstName}
		}
		if from.Taken > 0 {
			report.Notify("%s has changed since the last page, so it was searched anew.", w.tree.display(rel))
		}
		return Continue, nil
	}
	f, id := w.tree.newFile(path.Split(rel)), text.Stamp().ID
	f.Text, c.At.Rel = text, rel
	if from.Where == After || from.Where == Before && rel == from.Rel {
		f.close()
	} else {
		step, err = w.scanFile(f)
	}
	switch {
	case firstName == rel || from.Where == Before && rel == from.Rel:
	case c.At.Where == After:
		c.At = Position{Where: After, Rel: firstName}
		c.Finished = append(c.Finished[max(len(c.Finished)+1-MaxFinished, 0):], id)
	default:
		c.ResumeAfter = firstName
	}
	return step, err
}

// relocate opens the file of a position, wherever rotation has taken it. It returns no text if
// that file is gone or has changed.
func (t *treeScope) relocate(p Position) (text *source.Text, rel string) {
	if p.Mark == (cursor.Mark{}) || t.files == nil {
		return nil, p.Rel
	}
	resolved, _ := t.files.Real(p.Rel)
	text, err := cursor.Relocate(t.settings.query.Workspace, resolved, p.Mark, t.settings.sourceOptions())
	switch {
	case err != nil:
		return nil, p.Rel
	case text.Path() == resolved:
		return text, p.Rel
	case t.files.IsLink(p.Rel): // no link leads to the file's new name
		_ = text.Close() // only read
		return nil, p.Rel
	}
	return text, path.Join(path.Dir(p.Rel), filepath.Base(text.Path()))
}

// CurrentRel returns the name that the file of a position has now.
func (s *Scope) CurrentRel(p Position) string {
	if s.tree == nil {
		return p.Rel
	}
	text, rel := s.tree.relocate(p)
	if text != nil {
		_ = text.Close() // only read
	}
	return rel
}

// siblings returns the entries of the directory below dir that holds rel.
func siblings(dir *tree.Dir, rel string) []tree.Entry {
	names := strings.Split(rel, "/")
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

// dirHash returns a hash of which file has which name in the directory that holds rel.
func (t *treeScope) dirHash(rel string) (sum uint32) {
	var b []byte
	for _, e := range siblings(t.files.Dir, rel) {
		if e.Kind == tree.File {
			b = binary.LittleEndian.AppendUint64(append(b[:0], e.Name...), e.Stamp.Ino)
			sum += uint32(xxh3.Hash(b))
		}
	}
	return sum
}

// markForCursor adds to a checkpoint what tells the next page of a rotation. A file that cannot be
// marked goes by its name alone.
func (t *treeScope) markForCursor(c Checkpoint) Checkpoint {
	if t.files == nil || c.At.Where == Start {
		return c
	}
	c.DirHash = t.dirHash(c.At.Rel)
	e := entryNamed(siblings(t.files.Dir, c.At.Rel), path.Base(c.At.Rel))
	if c.At.Where == Within || e == nil {
		return c
	}
	c.At.Mark = cursor.Mark{}
	if f, err := t.openRel(c.At.Rel, e, nil); err == nil {
		defer f.close()
		n, _ := f.Text.ReadAt(make([]byte, headBytes), 0)
		if mark, err := cursor.MarkAt(f.Text, int64(n)); err == nil && n > 0 {
			c.At.Mark = mark
		}
	}
	return c
}
