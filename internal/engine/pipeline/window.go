package pipeline

import (
	"context"
	"iter"
	"math"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A chunk owns the entries that start in it, but chunks are whole lines and the index knows only
// blocks. This file bridges that for a search in entry scope.

// An entryWindow is where the entries may start that a resumed search has yet to see. A page may end
// between two entries of one line. The zero entryWindow holds all.
type entryWindow struct{ from, before int64 }

func (w entryWindow) excludes(offset int64) bool {
	return offset < w.from || w.before > 0 && offset >= w.before
}

// resumeAt returns the start of a line from which to scan, for a position that may lie inside one.
func (f *File) resumeAt(at lines.Position) (lines.Position, error) {
	if !f.settings.query.ByEntry() || at.Offset <= f.Text.Start() {
		return at, nil
	}
	var before [1]byte
	if n, err := f.ReadAt(before[:], at.Offset-1); n == 0 {
		return at, err
	}
	if before[0] == '\n' {
		return at, nil
	}
	if f.settings.backwards() {
		f.window.before = at.Offset
		for rest, err := range lines.Forward(f, at, 1) {
			return lines.Position{Offset: rest.Next, Number: at.Number + 1}, err
		}
		return lines.Position{Offset: at.Offset, Number: at.Number + 1}, nil
	}
	f.window.from = at.Offset
	for line, err := range lines.Backward(f, f.Text.Start(), lines.Position{Offset: at.Offset, Number: math.MaxInt64}, 1) {
		return lines.Position{Offset: line.Start, Number: at.Number}, err
	}
	return at, nil
}

// widened moves the start of each extent back to that of the entries that reach into it, but not
// before floor. No two of the extents that it yields overlap.
func (f *File) widened(extents iter.Seq[segment.Extent], floor lines.Position, reverse bool) iter.Seq2[segment.Extent, error] {
	return func(yield func(segment.Extent, error) bool) {
		ceiling := lines.Position{Offset: chunk.Endless}
		for e := range extents {
			var err error
			if f.settings.query.ByEntry() && e.Start.Offset > floor.Offset {
				e.Start, err = f.openBefore(f.settings.ctx, e.Start)
			}
			if e.Start.Offset < floor.Offset {
				e.Start = floor
			}
			if e.End.Offset > ceiling.Offset {
				e.End = ceiling
			}
			if e.Start.Offset >= e.End.Offset && err == nil {
				continue
			}
			if reverse {
				ceiling = e.Start
			} else {
				floor = e.End
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

func (f *File) openBefore(ctx context.Context, at lines.Position) (lines.Position, error) {
	log, err := f.Log()
	if err != nil {
		return at, err
	}
	r := log.NewReader()
	defer r.Release()
	r.Reset(ctx, chunk.Chunk{Offset: at.Offset})
	offset, count := r.OpenBefore()
	return lines.Position{Offset: offset, Number: at.Number - int64(count)}, r.Err()
}
