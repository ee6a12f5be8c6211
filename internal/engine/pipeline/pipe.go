package pipeline

import (
	"context"
	"iter"
	"time"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
)

const (
	// pipePatience is how long a pipe may pause before its first lines must do as a sample of its times.
	pipePatience = 200 * time.Millisecond
	// pipeMarginBytes is kept before the oldest line that is still needed, since reading backwards
	// overshoots.
	pipeMarginBytes = 1 << 20
)

func (s *Scope) openPipe() error {
	q := s.settings.query
	t, err := source.FromPipe(q.Pipe.Reader, q.Path, s.settings.sourceOptions())
	if err != nil {
		return err
	}
	s.path, s.single = q.Path, &File{settings: s.settings, Text: t, path: q.Path}
	s.report.countSelected(1, 0, notIndexed)
	return nil
}

// AwaitText waits until a pipe has a line at offset, and reports whether it has. A file never has
// more text than can already be read.
func (f *File) AwaitText(offset int64) (bool, error) {
	if !f.Text.Piped() || !f.beforeWait() {
		return false, nil
	}
	available, _, err := f.Text.Await(f.settings.ctx, offset)
	return available > offset, err
}

func (f *File) beforeWait() (goOn bool) {
	waiting := f.settings.query.Pipe.Waiting
	return waiting == nil || waiting()
}

// awaitTimes waits until enough of a pipe has arrived to tell whether it has timestamps.
func (f *File) awaitTimes() error {
	for offset := int64(0); ; {
		if _, _, err := f.Text.Await(f.settings.ctx, offset); err != nil {
			return err
		}
		available, ended, err := f.Text.AwaitSample(f.settings.ctx, logs.SampleBytes, pipePatience)
		if err != nil || ended || available >= logs.SampleBytes {
			return err
		}
		log, err := entry.Open(f.settings.ctx, f.Text, entry.Options{Overrides: f.settings.query.overrides})
		if err != nil || log.LooksLikeLog() || !f.settings.timesRequired() {
			return err
		}
		offset = available
	}
}

// pipeTasks cuts the text of a pipe into ranges as it arrives.
func (f *File) pipeTasks(ctx context.Context) iter.Seq[task] {
	return func(yield func(task) bool) {
		for at := f.Text.Start(); f.beforeWait(); {
			available, ended, err := f.Text.Await(ctx, at)
			if err != nil {
				yield(task{err: err})
				return
			}
			grid := chunk.Grid{From: at, To: available}
			for i := int64(0); i < grid.Len(); i = max(i+1, grid.Index(f.longLineEnd.Load())) {
				if !yield(task{Range: grid.Range(i)}) {
					return
				}
			}
			if ended && available == at {
				return
			}
			at = available
		}
	}
}

// releasePiped frees the text of a pipe that neither context nor times will need, once the lines
// before reached have been merged.
func (f *File) releasePiped(ctx context.Context, reached lines.Position) error {
	margin := int64(pipeMarginBytes)
	if f.settings.readsEntries() {
		log, err := f.Log()
		if err == nil {
			err = log.Passed(ctx, reached.Offset)
		}
		if err != nil {
			return err
		}
	}
	if f.settings.readsEntries() || f.settings.query.Plain {
		margin += entry.LookBackBytes
	}
	f.chunkEnds = append(f.chunkEnds, reached)
	for len(f.chunkEnds) > 0 && f.chunkEnds[0].Number <= reached.Number-int64(f.settings.query.ContextBefore) {
		f.Text.Release(f.chunkEnds[0].Offset - margin)
		f.chunkEnds = f.chunkEnds[1:]
	}
	return nil
}
