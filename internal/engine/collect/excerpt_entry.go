package collect

import (
	"slices"

	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/logs/entry"
)

// buildEntry is build for the entry that starts at offset, on the line of that number.
func (e *excerpt) buildEntry(offset, number int64) (api.Match, int, error) {
	log, err := e.file.Log()
	if err != nil {
		return api.Match{}, 0, err
	}
	r := log.NewReader()
	defer r.Release()
	found := r.StartingAt(e.file.Context(), offset)
	if found == nil || found.Offset() != offset {
		if r.Err() != nil {
			return api.Match{}, 0, r.Err()
		}
		return api.Match{}, 0, e.rewritten()
	}
	about := &api.Entry{Level: found.Level().String(), Lines: found.Lines()}
	if stamp, ok := found.Stamp(); ok {
		about.Time = log.Clock().Time(stamp)
	}
	fields := e.fieldsOf(found)
	own := linesOf(found, number-int64(found.Index()))
	if r.Err() != nil {
		return api.Match{}, 0, r.Err()
	}
	m := api.Match{Path: e.file.Path(), Entry: about, Fields: fields, HasContext: len(own) > 1 || e.query.ContextBefore > 0 || e.query.ContextAfter > 0 || e.query.Records}
	start, end, err := e.matchIn(own[0])
	if err != nil {
		return m, 0, err
	}
	m, size, err := e.fill(m, own[0], start, end, func(room int) (sides [2]side, err error) {
		rest := own[1:min(len(own), 1+limits.ContextLines)]
		if err := e.addLines(&sides[1], rest, room); err != nil || len(rest) < len(own)-1 {
			return sides, err
		}
		top, bottom := own[0], own[len(own)-1]
		if found.IsElement() && e.query.ContextBefore+e.query.ContextAfter > 0 {
			top, bottom, err = e.wholeLines(top, bottom)
		}
		if err != nil {
			return sides, err
		}
		return e.addContext(sides, top, bottom, room)
	})
	about.Shown = min(1+len(m.After), about.Lines)
	return m, size, err
}

func (e *excerpt) rewritten() error {
	text := e.file.Text
	return osfile.Changed(text.Path(), text.Stamp(), text.Stamp(), "it was rewritten during the search, so search again")
}

// linesOf returns an entry's lines. zero is the number of the line whose Index is 0.
func linesOf(found *entry.Entry, zero int64) (own []lines.Line) {
	for l := range found.EachLine() {
		own = append(own, lines.Line{Number: zero + int64(l.Index), Start: l.Start, End: l.End, Next: l.Next, Text: l.Text, TextStart: l.Start})
	}
	return own
}

// matchIn returns the place around which to show a line that is too long to be shown whole.
func (e *excerpt) matchIn(line lines.Line) (start, end int64, err error) {
	found := false
	if line.End-line.Start > minWindowBytes {
		start, end, found, err = e.file.FindMatch(line.Start, line.Next)
	}
	if !found || end > line.End {
		return line.Start, line.Start, err
	}
	return start, end, err
}

// addLines adds lines of an entry to a side, until that exceeds room.
func (e *excerpt) addLines(s *side, own []lines.Line, room int) (err error) {
	for _, line := range own {
		if s.bytes > room {
			break
		}
		start, end := line.Start, line.Start
		if e.query.ByEntry() && line.End-line.Start > int64(e.query.MaxLineBytes) {
			start, end, err = e.matchIn(line)
		}
		if err == nil {
			line, err = lines.Window(e.file, line, start, end, e.query.MaxLineBytes)
		}
		if err != nil {
			return err
		}
		e.add(s, line)
	}
	return nil
}

// wholeLines widens the first and last lines of an element to the lines of the file that they lie in.
func (e *excerpt) wholeLines(top, bottom lines.Line) (_, _ lines.Line, err error) {
	for line, failure := range lines.Backward(e.file, e.file.Text.Start(), lines.Position{Offset: top.Start + 1, Number: top.Number + 1}, 1) {
		top.Start, err = line.Start, failure
		break
	}
	if err != nil {
		return top, bottom, err
	}
	for line, failure := range lines.Forward(e.file, lines.Position{Offset: bottom.End, Number: bottom.Number}, 1) {
		bottom.Next, err = line.Next, failure
		break
	}
	return top, bottom, err
}

// record returns the other lines of a line's entry, and the first and the last of them all.
func (e *excerpt) record(line lines.Line, room int) (sides [2]side, top, bottom lines.Line, err error) {
	log, err := e.file.Log()
	if err != nil {
		return sides, line, line, err
	}
	r := log.NewReader()
	defer r.Release()
	r.Reset(e.file.Context(), chunk.Chunk{Offset: line.Start})
	found := r.At(line.Start, line.Next)
	if found == nil || found.Lines() == 1 {
		return sides, line, line, r.Err()
	}
	own := linesOf(found, line.Number)
	at := slices.IndexFunc(own, func(l lines.Line) bool { return l.Number == line.Number })
	if r.Err() != nil || at < 0 {
		return sides, line, line, r.Err()
	}
	from, to := max(at-limits.ContextLines, 0), min(at+1+limits.ContextLines, len(own))
	if to-from < len(own) {
		e.report.Notify("A record was cut %d lines from its match.", limits.ContextLines)
	}
	top, bottom = own[from], own[to-1]
	if found.IsElement() {
		top, bottom, err = e.wholeLines(top, bottom)
	}
	slices.Reverse(own[from:at])
	if err == nil {
		err = e.addLines(&sides[0], own[from:at], room)
	}
	if err == nil {
		err = e.addLines(&sides[1], own[at+1:to], room)
	}
	return sides, top, bottom, err
}
