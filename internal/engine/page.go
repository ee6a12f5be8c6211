package engine

import (
	"context"
	"slices"

	"github.com/rapidread/rapidread/internal/content/lines"
)

// A page is the sink of matching lines in path order. It looks one match ahead.
type page struct {
	*run
	matches []Match
}

func (r *run) page(result *Result) error {
	p := &page{run: r, matches: []Match{}}
	err := r.into(p)
	result.Matches, result.NextLine = p.matches, r.nextLine(p.matches)
	return err
}

func (p *page) gather(ctx context.Context, f *file, in *piece) {
	want := min(p.MaxMatches, unlimited/2) + 1
	for h := range f.selected(ctx, in) {
		if len(in.hits) == 2*want {
			in.hits = slices.Delete(in.hits, 0, want)
		}
		if in.hits = append(in.hits, h); len(in.hits) == want && !p.Reverse {
			return
		}
	}
	if p.Reverse {
		slices.Reverse(in.hits)
	}
}

func (p *page) take(f *file, in *piece) (step, error) {
	for _, h := range in.hits {
		if f.full() {
			break
		}
		line := in.line(h)
		f.long.note(line)
		added, err := p.add(f, line, h.matchStart, h.matchEnd)
		if err != nil {
			return stop, err
		}
		if !added {
			return stop, p.endBefore(f, line)
		}
		f.taken++
	}
	if f.full() {
		return nextFile, nil
	}
	return goOn, nil
}

func (*page) leave(*file) (step, error) { return goOn, nil }

// add reports whether the page had room for the line.
func (p *page) add(f *file, line lines.Line, matchStart, matchEnd int64) (bool, error) {
	if len(p.matches) == p.MaxMatches {
		return false, nil
	}
	e := excerpt{file: f, line: line, matchStart: matchStart, matchEnd: matchEnd, room: p.room(f.rel)}
	m, size, err := e.render(len(p.matches) == 0)
	if err != nil {
		return false, err
	}
	if size > e.room && len(p.matches) > 0 {
		p.notify(noticeFull)
		return false, nil
	}
	p.matches, p.itemBytes = append(p.matches, m), p.itemBytes+size
	return true, nil
}

const noticeFull = "The page ends early to fit the response limit."

// endBefore makes the next page start with line.
func (p *page) endBefore(f *file, line lines.Line) (err error) {
	switch {
	case p.FromLine > 0:
	case !p.Reverse && line.Number == 1:
		p.at = position{stage: before, rel: f.rel}
	case !p.Reverse:
		p.at, err = f.positionAt(lines.Position{Offset: line.Start, Number: line.Number})
	case line.Terminated():
		p.at, err = f.positionAt(lines.Position{Offset: line.Next, Number: line.Number + 1})
	default:
		p.at = position{stage: before, rel: f.rel} // it is the file's last line, and may yet grow
	}
	p.hasMore = err == nil
	return err
}
