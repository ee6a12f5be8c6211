package pipeline

import (
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A task is a range of a file to scan.
type task struct {
	chunk.Range
	// startsExtent is set for the first task of an extent. lineNumber is then that of the line at
	// From or, in reverse, at To.
	startsExtent bool
	lineNumber   int64
	// knownCount, if set, is the number of lines in the range, all of which the index says are selected.
	knownCount int64
	err        error // of waiting for a pipe, or of finding the range
}

// A taskQueue cuts the extents of a file into tasks. It fetches some extents at a time, since pulling
// them one by one from an iterator takes a coroutine, whose start is a tenth of an indexed lookup.
type taskQueue struct {
	file    *File
	reverse bool

	rest      lines.Position // where the extents begin that have not been fetched
	exhausted bool
	err       error // follows the fetched extents
	batch     int   // how many blocks' worth the last fetch asked for

	extents []segment.Extent
	taken   int64 // ranges of the first extent
}

func (f *File) tasks(from lines.Position, reverse bool) taskQueue {
	return taskQueue{file: f, reverse: reverse, rest: from}
}

// next returns the next task. Going forward, it leaves out the ranges that lie inside a long line.
func (q *taskQueue) next() (task, bool) {
	for ; len(q.extents) > 0 || q.fetch(); q.extents, q.taken = q.extents[1:], 0 {
		e := q.extents[0]
		grid, i := chunk.Grid{From: e.Start.Offset, To: e.End.Offset}, q.taken
		if i > 0 && !q.reverse {
			i = max(i, grid.Index(q.file.longLineEnd.Load()))
		}
		q.taken = i + 1
		switch {
		case i >= grid.Len():
		case e.Counted:
			q.taken = grid.Len()
			return task{Range: chunk.Range{From: grid.From, To: grid.To}, knownCount: e.End.Number - e.Start.Number}, true
		case q.reverse:
			return task{Range: grid.Range(grid.Len() - 1 - i), startsExtent: i == 0, lineNumber: e.End.Number}, true
		default:
			return task{Range: grid.Range(i), startsExtent: i == 0, lineNumber: e.Start.Number}, true
		}
	}
	failure := task{err: q.err}
	q.err = nil
	return failure, failure.err != nil
}

// fetchHead takes a large file's first chunk without asking the index, for a page of one plain word.
// Such a word is often so common that the page is then full, and asking would only have cost time.
func (q *taskQueue) fetchHead() bool {
	f, settings := q.file, q.file.settings
	if q.reverse || f.tree != nil || !settings.needs.Text || settings.readsEntries() || !settings.query.isOneWord() || q.rest != f.FirstLine() {
		return false
	}
	end, ok := f.fileIndex.HeadEnd(tuning.ChunkBytes / tuning.BlockBytes)
	if ok {
		q.extents, q.rest = append(q.extents, segment.Extent{Start: q.rest, End: end}), end
	}
	return ok
}

// fetch reports whether it has found more extents. It asks for more each time, unless a window of time
// may yet narrow and so rule out some of them.
func (q *taskQueue) fetch() bool {
	const firstBatch, mostBatch = 32, 2048
	if q.exhausted {
		return false
	}
	if q.batch == 0 && q.fetchHead() {
		q.batch = 1
		return true
	}
	if q.batch <= 1 || q.file.settings.needs.TimeWindow == nil {
		q.batch = min(max(4*q.batch, firstBatch), mostBatch)
	}
	room := int64(q.batch) * int64(tuning.BlockBytes)
	q.exhausted = true
	for e, err := range q.file.extents(q.rest, q.reverse) {
		if err != nil {
			q.err = err
			break
		}
		q.extents, q.rest = append(q.extents, e), e.End
		if q.reverse {
			q.rest = e.Start
		}
		room -= e.End.Offset - e.Start.Offset
		if room <= 0 {
			q.exhausted = false
			break
		}
	}
	return len(q.extents) > 0
}
