package report

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Markdown shows the report for a document, with headings of the third level.
func (r *Report) Markdown() string { return r.show("### ", table.writeMarkdown) }

// Text shows the report for a terminal.
func (r *Report) Text() string { return r.show("", table.writeText) }

func (r *Report) show(headingMark string, writeRows func(table, *strings.Builder)) string {
	var b strings.Builder
	writeList(&b, r.preamble())
	for _, t := range r.tables() {
		fmt.Fprintf(&b, "\n%s%s\n\n", headingMark, t.heading)
		writeRows(t, &b)
		if len(t.notes) > 0 {
			b.WriteString("\n")
			writeList(&b, t.notes)
		}
	}
	return b.String()
}

func writeList(b *strings.Builder, items []string) {
	for _, item := range items {
		fmt.Fprintf(b, "- %s\n", item)
	}
}

func (t table) writeMarkdown(b *strings.Builder) {
	for i, row := range t.rows {
		for _, cell := range row {
			b.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		b.WriteString("|\n")
		if i > 0 {
			continue
		}
		for column := range row {
			if t.isFigure(column) {
				b.WriteString("|--:")
			} else {
				b.WriteString("|---")
			}
		}
		b.WriteString("|\n")
	}
}

func (t table) writeText(b *strings.Builder) {
	widths := make([]int, len(t.rows[0]))
	for _, row := range t.rows {
		for column, cell := range row {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range t.rows {
		var line strings.Builder
		for column, cell := range row {
			width := widths[column]
			if !t.isFigure(column) {
				width = -width
			}
			fmt.Fprintf(&line, "%*s  ", width, cell)
		}
		b.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}
