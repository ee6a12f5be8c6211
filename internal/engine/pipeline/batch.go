package pipeline

import (
	"cmp"
	"context"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// batchFiles bounds the files of one task.
const batchFiles = 32

// A treeWalk scans the candidates of a tree in order, and keeps the checkpoint up to date.
//
// Most files are small and have no match, so they are scanned in batches, each on one core. A large
// file waits for its turn, and is then scanned on all cores.
type treeWalk struct {
	tree       *treeScope
	selected   *selection
	files      fileScanner
	deadline   *deadline
	checkpoint *Checkpoint
}

// An outcome is what a batch found of one file.
type outcome struct {
	candidate
	smallScan
	binary bool
	err    error
}

func (w *treeWalk) search(candidates []candidate) (err error) {
	left := len(candidates)
	var done *candidate // the last one dealt with, if the checkpoint does not say so yet
	ended := parallel.Job[[]candidate, []outcome]{
		Next: func() (batch []candidate, ok bool) {
			n := w.batchLength(candidates)
			batch, candidates = candidates[:n], candidates[n:]
			return batch, n > 0
		},
		Work: w.scanBatch,
		Deliver: func(outcomes []outcome) bool {
			for i := range outcomes {
				var step Step
				step, err = w.collect(&outcomes[i])
				if err != nil || step == Stop {
					done = nil
					return false
				}
				done = &outcomes[i].candidate
			}
			w.deadline.noteProgress()
			left -= len(outcomes)
			return left > 0
		},
	}.Run(w.deadline.ctx)
	if done != nil {
		w.checkpoint.At = Position{Where: After, Rel: w.selected.rel(*done)}
	}
	return cmp.Or(err, ended)
}

// batchLength returns how many of the candidates make about a chunk of text.
func (w *treeWalk) batchLength(candidates []candidate) (n int) {
	for size := int64(0); n < min(len(candidates), batchFiles) && size < int64(tuning.ChunkBytes); n++ {
		_, e, ref := w.selected.resolve(candidates[n])
		size += min(e.Stamp.Size, int64(max(ref.Count, 4))*int64(tuning.BlockBytes))
	}
	return n
}

// scanBatch runs on any core.
func (w *treeWalk) scanBatch(ctx context.Context, batch []candidate) []outcome {
	opener := w.tree.borrowOpener()
	defer w.tree.returnOpener(opener)
	outcomes := make([]outcome, len(batch))
	for i, c := range batch {
		o := &outcomes[i]
		o.candidate = c
		switch dir, e, ref := w.selected.resolve(c); {
		case ref.Kind == segment.Binary && w.tree.skipsBinary(dir, e.Name):
			o.binary = true
		case ref.StandsAlone(e.Stamp.Size):
			o.scanAgain = true
		case w.selected.outOfPeriod(c):
		case ctx.Err() != nil:
			o.err = ctx.Err()
		default:
			o.err = w.scanSmall(ctx, opener, o)
		}
	}
	return outcomes
}

func (w *treeWalk) scanSmall(ctx context.Context, opener *fileset.Opener, o *outcome) error {
	dir, e, _ := w.selected.resolve(o.candidate)
	f, err := w.tree.open(opener, dir, e, w.selected.fileIndexOf(o.candidate))
	if err != nil {
		return err
	}
	defer f.close()
	switch {
	case !f.moved && f.skippedAsBinary():
		o.binary = true
	// A small compressed file may hold a long text, and have an index of its own.
	case f.moved || f.Text.Sequential() || f.Text.Copied() || f.Text.Damage() != nil:
		o.scanAgain = true
	default:
		err = f.readTimes(f.settings.ctx)
		if err == nil {
			o.smallScan, err = w.files.scanSmall(ctx, f)
		}
	}
	return err
}

// collect runs in the search's order.
func (w *treeWalk) collect(o *outcome) (Step, error) {
	dir, e, _ := w.selected.resolve(o.candidate)
	if o.err == nil && !o.scanAgain {
		w.tree.report.Stats.BytesScanned += o.bytes
		if o.binary {
			w.tree.reportBinary(dir, e.Name)
		}
		if o.collect == nil {
			return Continue, nil
		}
	}
	rel := w.selected.rel(o.candidate)
	w.checkpoint.At = Position{Where: Before, Rel: rel}
	switch {
	case o.err != nil:
		return Continue, w.tree.leaveOut(rel, o.err)
	case o.collect != nil:
		return o.collect()
	}
	f, err := w.tree.openRel(rel, e, w.selected.fileIndexOf(o.candidate))
	if err != nil {
		return Continue, w.tree.leaveOut(rel, err)
	}
	return w.scanFile(f)
}

// scanFile scans f on all cores, from the checkpoint if that lies within it, and closes it. It fails
// only if the time or the call has ended; the file's own failures go into the report.
func (w *treeWalk) scanFile(f *File) (step Step, err error) {
	defer f.close()
	settings := w.tree.settings
	if _, inMemory := f.Text.Bytes(); f.fileIndex == nil && !inMemory && settings.caches.Index != nil {
		f.fileIndex = settings.caches.Index.FileIndex(settings.ctx, f.Text)
	}
	if f.skippedAsBinary() {
		w.tree.reportBinary(f.dir, f.name)
	} else {
		err = f.readTimes(f.settings.ctx)
		if err == nil {
			step, err = w.files.scan(f, &w.checkpoint.At)
		}
	}
	if err != nil {
		step, err = Continue, w.tree.leaveOut(f.Rel(), err)
	}
	if err == nil && step != Stop {
		w.checkpoint.At = Position{Where: After, Rel: f.Rel()}
	}
	return step, err
}
