package pipeline

import (
	"iter"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/lines"
)

// longLines remembers where long lines start and end. One of them may lie in the context of many
// matches, and finding its other end means reading all of it.
type longLines struct{ byStart, byNext map[int64]lines.Line }

func (l *longLines) note(line lines.Line) {
	if line.Next-line.Start < int64(tuning.BlockBytes) {
		return
	}
	if l.byStart == nil {
		l.byStart, l.byNext = map[int64]lines.Line{}, map[int64]lines.Line{}
	}
	line.Text = nil
	l.byStart[line.Start], l.byNext[line.Next] = line, line
}

// LinesFrom is lines.Forward, except that it does not read a long line twice. It is not for ScanChunk.
func (f *File) LinesFrom(at lines.Position, maxBytes int) iter.Seq2[lines.Line, error] {
	return f.neighbours(at, maxBytes, &f.long.byStart,
		func(at lines.Position) iter.Seq2[lines.Line, error] { return lines.Forward(f, at, maxBytes) },
		func(l lines.Line) lines.Position { return lines.Position{Offset: l.Next, Number: l.Number + 1} })
}

// LinesBefore is the same for lines.Backward.
func (f *File) LinesBefore(at lines.Position, maxBytes int) iter.Seq2[lines.Line, error] {
	return f.neighbours(at, maxBytes, &f.long.byNext,
		func(at lines.Position) iter.Seq2[lines.Line, error] {
			return lines.Backward(f, f.Text.Start(), at, maxBytes)
		},
		func(l lines.Line) lines.Position { return lines.Position{Offset: l.Start, Number: l.Number} })
}

func (f *File) neighbours(at lines.Position, maxBytes int, known *map[int64]lines.Line,
	read func(lines.Position) iter.Seq2[lines.Line, error], past func(lines.Line) lines.Position,
) iter.Seq2[lines.Line, error] {
	return func(yield func(lines.Line, error) bool) {
		for {
			line, isKnown := (*known)[at.Offset]
			if isKnown {
				head, err := lines.Window(f, line, line.Start, line.Start, maxBytes)
				at = past(line)
				if !yield(head, err) || err != nil {
					return
				}
				continue
			}
			for line, err := range read(at) {
				f.long.note(line)
				if !yield(line, err) || err != nil {
					return
				}
				at = past(line)
				_, isKnown = (*known)[at.Offset]
				if isKnown {
					break
				}
			}
			if !isKnown {
				return
			}
		}
	}
}
