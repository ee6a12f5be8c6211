// Package summary describes a log in a few kilobytes: its levels, its lines over time, its
// commonest and rarest message templates, and the top values of a field.
//
// Workers fill one Part for each chunk, masking every line down to a shape (mask.go). Merge files
// the shapes in a catalog of bounded size (catalog.go), and Report joins those that differ only in
// a variable (cluster.go). Each step depends on the sequence of lines alone, so the Report is the
// same wherever the chunks were cut.
package summary

import (
	"time"

	"github.com/rapidread/rapidread/internal/logs"
)

// Options say what a Report holds. The zero value gives a Report of under 7 KB.
type Options struct {
	MaxPatterns  int    // the most rows in each of Patterns, Rare and Values; 0 means 20
	Field        string // a JSON or key=value name whose values to count
	MaxLineBytes int    // where examples are clipped; 0 means 2000, which is also the most
}

const (
	defaultPatterns = 20
	maxExampleBytes = 2000
)

// A Summary gathers the Parts of one or more files, in bounded memory.
type Summary struct {
	options Options
	field   field

	path     string // of the latest Part
	files    int
	lines    int64
	levels   [logs.Fatal + 1]int64
	earliest time.Time
	latest   time.Time
	timeline timeline
	catalog  *catalog
	values   topValues
}

// New returns an empty Summary.
func New(options Options) *Summary {
	if options.MaxPatterns <= 0 {
		options.MaxPatterns = defaultPatterns
	}
	if options.MaxLineBytes <= 0 || options.MaxLineBytes > maxExampleBytes {
		options.MaxLineBytes = maxExampleBytes
	}
	return &Summary{options: options, field: newField(options.Field), catalog: newCatalog(catalogBytes)}
}

// Merge adds and releases a Part whose chunk begins at firstLine of path. Parts must come in the
// order of their lines, and one at a time.
func (s *Summary) Merge(p *Part, path string, firstLine int64) {
	defer p.Release()
	if p.lines == 0 {
		return
	}
	if s.files == 0 || path != s.path {
		s.path = path
		s.files++
	}
	s.lines += p.lines
	for i := range p.shapes {
		shape := &p.shapes[i]
		s.levels[shape.level] += shape.count
		s.catalog.add(shape.hash, shape.level, p.bytes(shape.text), p.bytes(shape.example), occurrences{
			count: shape.count, file: s.files, path: s.path,
			firstLine: firstLine + shape.firstLine, lastLine: firstLine + shape.lastLine,
		})
	}
	s.mergeTimes(p)
	for _, value := range p.values {
		s.values.add(p.bytes(value))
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
