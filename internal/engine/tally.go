package engine

import (
	"context"

	"github.com/rapidread/rapidread/internal/content/lines"
)

// fileCountBytes is the JSON of a FileCount without its path.
const fileCountBytes = len(`{"path":"","count":},`) + 13

// A tally is the sink of ModeFiles and ModeCount.
type tally struct {
	*run
	files []FileCount
	total int64
}

func (r *run) tally(result *Result) error {
	t := &tally{run: r, files: []FileCount{}}
	err := r.into(t)
	if r.Mode == ModeCount {
		result.Total = &t.total
	} else {
		result.Files = t.files
	}
	return err
}

func (t *tally) gather(ctx context.Context, f *file, p *piece) {
	p.count = f.count(ctx, p, int64(t.MaxPerFile))
}

func (t *tally) take(f *file, p *piece) (step, error) {
	if t.MaxPerFile > 0 {
		p.count = min(p.count, int64(t.MaxPerFile)-f.taken)
	}
	f.taken, t.total = f.taken+p.count, t.total+p.count
	// For a file past the end of the page, one match is all there is to know.
	if f.full() || f.taken > 0 && len(t.files) == t.MaxMatches {
		return nextFile, nil
	}
	return goOn, nil
}

func (t *tally) leave(f *file) (step, error) {
	if f.taken == 0 || t.Mode == ModeCount {
		return goOn, nil
	}
	return t.list(f.rel, f.name(), f.taken), nil
}

// whole takes the count of a file that was never cut into pieces.
func (t *tally) whole(rel string, count int64) step {
	if t.total += count; t.Mode == ModeCount {
		return goOn
	}
	return t.list(rel, t.grove.display(rel), count)
}

func (t *tally) list(rel, path string, count int64) step {
	size := fileCountBytes + lines.JSONLen([]byte(path))
	switch {
	case len(t.files) == t.MaxMatches:
	case len(t.files) > 0 && size > t.room(rel):
		t.notify(noticeFull)
	default:
		t.files, t.itemBytes = append(t.files, FileCount{path, count}), t.itemBytes+size
		return goOn
	}
	t.at, t.hasMore = position{stage: before, rel: rel}, true
	return stop
}
