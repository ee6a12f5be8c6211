package report

import (
	"fmt"
	"strings"
)

// Markdown shows the report as a table for each corpus, and one of growth for each that was
// measured at more than one size.
func (r *Report) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "- Command: `%s`\n- Machine: %s\n- Peers: %s\n", r.Command, r.Machine, strings.Join(r.Peers, ", "))
	if len(r.Missing) > 0 {
		fmt.Fprintf(&b, "- Not found on PATH, so not compared: %s\n", strings.Join(r.Missing, ", "))
	}
	fmt.Fprintf(&b, "- %s\n", r.Method)
	for _, c := range r.Corpora {
		c.writeTable(&b)
		c.writeNotes(&b)
	}
	first := map[string]Corpus{}
	for _, c := range r.Corpora {
		if small, ok := first[c.Name]; ok {
			writeGrowth(&b, small, c)
		} else {
			first[c.Name] = c
		}
	}
	return b.String()
}

func cells(b *strings.Builder, texts ...string) {
	for _, text := range texts {
		b.WriteString("| " + strings.ReplaceAll(text, "|", `\|`) + " ")
	}
	b.WriteString("|\n")
}

func (c Corpus) writeTable(b *strings.Builder) {
	fmt.Fprintf(b, "\n### %s\n\n", c.heading())
	cells(b, "Row", "Rapidread", "Runs", "Median", "p95", "Scanned", "Memory", "vs rg", "vs fastest", "Peers (runs)")
	b.WriteString("|---|---|--:|--:|--:|--:|--:|--:|--:|---|\n")
	for _, row := range c.Rows {
		label, peers := row.label(), row.peerTimes()
		for _, m := range row.Ours {
			scanned := absent
			if m.Scanned != nil {
				scanned = Size(*m.Scanned)
			}
			cells(b, label, m.Name, fmt.Sprint(m.Runs), Time(m.Median), Time(m.P95), scanned, memory(m.PeakMemory),
				times(m.VsRipgrep), times(m.VsFastest), peers)
			label, peers = "", ""
		}
	}
}

func (r Row) peerTimes() string {
	var parts []string
	for _, m := range r.Peers {
		switch {
		case m.Capped:
			parts = append(parts, fmt.Sprintf("%s over %s", m.Name, Time(m.Median)))
		case m.Runs > 0:
			parts = append(parts, fmt.Sprintf("%s %s (%d)", m.Name, Time(m.Median), m.Runs))
		}
	}
	return strings.Join(parts, ", ")
}

func (c Corpus) writeNotes(b *strings.Builder) {
	b.WriteString("\n")
	if c.Note != "" {
		fmt.Fprintf(b, "- %s\n", c.Note)
	}
	for _, row := range c.Rows {
		if notes := row.notes(); len(notes) > 0 {
			fmt.Fprintf(b, "- %s: %s.\n", row.label(), strings.Join(notes, "; "))
		}
	}
}

func (r Row) notes() []string {
	var notes []string
	for _, f := range r.Facts {
		space := " "
		if strings.HasPrefix(f.Unit, "%") {
			space = ""
		}
		value := Figure(f.Value)
		if f.Value == float64(int64(f.Value)) {
			value = fmt.Sprint(int64(f.Value))
		}
		notes = append(notes, value+space+f.Unit)
	}
	for _, m := range r.Peers {
		if m.Disagreed > 0 {
			notes = append(notes, fmt.Sprintf("%s gave other lines in %d of %d runs, which are left out", m.Name, m.Disagreed, m.Disagreed+m.Runs))
		}
	}
	for _, n := range [][2]string{{"", r.Note}, {"skipped, as ", r.Skipped}, {"**FAILED**: ", r.Failed}} {
		if n[1] != "" {
			notes = append(notes, n[0]+n[1])
		}
	}
	return notes
}

func writeGrowth(b *strings.Builder, from, to Corpus) {
	fmt.Fprintf(b, "\n### Growth of the %s from %s to %s\n\n", from.Name, Size(from.Bytes), Size(to.Bytes))
	cells(b, "Row", "Rapidread", "Median", "Growth", "Memory", "Growth")
	b.WriteString("|---|---|--:|--:|--:|--:|\n")
	later := map[string]Row{}
	for _, row := range to.Rows {
		later[row.label()] = row
	}
	for _, row := range from.Rows {
		for _, before := range row.Ours {
			if after, ok := later[row.label()].Find(before.Name); ok {
				cells(b, row.label(), before.Name,
					Time(before.Median)+" → "+Time(after.Median), growth(int64(before.Median), int64(after.Median)),
					memory(before.PeakMemory)+" → "+memory(after.PeakMemory), growth(before.PeakMemory, after.PeakMemory))
			}
		}
	}
}

func growth(before, after int64) string {
	if before == 0 {
		return absent
	}
	return times(float64(after) / float64(before))
}

// Brief shows the row on one line, for a run's progress.
func (r Row) Brief() string {
	var parts []string
	for _, m := range r.Ours {
		parts = append(parts, m.Name+" "+Time(m.Median))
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
