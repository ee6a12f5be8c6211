package collect

import (
	"context"
	"slices"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

// A stream hands on each selected line and its context, and keeps none.
type stream struct {
	query   *pipeline.Query
	emit    func(api.Line) bool
	refused bool // emit has returned false

	file *pipeline.File // of the last line sent
	sent lines.Position // follows that line
	owed int64          // lines of context still due after the last match
}

// Stream gives emit every selected line and its context, each once and whole, until it returns false.
func Stream(scope *pipeline.Scope, emit func(api.Line) bool) error {
	return pipeline.Run(scope, &stream{query: scope.Query(), emit: emit})
}

func (*stream) Needs() pipeline.Needs { return pipeline.Needs{Text: true, Streams: true} }

func (s *stream) ScanChunk(ctx context.Context, c *pipeline.Chunk) (hits []pipeline.Hit) {
	if !s.query.ByEntry() {
		return slices.Collect(c.Hits(ctx))
	}
	for selected := range c.Entries(ctx) {
		for line := range selected.Entry.EachLine() {
			hits = append(hits, pipeline.HitOf(line))
		}
	}
	return hits
}

func (s *stream) Merge(c *pipeline.Chunk, hits []pipeline.Hit) (pipeline.Step, error) {
	if s.file != c.File {
		s.file, s.sent, s.owed = c.File, c.File.FirstLine(), 0
	}
	for _, h := range hits {
		line := c.Line(h)
		var err error
		// An entry that shares its line, or lies among another's lines, comes without context.
		alone := s.query.ByEntry() && (!line.Terminated() || line.Number < s.sent.Number || !c.StartsLine(h))
		sent := s.sent
		if !alone {
			err = s.sendContext(line)
		}
		if err == nil && s.query.Spans != nil {
			err = s.sendSpan(line)
		} else if err == nil {
			err = s.send(line, false)
		}
		if err != nil || s.refused {
			return pipeline.Stop, err
		}
		if alone {
			s.sent, s.owed = sent, 0
			continue
		}
		s.owed = int64(s.query.ContextAfter)
	}
	if s.owed == 0 {
		return pipeline.Continue, nil
	}
	// On a pipe, the next chunk may be hours away.
	return s.step(s.sendOwed(c.FirstLine + c.Lines()))
}

func (s *stream) EndFile(f *pipeline.File) (pipeline.Step, error) {
	for more := s.file == f; more && s.owed > 0 && !s.refused; {
		err := s.sendOwed(s.sent.Number + s.owed)
		if err == nil && s.owed > 0 {
			more, err = f.AwaitText(s.sent.Offset)
		}
		if err != nil {
			return pipeline.Stop, err
		}
	}
	return s.step(nil)
}

func (s *stream) step(err error) (pipeline.Step, error) {
	if err != nil || s.refused {
		return pipeline.Stop, err
	}
	return pipeline.Continue, nil
}

// sendOwed sends the context that is due after the last match, up to the line numbered before.
func (s *stream) sendOwed(before int64) error {
	from := s.sent.Number
	err := s.sendNext(min(s.owed, before-from))
	s.owed -= s.sent.Number - from
	return err
}

// sendContext sends what follows the last match, and what leads up to this one.
func (s *stream) sendContext(match lines.Line) error {
	if err := s.sendOwed(match.Number); err != nil {
		return err
	}
	lead := min(int64(s.query.ContextBefore), match.Number-s.sent.Number)
	if lead <= 0 {
		return nil
	}
	for line, err := range lines.Backward(s.file, s.sent.Offset, lines.Position{Offset: match.Start, Number: match.Number}, 1) {
		if err != nil {
			return err
		}
		if line.Number == match.Number-lead {
			s.sent = lines.Position{Offset: line.Start, Number: line.Number}
			break
		}
	}
	return s.sendNext(lead)
}

// sendSpan sends all the lines of a multiline match as one Line, whose text has their line breaks.
func (s *stream) sendSpan(first lines.Line) error {
	span, err := s.file.SpanAt(first.Start, first.Next)
	if err == nil {
		err = s.send(lines.Line{Number: first.Number, Start: first.Start, End: span.End, Next: span.Next}, false)
		s.sent.Number = first.Number + span.Lines
	}
	return err
}

// sendNext sends the next count lines as context.
func (s *stream) sendNext(count int64) error {
	if count <= 0 {
		return nil
	}
	for line, err := range lines.Forward(s.file, s.sent, 0) {
		if err == nil {
			err = s.send(line, true)
		}
		count--
		if err != nil || count == 0 || s.refused {
			return err
		}
	}
	return nil
}

// send gives emit a line, in several parts if it is too long to be in memory.
func (s *stream) send(line lines.Line, isContext bool) error {
	s.sent = lines.Position{Offset: line.Next, Number: line.Number + 1}
	out := api.Line{Path: s.file.Path(), Number: line.Number, Offset: line.Start, Text: line.Text, Context: isContext, CRLF: line.Next-line.End == 2}
	if !line.Clipped() {
		s.refused = s.refused || !s.emit(out)
		return nil
	}
	buffer := chunk.NewBuffer()
	defer buffer.Release()
	for at := line.Start; at < line.End && !s.refused; at += int64(len(out.Text)) {
		out.Text = buffer.Bytes[:min(int64(len(buffer.Bytes)), line.End-at)]
		if n, err := s.file.ReadAt(out.Text, at); n < len(out.Text) {
			return err
		}
		out.Partial = at+int64(len(out.Text)) < line.End
		if out.Partial {
			out.Text = lines.WholeChars(out.Text)
		}
		s.refused = !s.emit(out)
	}
	return nil
}
