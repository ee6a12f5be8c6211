package engine

import (
	"cmp"
	"context"
	"iter"
	"math"
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/read/cursor"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// A file is one open file of a run.
type file struct {
	*run
	text   *source.Text
	buffer *chunk.Buffer // that holds the text, or nil
	rel    string        // below the root of a tree
	path   string        // as results spell it; see name
	cover  *segment.Cover
	times  *fileTimes // nil if it has none, or they are not needed

	taken  int64        // the selected lines that the sink has had
	long   longLines    // that the sink has met
	taking chunk.Chunk  // what the sink is taking, if anything
	readTo atomic.Int64 // the end of the last long line
}

func (f *file) name() string {
	if f.path == "" {
		f.path = f.grove.display(f.rel)
	}
	return f.path
}

// ReadAt is for the sink's own reads, such as of context, which mostly lie in the piece that it is taking.
func (f *file) ReadAt(p []byte, off int64) (int, error) {
	if at := off - f.taking.Offset; at >= 0 && at+int64(len(p)) <= int64(len(f.taking.Body)) {
		return copy(p, f.taking.Body[at:]), nil
	}
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	return f.text.ReadAt(p, off)
}

// close tells the index last, so that a build which this starts does not compete with the search.
func (f *file) close() {
	if f.index != nil {
		f.index.Touched(f.text)
	}
	_ = f.text.Close() // only read
	if f.buffer != nil {
		f.buffer.Release()
	}
}

// backwards is false for a search that only counts, where the order within a file is moot.
func (f *file) backwards() bool { return f.Reverse && f.Mode == ModeLines }

// full reports whether the file has given all that MaxPerFile allows.
func (f *file) full() bool { return f.MaxPerFile > 0 && f.taken >= int64(f.MaxPerFile) }

// positionAt returns the position from which a later page goes on at a line start.
func (f *file) positionAt(at lines.Position) (position, error) {
	mark, err := cursor.MarkAt(f.text, at.Offset)
	return position{stage: within, rel: f.rel, mark: mark, line: at.Number, taken: f.taken}, err
}

// search gives the sink the file's pieces, from a position if that lies within it. If the time
// runs out, it records how far it came and fails with context.Canceled.
func (f *file) search(from position) (next step, err error) {
	start := firstLine(f.text)
	if from.stage == within {
		start, f.taken = lines.Position{Offset: max(from.mark.Offset, start.Offset), Number: from.line}, from.taken
	} else if f.backwards() {
		if start, err = f.pager.Seek(f.ctx, f.text, math.MaxInt64); err != nil {
			return stop, err
		}
	}
	reached, next, err := f.scan(start)
	if changed := f.checkUnchanged(); changed != nil {
		return stop, changed
	}
	if err != nil && reached != start && f.scanning.Err() != nil {
		var failure error
		f.at, failure = f.positionAt(reached)
		err = cmp.Or(failure, err)
	}
	if err != nil {
		return stop, err
	}
	if damage := f.text.Damage(); damage != nil && (next == goOn || f.backwards()) {
		f.failed(f.rel, damage)
	}
	if next == stop {
		return stop, nil
	}
	return f.sink.leave(f)
}

func (f *file) scan(start lines.Position) (reached lines.Position, next step, err error) {
	reverse, workers := f.backwards(), 0
	if f.text.Sequential() {
		workers = 1
	}
	_, streaming := f.sink.(*stream) // whose reader may stall
	pull, stopPulling := iter.Pull(f.tasks(start, reverse))
	defer stopPulling()
	reached, number := start, start.Number
	ended := parallel.Job[task, *piece]{
		Workers: workers,
		Brisk:   !streaming,
		Next:    pull,
		Work:    f.work,
		Deliver: func(p *piece) bool {
			defer p.release()
			if err = p.err; err != nil {
				return false
			}
			if p.task.opens {
				number = p.task.number
			}
			last := p.AtEnd && !reverse
			switch {
			case p.task.counted > 0:
				reached = lines.Position{Offset: p.task.To}
			case p.Empty():
				return !last
			case reverse:
				number -= p.lines
				p.first, reached, last = number, lines.Position{Offset: p.Offset, Number: number}, p.Offset == f.text.Start()
			default:
				p.first, number = number, number+p.lines
				reached = lines.Position{Offset: p.Next(), Number: number}
			}
			f.report.Stats.BytesScanned += p.size()
			f.taking = p.Chunk
			next, err = f.sink.take(f, p)
			f.taking = chunk.Chunk{}
			f.advance()
			return err == nil && next == goOn && !last
		},
		Discard: (*piece).release,
	}.Run(f.scanning)
	return reached, next, cmp.Or(err, ended)
}

func (f *file) work(ctx context.Context, t task) *piece {
	p := f.read(ctx, t)
	if p.err != nil || p.Empty() && t.counted == 0 {
		return p
	}
	if f.sink.gather(ctx, f, p); f.Mode == ModeLines {
		p.lines = p.Lines()
	}
	return p
}

// An append sets the mtime a moment before the size, so a new mtime alone is given this long to
// turn into one.
const (
	appendStep  = time.Millisecond
	appendSteps = 50
)

// checkUnchanged fails if what was scanned may mix two versions of the file.
func (f *file) checkUnchanged() error {
	if _, inMemory := f.text.Bytes(); inMemory {
		return nil
	}
	was := f.text.Stamp()
	for waited := 0; ; waited++ {
		now, err := f.text.File().Restat()
		if err != nil || now.Size > was.Size || now.Size == was.Size && now.MtimeNS == was.MtimeNS {
			return err
		}
		if now.Size < was.Size || waited == appendSteps {
			return osfile.Changed(f.text.Path(), was, now, "it was truncated or rewritten during the search, so search again")
		}
		time.Sleep(appendStep)
	}
}

// failed records that a file could not be searched in full.
func (r *run) failed(rel string, cause error) {
	if r.fail(cause); r.inTree {
		r.grove.skip(skipUnreadable, "", rel)
	}
}
