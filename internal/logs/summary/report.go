package summary

import (
	"cmp"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/template"
)

// A Report describes the selected entries. Its texts are the log's own without colour codes, and
// may hold other control codes and invalid UTF-8.
type Report struct {
	Lines   int64 `json:"lines"`
	Entries int64 `json:"entries"` // those with a selected line
	// FirstTime and LastTime are the earliest and latest times; zero if no entry has one.
	FirstTime time.Time `json:"first_time,omitzero"`
	LastTime  time.Time `json:"last_time,omitzero"`
	// Levels counts the entries that have a level: TRACE, DEBUG, INFO, NOTICE, WARN, ERROR or FATAL.
	Levels map[string]int64 `json:"levels"`
	// Histogram has at most 24 consecutive buckets of BucketSeconds each, empty ones included.
	Histogram     []Bucket `json:"histogram"`
	BucketSeconds int64    `json:"bucket_seconds,omitempty"`

	Contrast []Difference `json:"contrast,omitzero"` // largest first; nil unless asked for
	// New, Gone and Changed are nil without a baseline.
	New     []Change `json:"new,omitzero"`
	Gone    []Change `json:"gone,omitzero"`
	Changed []Change `json:"changed,omitzero"`

	// Templates is how many the selected entries have, listed or not.
	Templates int       `json:"templates"`
	Patterns  []Pattern `json:"patterns"`         // most frequent first, with the leading errors
	Rare      []Pattern `json:"rare"`             // rarest first, and not among Patterns
	Values    []Value   `json:"values,omitzero"`  // most frequent first; nil unless a field was named
	Fields    []Field   `json:"fields,omitempty"` // commonest first
	// Approximate is set when there were too many templates or values to count them all.
	Approximate bool `json:"approximate,omitempty"`

	candidates candidates
}

// A Bucket counts what lies from Time up to the next Bucket's.
type Bucket struct {
	Time    time.Time `json:"time"`
	Count   int64     `json:"count"` // lines
	Entries int64     `json:"entries"`
	Errors  int64     `json:"errors,omitempty"` // entries at ERROR or FATAL
}

// A Pattern is a message template, in which <*> stands for what varies. Count covers the entries
// of all files. Path is the first file that has such an entry, FirstLine and LastLine are where its
// first and last one start, and Example is FirstLine.
type Pattern struct {
	Template string `json:"template"`
	// Words lists what the wildcards stand for, where that is a few words: "GET|PUT; ann|bob".
	Words     string `json:"words,omitempty"`
	Level     string `json:"level,omitempty"`
	Count     int64  `json:"count"`
	Path      string `json:"path"`
	FirstLine int64  `json:"first_line"`
	LastLine  int64  `json:"last_line"`
	Example   string `json:"example"`
}

// A Value is one value of a field, and how many entries have it.
type Value struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// A counted is a template with its entries.
type counted struct {
	*template.Template
	occurrences
}

// Comparisons are those that a Report is to make. Each needs all the Parts of its side.
type Comparisons struct {
	Baseline *Baseline // asks for New, Gone and Changed, from the Earlier side
	Contrast *Filter   // asks for Contrast, from the Unfiltered side
}

// Report describes what was merged so far.
func (s *Summary) Report(compare Comparisons) Report {
	all := s.templates()
	selected := slices.DeleteFunc(slices.Clone(all), func(t *counted) bool { return t.count == 0 })
	r := Report{
		Lines: s.lines, Entries: s.entries[Selected], FirstTime: s.earliest, LastTime: s.latest, Levels: map[string]int64{},
		Templates: len(selected), Fields: s.describeFields(), candidates: s.candidatesOf(selected),
	}
	for level := logs.Trace; level <= logs.Fatal; level++ {
		if s.levels[level] > 0 {
			r.Levels[level.String()] = s.levels[level]
		}
	}
	r.Histogram, r.BucketSeconds = s.timeline.histogram()
	r.Patterns, r.Rare = r.candidates.pick(s.options.MaxPatterns, s.options.MaxPatterns, min(s.options.MaxPatterns/4, leadingErrors))
	if s.options.Field != "" {
		r.Values, r.Approximate = s.values.top(s.options.MaxPatterns)
	}
	if compare.Baseline != nil {
		added, gone, changed := compare.Baseline.changes(all)
		r.New, r.Gone, r.Changed = s.changeRows(added), s.changeRows(gone), s.changeRows(changed)
	}
	if compare.Contrast != nil {
		r.Contrast = s.contrast(compare.Contrast)
	}
	r.Approximate = r.Approximate || s.unfiled
	return r
}

// templates returns the templates of both sides, in order of appearance.
func (s *Summary) templates() []*counted {
	var all []*counted
	for _, t := range s.shapes.Templates() {
		c := &counted{t, s.seen[t.Members[0]]}
		for _, member := range t.Members[1:] {
			c.add(s.seen[member])
		}
		all = append(all, c)
	}
	return all
}

// leadingErrors is how many of the most frequent errors are listed, however many other templates
// are more frequent still.
const leadingErrors = 3

// candidates are the templates from which Patterns and Rare are picked, for any number of rows.
type candidates struct {
	frequent, errors []Pattern // most frequent first
	rare             []Pattern // in the order in which they are wanted
}

func (s *Summary) candidatesOf(templates []*counted) candidates {
	frequent := slices.Clone(templates)
	slices.SortStableFunc(frequent, func(a, b *counted) int { return cmp.Compare(b.count, a.count) })
	errors := slices.DeleteFunc(slices.Clone(frequent), func(t *counted) bool { return t.Level < logs.Error })
	// As many of the rare ones as there are rows may turn out to be among the Patterns.
	rows := s.options.MaxPatterns
	return candidates{s.patterns(frequent, rows), s.patterns(errors, leadingErrors), s.patterns(s.rare(templates, 2*rows), 2*rows)}
}

// rare picks from the templates with one entry in 500, or a handful in a short log, or else from
// the least frequent ones. It takes the rarest and the rarest errors in turn, so that many harmless
// one-off entries can't hide an error that came twice.
func (s *Summary) rare(templates []*counted, n int) (picked []*counted) {
	entries := s.entries[Selected]
	fewest, most := entries, int64(0)
	for _, t := range templates {
		fewest, most = min(fewest, t.count), max(most, t.count)
	}
	templates = slices.DeleteFunc(slices.Clone(templates), func(t *counted) bool {
		return t.count > max(entries/500, min(entries/20, 5), fewest) || t.count == most && most > 1
	})
	slices.SortStableFunc(templates, func(a, b *counted) int {
		return cmp.Or(cmp.Compare(a.count, b.count), cmp.Compare(b.Level, a.Level))
	})
	for len(templates) > 0 && len(picked) < n {
		i := 0
		if len(picked)%2 == 1 {
			i = max(0, slices.IndexFunc(templates, func(t *counted) bool { return t.Level >= logs.Error }))
		}
		picked = append(picked, templates[i])
		templates = slices.Delete(templates, i, i+1)
	}
	return picked
}

// patterns describes the first n templates.
func (s *Summary) patterns(templates []*counted, n int) []Pattern {
	patterns := make([]Pattern, min(len(templates), n))
	for i := range patterns {
		t := templates[i]
		patterns[i] = Pattern{
			Template: clip(t.String(), maxExampleBytes), Words: s.shapes.Words(t.Template), Level: t.Level.String(),
			Count: t.count, Path: t.path, FirstLine: t.firstLine, LastLine: t.lastLine, Example: t.example,
		}
	}
	return patterns
}

// pick returns up to rows frequent templates and rareRows rare ones. So many leading errors are among
// the former, in place of its last rows if need be.
func (c candidates) pick(rows, rareRows, errors int) (patterns, rare []Pattern) {
	listed := map[Pattern]bool{}
	patterns, rare = []Pattern{}, []Pattern{}
	leading := c.errors[:min(len(c.errors), errors)]
	for _, p := range leading {
		listed[p] = true
	}
	for _, p := range c.frequent {
		if len(listed) < rows {
			listed[p] = true
		}
		if listed[p] {
			patterns = append(patterns, p)
		}
	}
	for _, p := range leading {
		if !slices.Contains(patterns, p) {
			patterns = append(patterns, p)
		}
	}
	for _, p := range c.rare {
		if !listed[p] && len(rare) < rareRows {
			rare = append(rare, p)
		}
	}
	slices.SortStableFunc(rare, func(a, b Pattern) int { return cmp.Compare(a.Count, b.Count) })
	return patterns, rare
}
