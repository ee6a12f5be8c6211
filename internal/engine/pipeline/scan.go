package pipeline

import (
	"cmp"
	"context"
	"iter"
	"math"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A fileScanner is a scanner, whatever the type of its collector.
type fileScanner interface {
	scan(f *File, at *Position) (Step, error)
	scanSmall(ctx context.Context, f *File) (smallScan, error)
}

// A scanner reads the chunks of one file after another, and gives them to a collector.
type scanner[P any] struct {
	settings  *settings
	collector Collector[P]
	deadline  *deadline
	report    *reporter
}

// A scanned is a chunk with its partial result.
type scanned[P any] struct {
	*Chunk
	partial P
}

// scan searches a file on all cores, from at if that lies within it. If the time runs out, it
// moves at to how far it came and fails with context.Canceled.
func (s *scanner[P]) scan(f *File, at *Position) (Step, error) {
	f.spellPath()
	guard, err := f.guard()
	if err != nil {
		return Stop, err
	}
	start, err := s.startOf(f, *at)
	if err != nil {
		return Stop, err
	}
	reached, step, err := s.scanFrom(f, start, &guard)
	if changed := guard.Check(); changed != nil {
		return Stop, changed
	}
	if reached != start && s.deadline.caused(err) {
		var failure error
		*at, failure = f.PositionAt(reached, f.Taken)
		err = cmp.Or(failure, err)
	}
	if err != nil {
		return Stop, err
	}
	// The damage lies at the end of the text, so it matters only to a search that went there.
	if damage := f.Text.Damage(); damage != nil && (step == Continue || s.settings.backwards()) {
		s.report.fail(damage)
		if f.tree != nil {
			f.tree.skipUnreadable(f.Rel())
		}
	}
	if step == Stop {
		return Stop, nil
	}
	return s.collector.EndFile(f)
}

func (s *scanner[P]) startOf(f *File, at Position) (lines.Position, error) {
	switch {
	case at.Where == Within:
		f.Taken = at.Taken
		return f.resumeAt(lines.Position{Offset: max(at.Mark.Offset, f.Text.Start()), Number: at.Line})
	case s.settings.backwards():
		return s.settings.caches.Lines.Seek(s.deadline.ctx, f.Text, math.MaxInt64)
	}
	return f.FirstLine(), nil
}

func (s *scanner[P]) scanFrom(f *File, start lines.Position, guard *osfile.Guard) (reached lines.Position, step Step, err error) {
	workers := 0
	if f.Text.Sequential() || s.settings.query.Spans != nil {
		workers = 1
	}
	tasks, piped := f.tasks(start, s.settings.backwards()), f.Text.Piped()
	next := tasks.next
	if piped {
		var stop func()
		next, stop = iter.Pull(f.pipeTasks(s.deadline.ctx))
		defer stop()
	} else if f.fileIndex == nil && !s.settings.backwards() && f.Text.Stamp().Size >= tuning.LargeFileBytes {
		f.Text.File().WillScan()
	}
	numbers := lineCounter{reached: start, reverse: s.settings.backwards()}
	ended := parallel.Job[task, scanned[P]]{
		Workers: workers,
		Brisk:   !s.settings.needs.Streams && !piped,
		Next:    next,
		Work:    func(ctx context.Context, t task) scanned[P] { return s.scanChunk(ctx, f.readChunk(ctx, t)) },
		Deliver: func(c scanned[P]) bool {
			defer c.release()
			s.applyLimit(s.deadline.ctx, &c)
			if c.err == nil && c.selected > 0 && s.settings.needs.Streams {
				c.err = guard.Check()
			}
			if c.err != nil {
				err = c.err
				return false
			}
			last := numbers.advance(c.Chunk)
			if c.hasLines() {
				step, err = s.merge(c)
				s.deadline.noteProgress()
			}
			if piped && err == nil {
				s.report.Stats.BytesTotal, last = numbers.reached.Offset, false // more may yet arrive
				err = f.releasePiped(s.deadline.ctx, numbers.reached)
			}
			return err == nil && step == Continue && !last
		},
		Discard: scanned[P].release,
	}.Run(s.deadline.ctx)
	return numbers.reached, step, cmp.Or(err, ended)
}

// scanChunk runs on any core. Under MaxPerFile it only counts, since how many of the chunk's lines
// are allowed depends on the chunks before it.
func (s *scanner[P]) scanChunk(ctx context.Context, c *Chunk) scanned[P] {
	result := scanned[P]{Chunk: c}
	switch limit := int64(s.settings.query.MaxPerFile); {
	case c.err != nil || !c.hasLines():
		return result
	case limit == 0:
		result.partial = s.collector.ScanChunk(ctx, c)
	case s.settings.backwards():
		c.Count(ctx)
	default:
		c.limit = limit
		c.Count(ctx)
	}
	if !s.settings.needs.CountOnly {
		c.lineCount = c.Lines()
	}
	c.err = cmp.Or(c.err, ctx.Err())
	return result
}

// applyLimit runs in the search's order. It has the collector scan the lines of a counted chunk
// that MaxPerFile allows: the first ones or, going backwards, the last.
func (s *scanner[P]) applyLimit(ctx context.Context, c *scanned[P]) {
	left := c.File.linesLeft()
	if left < 0 || c.err != nil || !c.hasLines() {
		return
	}
	c.limit, c.counted = min(left, c.selected), true
	if s.settings.backwards() {
		c.skip = c.selected - c.limit
	}
	c.partial = s.collector.ScanChunk(ctx, c.Chunk)
	c.selected, c.err = c.limit, cmp.Or(c.err, ctx.Err())
}

func (s *scanner[P]) merge(c scanned[P]) (Step, error) {
	f := c.File
	s.report.Stats.BytesScanned += c.size()
	f.merging = c.Chunk.Chunk
	step, err := s.collector.Merge(c.Chunk, c.partial)
	f.merging = chunk.Chunk{}
	f.Taken += c.selected
	if step == Continue && f.linesLeft() == 0 {
		step = NextFile
	}
	return step, err
}

// A lineCounter numbers the chunks of a file as they come in order.
type lineCounter struct {
	reached lines.Position // where the scan would go on
	reverse bool
}

// advance sets c.FirstLine, and reports whether c is the last chunk that the text has.
func (n *lineCounter) advance(c *Chunk) (last bool) {
	if c.task.startsExtent {
		n.reached.Number = c.task.lineNumber
	}
	switch {
	case c.task.knownCount > 0:
		n.reached = lines.Position{Offset: c.task.To}
	case c.Empty():
	case n.reverse:
		n.reached = lines.Position{Offset: c.Offset, Number: n.reached.Number - c.lineCount}
		c.FirstLine = n.reached.Number
		return c.Offset == c.File.Text.Start()
	default:
		c.FirstLine = n.reached.Number
		n.reached = lines.Position{Offset: c.Next(), Number: c.FirstLine + c.lineCount}
	}
	return c.AtEnd && !n.reverse
}

// A smallScan is the outcome of scanning a small file on one core.
type smallScan struct {
	bytes int64
	// scanAgain is set if the file has a selected line, and the collector needs its text.
	scanAgain bool
	// collect, if set, gives the collector the partial results. It must be called in the search's order.
	collect func() (Step, error)
}

// scanSmall runs on any core, and is done with the file when it returns.
func (s *scanner[P]) scanSmall(ctx context.Context, f *File) (result smallScan, _ error) {
	// Going backwards, a limit keeps the last lines, which a forward pass cannot know.
	firstHitOnly := s.settings.needs.Text || s.settings.backwards() && s.settings.query.MaxPerFile > 0
	guard, err := f.guard()
	if err != nil {
		return result, err
	}
	pass := smallPass[P]{scanner: s, firstHitOnly: firstHitOnly, numbers: lineCounter{reached: f.FirstLine()}}
	if text, inMemory := f.Text.Bytes(); inMemory {
		f.whole = Chunk{File: f, Chunk: chunk.Chunk{Body: text[f.Text.Start():], Offset: f.Text.Start(), AtEnd: true}, limit: -1}
		pass.scan(ctx, &f.whole)
	} else {
		pass = pass.readAndScan(ctx, f)
	}
	if pass.err != nil {
		return pass.smallScan, pass.err
	}
	if chunks := pass.chunks; len(chunks) > 0 {
		pass.collect = func() (Step, error) { return s.collectSmall(f, chunks) }
	}
	return pass.smallScan, guard.Check()
}

// A smallPass is the state of scanSmall. Nearly every file of a tree takes one step, which allocates little.
type smallPass[P any] struct {
	smallScan
	scanner      *scanner[P]
	firstHitOnly bool
	numbers      lineCounter
	chunks       []scanned[P] // those with a selected line
	err          error
}

func (p smallPass[P]) readAndScan(ctx context.Context, f *File) smallPass[P] {
	tasks := f.tasks(f.FirstLine(), false)
	for t, ok := tasks.next(); ok; t, ok = tasks.next() {
		c := f.readChunk(ctx, t)
		more := p.scan(ctx, c)
		c.release()
		if !more {
			break
		}
	}
	return p
}

// scan takes the file's next chunk, and reports whether the one after it is needed.
func (p *smallPass[P]) scan(ctx context.Context, c *Chunk) (more bool) {
	if p.firstHitOnly && c.err == nil {
		c.limit = 1
		p.scanAgain = c.Count(ctx) > 0
	} else if !p.firstHitOnly {
		one := p.scanner.scanChunk(ctx, c)
		p.scanner.applyLimit(ctx, &one)
		p.numbers.advance(c)
		c.File.Taken += c.selected
		if c.selected > 0 {
			p.chunks = append(p.chunks, one)
		}
	}
	p.bytes, p.err = p.bytes+c.size(), c.err
	return p.err == nil && !p.scanAgain && c.File.linesLeft() != 0
}

func (s *scanner[P]) collectSmall(f *File, chunks []scanned[P]) (Step, error) {
	for _, c := range chunks {
		c.Body = nil // its buffer has been reused
		step, err := s.collector.Merge(c.Chunk, c.partial)
		if err != nil || step == Stop {
			return Stop, err
		}
	}
	return s.collector.EndFile(f)
}
