package pipeline

import (
	"cmp"
	"context"
	"sync"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
)

// A fileLog is a file as a log. It is opened when first needed, which for most searches is never.
type fileLog struct {
	once sync.Once
	file *entry.File
	err  error

	// These are set if the search needs times: the first one, and where its line starts.
	timed            bool
	first, timedFrom int64
}

// Log returns the file as a log, which has entries.
func (f *File) Log() (*entry.File, error) {
	f.log.once.Do(func() {
		q := f.settings.query
		opt := entry.Options{Range: q.period, Overrides: q.overrides, NeedTimes: f.settings.timesRequired()}
		f.log.file, f.log.err = entry.Open(f.settings.ctx, f.Text, opt)
	})
	return f.log.file, f.log.err
}

// readTimes makes sure that the file has times, if the search cannot do without them or the caller
// has said how they are written. It fails with fault.Time only in the first case.
func (f *File) readTimes(ctx context.Context) error {
	required := f.settings.timesRequired()
	if size, known := f.Text.Size(); !required && !f.settings.query.overridesTimes() || known && size <= f.Text.Start() {
		return nil
	}
	log, err := f.Log()
	if err != nil {
		return err
	}
	first, offset, err := log.FirstTime(ctx)
	if fault.HintOf(err) == fault.Time {
		err = fault.New(fault.Time, "%s: %v", cmp.Or(f.path, f.Text.Path()), err)
		if !required {
			f.settings.notices.addOnce(&f.settings.notices.override, err.Error()+".")
			return nil
		}
	}
	f.log.timed, f.log.first, f.log.timedFrom = err == nil, log.Clock().Instant(first), offset
	return err
}

// Clock returns what turns the file's timestamps into instants. It is for a file whose Log is open,
// as it is once a hit has a time.
func (f *File) Clock() *logs.Clock { return f.log.file.Clock() }

// FirstInstant returns the time of the file's first timed line. It is known to a collector with a TimeWindow.
func (f *File) FirstInstant() int64 { return f.log.first }

// inPeriod reports whether a time, or the lack of one, lies between since and until.
func (f *File) inPeriod(s logs.Stamp, timed bool) bool {
	return !f.settings.query.period.Bounded() || timed && f.Clock().Contains(s)
}

// countsPeriod reports whether the search asks only how many lines lie between two times.
func (f *File) countsPeriod() bool {
	q := f.settings.query
	return f.settings.needs.CountOnly && !f.settings.needs.Entries && q.MaxPerFile == 0 && f.log.timed && q.period.Bounded() &&
		!q.hasTerms() && !q.filtersEntries() && !q.ByEntry() && f.log.file.SpanID() != 0
}

// countPeriod counts the lines between two times. Finding the span of a run of lines is far cheaper
// than timing each, and most runs lie wholly inside or outside.
func (c *Chunk) countPeriod(ctx context.Context) (n int64) {
	log, clock := &c.File.log, c.File.Clock()
	for at := 0; at < len(c.Body) && c.err == nil; {
		end := scan.NextLine(c.Body, min(at+tuning.BlockBytes/2, len(c.Body)-1))
		run := Chunk{File: c.File, Chunk: chunk.Chunk{Body: c.Body[at:end], Offset: c.Offset + int64(at)}, limit: -1}
		span, err := log.file.SpanOf(ctx, run.Chunk)
		switch {
		case run.Offset >= log.timedFrom && clock.Covers(span):
			n += run.Lines()
		case clock.Overlaps(span):
			n += run.countHits(ctx)
		}
		at, c.err = end, cmp.Or(err, run.err)
	}
	return n
}
