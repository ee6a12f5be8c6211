package summary

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/logs"
)

// A Report describes the merged lines. Its texts are the log's own without colour codes, and may
// hold other control codes and invalid UTF-8.
type Report struct {
	Lines int64 `json:"lines"`
	// FirstTime and LastTime are the earliest and latest times; zero if no line has one.
	FirstTime time.Time `json:"first_time,omitzero"`
	LastTime  time.Time `json:"last_time,omitzero"`
	// Levels counts the lines that name a level: TRACE, DEBUG, INFO, NOTICE, WARN, ERROR or FATAL.
	Levels map[string]int64 `json:"levels"`
	// Histogram has at most 24 consecutive buckets of BucketSeconds each, empty ones included.
	Histogram     []Bucket `json:"histogram"`
	BucketSeconds int64    `json:"bucket_seconds,omitempty"`
	// Templates is how many there are in all, listed or not.
	Templates int       `json:"templates"`
	Patterns  []Pattern `json:"patterns"`        // most frequent first
	Rare      []Pattern `json:"rare"`            // rarest first
	Values    []Value   `json:"values,omitzero"` // most frequent first; nil unless a field was named
	// Approximate is set when there were too many templates or values to count them all.
	Approximate bool `json:"approximate,omitempty"`
}

// A Bucket counts the lines from Time up to the next Bucket's.
type Bucket struct {
	Time   time.Time `json:"time"`
	Count  int64     `json:"count"`
	Errors int64     `json:"errors,omitempty"` // those at ERROR or FATAL
}

// A Pattern is a message template, in which <*> stands for what varies. Count covers all files.
// Path is the first that has such a line, FirstLine and LastLine are in it, and Example is FirstLine.
type Pattern struct {
	Template  string `json:"template"`
	Count     int64  `json:"count"`
	Path      string `json:"path"`
	FirstLine int64  `json:"first_line"`
	LastLine  int64  `json:"last_line"`
	Example   string `json:"example"`
}

// A Value is one value of a field, and how many lines have it.
type Value struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// compactBytes leaves room for a tool's other fields within 8 KB, where some clients cut a result.
const compactBytes = 6900

// Report describes what was merged so far. If maxBytes is not 0, texts are clipped and rows left
// out until its JSON fits. With the default MaxPatterns it always stays under 7 KB.
func (s *Summary) Report(maxBytes int) Report {
	templates := cluster(s.catalog.templates)
	r := Report{
		Lines: s.lines, FirstTime: s.earliest, LastTime: s.latest, Levels: map[string]int64{},
		Templates: len(templates), Patterns: s.frequent(templates), Rare: s.rare(templates),
	}
	for level := logs.Trace; level <= logs.Fatal; level++ {
		if s.levels[level] > 0 {
			r.Levels[level.String()] = s.levels[level]
		}
	}
	r.Histogram, r.BucketSeconds = s.timeline.histogram()
	if s.options.Field != "" {
		r.Values, r.Approximate = s.values.top(s.options.MaxPatterns)
	}
	r.Approximate = r.Approximate || s.catalog.unfiled > 0
	if s.options.MaxPatterns == defaultPatterns && (maxBytes <= 0 || maxBytes > compactBytes) {
		maxBytes = compactBytes
	}
	if maxBytes > 0 {
		r.fit(maxBytes)
	}
	slices.SortStableFunc(r.Rare, func(a, b Pattern) int { return cmp.Compare(a.Count, b.Count) })
	return r
}

func (s *Summary) frequent(templates []*template) []Pattern {
	templates = slices.Clone(templates)
	slices.SortStableFunc(templates, func(a, b *template) int { return cmp.Compare(b.count, a.count) })
	return s.firstPatterns(templates)
}

// rare picks from the templates with one line in 500, or a handful in a short log, or else from the
// least frequent ones. It takes the rarest and the rarest errors in turn, so that a crowd of
// harmless one-off lines can't hide an error that came twice.
func (s *Summary) rare(templates []*template) []Pattern {
	fewest, most := s.lines, int64(0)
	for _, t := range templates {
		fewest, most = min(fewest, t.count), max(most, t.count)
	}
	templates = slices.DeleteFunc(slices.Clone(templates), func(t *template) bool {
		return t.count > max(s.lines/500, min(s.lines/20, 5), fewest) || t.count == most && most > 1
	})
	slices.SortStableFunc(templates, func(a, b *template) int {
		return cmp.Or(cmp.Compare(a.count, b.count), cmp.Compare(b.level, a.level))
	})
	var picked []*template
	for len(templates) > 0 && len(picked) < s.options.MaxPatterns {
		i := 0
		if len(picked)%2 == 1 {
			i = max(0, slices.IndexFunc(templates, func(t *template) bool { return t.level >= logs.Error }))
		}
		picked = append(picked, templates[i])
		templates = slices.Delete(templates, i, i+1)
	}
	return s.firstPatterns(picked)
}

func (s *Summary) firstPatterns(templates []*template) []Pattern {
	patterns := make([]Pattern, min(len(templates), s.options.MaxPatterns))
	for i := range patterns {
		t := templates[i]
		patterns[i] = Pattern{
			Template: clip(strings.ReplaceAll(t.text, wildWord, "<*>"), maxExampleBytes), Count: t.count,
			Path: t.path, FirstLine: t.firstLine, LastLine: t.lastLine, Example: t.example,
		}
	}
	return patterns
}
