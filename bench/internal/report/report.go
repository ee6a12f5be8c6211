// Package report holds the results of a benchmark run and shows them as text, Markdown, JSON or SVG.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// The names of the measurements that the chart and the ratios single out.
const (
	Indexed   = "indexed"
	Unindexed = "no index"
	Ripgrep   = "rg"
)

// A Report is one run, or several merged.
type Report struct {
	Commands []string `json:"commands"`
	Machine  string   `json:"machine"`
	Peers    []string `json:"peers"`
	Missing  []string `json:"missing_peers"`
	Corpora  []Corpus `json:"corpora"`
}

// Merge adds a later run. Its rows replace those of the same name on the same corpus.
func (r *Report) Merge(later Report) error {
	if r.Machine != "" && r.Machine != later.Machine {
		return fmt.Errorf("the runs are from different machines: %s, and %s", r.Machine, later.Machine)
	}
	r.Machine = later.Machine
	r.Commands, r.Peers, r.Missing = union(r.Commands, later.Commands), union(r.Peers, later.Peers), union(r.Missing, later.Missing)
	for _, c := range later.Corpora {
		i := slices.IndexFunc(r.Corpora, func(known Corpus) bool { return known.heading() == c.heading() && known.Growth == c.Growth })
		if i < 0 {
			r.Corpora = append(r.Corpora, c)
			continue
		}
		rows := &r.Corpora[i].Rows
		for _, row := range c.Rows {
			if j := slices.IndexFunc(*rows, row.sameAs); j >= 0 {
				(*rows)[j] = row
			} else {
				*rows = append(*rows, row)
			}
		}
	}
	return nil
}

func union(a, b []string) []string {
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(a, s)
		}
	}
	return a
}

func (r Row) sameAs(other Row) bool { return r.Name == other.Name && r.Cold == other.Cold }

// A Corpus is a log or a tree, and the rows measured on it.
type Corpus struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
	Files int    `json:"files"`
	// Growth marks a log that was measured at several sizes, for the table that compares them.
	Growth bool   `json:"growth,omitempty"`
	Note   string `json:"note,omitempty"`
	Rows   []Row  `json:"rows"`
}

// A Row is one kind of question, put to Rapidread in several configurations and to its peers.
type Row struct {
	Name  string        `json:"name"`
	Title string        `json:"title"`
	Cold  bool          `json:"cold"`
	Ours  []Measurement `json:"ours,omitempty"`
	Peers []Measurement `json:"peers,omitempty"`
	Facts []Fact        `json:"facts,omitempty"`
	// A row that was skipped, or that failed, has a reason and no times.
	Skipped string `json:"skipped,omitempty"`
	Failed  string `json:"failed,omitempty"`
	// BaseSkipped says why the base, in a run that has one, could not answer.
	BaseSkipped string `json:"base_skipped,omitempty"`
}

// A Fact is a figure other than a time, such as the size of an index.
type Fact struct {
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

// A Measurement sums up one contender's runs.
type Measurement struct {
	Name   string        `json:"name"`
	Runs   int           `json:"runs"`
	Median time.Duration `json:"median_ns"`
	P95    time.Duration `json:"p95_ns"`
	// Killed is true of a peer that was stopped far behind another; Median holds when.
	Killed bool `json:"killed,omitempty"`
	// Disagreed counts a peer's runs that were left out because they gave another answer.
	Disagreed  int    `json:"disagreed,omitempty"`
	PeakMemory int64  `json:"peak_memory_bytes,omitempty"`
	Scanned    *int64 `json:"median_bytes_scanned,omitempty"`
	// These are a peer's median divided by this one, so above 1 is a lead.
	VsRipgrep float64 `json:"vs_ripgrep,omitempty"`
	VsFastest float64 `json:"vs_fastest_peer,omitempty"`
	// BaseMedian is that of the same contender on the base's programs, in a run that has a base.
	BaseMedian time.Duration `json:"base_median_ns,omitempty"`
}

// Median returns the middle value, or the mean of the middle two; 0 if there are none.
func Median[T ~int64 | ~float64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// P95 returns the 95th percentile by nearest rank; 0 if there are no times.
func P95(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[int(math.Ceil(0.95*float64(len(times))))-1]
}

// Find returns the measurement of that name, ours or a peer's, if it has a time.
func (r Row) Find(name string) (Measurement, bool) {
	for _, m := range slices.Concat(r.Ours, r.Peers) {
		if m.Name == name && m.Runs > 0 {
			return m, true
		}
	}
	return Measurement{}, false
}

// Fastest returns the fastest of the peers that finished.
func (r Row) Fastest() (Measurement, bool) {
	finished := slices.DeleteFunc(slices.Clone(r.Peers), func(m Measurement) bool { return m.Runs == 0 })
	if len(finished) == 0 {
		return Measurement{}, false
	}
	return slices.MinFunc(finished, func(a, b Measurement) int { return cmp.Compare(a.Median, b.Median) }), true
}

// Compare fills in the ratios.
func (r *Row) Compare() {
	ripgrep, _ := r.Find(Ripgrep)
	fastest, _ := r.Fastest()
	for i, m := range r.Ours {
		if m.Median > 0 {
			r.Ours[i].VsRipgrep = float64(ripgrep.Median) / float64(m.Median)
			r.Ours[i].VsFastest = float64(fastest.Median) / float64(m.Median)
		}
	}
}

// Failures counts the rows that failed.
func (r *Report) Failures() int {
	n := 0
	for _, c := range r.Corpora {
		for _, row := range c.Rows {
			if row.Failed != "" {
				n++
			}
		}
	}
	return n
}

func (r Row) label() string {
	if r.Cold {
		return r.Title + ", cold"
	}
	return r.Title
}
