package render

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/read"
)

// Lines is the result of rr.read_lines and rr.read_tail.
type Lines struct {
	*read.Lines
	Content string `json:"content"`
}

// NewLines is the result of rr.follow.
type NewLines struct {
	*read.NewLines
	Content string `json:"content"`
}

// Rows returns the lines as NUMBER|text rows, with a newline between them.
func Rows(items []lines.Line) string {
	const usualPrefix = len("\n123456789|")
	size := 0
	for i := range items {
		size += usualPrefix + len(items[i].Text)
	}
	var rows strings.Builder
	rows.Grow(size)
	var row []byte
	for i := range items {
		if i > 0 {
			rows.WriteByte('\n')
		}
		row = AppendRow(row[:0], items[i])
		rows.Write(row)
	}
	return rows.String()
}

// A ReadSizer is the read.Sizer that measures results as JSON.
type ReadSizer struct{}

// Frame covers a result's field names and numbers, and the notice of an early end.
func (ReadSizer) Frame() int { return 448 }

// Line measures a line's row, and the newline after it.
func (ReadSizer) Line(l lines.Line) int {
	if l.Clipped() || !utf8.Valid(l.Text) {
		return JSONLen(AppendRow(nil, l)) + len(`\n`)
	}
	var digits [20]byte
	return len(strconv.AppendInt(digits[:0], l.Number, 10)) + len(`|\n`) + JSONLen(l.Text)
}

// Text measures a string, without its quotes.
func (ReadSizer) Text(s string) int { return JSONLen([]byte(s)) }

// Fits reports whether s takes at most that many bytes as JSON. A short s need not be measured,
// since no byte takes more than six.
func (z ReadSizer) Fits(s string, bytes int) bool {
	return len(s) <= bytes/6 || z.Text(s) <= max(bytes, 0)
}
