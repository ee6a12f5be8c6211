package output

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// A SummaryLayout says what a summary looks like.
type SummaryLayout struct {
	// Width is what the histogram fits in. With Clip, so do the templates.
	Width       int
	Clip, Color bool
	// Field is the name whose values were counted.
	Field string
	JSON  bool
	// Follows sets the summary apart from one before it.
	Follows bool
}

// Summary shows the report on path.
func Summary(out *Buffer, layout SummaryLayout, path string, report summary.Report) {
	if layout.JSON {
		encoded, _ := json.Marshal(struct { // its times are within the years that JSON allows
			Path string `json:"path"`
			summary.Report
		}{path, report})
		out.add(terminal.EscapeJSON(encoded) + "\n")
		return
	}
	if layout.Follows {
		out.add("\n")
	}
	v := summaryView{layout, report, out, path}
	v.addHead()
	v.addHistogram()
	v.addContrast()
	v.addChanges()
	v.addValues()
	v.addFields()
	v.addTable("Most frequent", v.Patterns)
	v.addTable("Rarest", v.Rare)
}

type summaryView struct {
	SummaryLayout
	summary.Report
	out  *Buffer
	path string
}

func (v *summaryView) paint(style terminal.Style, text string) string {
	if !v.Color || text == "" {
		return text
	}
	return style.Paint(text)
}

func (v *summaryView) addf(format string, args ...any) {
	v.out.add(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

func (v *summaryView) addTitle(title string) { v.addf("\n%s", v.paint(terminal.Bold, title)) }

func (v *summaryView) addHead() {
	size := terminal.Count(v.Lines, "line")
	if v.Entries == 1 && v.Lines != 1 {
		size += ", 1 entry"
	} else if v.Entries != v.Lines {
		size += ", " + terminal.Number(v.Entries) + " entries"
	}
	v.addf("%s: %s, %s", v.paint(terminal.Magenta, terminal.Escape(v.path)), size, terminal.Count(int64(v.Templates), "template"))
	if !v.FirstTime.IsZero() {
		const layout = "2006-01-02 15:04:05Z07:00"
		v.addf("%s to %s (%s)", v.FirstTime.Format(layout), v.LastTime.Format(layout), span(v.LastTime.Sub(v.FirstTime)))
	}
	var levels []string
	for level := logs.Fatal; level >= logs.Trace; level-- {
		name := level.String()
		count, seen := v.Levels[name]
		if level >= logs.Error {
			name = v.paint(terminal.BoldRed, name)
		} else if level == logs.Warn {
			name = v.paint(terminal.Yellow, name)
		}
		if seen {
			levels = append(levels, name+" "+terminal.Number(count))
		}
	}
	if len(levels) > 0 {
		v.addf("%s", strings.Join(levels, "   "))
	}
	if v.Approximate {
		v.addf("Counts are approximate: there were too many templates or values to count them all.")
	}
}

// span names a length of time by its two largest units: 3d 4h, 5m.
func span(d time.Duration) string {
	units := []struct {
		name   string
		length time.Duration
	}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}}
	for i, unit := range units[:len(units)-1] {
		if d >= unit.length {
			text := fmt.Sprint(int64(d/unit.length), unit.name)
			if next := units[i+1]; d%unit.length >= next.length {
				text += fmt.Sprint(" ", int64(d%unit.length/next.length), next.name)
			}
			return text
		}
	}
	return fmt.Sprint(int64(d/time.Second), "s")
}

func (v *summaryView) addHistogram() {
	if len(v.Histogram) == 0 {
		return
	}
	const shortestBar, longestBar = 10, 60
	step, layout := time.Duration(v.BucketSeconds)*time.Second, "2006-01-02 15:04"
	if step < time.Minute {
		layout = time.DateTime
	} else if step%(24*time.Hour) == 0 {
		layout = time.DateOnly
	}
	most, mostErrors := int64(1), int64(0)
	for _, b := range v.Histogram {
		most, mostErrors = max(most, b.Count), max(mostErrors, b.Errors)
	}
	countWidth := len(terminal.Number(most))
	room := v.Width - len(layout) - countWidth - len(terminal.Count(mostErrors, "error")) - 9
	room = min(max(room, shortestBar), longestBar)
	// Any count above zero gets a cell, so that one error in a million lines shows.
	cells := func(count int64) int { return int((count*int64(room) + most - 1) / most) }

	v.addTitle("Lines per " + span(step))
	for _, b := range v.Histogram {
		all, bad, errors := cells(b.Count), min(cells(b.Errors), cells(b.Count)), ""
		if b.Errors > 0 {
			errors = terminal.Count(b.Errors, "error")
		}
		v.addf("  %s  %*s  %s%s%*s  %s", b.Time.Format(layout), countWidth, terminal.Number(b.Count),
			v.paint(terminal.BoldRed, strings.Repeat("█", bad)), v.paint(terminal.Cyan, strings.Repeat("▒", all-bad)),
			room-all, "", errors)
	}
}

func (v *summaryView) addValues() {
	if v.Field == "" {
		return
	}
	v.addTitle("Values of " + terminal.Escape(v.Field))
	if len(v.Values) == 0 {
		v.addf("  no entry has that field")
	}
	for _, value := range v.Values {
		width := len(terminal.Number(v.Values[0].Count))
		v.addf("  %*s  %s", width, terminal.Number(value.Count), v.fit(value.Value, width+4))
	}
}

func (v *summaryView) addTable(title string, patterns []summary.Pattern) {
	var rows [][]string
	for _, p := range patterns {
		template := p.Template
		if p.Words != "" {
			template += "  {" + p.Words + "}"
		}
		rows = append(rows, []string{terminal.Number(p.Count), v.place(p.Path, p.FirstLine), withLevel(p.Level, template)})
	}
	v.addRows(title+" (count, first line, template)", rows, 1, 1)
}

func (v *summaryView) addChanges() {
	if v.New != nil && len(v.New)+len(v.Gone)+len(v.Changed) == 0 {
		v.addTitle("No template is new, gone or changed since the baseline")
	}
	for i, changes := range [][]summary.Change{v.New, v.Gone, v.Changed} {
		var rows [][]string
		for _, c := range changes {
			rows = append(rows, []string{
				terminal.Number(c.Count), terminal.Number(c.BaselineCount), v.place(c.Path, c.FirstLine), withLevel(c.Level, c.Template),
			})
		}
		v.addRows([]string{"New", "Gone", "Changed"}[i]+" (count, in the baseline, first line, template)", rows, 2, 2)
	}
}

func (v *summaryView) addContrast() {
	var rows [][]string
	for _, d := range v.Contrast {
		condition := d.Field + "=" + d.Value
		if d.IsRange() {
			condition = d.Field + d.Value
		}
		rows = append(rows, []string{percent(d.Selected), percent(d.Rest), condition})
	}
	v.addRows("What sets the selection apart (share of it, share of the rest, value)", rows, 2, noPlace)
}

func (v *summaryView) addFields() {
	var rows [][]string
	for _, f := range v.Fields {
		rows = append(rows, []string{percent(f.Share), terminal.Number(f.Distinct), terminal.Escape(f.Name), f.Type, strings.Join(f.Examples, ", ")})
	}
	v.addRows("Fields (share, distinct values, name, type, examples)", rows, 2, noPlace)
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) + "%" }

func withLevel(level, template string) string { return strings.TrimLeft(level+" "+template, " ") }

// place names a line, and its file if that is not the one summarised.
func (v *summaryView) place(path string, line int64) string {
	if path == v.path {
		path = ""
	}
	return terminal.Escape(path) + ":" + strconv.FormatInt(line, 10)
}

// noPlace says that a table has no column of files and lines.
const noPlace = -1

// addRows shows a table, unless it has no rows. So many of its first columns are numbers. Its last
// column is the log's text, which is escaped and clipped here; the others must be safe to show.
func (v *summaryView) addRows(title string, rows [][]string, numbers, placeColumn int) {
	if len(rows) == 0 {
		return
	}
	last := len(rows[0]) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
	}
	v.addTitle(title)
	for _, row := range rows {
		line, taken := "  ", 2
		for i, cell := range row[:last] {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			switch {
			case i < numbers:
				line += padding + cell
			case i == placeColumn:
				line += v.paint(terminal.Green, cell) + padding
			default:
				line += cell + padding
			}
			line, taken = line+"  ", taken+widths[i]+2
		}
		v.addf("%s%s", line, strings.ReplaceAll(v.fit(row[last], taken), "<*>", v.paint(terminal.Faint, "<*>")))
	}
}

// fit escapes text and, on a terminal, clips it to what is left of a row.
func (v *summaryView) fit(text string, taken int) string {
	const least = 40
	text = terminal.Escape(strings.ReplaceAll(text, "\t", " "))
	room := max(v.Width-taken, least)
	if !v.Clip || uniseg.StringWidth(text) <= room {
		return text
	}
	for clusters := uniseg.NewGraphemes(text); clusters.Next(); {
		room -= clusters.Width()
		if room < 1 {
			end, _ := clusters.Positions()
			return text[:end] + "…"
		}
	}
	return text
}
