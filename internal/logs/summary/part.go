package summary

import (
	"bytes"
	"sync"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/plain"
	"github.com/rapidread/rapidread/internal/logs/template"
	"github.com/rapidread/rapidread/internal/logs/where"
)

// A Part sums up the entries of one chunk of one file. One goroutine uses it at a time.
type Part struct {
	summary *Summary
	side    Side
	path    string
	clock   *logs.Clock

	lines, entries int64
	shapes         []shapeCount     // in order of appearance
	byHash         map[uint64]int32 // indexes shapes
	recent         [1 << 10]int32   // a likely index, by the low bits of the hash; it spares the map
	values         []extent         // of Options.Field, one for each entry that has it
	sampled        []sampledExtent
	arena          []byte // what extents refer to

	seconds          []tick // one for each run of entries in the same second
	opening          logs.Stamp
	earliest, latest moment

	masker  *template.Masker
	fields  *where.Reader
	scratch []byte
}

// A shapeCount counts the entries of a Part that have one shape. Its lines count from the chunk's first.
type shapeCount struct {
	shape                      *template.Shape
	hash                       uint64
	count, firstLine, lastLine int64
	example                    extent
}

// An extent is a range of a Part's arena.
type extent struct{ start, end uint32 }

type moment struct {
	stamp logs.Stamp
	at    int64
}

var (
	parts = sync.Pool{New: func() any { return &Part{byHash: map[uint64]int32{}} }}
	// Maskers have their own pool, since many more Parts may wait to be merged than are being filled.
	maskers = sync.Pool{New: func() any { return new(template.Masker) }}
)

// NewPart returns an empty Part for a file whose stamps clock resolves; nil if it has no times.
// It may be called from any goroutine.
func (s *Summary) NewPart(side Side, path string, clock *logs.Clock) *Part {
	p := parts.Get().(*Part)
	p.summary, p.side, p.path, p.clock = s, side, path, clock
	p.masker, p.fields = maskers.Get().(*template.Masker), s.fields.Reader(path)
	return p
}

// Finish frees what only Add needs. It is for a Part that may wait long to be merged.
func (p *Part) Finish() {
	if p.masker != nil {
		maskers.Put(p.masker)
		p.fields.Release()
		p.masker, p.fields = nil, nil
	}
}

// Release gives up a Part that will not be merged.
func (p *Part) Release() {
	p.Finish()
	clear(p.byHash)
	*p = Part{
		byHash: p.byHash, shapes: p.shapes[:0], values: p.values[:0], sampled: p.sampled[:0], arena: p.arena[:0],
		seconds: p.seconds[:0], scratch: p.scratch,
	}
	parts.Put(p)
}

// Add counts an entry, and the number of its lines that were selected. line is where it starts,
// from 0 for the chunk's first line.
func (p *Part) Add(e *entry.Entry, line, selectedLines int64) {
	p.entries++
	if p.side == Unfiltered {
		p.offer(e, &p.summary.unfiltered)
		return
	}
	p.countShape(e, line)
	if p.side == Earlier {
		return
	}
	p.lines += selectedLines
	if stamp, timed := e.Stamp(); timed && p.clock != nil {
		t := p.tickAt(stamp)
		t.lines += selectedLines
		t.entries++
		if e.Level() >= logs.Error {
			t.errors++
		}
	}
	if p.summary.options.Field != "" {
		p.keepValue(e)
	}
	p.offer(e, &p.summary.selected)
}

// AddLines counts selected lines that bring no new entry: further lines of one that was added, or
// lines outside any, such as a table's header.
func (p *Part) AddLines(lines int64, stamp logs.Stamp, timed bool) {
	p.lines += lines
	if timed && p.clock != nil {
		p.tickAt(stamp).lines += lines
	}
}

func (p *Part) countShape(e *entry.Entry, line int64) {
	shape := p.masker.Of(e)
	recent := &p.recent[shape.Hash%uint64(len(p.recent))]
	if int(*recent) >= len(p.shapes) || p.shapes[*recent].hash != shape.Hash {
		i, known := p.byHash[shape.Hash]
		if !known {
			i = int32(len(p.shapes))
			p.byHash[shape.Hash] = i
			p.shapes = append(p.shapes, shapeCount{shape: shape, hash: shape.Hash, firstLine: line, example: p.keepExample(e.Head())})
		}
		*recent = i
	}
	counted := &p.shapes[*recent]
	counted.count++
	counted.lastLine = line
}

// keepValue keeps the entry's value of Options.Field or, failing that, of a nested member of that name.
func (p *Part) keepValue(e *entry.Entry) {
	p.fields.Admit(e) // there are no conditions
	if value := p.fields.Values()[0]; value.Present() {
		p.values = append(p.values, p.keep(value.Text(&p.scratch), maxValueBytes))
		return
	}
	suffix, found := p.summary.nestedSuffix, false
	if !bytes.Contains(e.Text(), suffix[1:]) {
		return
	}
	p.fields.Walk(e, func(name []byte, value field.Value) {
		if !found && bytes.HasSuffix(name, suffix) {
			p.values, found = append(p.values, p.keep(value.Text(&p.scratch), maxValueBytes)), true
		}
	})
}

// keepExample keeps the first line of an entry, without its colour codes.
func (p *Part) keepExample(text []byte) extent {
	text, _, _ = bytes.Cut(text[:min(len(text), logs.ParseBytes)], []byte("\n"))
	p.scratch = plain.AppendUncoloured(p.scratch[:0], bytes.TrimSuffix(text, []byte("\r")))
	return p.keep(p.scratch, p.summary.options.MaxLineBytes)
}

// tickAt notes a time, and returns the counts of its second.
func (p *Part) tickAt(stamp logs.Stamp) *tick {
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
	return &p.seconds[len(p.seconds)-1]
}

// keep copies text into the arena, clipped to limit.
func (p *Part) keep(text []byte, limit int) extent {
	start := len(p.arena)
	p.arena = appendClipped(p.arena, text, limit)
	return extent{uint32(start), uint32(len(p.arena))}
}

func (p *Part) bytes(e extent) []byte { return p.arena[e.start:e.end] }
