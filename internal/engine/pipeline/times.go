package pipeline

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

// A LineTime is a line's own time or, failing that, the time of the nearest line above that has one.
type LineTime struct {
	Stamp  logs.Stamp
	Timing summary.Timing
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
	inherited LineTime
}

// readTimes fails with fault.Time only if the search cannot do without them.
func (f *File) readTimes() error {
	if size, known := f.Text.Size(); !f.settings.wantsTimes() && !f.settings.query.Records || known && size <= f.Text.Start() {
		return nil
	}
	format, err := logs.DetectText(f.Text)
	switch {
	case fault.HintOf(err) == fault.Time && !f.settings.timesRequired():
		return nil
	case fault.HintOf(err) == fault.Time:
		return fault.New(fault.Time, "%s: %v", cmp.Or(f.path, f.Text.Path()), err)
	case err != nil:
		return err
	}
	f.times = &fileTimes{format: format, Clock: f.settings.query.period.Clock(time.Unix(0, f.Text.Stamp().MtimeNS))}
	if f.settings.needs.TimeWindow == nil && !f.countsPeriod() {
		return nil
	}
	for line, err := range lines.Forward(f, f.FirstLine(), logs.ParseBytes) {
		if stamp, ok := format.Parse(line.Text); ok || err != nil {
			f.times.first, f.times.timedFrom = f.times.Instant(stamp), line.Start
			return err
		}
	}
	return nil
}

// Clock returns what turns the file's timestamps into instants, or nil if it has none.
func (f *File) Clock() *logs.Clock {
	if f.times == nil {
		return nil
	}
	return f.times.Clock
}

// FirstInstant returns the time of the file's first timed line. It is known to a collector with a TimeWindow.
func (f *File) FirstInstant() int64 { return f.times.first }

// Continues reports whether line belongs to the same entry as the line before it.
func (f *File) Continues(previous, line []byte) bool {
	if f.times == nil {
		return logs.Continues(logs.Format{}, false, previous, line)
	}
	return logs.Continues(f.times.format, true, previous, line)
}

// inheritedAt returns the time that a line at offset has if it has none of its own.
func (f *File) inheritedAt(ctx context.Context, offset int64) (LineTime, error) {
	t := f.times
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.from < offset && offset <= t.to {
		return t.inherited, nil
	}
	floor, from, inherited := f.Text.Start(), int64(-1), LineTime{}
	if t.to > floor && t.to < offset {
		floor, from, inherited = t.to, t.from, t.inherited
	}
	for line, err := range lines.Backward(lines.WithContext(ctx, f.Text), floor, lines.Position{Offset: offset, Number: math.MaxInt64}, logs.ParseBytes) {
		if err != nil {
			return LineTime{}, err
		}
		if stamp, ok := t.format.Parse(line.Text); ok {
			from, inherited = line.Start, LineTime{stamp, summary.InheritedTime}
			break
		}
	}
	t.from, t.to, t.inherited = from, offset, inherited
	return inherited, nil
}

// chunkTimes times the hits of one chunk, in the text's order.
type chunkTimes struct {
	chunk *Chunk

	last   LineTime // of the line that ends at lastTo in the body
	lastTo int
}

// admit sets the time of h, whose line begins with head, and reports whether the search wants it.
func (t *chunkTimes) admit(ctx context.Context, h *Hit, head []byte) bool {
	times, c := t.chunk.File.times, t.chunk
	if times == nil {
		return true
	}
	if stamp, ok := times.format.Parse(head); ok {
		t.last = LineTime{stamp, summary.OwnTime}
	} else if err := t.inherit(ctx, int(h.Start-c.Offset)); err != nil {
		c.err = err
		return false
	}
	h.LineTime, t.lastTo = t.last, int(min(h.Next-c.Offset, int64(len(c.Body))))
	return !t.chunk.File.settings.query.period.Bounded() || h.Timing != summary.Untimed && times.Contains(h.Stamp)
}

// inherit looks for the last time before the line at start in the body.
func (t *chunkTimes) inherit(ctx context.Context, start int) (err error) {
	for between := t.chunk.Body[t.lastTo:start]; len(between) > 0; {
		lineStart := scan.LastNewline(between[:len(between)-1]) + 1
		line := bytes.TrimSuffix(between[lineStart:len(between)-1], []byte{'\r'})
		if stamp, ok := t.chunk.File.times.format.Parse(line); ok {
			t.last = LineTime{stamp, summary.InheritedTime}
			return nil
		}
		between = between[:lineStart]
	}
	if t.lastTo == 0 {
		t.last, err = t.chunk.File.inheritedAt(ctx, t.chunk.Offset)
	} else if t.last.Timing == summary.OwnTime {
		t.last.Timing = summary.InheritedTime
	}
	return err
}
