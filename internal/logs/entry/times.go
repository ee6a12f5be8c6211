package entry

import (
	"bytes"
	"context"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs"
)

// OwnStamp returns the time that the entry states.
func (e *Entry) OwnStamp() (logs.Stamp, bool) {
	if !e.hasStamp {
		s, written, ok := e.writtenStamp()
		if ok && (s.NoDate() || s.Unordered() != 0) {
			s, ok = e.reader.complete(s, written, e.start)
		}
		e.stamp, e.timed, e.hasStamp = s, ok, true
	}
	return e.stamp, e.timed
}

// Stamp returns the entry's own time or, failing that, that of the nearest entry above that has one.
func (e *Entry) Stamp() (logs.Stamp, bool) {
	if s, ok := e.OwnStamp(); ok {
		return s, true
	}
	return e.reader.StampBefore(e.start)
}

// writtenStamp returns the entry's time as it is written, and the text from there on.
func (e *Entry) writtenStamp() (s logs.Stamp, written []byte, ok bool) {
	r, f := e.reader, e.reader.file
	switch t := e.table(); {
	case r.timeFinder != nil:
		e.Find(r.timeFinder)
		written = r.timeFinder.Values[0].Text(&r.scratch)
	case t != nil:
		written = e.tableTime(t)
		if len(e.cells) == 1 { // a line of another format
			return f.stampIn(e.element)
		}
	case e.row == nil:
		return f.stampIn(e.element)
	default:
		if f.custom != nil && e.row.stamped {
			if place, ok := f.locateCustom(r.own(e.first).text, r.objectIn(e.row) != nil); ok {
				return place.Stamp, nil, true
			}
		}
		s, written, ok = r.timeOf(e.row)
		if ok || !f.w3c {
			return s, written, ok
		}
		written = e.w3cTime()
	}
	place, ok := f.parseValue(written)
	return place.Stamp, written[place.Start:], ok
}

func (f *File) stampIn(text []byte) (s logs.Stamp, written []byte, ok bool) {
	place, ok := f.locateIn(text, true)
	return place.Stamp, text[place.Start:], ok
}

// parseValue reads the time in a field or a cell.
func (f *File) parseValue(value []byte) (logs.Place, bool) {
	if f.custom != nil {
		if place, ok := f.custom.Locate(value); ok {
			return place, true
		}
	}
	return f.format.ParseValue(value)
}

// A timeContext is what the times of a text need from the rest of it.
type timeContext struct {
	first     lazy[firstTime]
	midnights lazy[midnights]
	orders    [8]lazy[logs.Format] // by logs.DateKind
	long      longEntries

	// The entries after inherited, up to inheritTo, have no time. Remembering that keeps the looking
	// back linear, however long a run without times is.
	mu        sync.Mutex
	inherited pastStamp
	inheritTo int64
}

type maybeStamp struct {
	stamp logs.Stamp
	ok    bool
}

// A lazy value is worked out once. So is a failure with fault.Time; any other may pass.
type lazy[T any] struct {
	mu    sync.Mutex
	done  atomic.Bool
	value T
	err   error
}

func (l *lazy[T]) get(find func() (T, error)) (T, error) {
	if l.done.Load() {
		return l.value, l.err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.done.Load() {
		l.value, l.err = find()
		l.done.Store(l.err == nil || fault.HintOf(l.err) == fault.Time)
	}
	return l.value, l.err
}

// complete supplies the day of a clock, or the order of a date's day and month.
func (r *Reader) complete(s logs.Stamp, written []byte, offset int64) (logs.Stamp, bool) {
	f := r.file
	if s.NoDate() {
		f.usedClock.Store(true)
		if f.text.Piped() { // it has no end to count back from
			return f.clock.OnDay(s, s, 0), true
		}
		m, err := f.times.midnights.get(func() (midnights, error) { return f.findMidnights(r.ctx) })
		return f.clock.OnDay(s, m.last, m.after(offset)), !r.fail(err)
	}
	format, err := f.times.orders[s.Unordered()].get(func() (logs.Format, error) { return f.findOrder(r.ctx, s.Unordered()) })
	if err != nil {
		// A call that can do without times takes such an entry as having none.
		if f.needsTimes || fault.HintOf(err) != fault.Time {
			r.fail(err)
		}
		return logs.Stamp{}, false
	}
	place, ok := format.ParseValueInOrder(written)
	return place.Stamp, ok
}

// Notice returns what the caller should know about the times that have been read, or "".
func (f *File) Notice() string {
	if !f.usedClock.Load() {
		return ""
	}
	return "Some times are clocks with no date; their days were counted back from the file's modification time."
}

func (f *File) findOrder(ctx context.Context, kind logs.DateKind) (logs.Format, error) {
	var survey logs.DateSurvey
	_, err := f.Any(ctx, func(e *Entry) bool {
		s, written, ok := e.writtenStamp()
		return ok && s.Unordered() == kind && survey.Add(written)
	})
	if err != nil {
		return logs.Format{}, err
	}
	return survey.Conclude()
}

// midnights are the places at which the clocks of a text that has no dates change their day.
type midnights struct {
	steps []dayStep
	last  logs.Stamp
}

// A dayStep says that the entries from offset on are so many days after the first.
type dayStep struct {
	offset int64
	day    int
}

// after counts the midnights between the entry at offset and the last one.
func (m midnights) after(offset int64) int {
	if len(m.steps) == 0 {
		return 0
	}
	i := sort.Search(len(m.steps), func(i int) bool { return m.steps[i].offset > offset })
	return m.steps[len(m.steps)-1].day - m.steps[max(i-1, 0)].day
}

func (f *File) findMidnights(ctx context.Context) (midnights, error) {
	// Threads write a little out of order, and a clock is set back by an hour in autumn.
	const disorder, straggle = 65 * time.Minute, 5 * time.Minute
	var m midnights
	err := f.Each(ctx, f.allLines(), func(e *Entry) bool {
		s, _, ok := e.writtenStamp()
		if !ok || !s.NoDate() {
			return true
		}
		switch gap := s.Sub(m.last); {
		case len(m.steps) == 0:
			m.steps = append(m.steps, dayStep{})
		case gap < -disorder:
			m.steps = append(m.steps, dayStep{e.start, m.steps[len(m.steps)-1].day + 1})
		case gap > 24*time.Hour-straggle && len(m.steps) > 1:
			m.steps = append(m.steps, dayStep{e.start, m.steps[len(m.steps)-1].day - 1})
		}
		m.last = s
		return true
	})
	return m, err
}

type firstTime struct{ line int64 }

// FirstTime returns the time and the line's offset of the first entry that has a time. If there is none, or
// an override fits no entry, it fails with fault.Time.
func (f *File) FirstTime(ctx context.Context) (logs.Stamp, int64, error) {
	first, err := f.times.first.get(func() (firstTime, error) { return f.findFirstTime(ctx) })
	if err != nil {
		return logs.Stamp{}, 0, err
	}
	var stamp logs.Stamp
	err = f.Each(ctx, chunk.Range{From: first.line, To: first.line + 1, Aligned: true}, func(e *Entry) bool {
		var ok bool
		stamp, ok = e.OwnStamp()
		return !ok
	})
	return stamp, first.line, err
}

func (f *File) findFirstTime(ctx context.Context) (first firstTime, err error) {
	if f.untimed {
		return first, logs.ErrNoTimes
	}
	found := false
	fits, err := f.Any(ctx, func(e *Entry) bool {
		_, written, ok := e.writtenStamp()
		if ok && !found {
			found, first.line = true, e.lineStart()
		}
		if !ok || f.custom == nil {
			return ok
		}
		if f.TimeField == "" {
			written = e.Plain()
		}
		_, ok = f.custom.Locate(written)
		return ok
	})
	switch {
	case err != nil || fits:
		return first, err
	case f.TimeField != "" && !found:
		return first, fault.New(fault.Time, "no entry has a time in the field %.60q; check time_field, which minds case, "+
			"or say how its times are written with time_format", f.TimeField)
	case f.TimeFormat != "":
		return first, fault.New(fault.Time, "no entry has a time in the format %.60q; correct time_format, or leave it out", f.TimeFormat)
	}
	return first, logs.ErrNoTimes
}

// lineStart returns where the entry's first line starts. The entry has to start in the chunk.
func (e *Entry) lineStart() int64 {
	if e.row != nil {
		return e.start
	}
	c := e.reader.chunk
	before := c.Body[:min(e.start-c.Offset, int64(len(c.Body)))]
	return c.Offset + int64(scan.LastNewline(before)+1)
}

// pastTimes follows a Reader through its chunk with a second one, which notes the entries' times.
// That is done only for an entry that has no time.
type pastTimes struct {
	reader  *Reader
	pending *Entry // the first that has not been noted
	asked   int64
	last    maybeStamp
}

func (p *pastTimes) release() {
	if p.reader != nil {
		p.reader.Release()
	}
	*p = pastTimes{}
}

// StampBefore returns the time of the last entry that has one and starts before offset.
func (r *Reader) StampBefore(offset int64) (logs.Stamp, bool) {
	p := &r.past
	if !r.file.inherits || r.err != nil {
		return logs.Stamp{}, false
	}
	if offset > r.chunk.Offset {
		if p.reader == nil || offset < p.asked {
			p.release()
			p.reader = r.file.NewReader()
			p.reader.Reset(r.ctx, r.chunk)
			p.pending = p.reader.Next()
		}
		for p.asked = offset; p.pending != nil && p.pending.start < offset; p.pending = p.reader.Next() {
			if s, ok := p.pending.OwnStamp(); ok {
				p.last = maybeStamp{s, true}
			}
		}
		if r.fail(p.reader.Err()) || p.last.ok {
			return p.last.stamp, p.last.ok
		}
	}
	found, err := r.file.writtenBefore(r.ctx, min(offset, r.chunk.Offset))
	r.fail(err)
	return r.completed(found)
}

// A pastStamp is an entry's time as it is written.
type pastStamp struct {
	maybeStamp
	offset  int64
	written []byte // if the order of its date is open
}

func (e *Entry) pastStamp() pastStamp {
	s, written, ok := e.writtenStamp()
	past := pastStamp{maybeStamp: maybeStamp{s, ok}, offset: e.start}
	if ok && s.Unordered() != 0 {
		past.written = bytes.Clone(written[:min(len(written), wrapperBytes)])
	}
	return past
}

func (r *Reader) completed(past pastStamp) (logs.Stamp, bool) {
	if !past.ok || !past.stamp.NoDate() && past.stamp.Unordered() == 0 {
		return past.stamp, past.ok
	}
	return r.complete(past.stamp, past.written, past.offset)
}

// writtenBefore looks back from offset in ever longer steps, and no further than it has looked before.
func (f *File) writtenBefore(ctx context.Context, offset int64) (pastStamp, error) {
	t := &f.times
	t.mu.Lock()
	defer t.mu.Unlock()
	floor, found := f.text.Start(), pastStamp{offset: -1}
	if t.inherited.offset < offset && t.inheritTo > floor {
		floor, found = t.inheritTo, t.inherited
	}
	for to, step, done := offset, int64(1<<10), false; to > floor && !done; to, step = to-step, min(4*step, 1<<20) {
		lines := chunk.Range{From: max(to-step, floor), To: to}
		lines.Aligned = lines.From == f.text.Start()
		err := f.Each(ctx, lines, func(e *Entry) bool {
			if past := e.pastStamp(); past.ok && e.start < offset {
				found, done = past, true
			}
			return e.start < offset
		})
		if err != nil {
			return pastStamp{}, err
		}
	}
	if offset > floor {
		t.inheritTo, t.inherited = offset, found
	}
	return found, nil
}

// Passed says that the text before offset, where a line starts, is about to be dropped, as that of a
// pipe is. The File notes what later entries need of it.
func (f *File) Passed(ctx context.Context, offset int64) (err error) {
	if f.inherits || f.document != nil {
		_, err = f.writtenBefore(ctx, offset)
	}
	if f.w3c && err == nil {
		_, err = f.columnsAt(ctx, offset-1)
	}
	return err
}
