package sieve

import (
	"bytes"
	"context"
	"io"
)

// Search gives emit the selected lines of r and their context, each once, until it returns false.
func Search(ctx context.Context, r io.Reader, q Query, emit func(Line) bool) error {
	s, err := start(r, q, false)
	if err != nil {
		return err
	}
	e := &emitter{run: s, emit: emit}
	defer e.keepLast(0)
	return s.eachBlock(func(b block) error {
		if err := s.sift(ctx, b, e); err != nil || !s.full() || e.owed > 0 {
			return err
		}
		return errEnough
	})
}

// An emitter adds context to the selected lines.
type emitter struct {
	*run
	emit     func(Line) bool
	owed     int        // lines of context still due after the last match
	held     []heldLine // the lines since, as far as they may come before the next
	inMemory int        // bytes of held text
}

type heldLine struct {
	Line
	long *spool
}

func (e *emitter) selected(h hit) error {
	defer h.long.close()
	for _, before := range e.held {
		if err := e.send(before); err != nil {
			return err
		}
	}
	e.keepLast(0)
	e.owed = e.After
	return e.send(heldLine{Line{Number: e.number, Offset: h.offset, Text: h.text}, h.long})
}

func (e *emitter) passed(b block) error {
	next := Line{Number: e.number, Offset: b.offset, Context: true}
	if b.long != nil {
		return e.place(heldLine{next, b.long})
	}
	// Only the first and the last few lines can be context.
	tail := len(b.lines)
	for n := 0; n < e.Before && tail > 0; n++ {
		tail = lastLineStart(b.lines[:tail])
	}
	for at := 0; at < len(b.lines); next.Number++ {
		if e.owed == 0 && at < tail {
			if tail == len(b.lines) {
				break
			}
			next.Number += int64(bytes.Count(b.lines[at:tail], newline))
			at = tail
		}
		text, rest := cutLine(b.lines[at:])
		next.Text, next.Offset = text, b.offset+int64(at)
		if err := e.place(heldLine{Line: next}); err != nil {
			return err
		}
		at = len(b.lines) - len(rest)
	}
	return nil
}

// place sends a line that is not selected if it is owed, and otherwise holds it.
func (e *emitter) place(line heldLine) error {
	if e.owed == 0 {
		return e.hold(line)
	}
	defer line.long.close()
	e.owed--
	return e.send(line)
}

func (e *emitter) hold(line heldLine) (err error) {
	if e.Before == 0 {
		line.long.close()
		return nil
	}
	e.keepLast(e.Before - 1)
	if line.long != nil || e.inMemory+len(line.Text) <= heldBytes {
		line.Text = bytes.Clone(line.Text)
	} else if line.long, err = newSpool(); err == nil {
		line.Text, err = nil, line.long.write(line.Text)
	}
	e.held, e.inMemory = append(e.held, line), e.inMemory+len(line.Text)
	return err
}

// keepLast forgets all but the last n held lines.
func (e *emitter) keepLast(n int) {
	for ; len(e.held) > n; e.held = e.held[1:] {
		e.held[0].long.close()
		e.inMemory -= len(e.held[0].Text)
		e.held[0] = heldLine{}
	}
}

func (e *emitter) send(line heldLine) (err error) {
	for at := int64(0); ; at += int64(len(line.Text)) {
		if line.long != nil {
			if line.Text, err = line.long.read(e.buffer()[:readBytes], at); err != nil {
				return err
			}
			line.Partial = at+int64(len(line.Text)) < line.long.size
		}
		if !e.emit(line.Line) {
			return errEnough
		}
		if !line.Partial {
			return nil
		}
	}
}
