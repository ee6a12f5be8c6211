package pipeline

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A legacyFile is the first file of a tree, by path, whose encoding was guessed to be a legacy one.
type legacyFile struct {
	mu            sync.Mutex
	rel, encoding string
}

// note is told of every file that is opened.
func (l *legacyFile) note(f *File) {
	encoding := f.Text.LegacyGuess()
	if encoding == "" {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.encoding == "" || ComparePaths(f.Rel(), l.rel) < 0 {
		l.rel, l.encoding = f.Rel(), encoding
	}
}

// ExplainEncoding is for an empty result. Legacy encodings are easily taken for one another, and
// under the wrong one no text beyond ASCII matches, so the report names the guess.
func (s *Scope) ExplainEncoding() {
	q := s.settings.query
	if q.Encoding != "" || !slices.ContainsFunc(slices.Concat(q.Terms, q.Also), q.beyondASCII) {
		return
	}
	var name, encoding string
	if s.single != nil {
		name, encoding = s.single.path, s.single.Text.LegacyGuess()
	} else if t := s.tree; t.files != nil {
		t.openFirstIndexedLegacy()
		name, encoding = t.display(t.legacy.rel), t.legacy.encoding
	}
	if encoding != "" {
		s.report.Notify("The encoding of %s was guessed to be %s. If that is wrong, text beyond ASCII cannot match; set encoding, such as euc-kr, big5 or windows-1251.", name, encoding)
	}
}

func (q *Query) beyondASCII(term string) bool {
	byCode := q.Regex && (strings.Contains(term, `\p{`) || strings.Contains(term, `\x{`))
	return byCode || scan.ASCIIPrefix([]byte(term)) < len(term)
}

// openFirstIndexedLegacy makes up for the files that the index ruled out unopened, so that the
// notice is the same with and without it.
func (t *treeScope) openFirstIndexedLegacy() {
	if indexes := t.settings.caches.Index; indexes != nil {
		byPart := map[*fileset.Part]*store.TreeIndex{nil: nil}
		t.openLegacyIn("", t.files.Dir, func(part *fileset.Part) *store.TreeIndex {
			if _, known := byPart[part]; !known {
				byPart[part] = indexes.TreeIndex(part.Root)
			}
			return byPart[part]
		})
	}
}

// openLegacyIn reports whether it came to a file in a legacy encoding.
func (t *treeScope) openLegacyIn(rel string, dir *tree.Dir, indexOf func(*fileset.Part) *store.TreeIndex) bool {
	selector, refs := t.files.In(rel), indexOf(t.files.PartOf(rel)).Dir(dir).Refs
	for i := range dir.Entries {
		e, ref := &dir.Entries[i], &noRef
		if refs != nil {
			ref = &refs[i]
		}
		mayBeLegacy := ref.Kind == segment.Text && ref.Legacy || ref.StandsAlone(e.Stamp.Size)
		if e.Dir == nil && !mayBeLegacy || selector.Judge(e) != fileset.Selected {
			continue
		}
		if e.Dir != nil {
			if t.openLegacyIn(path.Join(rel, e.Name), e.Dir, indexOf) {
				return true
			}
		} else if f, err := t.openRel(path.Join(rel, e.Name), e, nil); err == nil {
			legacy := f.Text.LegacyGuess() != ""
			f.close()
			if legacy {
				return true
			}
		}
	}
	return false
}
