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
	v.addValues()
	v.addPatterns()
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
	v.addf("%s: %s, %s", v.paint(terminal.Magenta, terminal.Escape(v.path)),
		terminal.Count(v.Lines, "line"), terminal.Count(int64(v.Templates), "template"))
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
		all, bad, errors := cells(b.Count), cells(b.Errors), ""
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
		v.addf("  no line has that field")
	}
	for _, value := range v.Values {
		width := len(terminal.Number(v.Values[0].Count))
		v.addf("  %*s  %s", width, terminal.Number(value.Count), v.fit(value.Value, width+4))
	}
}

func (v *summaryView) addPatterns() {
	listed := map[summary.Pattern]bool{}
	for _, p := range v.Patterns {
		listed[p] = true
	}
	var rare []summary.Pattern
	for _, p := range v.Rare {
		if !listed[p] {
			rare = append(rare, p)
		}
	}
	v.addTable("Most frequent", v.Patterns)
	v.addTable("Rarest", rare)
}

func (v *summaryView) addTable(title string, patterns []summary.Pattern) {
	if len(patterns) == 0 {
		return
	}
	places, countWidth, placeWidth := make([]string, len(patterns)), 0, 0
	for i, p := range patterns {
		if places[i] = ":" + strconv.FormatInt(p.FirstLine, 10); p.Path != v.path {
			places[i] = terminal.Escape(p.Path) + places[i]
		}
		countWidth = max(countWidth, len(terminal.Number(p.Count)))
		placeWidth = max(placeWidth, uniseg.StringWidth(places[i]))
	}
	v.addTitle(title + " (count, first line, template)")
	for i, p := range patterns {
		template := strings.ReplaceAll(v.fit(p.Template, countWidth+placeWidth+6), "<*>", v.paint(terminal.Faint, "<*>"))
		v.addf("  %*s  %s%*s  %s", countWidth, terminal.Number(p.Count),
			v.paint(terminal.Green, places[i]), placeWidth-uniseg.StringWidth(places[i]), "", template)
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
		if room -= clusters.Width(); room < 1 {
			end, _ := clusters.Positions()
			return text[:end] + "…"
		}
	}
	return text
}
