package match

import (
	"context"
	"errors"
	"io"
	"unicode/utf8"
)

// LongLine reports whether the line whose text is r[start:end] is selected, and about where in
// r its first match lies. It streams the line through buf, which has at least 64 bytes.
// If r ends before the line does, the error is io.ErrUnexpectedEOF.
func (m *Matcher) LongLine(ctx context.Context, r io.ReaderAt, start, end int64, buf []byte) (matchStart, matchEnd int64, ok bool, err error) {
	matchStart, matchEnd = start, start
	for i, g := range m.required {
		from, to, found, err := g.stream(ctx, r, start, end, buf)
		if !found {
			return 0, 0, false, err
		}
		if i == 0 {
			matchStart, matchEnd = max(from, start), to
		}
	}
	if m.excluded != nil {
		if _, _, found, err := m.excluded.stream(ctx, r, start, end, buf); found || err != nil {
			return 0, 0, false, err
		}
	}
	return matchStart, matchEnd, true, nil
}

// stream searches one line piece by piece, carrying the DFA's state across.
func (g *engine) stream(ctx context.Context, r io.ReaderAt, pos, end int64, buf []byte) (from, to int64, found bool, err error) {
	s := lineStart
	for pos < end {
		if err := ctx.Err(); err != nil {
			return 0, 0, false, err
		}
		piece, err := readPiece(r, pos, end, buf)
		if err != nil {
			return 0, 0, false, err
		}
		var at span
		if s, at = g.advance(ctx, s, piece, true); s < 0 {
			return verdict(ctx, s, pos+int64(at.start), pos+int64(at.end))
		}
		pos += int64(len(piece))
	}
	d, s := g.automaton(s)
	return verdict(ctx, d.onByte(ctx, s, '\n'), end-int64(g.expression.shortest), end)
}

func verdict(ctx context.Context, s state, from, to int64) (int64, int64, bool, error) {
	if s == cancelled {
		return 0, 0, false, ctx.Err()
	}
	return from, to, s == matched, nil
}

// readPiece reads as much of r[pos:end] as fits in buf without splitting a rune.
func readPiece(r io.ReaderAt, pos, end int64, buf []byte) ([]byte, error) {
	piece := buf[:min(int64(len(buf)), end-pos)]
	if n, err := r.ReadAt(piece, pos); n < len(piece) {
		if err == nil || errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return nil, err
	}
	if last := runeStart(piece, len(piece)-1); pos+int64(len(piece)) < end && !utf8.FullRune(piece[last:]) {
		piece = piece[:last]
	}
	return piece, nil
}
