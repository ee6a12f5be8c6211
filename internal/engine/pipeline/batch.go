package pipeline

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	// batchFiles bounds the files of the first tasks, which are small so that a page that is soon
	// full costs little. After growAfter tasks they are growBy times as large, which saves handing
	// work over and opening a directory on several cores.
	batchFiles        = 32
	growAfter, growBy = 16, 4
	// maxKeptFiles bounds the files that wait, still open, for their turn, over all searches.
	maxKeptFiles = 128
)

var keptFiles = semaphore.NewWeighted(maxKeptFiles)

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
	kept   *File // if it is to be scanned again, and its text is still in the batch's buffer
	err    error
}

// A batch is the outcomes of the small files that one task has scanned.
type batch struct {
	outcomes []outcome
	// buffer holds the texts of the files that are kept, and after them that of the file in hand.
	buffer *chunk.Buffer
	used   int
	spare  *File // a closed one that no collector has seen
}

// reuseFile returns a File to overwrite. It is most of what a small file would allocate.
func (b *batch) reuseFile() *File {
	if b == nil || b.spare == nil {
		return new(File)
	}
	f := b.spare
	b.spare = nil
	return f
}

// keep holds on to f, which was read into the free part of the buffer, so that a file with a match
// is not opened and read twice. It reports whether it could.
func (b *batch) keep(f *File) bool {
	text, inMemory := f.Text.Bytes()
	if !inMemory || f.buffer != nil || !keptFiles.TryAcquire(1) {
		return false
	}
	const cacheLine = 64 // a read is slower to any other offset
	b.used = min((b.used+len(text)+cacheLine-1)/cacheLine*cacheLine, len(b.buffer.Bytes))
	return true
}

// take hands over the kept file, or nil.
func (o *outcome) take() *File {
	f := o.kept
	if f != nil {
		o.kept = nil
		keptFiles.Release(1)
	}
	return f
}

func (b *batch) release() {
	for i := range b.outcomes {
		if f := b.outcomes[i].take(); f != nil {
			f.close()
		}
	}
	if b.buffer != nil {
		b.buffer.Release()
		b.buffer = nil
	}
}

func (w *treeWalk) search(candidates []candidate) (err error) {
	left, tasks := len(candidates), 0
	var done *candidate // the last one dealt with, if the checkpoint does not say so yet
	ended := parallel.Job[[]candidate, *batch]{
		Next: func() (task []candidate, ok bool) {
			tasks++
			n := w.batchLength(candidates, tasks)
			task, candidates = candidates[:n], candidates[n:]
			return task, n > 0
		},
		Work:    w.scanBatch,
		Discard: (*batch).release,
		Deliver: func(b *batch) bool {
			defer b.release()
			outcomes := b.outcomes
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

// batchLength returns how many of the candidates make the task of that number.
func (w *treeWalk) batchLength(candidates []candidate, task int) (n int) {
	files, bytes := batchFiles, int64(tuning.ChunkBytes)
	if task > growAfter && len(candidates) > growAfter*batchFiles*parallel.Cores {
		files, bytes = growBy*files, growBy*bytes
	}
	for size := int64(0); n < min(len(candidates), files) && size < bytes; n++ {
		_, e, ref := w.selected.resolve(candidates[n])
		size += min(e.Stamp.Size, int64(max(ref.Count, 4))*int64(tuning.BlockBytes))
	}
	return n
}

// scanBatch runs on any core.
func (w *treeWalk) scanBatch(ctx context.Context, task []candidate) *batch {
	opener := w.tree.borrowOpener()
	defer w.tree.returnOpener(opener)
	b := &batch{outcomes: make([]outcome, len(task)), buffer: chunk.NewBuffer()}
	for i, c := range task {
		o := &b.outcomes[i]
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
			o.err = w.scanSmall(ctx, opener, b, o)
		}
	}
	if !slices.ContainsFunc(b.outcomes, func(o outcome) bool { return o.kept != nil }) {
		b.release() // now, so that this core's next task finds the buffer in its cache
	}
	return b
}

func (w *treeWalk) scanSmall(ctx context.Context, opener *fileset.Opener, b *batch, o *outcome) error {
	dir, e, _ := w.selected.resolve(o.candidate)
	f, err := w.tree.open(opener, dir, e, w.selected.fileIndexOf(o.candidate), b)
	if err != nil {
		return err
	}
	defer func() {
		if o.kept != nil {
			return
		}
		f.close()
		if w.tree.settings.needs.Text { // such a collector sees a file only when it is scanned again
			b.spare = f
		}
	}()
	switch {
	case !f.moved && f.skippedAsBinary():
		o.binary = true
	case e.Unstamped && f.Text.Stamp().Size >= tuning.LargeFileBytes:
		o.scanAgain = true
	// A small compressed file may hold a long text, and have an index of its own.
	case f.moved || f.Text.Sequential() || f.Text.Copied() || f.Text.Damage() != nil:
		o.scanAgain = true
	default:
		err = f.readTimes(f.settings.ctx)
		if err == nil {
			o.smallScan, err = w.files.scanSmall(ctx, f)
		}
		if err == nil && o.scanAgain && b.keep(f) {
			o.kept = f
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
	case o.kept != nil:
		return w.scanFile(o.take())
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
