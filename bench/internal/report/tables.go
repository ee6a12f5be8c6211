package report

import (
	"fmt"
	"slices"
	"strings"
)

// A table is a heading, columns and notes, in no particular notation.
type table struct {
	heading string
	// rows starts with the column titles. The first two columns and any after figures hold words.
	rows    [][]string
	figures int
	notes   []string
}

func (t table) isFigure(column int) bool { return column >= 2 && column < 2+t.figures }

func (r *Report) preamble() []string {
	var lines []string
	for _, command := range r.Commands {
		lines = append(lines, "Command: `"+command+"`")
	}
	lines = append(lines, "Machine: "+r.Machine)
	if len(r.Peers) > 0 {
		lines = append(lines, "Peers: "+strings.Join(r.Peers, ", "))
	}
	if len(r.Missing) > 0 {
		lines = append(lines, "Not found on PATH, so not compared: "+strings.Join(r.Missing, ", "))
	}
	return lines
}

// tables has one for each corpus, but for those measured for growth, which are shown in pairs.
func (r *Report) tables() []table {
	var all []table
	for i, c := range r.Corpora {
		if !c.Growth {
			all = append(all, c.table())
			if t := c.baseTable(); len(t.rows) > 1 || len(t.notes) > 0 {
				all = append(all, t)
			}
		} else if first := slices.IndexFunc(r.Corpora, func(c Corpus) bool { return c.Growth }); first < i {
			all = append(all, growthTable(r.Corpora[first], c))
		}
	}
	return all
}

func (c Corpus) table() table {
	t := table{heading: c.heading(), figures: 7, notes: c.notes()}
	t.rows = [][]string{{"Row", "Rapidread", "Runs", "Median", "p95", "Scanned", "Memory", "vs rg", "vs fastest", "Peers (runs)"}}
	for _, row := range c.Rows {
		label, peers := row.label(), row.peerTimes()
		for _, m := range row.Ours {
			scanned := absent
			if m.Scanned != nil {
				scanned = Size(*m.Scanned)
			}
			t.rows = append(t.rows, []string{
				label, m.Name, fmt.Sprint(m.Runs), Time(m.Median), Time(m.P95), scanned, memory(m.PeakMemory),
				times(m.VsRipgrep), times(m.VsFastest), peers,
			})
			label, peers = "", ""
		}
	}
	return t
}

// baseTable has no rows but its titles unless the run had a base.
func (c Corpus) baseTable() table {
	t := table{heading: c.heading() + ", beside the base", figures: 3}
	t.rows = [][]string{{"Row", "Rapidread", "Base", "Now", "Change in time"}}
	for _, row := range c.Rows {
		label := row.label()
		if row.BaseSkipped != "" {
			t.notes = append(t.notes, fmt.Sprintf("%s: the base cannot answer: %.200s", label, row.BaseSkipped))
		}
		for _, m := range row.Ours {
			if m.BaseMedian > 0 {
				t.rows = append(t.rows, []string{label, m.Name, Time(m.BaseMedian), Time(m.Median), m.changeFromBase()})
				label = ""
			}
		}
	}
	return t
}

func (m Measurement) changeFromBase() string {
	return fmt.Sprintf("%+.0f%%", 100*float64(m.Median-m.BaseMedian)/float64(m.BaseMedian))
}

func growthTable(from, to Corpus) table {
	t := table{heading: fmt.Sprintf("Growth of the %s from %s to %s", from.Name, Size(from.Bytes), Size(to.Bytes)), figures: 4}
	t.rows = [][]string{{"Row", "Rapidread", "Median", "Growth", "Memory", "Growth"}}
	for _, row := range from.Rows {
		i, label := slices.IndexFunc(to.Rows, row.sameAs), row.label()
		if i < 0 {
			continue
		}
		for _, before := range row.Ours {
			if after, ok := to.Rows[i].Find(before.Name); ok {
				t.rows = append(t.rows, []string{
					label, before.Name,
					Time(before.Median) + " → " + Time(after.Median), growth(int64(before.Median), int64(after.Median)),
					memory(before.PeakMemory) + " → " + memory(after.PeakMemory), growth(before.PeakMemory, after.PeakMemory),
				})
				label = ""
			}
		}
	}
	for _, c := range []Corpus{from, to} {
		for _, row := range c.Rows {
			if notes := row.notes(); len(notes) > 0 {
				t.notes = append(t.notes, fmt.Sprintf("%s, at %s: %s.", row.label(), Size(c.Bytes), strings.Join(notes, "; ")))
			}
		}
	}
	if to.Note != "" {
		t.notes = append(t.notes, to.Note)
	}
	return t
}

func growth(before, after int64) string {
	if before == 0 {
		return absent
	}
	return times(float64(after) / float64(before))
}

func (r Row) peerTimes() string {
	var parts []string
	for _, m := range r.Peers {
		switch {
		case m.Killed:
			parts = append(parts, fmt.Sprintf("%s over %s", m.Name, Time(m.Median)))
		case m.Runs > 0:
			parts = append(parts, fmt.Sprintf("%s %s (%d)", m.Name, Time(m.Median), m.Runs))
		}
	}
	return strings.Join(parts, ", ")
}

func (c Corpus) notes() []string {
	var all []string
	if c.Note != "" {
		all = append(all, c.Note)
	}
	for _, row := range c.Rows {
		if notes := row.notes(); len(notes) > 0 {
			all = append(all, row.label()+": "+strings.Join(notes, "; ")+".")
		}
	}
	return all
}

// indexPenalty is how much slower than a plain scan an indexed search may be without remark.
const indexPenalty = 1.1

func (r Row) notes() []string {
	var notes []string
	for _, f := range r.Facts {
		notes = append(notes, f.String())
	}
	with, _ := r.Find(Indexed)
	if without, ok := r.Find(Unindexed); ok && float64(with.Median) > indexPenalty*float64(without.Median) {
		notes = append(notes, fmt.Sprintf("%.0f%% slower with the index than without", 100*float64(with.Median-without.Median)/float64(without.Median)))
	}
	for _, m := range r.Peers {
		if m.Disagreed > 0 {
			notes = append(notes, fmt.Sprintf("%s gave other lines in %d of %d runs, which are left out", m.Name, m.Disagreed, m.Disagreed+m.Runs))
		}
	}
	if r.Skipped != "" {
		notes = append(notes, "skipped, as "+r.Skipped)
	}
	if r.Failed != "" {
		notes = append(notes, "FAILED: "+r.Failed)
	}
	return notes
}

func (f Fact) String() string {
	value := Figure(f.Value)
	if f.Value == float64(int64(f.Value)) {
		value = fmt.Sprint(int64(f.Value))
	}
	if strings.HasPrefix(f.Unit, "%") {
		return value + f.Unit
	}
	return value + " " + f.Unit
}

// Brief shows the row on one line, for a run's progress.
func (r Row) Brief() string {
	var parts []string
	for _, m := range r.Ours {
		part := m.Name + " " + Time(m.Median)
		if m.BaseMedian > 0 {
			part += " (" + m.changeFromBase() + ")"
		}
		parts = append(parts, part)
	}
	if peers := r.peerTimes(); peers != "" {
		parts = append(parts, peers)
	}
	brief := strings.Join(append(parts, r.notes()...), "; ")
	if r.Cold {
		return "cold: " + brief
	}
	return brief
}
