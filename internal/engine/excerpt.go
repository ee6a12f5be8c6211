package engine

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/logs"
)

const (
	// The JSON of a Match without its texts, for numbers of up to 13 digits.
	matchBytes   = len(`{"path":"","line":,"offset":,"text":""},`) + 2*13
	excerptBytes = len(`,"excerpt":"","start_line":,"end_line":`) + 2*13
	// minWindowBytes is the least of a line that is shown, whatever the room.
	minWindowBytes = 32
)

// An excerpt makes a Match of a line.
type excerpt struct {
	*file
	line                 lines.Line
	matchStart, matchEnd int64
	room                 int
	rows                 *[]byte
}

// A row is a line as NUMBER|text, and the size of that in JSON with a separator.
type row struct {
	text []byte
	size int
}

func (e *excerpt) rowOf(line lines.Line) row {
	start := len(*e.rows)
	*e.rows = lines.AppendRow(*e.rows, line)
	text := (*e.rows)[start:]
	return row{text, lines.JSONLen(text) + len(`\n`)}
}

// rowBuffers holds the rows of one match. One that has grown past pooledRowBytes is let go.
var rowBuffers = sync.Pool{New: func() any { return new([]byte) }}

const pooledRowBytes = 64 << 10

func (e *excerpt) releaseRows() {
	if *e.rows = (*e.rows)[:0]; cap(*e.rows) <= pooledRowBytes {
		rowBuffers.Put(e.rows)
	}
}

// render returns the match and the size of its JSON. With squeeze, it shows less until that fits.
func (e *excerpt) render(squeeze bool) (Match, int, error) {
	e.rows = rowBuffers.Get().(*[]byte)
	defer e.releaseRows()
	hasContext := e.ContextBefore > 0 || e.ContextAfter > 0 || e.Records
	m := Match{Path: e.name(), Line: e.line.Number, Offset: e.line.Start}
	var (
		own  row
		size int
	)
	for width := e.lineBytes(); ; width = min(width, len(own.text)) * 3 / 4 {
		window, err := lines.Window(e.file, e.line, e.matchStart, e.matchEnd, width)
		if err != nil {
			return m, 0, err
		}
		own = e.rowOf(window)
		if size = matchBytes + lines.JSONLen([]byte(m.Path)) + own.size; hasContext {
			size += excerptBytes + own.size
		}
		if !squeeze || size <= e.room || min(width, len(own.text))*3/4 < minWindowBytes {
			break
		}
	}
	m.Text = string(own.text[bytes.IndexByte(own.text, '|')+1:])
	if !hasContext || size > e.room && !squeeze {
		return m, size, nil
	}
	above, below, err := e.context(e.room - size)
	if squeeze {
		above, below = e.nearest(above, below, e.room-size)
	}
	m.StartLine, m.EndLine = m.Line-int64(len(above)), m.Line+int64(len(below))
	var joined strings.Builder
	joined.Grow(len(*e.rows) + len(above) + len(below))
	for _, r := range slices.Backward(above) {
		joined.Write(r.text)
		joined.WriteByte('\n')
		size += r.size
	}
	joined.Write(own.text)
	for _, r := range below {
		joined.WriteByte('\n')
		joined.Write(r.text)
		size += r.size
	}
	m.Excerpt = joined.String()
	return m, size, err
}

func (e *excerpt) above(maxBytes int) iter.Seq2[lines.Line, error] {
	return e.linesBefore(lines.Position{Offset: e.line.Start, Number: e.line.Number}, maxBytes)
}

func (e *excerpt) below(maxBytes int) iter.Seq2[lines.Line, error] {
	return e.linesFrom(lines.Position{Offset: e.line.Next, Number: e.line.Number + 1}, maxBytes)
}

// context returns the rows on each side, nearest first. Each side stops once it exceeds room.
func (e *excerpt) context(room int) (above, below []row, err error) {
	up, down := 0, 0
	if e.Records {
		if up, down, err = e.record(); err != nil {
			return nil, nil, err
		}
	}
	if above, err = e.firstRows(e.above(e.lineBytes()), up+e.ContextBefore, room); err == nil {
		below, err = e.firstRows(e.below(e.lineBytes()), down+e.ContextAfter, room)
	}
	return above, below, err
}

func (e *excerpt) firstRows(from iter.Seq2[lines.Line, error], count, room int) (rows []row, _ error) {
	if count == 0 {
		return nil, nil
	}
	rows = make([]row, 0, min(count, 16))
	for line, err := range from {
		if err != nil {
			return nil, err
		}
		r := e.rowOf(line)
		if rows, room = append(rows, r), room-r.size; len(rows) == count || room < 0 {
			break
		}
	}
	return rows, nil
}

// nearest keeps rows from each side in turn for as long as they fit.
func (e *excerpt) nearest(above, below []row, room int) (_, _ []row) {
	sides, kept := [2][]row{above, below}, [2]int{}
	for grown := true; grown; {
		grown = false
		for i, side := range sides {
			if kept[i] < len(side) && side[kept[i]].size <= room {
				room, grown = room-side[kept[i]].size, true
				kept[i]++
			}
		}
	}
	if kept[0] < len(above) || kept[1] < len(below) {
		e.notify("Context was cut to fit the response limit.")
	}
	return above[:kept[0]], below[:kept[1]]
}

// record counts the lines of the match's entry that lie above and below it.
func (e *excerpt) record() (up, down int, _ error) {
	var format logs.Format
	if e.times != nil {
		format = e.times.format
	}
	continues := func(previous, line []byte) bool { return logs.Continues(format, e.times != nil, previous, line) }
	own, err := e.head(hit{start: e.line.Start, end: e.line.End})
	if err != nil {
		return 0, 0, err
	}
	up, err = e.countJoined(e.above(logs.ParseBytes), own, func(near, far []byte) bool { return continues(far, near) })
	if err == nil {
		down, err = e.countJoined(e.below(logs.ParseBytes), own, continues)
	}
	return up, down, err
}

func (e *excerpt) countJoined(from iter.Seq2[lines.Line, error], own []byte, joined func(near, far []byte) bool) (n int, _ error) {
	near := slices.Clone(own)
	for line, err := range from {
		if err != nil || !joined(near, line.Text) {
			return n, err
		}
		if n == limits.ContextLines {
			e.notify("A record was cut %d lines from its match.", n)
			break
		}
		near, n = append(near[:0], line.Text...), n+1
	}
	return n, nil
}
