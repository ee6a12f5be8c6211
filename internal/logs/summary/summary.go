// Package summary describes a log in a few kilobytes: its levels, its entries over time, its
// commonest and rarest message templates, and its fields. It can also compare the selected entries
// with those of a baseline (changes.go), and with the entries that were not selected (contrast.go).
//
// Workers fill one Part for each chunk of entries, the Parts are merged in order, and Report
// describes the whole. Each step depends on the sequence of entries alone, so the Report is the
// same wherever the chunks were cut. The entries may come from a file or from any stream.
package summary

import (
	"time"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/template"
	"github.com/rapidread/rapidread/internal/logs/where"
)

// Options say what a Report holds.
type Options struct {
	MaxPatterns  int    // the most rows in each list of templates or values; 0 means 20
	Field        string // a field whose values to count
	Extract      string // a regexp whose named groups are further fields
	MaxLineBytes int    // where examples are clipped; 0 means 2000, which is also the most
}

const (
	defaultPatterns = 20
	maxExampleBytes = 2000
	templateRoom    = 12 << 20
)

// A Side is one of the sets of entries that a Summary takes. They are merged in this order.
type Side uint8

// The sides.
const (
	Selected   Side = iota // the entries to describe
	Earlier                // those of the baseline, under the same filters
	Unfiltered             // all of the same files and range of time, selected or not
)

// A Summary gathers the Parts of one or more files, in bounded memory.
type Summary struct {
	options      Options
	fields       *where.Filter // reads Options.Field
	nestedSuffix []byte        // ends the dotted paths of members named Options.Field

	path             string // of the latest Part
	files            int
	lines            int64
	entries          [Unfiltered + 1]int64
	levels           [logs.Fatal + 1]int64
	earliest, latest time.Time
	timeline         timeline
	values           topValues

	shapes  *template.Set
	seen    []occurrences // by the shapes' numbers
	unfiled bool          // a shape came when the Set was full

	selected, unfiltered sample
}

// occurrences counts the entries of a shape or template, and locates those in the first file that has any.
type occurrences struct {
	count, baselineCount int64

	file                int
	path, example       string
	firstLine, lastLine int64
}

// add takes in entries whose first comes later than o's first.
func (o *occurrences) add(later occurrences) {
	o.count += later.count
	o.baselineCount += later.baselineCount
	if later.file == o.file {
		o.lastLine = max(o.lastLine, later.lastLine)
	}
}

// New returns an empty Summary.
func New(options Options) (*Summary, error) {
	if options.MaxPatterns <= 0 {
		options.MaxPatterns = defaultPatterns
	}
	if options.MaxLineBytes <= 0 || options.MaxLineBytes > maxExampleBytes {
		options.MaxLineBytes = maxExampleBytes
	}
	spec := where.Spec{Extract: options.Extract}
	if options.Field != "" {
		spec.Fields = []string{options.Field}
	}
	fields, err := where.Compile(spec)
	if err != nil {
		return nil, err
	}
	return &Summary{options: options, fields: fields, nestedSuffix: []byte("." + options.Field), shapes: template.NewSet(templateRoom)}, nil
}

// Entries returns how many entries of a side have been merged.
func (s *Summary) Entries(side Side) int64 { return s.entries[side] }

// Merge adds and releases a Part whose chunk begins at firstLine. Parts must come in the
// order of their sides and lines, and one at a time.
func (s *Summary) Merge(p *Part, firstLine int64) {
	defer p.Release()
	if p.lines == 0 && p.entries == 0 {
		return
	}
	if s.entries[p.side] == 0 || p.path != s.path {
		s.path = p.path
		s.files++
	}
	s.entries[p.side] += p.entries
	for i := range p.shapes {
		s.mergeShape(p, &p.shapes[i], firstLine)
	}
	switch p.side {
	case Selected:
		s.lines += p.lines
		s.mergeTimes(p)
		s.selected.merge(p)
		for _, value := range p.values {
			s.values.add(p.bytes(value))
		}
	case Unfiltered:
		s.unfiltered.merge(p)
	}
}

func (s *Summary) mergeShape(p *Part, counted *shapeCount, firstLine int64) {
	entries := occurrences{file: s.files, path: s.path, firstLine: firstLine + counted.firstLine, lastLine: firstLine + counted.lastLine}
	if p.side == Earlier {
		entries.baselineCount = counted.count
	} else {
		entries.count = counted.count
		s.levels[counted.shape.Level] += counted.count
	}
	if counted.shape.Empty() {
		return
	}
	example := p.bytes(counted.example)
	switch number, ok := s.shapes.Add(counted.shape, len(example)+len(s.path)); {
	case !ok:
		s.unfiled = true
	case number < len(s.seen):
		s.seen[number].add(entries)
	default:
		entries.example = string(example)
		s.seen = append(s.seen, entries)
	}
}

func (s *Summary) mergeTimes(p *Part) {
	if len(p.seconds) == 0 {
		return
	}
	if t := p.clock.Time(p.earliest.stamp); s.earliest.IsZero() || t.Before(s.earliest) {
		s.earliest = t
	}
	if t := p.clock.Time(p.latest.stamp); s.latest.IsZero() || t.After(s.latest) {
		s.latest = t
	}
	s.timeline.add(p.seconds, p.clock.Time(p.opening))
}
