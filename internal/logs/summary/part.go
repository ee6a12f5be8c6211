package summary

import (
	"bytes"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/logs"
)

// Timing says where a line's time comes from.
type Timing uint8

// A line without a time of its own inherits that of the entry it continues, if there is one.
const (
	Untimed Timing = iota
	OwnTime
	InheritedTime
)

// A Part sums up the selected lines of one chunk of one file. One goroutine uses it at a time.
type Part struct {
	summary *Summary
	clock   *logs.Clock

	lines  int64
	shapes []shape          // in order of appearance
	byHash map[uint64]int32 // indexes shapes
	values []extent         // of the field, one for each line that has it
	arena  []byte           // what extents refer to

	seconds          []tick // one for each run of lines in the same second
	opening          logs.Stamp
	earliest, latest moment

	scratch
}

type scratch struct {
	plain, numberless, masked []byte
	masker                    masker
}

// A shape is the lines of a Part that are equal once their numbers are masked.
type shape struct {
	hash                       uint64
	count, firstLine, lastLine int64
	text, example              extent
	level                      logs.Level
}

type extent struct{ start, end uint32 }

type moment struct {
	stamp logs.Stamp
	at    int64
}

var parts = sync.Pool{New: func() any { return &Part{byHash: map[uint64]int32{}} }}

// NewPart returns an empty Part for a file whose stamps clock resolves; nil if it has no times.
// It may be called from any goroutine.
func (s *Summary) NewPart(clock *logs.Clock) *Part {
	p := parts.Get().(*Part)
	p.summary, p.clock = s, clock
	return p
}

// Release gives up a Part that will not be merged.
func (p *Part) Release() {
	clear(p.byHash)
	*p = Part{
		byHash: p.byHash, shapes: p.shapes[:0], values: p.values[:0], arena: p.arena[:0],
		seconds: p.seconds[:0], scratch: p.scratch,
	}
	parts.Put(p)
}

// Add counts a line, given without its terminator. Only its first 8 KiB matter, and it is not
// retained. relLine is 0 for the chunk's first line.
func (p *Part) Add(line []byte, relLine int64, stamp logs.Stamp, timing Timing) {
	line = line[:min(len(line), logs.ParseBytes)]
	if bytes.IndexByte(line, '\x1b') >= 0 {
		p.plain = logs.AppendUncoloured(p.plain[:0], line)
		line = p.plain
	}
	p.lines++
	s := p.shapeOf(line, relLine, timing)
	s.count++
	s.lastLine = relLine
	if timing != Untimed && p.clock != nil {
		p.addTime(stamp, s.level)
	}
	if value, ok := p.summary.field.find(line); ok {
		p.values = append(p.values, p.keep(value, maxValueBytes))
	}
}

func (p *Part) shapeOf(line []byte, relLine int64, timing Timing) *shape {
	p.numberless = p.masker.maskNumbers(p.numberless, line)
	hash, level := xxh3.Hash(p.numberless), levelOf
	if timing == InheritedTime {
		hash, level = ^hash, continuationLevel
	}
	if i, ok := p.byHash[hash]; ok {
		return &p.shapes[i]
	}
	p.byHash[hash] = int32(len(p.shapes))
	p.masked = maskWords(p.masked, p.numberless)
	p.shapes = append(p.shapes, shape{
		hash: hash, firstLine: relLine, level: level(p.masked),
		text: p.keep(p.masked, maxShapeBytes), example: p.keep(line, p.summary.options.MaxLineBytes),
	})
	return &p.shapes[len(p.shapes)-1]
}

func (p *Part) addTime(stamp logs.Stamp, level logs.Level) {
	now := moment{stamp, p.clock.Instant(stamp)}
	switch {
	case len(p.seconds) == 0:
		p.opening, p.earliest, p.latest = stamp, now, now
	case now.at > p.latest.at:
		p.latest = now
	case now.at < p.earliest.at:
		p.earliest = now
	}
	second := floorDiv(now.at, 1e9)
	if len(p.seconds) == 0 || p.seconds[len(p.seconds)-1].second != second {
		p.seconds = append(p.seconds, tick{second: second})
	}
	t := &p.seconds[len(p.seconds)-1]
	t.lines++
	if level >= logs.Error {
		t.errors++
	}
}

// keep copies text into the arena, clipped to limit.
func (p *Part) keep(text []byte, limit int) extent {
	start := len(p.arena)
	p.arena = appendClipped(p.arena, text, limit)
	return extent{uint32(start), uint32(len(p.arena))}
}

func (p *Part) bytes(e extent) []byte { return p.arena[e.start:e.end] }
