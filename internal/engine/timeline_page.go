package engine

import (
	"cmp"
	"path"
	"slices"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// show makes a page of the best events. The last of a full set only tells that there are more.
// Lines are read file by file and in their order there, so that an archive is decoded once.
func (t *timeline) show() ([]Match, error) {
	count := min(len(t.best), t.keep-1)
	order, longest := make([]int, count), ""
	for i, e := range t.best[:count] {
		if order[i] = i; len(e.rel) > len(longest) {
			longest = e.rel
		}
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(t.best[i].rel, t.best[j].rel), cmp.Compare(t.best[i].offset, t.best[j].offset))
	})
	files := eventFiles{run: t.run}
	defer files.close()
	matches, sizes, room := make([]Match, count), make([]int, count), t.room(longest)-len(noticeFull)
	for _, i := range order {
		if i >= len(matches) {
			continue
		}
		f, err := files.of(t.best[i])
		if err == nil {
			matches[i], sizes[i], err = f.render(t.best[i], room, i == 0)
		}
		if err != nil {
			return nil, err
		}
		for t.itemBytes += sizes[i]; t.itemBytes > room && len(matches) > 1; {
			matches = slices.Delete(matches, len(matches)-1, len(matches))
			t.itemBytes -= sizes[len(matches)]
			t.notify(noticeFull)
		}
	}
	if t.hasMore = len(matches) < len(t.best); !t.hasMore {
		return matches, nil
	}
	last := t.best[len(matches)-1]
	f, err := files.of(last)
	if err == nil {
		t.shown.position, err = f.positionAt(lines.Position{Offset: last.offset, Number: last.line})
		t.shown.instant, t.shown.first = last.instant, last.first
	}
	return matches, err
}

// render finds an event's match again, which also shows that the line is still there.
func (f *file) render(e event, room int, squeeze bool) (Match, int, error) {
	m, scratch := f.pattern.Matcher(), chunk.NewBuffer()
	defer m.Release()
	defer scratch.Release()
	for line, err := range f.linesFrom(lines.Position{Offset: e.offset, Number: e.line}, f.lineBytes()) {
		x, found := excerpt{file: f, line: line, room: room}, false
		if err == nil {
			x.matchStart, x.matchEnd, found, err = m.LongLine(f.ctx, f.text, line.Start, line.End, scratch.Bytes)
		}
		if err != nil {
			return Match{}, 0, err
		}
		if found {
			return x.render(squeeze)
		}
		break
	}
	return Match{}, 0, osfile.Changed(f.text.Path(), f.text.Stamp(), f.text.Stamp(), "it was rewritten during the search, so search again")
}

// eventFiles keeps the file of the last event open.
type eventFiles struct {
	*run
	open *file
}

func (s *eventFiles) of(e event) (_ *file, err error) {
	if s.only != nil || s.open != nil && s.open.rel == e.rel {
		return cmp.Or(s.only, s.open), nil
	}
	s.close()
	if s.open, err = s.grove.openRel(e.rel, &tree.Entry{Name: path.Base(e.rel), Stamp: osfile.Stamp{ID: e.file}}, nil); err != nil {
		return nil, err
	}
	return s.open, s.open.readTimes()
}

func (s *eventFiles) close() {
	if s.open != nil {
		s.open.close()
		s.open = nil
	}
}
