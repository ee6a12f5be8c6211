package engine

import (
	"context"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
)

// Stream gives emit every selected line and its context, each once and whole, in path order, until
// it returns false. Its calls do not overlap, but may come from any goroutine. A stream has no
// pages, so it takes no Cursor, Mode, Order, Reverse or Records, and no limit but MaxPerFile.
func (e *Engine) Stream(ctx context.Context, req Request, emit func(Line) bool) (*Report, error) {
	r, err := e.beginUnpaged(ctx, req)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.into(&stream{run: r, emit: emit}); err != nil {
		return nil, err
	}
	return new(r.finalReport()), nil
}

func (e *Engine) beginUnpaged(ctx context.Context, req Request) (*run, error) {
	if req.Cursor != "" || req.Mode != "" && req.Mode != ModeLines || req.Order == OrderTime || req.Reverse || req.Records {
		return nil, fault.New(fault.Argument, "Cursor, Mode, Order, Reverse and Records are for Search alone; leave them unset")
	}
	return e.begin(ctx, req)
}

// A stream is the sink of Stream.
type stream struct {
	*run
	emit    func(Line) bool
	refused bool

	current *file
	sent    lines.Position // follows the last line sent of current
	owed    int            // lines of context after the last match
}

func (s *stream) gather(ctx context.Context, f *file, p *piece) {
	for h := range f.selected(ctx, p) {
		if p.hits = append(p.hits, h); len(p.hits) == s.MaxPerFile {
			return
		}
	}
}

func (s *stream) take(f *file, p *piece) (step, error) {
	if s.current != f {
		s.current, s.sent, s.owed = f, firstLine(f.text), 0
	}
	for _, h := range p.hits {
		line := p.line(h)
		err := s.sendContext(line)
		if err == nil {
			err = s.send(line, false)
		}
		if err != nil || s.refused {
			return stop, err
		}
		s.owed = s.ContextAfter
		if f.taken++; f.full() {
			return nextFile, nil
		}
	}
	return goOn, nil
}

func (s *stream) leave(f *file) (step, error) {
	if s.current != f {
		return goOn, nil
	}
	if err := s.sendNext(int64(s.owed)); err != nil || s.refused {
		return stop, err
	}
	return goOn, nil
}

// sendContext sends what follows the last match, and what leads up to this one.
func (s *stream) sendContext(match lines.Line) error {
	if err := s.sendNext(min(int64(s.owed), match.Number-s.sent.Number)); err != nil {
		return err
	}
	lead := min(int64(s.ContextBefore), match.Number-s.sent.Number)
	if lead == 0 {
		return nil
	}
	for line, err := range lines.Backward(s.current, s.sent.Offset, lines.Position{Offset: match.Start, Number: match.Number}, 1) {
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

// sendNext sends the next count lines as context.
func (s *stream) sendNext(count int64) error {
	if count <= 0 {
		return nil
	}
	for line, err := range lines.Forward(s.current, s.sent, 0) {
		if err == nil {
			err = s.send(line, true)
		}
		if count--; err != nil || count == 0 || s.refused {
			return err
		}
	}
	return nil
}

func (s *stream) send(line lines.Line, isContext bool) error {
	s.sent = lines.Position{Offset: line.Next, Number: line.Number + 1}
	out := Line{Path: s.current.name(), Number: line.Number, Offset: line.Start, Text: line.Text, Context: isContext}
	if !line.Clipped() {
		s.refused = s.refused || !s.emit(out)
		return nil
	}
	buffer := chunk.NewBuffer()
	defer buffer.Release()
	for at := line.Start; at < line.End && !s.refused; at += int64(len(out.Text)) {
		out.Text = buffer.Bytes[:min(int64(len(buffer.Bytes)), line.End-at)]
		if n, err := s.current.ReadAt(out.Text, at); n < len(out.Text) {
			return err
		}
		if out.Partial = at+int64(len(out.Text)) < line.End; out.Partial {
			out.Text = lines.WholeChars(out.Text)
		}
		s.refused = !s.emit(out)
	}
	return nil
}
