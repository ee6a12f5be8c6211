package output

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
)

// A TableLayout says what statistics look like.
type TableLayout struct {
	// Width is what the bars fit in. With Clip, long values are cut to fit too.
	Width       int
	Clip, Color bool
	// Keys is the number of columns before the first metric.
	Keys int
	// Bars draws the first metric of each row.
	Bars bool
}

const columnGap = "  "

// Table shows statistics in aligned columns.
func Table(out *Buffer, layout TableLayout, t *api.Table) {
	rows := [][]string{make([]string, len(t.Columns))}
	for i, name := range t.Columns {
		rows[0][i] = cellText(name)
	}
	for _, cells := range t.Rows {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = displayed(cell)
		}
		rows = append(rows, row)
	}
	for column := layout.Keys; column < len(t.Columns); column++ {
		alignPoints(rows[1:], column)
	}
	widths := layout.widths(rows)
	bar := layout.bars(t, widths)
	for r, row := range rows {
		line := ""
		for i, text := range row {
			text = clip(text, widths[i])
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(text))
			if i < layout.Keys {
				line += text + padding + columnGap
			} else {
				line += padding + text + columnGap
			}
		}
		switch {
		case r == 0 && layout.Color:
			line = terminal.Bold.Paint(strings.TrimRight(line, " "))
		case r > 0:
			line += bar(t.Rows[r-1][layout.Keys])
		}
		out.add(strings.TrimRight(line, " ") + "\n")
		out.settle()
	}
}

func cellText(text string) string { return terminal.Escape(strings.ReplaceAll(text, "\t", " ")) }

// displayed rounds a long fraction to three places, or to three digits if it is small.
func displayed(cell aggregate.Cell) string {
	const places = 3
	switch _, fraction, _ := strings.Cut(cell.Text, "."); {
	case cell.Kind == aggregate.Null:
		return "-"
	case cell.Kind == aggregate.Text && cell.Text == "":
		return `""`
	case cell.Kind == aggregate.Text:
		return cellText(cell.Text)
	case len(fraction) <= places || strings.Contains(fraction, "e"):
		return cell.Text
	case math.Abs(cell.Float) < 1:
		return strconv.FormatFloat(cell.Float, 'g', places, 64)
	}
	return strconv.FormatFloat(cell.Float, 'f', places, 64)
}

// alignPoints pads a column of numbers on the right, so that their units stand under each other.
func alignPoints(rows [][]string, column int) {
	tail := func(row []string) int {
		if point := strings.IndexByte(row[column], '.'); point >= 0 {
			return len(row[column]) - point
		}
		return 0
	}
	longest := 0
	for _, row := range rows {
		longest = max(longest, tail(row))
	}
	for _, row := range rows {
		row[column] += strings.Repeat(" ", longest-tail(row))
	}
}

// widths gives each column its widest text. With Clip, it narrows the widest keys until a row fits.
func (l TableLayout) widths(rows [][]string) []int {
	const narrowest = 30
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, text := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(text))
		}
	}
	for excess := rowWidth(widths) - l.Width; l.Clip && l.Keys > 0 && excess > 0; excess-- {
		widest := slices.Index(widths, slices.Max(widths[:l.Keys]))
		if widths[widest] <= narrowest {
			break
		}
		widths[widest]--
	}
	return widths
}

func rowWidth(widths []int) (total int) {
	for _, width := range widths {
		total += width + len(columnGap)
	}
	return total
}

func clip(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	for clusters := uniseg.NewGraphemes(text); clusters.Next(); {
		width -= clusters.Width()
		if width < 1 {
			end, _ := clusters.Positions()
			return text[:end] + "…"
		}
	}
	return text
}

// bars returns what draws a row's first metric, in proportion to the largest.
func (l TableLayout) bars(t *api.Table, widths []int) func(aggregate.Cell) string {
	const shortest, longest = 10, 40
	room, most := min(max(l.Width-rowWidth(widths), shortest), longest), 0.0
	for _, row := range t.Rows {
		most = max(most, row[l.Keys].Float)
	}
	return func(cell aggregate.Cell) string {
		if !l.Bars || cell.Float <= 0 {
			return ""
		}
		bar := strings.Repeat("█", int(math.Ceil(cell.Float/most*float64(room))))
		if l.Color {
			return terminal.Cyan.Paint(bar)
		}
		return bar
	}
}

// TableJSON writes statistics under the names that rr.stats gives them.
func TableJSON(out *Buffer, path string, t *api.Table) {
	encoded, _ := json.Marshal(struct { // it holds only strings and finite numbers
		Path            string             `json:"path"`
		Columns         []string           `json:"columns"`
		Rows            [][]aggregate.Cell `json:"rows"`
		Groups          int64              `json:"groups"`
		Entries         int64              `json:"entries"`
		BaselineEntries *int64             `json:"baseline_entries,omitempty"`
		Missing         map[string]int64   `json:"missing"`
		Malformed       int64              `json:"malformed"`
		Approximate     bool               `json:"approximate"`
		Complete        bool               `json:"complete"`
		Notice          string             `json:"notice,omitempty"`
	}{path, t.Columns, t.Rows, t.Groups, t.Entries, t.BaselineEntries, t.Missing, t.Malformed, t.Approximate, t.Complete, t.Notice})
	out.add(terminal.EscapeJSON(encoded) + "\n")
}

// CSV writes statistics for a spreadsheet. Null is an empty cell.
func CSV(out *Buffer, t *api.Table) {
	var text strings.Builder
	w := csv.NewWriter(&text)
	record := make([]string, len(t.Columns))
	for i, name := range t.Columns {
		record[i] = inert(name)
	}
	_ = w.Write(record) // a strings.Builder cannot fail
	for _, row := range t.Rows {
		for i, cell := range row {
			record[i] = cell.Text
			if cell.Kind == aggregate.Text {
				record[i] = inert(cell.Text)
			}
		}
		_ = w.Write(record)
	}
	w.Flush()
	out.add(text.String())
}

// inert spells out control codes, and puts an apostrophe before text that a spreadsheet would
// take for a formula.
func inert(text string) string {
	text = terminal.Escape(text)
	if start := strings.TrimLeft(text, " "); strings.IndexAny(start, "=+-@\t＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
