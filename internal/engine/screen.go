package engine

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// batchFiles bounds the files of one task.
const batchFiles = 32

// A verdict is what screening found of one file.
type verdict struct {
	candidate
	binary bool
	// needsScan is set if the sink must see the file's lines, or the file is too large to screen.
	needsScan bool
	count     int64
	scanned   int64
	err       error
}

// screen searches candidates. Most small files have no match, and are done with on any core.
func (s *selection) screen(candidates []candidate) (err error) {
	left := len(candidates)
	var last *candidate // dealt with, but not yet in s.at
	ended := parallel.Job[[]candidate, []verdict]{
		Next: func() (batch []candidate, _ bool) {
			n := 0
			for size := int64(0); n < min(len(candidates), batchFiles) && size < int64(tuning.ChunkBytes); n++ {
				_, e, ref := s.resolve(candidates[n])
				size += min(e.Stamp.Size, int64(max(ref.Count, 4))*int64(tuning.BlockBytes))
			}
			batch, candidates = candidates[:n], candidates[n:]
			return batch, n > 0
		},
		Work: s.screenBatch,
		Deliver: func(verdicts []verdict) bool {
			for i := range verdicts {
				v := &verdicts[i]
				if v.needsScan || v.count > 0 {
					s.at, last = position{stage: before, rel: s.rel(v.candidate)}, nil
				}
				var next step
				if next, err = s.accept(v); err != nil || next == stop {
					last = nil
					return false
				}
				last = &v.candidate
			}
			s.advance()
			left -= len(verdicts)
			return left > 0
		},
	}.Run(s.scanning)
	if last != nil {
		s.at = position{stage: after, rel: s.rel(*last)}
	}
	return cmp.Or(err, ended)
}

func (s *selection) accept(v *verdict) (step, error) {
	dir, e, ref := s.resolve(v.candidate)
	switch {
	case v.err != nil:
		return goOn, s.leaveOut(s.rel(v.candidate), v.err)
	case v.binary:
		s.skip(skipBinary, dir, e.Name)
	case v.needsScan:
		f, err := s.openRel(s.at.rel, e, s.coverOf(ref))
		if err != nil {
			return goOn, s.leaveOut(s.at.rel, err)
		}
		return s.searchMember(f, position{})
	default:
		s.report.Stats.BytesScanned += v.scanned
		if t, counting := s.sink.(*tally); counting && v.count > 0 {
			return t.whole(s.at.rel, v.count), nil
		}
	}
	return goOn, nil
}

// coverOf returns nil for a file that is best read whole.
func (s *selection) coverOf(ref *segment.Ref) *segment.Cover {
	if ref.Count <= 1 {
		return nil
	}
	return s.set.Cover(*ref)
}

// outOfPeriod saves opening a file whose blocks' times rule it out.
func (s *selection) outOfPeriod(e *tree.Entry, ref *segment.Ref) bool {
	if !s.period.Bounded() || ref.Kind != segment.Text || !logs.CurrentID(ref.TimeFormat) {
		return false
	}
	cover := s.set.Cover(*ref)
	if cover == nil {
		return false
	}
	clock := s.period.Clock(time.Unix(0, e.Stamp.MtimeNS))
	for range cover.Extents(segment.Walk{Filter: s.filter, Wanted: clock.Overlaps, To: chunk.Endless}) {
		return false
	}
	return true
}

func (s *selection) screenBatch(ctx context.Context, batch []candidate) []verdict {
	opener, err := s.borrowOpener()
	if err == nil {
		defer s.returnOpener(opener)
	}
	verdicts := make([]verdict, len(batch))
	for i, c := range batch {
		v := &verdicts[i]
		dir, e, ref := s.resolve(c)
		switch v.candidate = c; {
		case ref.Kind == segment.Binary:
			v.binary = true
		case ref.StandsAlone(e.Stamp.Size):
			v.needsScan = true
		case s.outOfPeriod(e, ref):
		case err != nil:
			v.err = err
		case ctx.Err() == nil:
			v.err = s.screenFile(ctx, v, opener, dir, e, ref)
		}
	}
	return verdicts
}

func (s *selection) screenFile(ctx context.Context, v *verdict, o *tree.Opener, dir string, e *tree.Entry, ref *segment.Ref) error {
	f, err := s.open(o, dir, e, s.coverOf(ref))
	if err != nil {
		return err
	}
	defer f.close()
	if v.needsScan = f.path != ""; v.needsScan { // it has moved
		return nil
	}
	if v.binary = f.text.Binary(); v.binary {
		return nil
	}
	// An archive may hold a long text, and have an index of its own.
	if v.needsScan = f.text.Sequential() || f.text.Copied() || f.text.Damage() != nil; v.needsScan {
		return nil
	}
	if err := f.readTimes(); err != nil {
		return err
	}
	limit := int64(1)
	if s.Mode != ModeLines {
		limit = int64(s.MaxPerFile)
	}
	for p := range f.pieces(ctx) {
		if p.err == nil {
			v.count += f.count(ctx, p, max(limit-v.count, 0))
		}
		if v.scanned += p.size(); p.err != nil {
			return p.err
		}
		if limit > 0 && v.count >= limit {
			break
		}
	}
	v.needsScan = v.count > 0 && s.Mode == ModeLines
	return f.checkUnchanged()
}

// pieces reads a small file on one core.
func (f *file) pieces(ctx context.Context) iter.Seq[*piece] {
	return func(yield func(*piece) bool) {
		if text, inMemory := f.text.Bytes(); inMemory {
			yield(&piece{Chunk: chunk.Chunk{Body: text[f.text.Start():], Offset: f.text.Start()}})
			return
		}
		for t := range f.tasks(firstLine(f.text), false) {
			p := f.read(ctx, t)
			more := yield(p)
			if p.release(); !more {
				return
			}
		}
	}
}
