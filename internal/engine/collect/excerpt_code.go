package collect

import (
	"github.com/rapidread/rapidread/internal/code"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// findEnclosing gives m the declaration around its match, if the query asks for that. In source
// code a record is a declaration too.
func (e *excerpt) findEnclosing(m *api.Match, line lines.Line, matchStart int64) error {
	q := e.query
	if !q.Enclosing && !q.Block && !q.Records || e.file.Language() == nil {
		return nil
	}
	outline, err := e.file.Outline()
	if err != nil {
		return err
	}
	d := outline.Enclosing(matchStart, line.Start, line.End)
	if d == nil {
		if outline.Partial {
			e.report.Notify("%s is too large to find all its declarations.", e.file.Path())
		}
		return nil
	}
	symbol := newSymbol(outline, d)
	if q.Enclosing {
		m.In = &symbol
	}
	if q.Block || q.Records && d.Kind != code.Heading {
		m.Block = &symbol
	}
	return nil
}

// block reads the lines of a declaration around one of them, and then the context around those.
func (e *excerpt) block(line lines.Line, declaration *api.Symbol, room int) (sides [2]side, err error) {
	q := e.query
	err = e.readSide(&sides[0], e.above(line, q.MaxLineBytes), int(line.Number-declaration.StartLine)+q.ContextBefore, room)
	if err == nil {
		err = e.readSide(&sides[1], e.below(line, q.MaxLineBytes), int(declaration.EndLine-line.Number)+q.ContextAfter, room)
	}
	return sides, err
}
