package collect

import (
	"iter"
	"slices"

	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs"
)

// minWindowBytes is the least of a line that is shown, whatever the room.
const minWindowBytes = 32

// An excerpt makes a Match of a selected line and its context.
type excerpt struct {
	file   *pipeline.File
	query  *pipeline.Query
	report *api.Report
	room   int
	// mustFit makes it show less until the match fits its room, as the first of a page must.
	mustFit bool

	texts []byte // holds the text of the match's lines
}

// A side is the lines of context above or below a match, nearest first, with the size of each.
type side struct {
	lines []lines.Line
	sizes []int
}

// build returns the match and its size. If that exceeds the room, the match may lack its context.
func (e *excerpt) build(line lines.Line, matchStart, matchEnd int64) (m api.Match, size int, err error) {
	q := e.query
	m = api.Match{Path: e.file.Path(), HasContext: q.ContextBefore > 0 || q.ContextAfter > 0 || q.Records}
	for width := q.MaxLineBytes; ; {
		m.Line, err = lines.Window(e.file, line, matchStart, matchEnd, width)
		if err != nil {
			return m, 0, err
		}
		size, width = q.Budget.Sizes().Match(&m), min(width, len(m.Line.Text))*3/4
		if !e.mustFit || size <= e.room || width < minWindowBytes {
			break
		}
	}
	m.Line = e.keep(m.Line)
	if !m.HasContext || size > e.room && !e.mustFit {
		return m, size, nil
	}
	sides, err := e.context(line, e.room-size)
	if e.mustFit {
		e.cutToFit(&sides, e.room-size)
	}
	m.Before, m.After = sides[0].lines, sides[1].lines
	slices.Reverse(m.Before)
	for _, s := range sides {
		for _, n := range s.sizes {
			size += n
		}
	}
	return m, size, err
}

// keep copies a line's text out of the buffer that it was read into.
func (e *excerpt) keep(line lines.Line) lines.Line {
	if len(line.Text) > cap(e.texts)-len(e.texts) {
		linesLeft := min(1+e.query.ContextBefore+e.query.ContextAfter, 16)
		e.texts = make([]byte, 0, len(line.Text)+(linesLeft-1)*128)
	}
	start := len(e.texts)
	e.texts = append(e.texts, line.Text...)
	line.Text = slices.Clip(e.texts[start:])
	return line
}

func (e *excerpt) above(line lines.Line, maxBytes int) iter.Seq2[lines.Line, error] {
	return e.file.LinesBefore(lines.Position{Offset: line.Start, Number: line.Number}, maxBytes)
}

func (e *excerpt) below(line lines.Line, maxBytes int) iter.Seq2[lines.Line, error] {
	return e.file.LinesFrom(lines.Position{Offset: line.Next, Number: line.Number + 1}, maxBytes)
}

// context reads the sides above and below a line. Each stops once it exceeds room.
func (e *excerpt) context(line lines.Line, room int) (sides [2]side, err error) {
	up, down := 0, 0
	if e.query.Records {
		up, down, err = e.record(line)
	}
	if err == nil {
		sides[0], err = e.readSide(e.above(line, e.query.MaxLineBytes), up+e.query.ContextBefore, room)
	}
	if err == nil {
		sides[1], err = e.readSide(e.below(line, e.query.MaxLineBytes), down+e.query.ContextAfter, room)
	}
	return sides, err
}

func (e *excerpt) readSide(from iter.Seq2[lines.Line, error], count, room int) (s side, _ error) {
	if count == 0 {
		return s, nil
	}
	s = side{make([]lines.Line, 0, min(count, 16)), make([]int, 0, min(count, 16))}
	for line, err := range from {
		if err != nil {
			return side{}, err
		}
		size := e.query.Budget.Sizes().ContextLine(line)
		s.lines, s.sizes, room = append(s.lines, e.keep(line)), append(s.sizes, size), room-size
		if len(s.lines) == count || room < 0 {
			break
		}
	}
	return s, nil
}

// cutToFit keeps lines from each side in turn for as long as they fit.
func (e *excerpt) cutToFit(sides *[2]side, room int) {
	var kept [2]int
	for grown := true; grown; {
		grown = false
		for i, s := range sides {
			if kept[i] < len(s.lines) && s.sizes[kept[i]] <= room {
				room, grown = room-s.sizes[kept[i]], true
				kept[i]++
			}
		}
	}
	for i, s := range sides {
		if kept[i] < len(s.lines) {
			e.report.Notify("Context was cut to fit the response limit.")
		}
		sides[i] = side{s.lines[:kept[i]], s.sizes[:kept[i]]}
	}
}

// record counts the lines of a line's entry that lie above and below it.
func (e *excerpt) record(line lines.Line) (up, down int, _ error) {
	own, err := e.file.Head(line.Start, line.End)
	if err != nil {
		return 0, 0, err
	}
	up, err = e.countJoined(e.above(line, logs.ParseBytes), own, func(near, far []byte) bool { return e.file.Continues(far, near) })
	if err == nil {
		down, err = e.countJoined(e.below(line, logs.ParseBytes), own, e.file.Continues)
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
			e.report.Notify("A record was cut %d lines from its match.", n)
			break
		}
		near, n = append(near[:0], line.Text...), n+1
	}
	return n, nil
}
