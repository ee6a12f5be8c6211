package collect

import (
	"iter"
	"slices"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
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
	bytes int // their sum
}

// build returns the match and its size. If that exceeds the room, the match may lack its context.
func (e *excerpt) build(line lines.Line, matchStart, matchEnd int64) (m api.Match, size int, err error) {
	if e.query.ByEntry() {
		return e.buildEntry(line.Start, line.Number)
	}
	m = api.Match{Path: e.file.Path(), HasContext: e.query.ContextBefore > 0 || e.query.ContextAfter > 0 || e.query.Records || e.query.Block}
	m.Fields, err = e.fieldsOfLine(line)
	if err == nil {
		err = e.findEnclosing(&m, line, matchStart)
	}
	if err != nil {
		return m, 0, err
	}
	if e.query.Multiline {
		m.LastLine = line.Number
	}
	if e.query.Spans != nil {
		return e.buildSpan(m, line, matchStart)
	}
	if m.Block != nil {
		return e.fill(m, line, matchStart, matchEnd, func(room int) ([2]side, error) { return e.block(line, m.Block, room) })
	}
	return e.fill(m, line, matchStart, matchEnd, func(room int) ([2]side, error) { return e.context(line, room) })
}

// buildSpan shows all the lines of a multiline match, and the context around them.
func (e *excerpt) buildSpan(m api.Match, line lines.Line, matchStart int64) (api.Match, int, error) {
	span, err := e.file.SpanAt(line.Start, line.Next)
	if err != nil {
		return m, 0, err
	}
	m.LastLine, m.HasContext = line.Number+span.Lines-1, m.HasContext || span.Lines > 1
	return e.fill(m, line, matchStart, matchStart, func(room int) (sides [2]side, err error) {
		err = e.readSide(&sides[1], e.below(line, e.query.MaxLineBytes), int(span.Lines-1), room)
		if err != nil {
			return sides, err
		}
		return e.addContext(sides, line, lines.Line{Number: m.LastLine, Next: span.Next}, room)
	})
}

// fill gives m its line, and the sides that read returns.
func (e *excerpt) fill(m api.Match, line lines.Line, matchStart, matchEnd int64, read func(room int) ([2]side, error)) (_ api.Match, size int, err error) {
	q := e.query
	for width := q.MaxLineBytes; ; {
		textWidth := width
		if m.Fields != nil {
			textWidth = min(width, shortTextBytes)
		}
		m.Line, err = lines.Window(e.file, line, matchStart, matchEnd, textWidth)
		if err != nil {
			return m, 0, err
		}
		longest := max(len(m.Line.Text), clipFields(m.Fields, width))
		size, width = q.Budget.Sizes().Match(&m), min(width, longest)*3/4
		if !e.mustFit || size <= e.room || width < minWindowBytes {
			break
		}
	}
	m.Line = e.keep(m.Line)
	if !m.HasContext || size > e.room && !e.mustFit {
		return m, size, nil
	}
	sides, err := read(e.room - size)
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
		e.texts = make([]byte, 0, len(line.Text)+(linesLeft-1)*min(len(line.Text), 256))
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
	top, bottom := line, line
	if e.query.Records {
		sides, top, bottom, err = e.record(line, room)
	}
	if err != nil {
		return sides, err
	}
	return e.addContext(sides, top, bottom, room)
}

// addContext adds to the sides the lines above top and below bottom.
func (e *excerpt) addContext(sides [2]side, top, bottom lines.Line, room int) ([2]side, error) {
	err := e.readSide(&sides[0], e.above(top, e.query.MaxLineBytes), e.query.ContextBefore, room)
	if err == nil {
		err = e.readSide(&sides[1], e.below(bottom, e.query.MaxLineBytes), e.query.ContextAfter, room)
	}
	return sides, err
}

func (e *excerpt) readSide(s *side, from iter.Seq2[lines.Line, error], count, room int) error {
	if count == 0 || s.bytes > room {
		return nil
	}
	s.lines, s.sizes = slices.Grow(s.lines, min(count, 16)), slices.Grow(s.sizes, min(count, 16))
	for line, err := range from {
		if err != nil {
			return err
		}
		e.add(s, line)
		count--
		if count == 0 || s.bytes > room {
			break
		}
	}
	return nil
}

func (e *excerpt) add(s *side, line lines.Line) {
	size := e.query.Budget.Sizes().ContextLine(line)
	s.lines, s.sizes, s.bytes = append(s.lines, e.keep(line)), append(s.sizes, size), s.bytes+size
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
		sides[i] = side{lines: s.lines[:kept[i]], sizes: s.sizes[:kept[i]]}
	}
}
