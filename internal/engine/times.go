package engine

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// A lineTime is a line's own time or, failing that, the time of the nearest line above that has one.
type lineTime struct {
	stamp  logs.Stamp
	timing summary.Timing
}

// fileTimes tells the times of one file's lines.
type fileTimes struct {
	format logs.Format
	*logs.Clock
	// The instant and offset of the first timed line.
	first, timedFrom int64

	// The lines that start in (from, to] would inherit the same time. Remembering that keeps the
	// look back linear, however long an entry is.
	mu        sync.Mutex
	from, to  int64
	inherited lineTime
}

// readTimes fails with fault.Time only if the search cannot do without them.
func (f *file) readTimes() error {
	if size, known := f.text.Size(); !f.timeLines && !f.Records || known && size <= f.text.Start() {
		return nil
	}
	format, err := logs.DetectText(f.text)
	switch {
	case fault.HintOf(err) == fault.Time && !f.needsTimes():
		return nil
	case fault.HintOf(err) == fault.Time:
		return fault.New(fault.Time, "%s: %v", cmp.Or(f.path, f.text.Path()), err)
	case err != nil:
		return err
	}
	f.times = &fileTimes{format: format, Clock: f.period.Clock(time.Unix(0, f.text.Stamp().MtimeNS))}
	if _, ok := f.sink.(*timeline); !ok && !f.countsPeriod() {
		return nil
	}
	for line, err := range lines.Forward(f, firstLine(f.text), logs.ParseBytes) {
		if stamp, ok := format.Parse(line.Text); ok || err != nil {
			f.times.first, f.times.timedFrom = f.times.Instant(stamp), line.Start
			return err
		}
	}
	return nil
}

// inheritedAt returns the time that a line at offset has if it has none of its own.
func (f *file) inheritedAt(ctx context.Context, offset int64) (lineTime, error) {
	t := f.times
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.from < offset && offset <= t.to {
		return t.inherited, nil
	}
	floor, from, inherited := f.text.Start(), int64(-1), lineTime{}
	if t.to > floor && t.to < offset {
		floor, from, inherited = t.to, t.from, t.inherited
	}
	for line, err := range lines.Backward(lines.WithContext(ctx, f.text), floor, lines.Position{Offset: offset, Number: math.MaxInt64}, logs.ParseBytes) {
		if err != nil {
			return lineTime{}, err
		}
		if stamp, ok := t.format.Parse(line.Text); ok {
			from, inherited = line.Start, lineTime{stamp, summary.InheritedTime}
			break
		}
	}
	t.from, t.to, t.inherited = from, offset, inherited
	return inherited, nil
}

// pieceTimes times the hits of one piece, in the text's order.
type pieceTimes struct {
	file  *file
	piece *piece

	last   lineTime // of the line that ends at lastTo in the body
	lastTo int
}

// admit sets the time of h, whose line begins with head, and reports whether the search wants it.
func (t *pieceTimes) admit(ctx context.Context, h *hit, head []byte) bool {
	times, p := t.file.times, t.piece
	if times == nil {
		return true
	}
	if stamp, ok := times.format.Parse(head); ok {
		t.last = lineTime{stamp, summary.OwnTime}
	} else if p.err = t.inherit(ctx, int(h.start-p.Offset)); p.err != nil {
		return false
	}
	h.lineTime, t.lastTo = t.last, int(min(h.next-p.Offset, int64(len(p.Body))))
	return !t.file.period.Bounded() || h.timing != summary.Untimed && times.Contains(h.stamp)
}

// inherit looks for the last time before the line at start in the body.
func (t *pieceTimes) inherit(ctx context.Context, start int) (err error) {
	for between := t.piece.Body[t.lastTo:start]; len(between) > 0; {
		lineStart := scan.LastNewline(between[:len(between)-1]) + 1
		line := bytes.TrimSuffix(between[lineStart:len(between)-1], []byte{'\r'})
		if stamp, ok := t.file.times.format.Parse(line); ok {
			t.last = lineTime{stamp, summary.InheritedTime}
			return nil
		}
		between = between[:lineStart]
	}
	if t.lastTo == 0 {
		t.last, err = t.file.inheritedAt(ctx, t.piece.Offset)
	} else if t.last.timing == summary.OwnTime {
		t.last.timing = summary.InheritedTime
	}
	return err
}
