package match

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Each stretch that is kept may cost another pass over a long line.
const maxStretches, maxStretchesTried = 3, 16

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

// stream searches one line fragment by fragment, carrying the DFA's state across.
func (g *engine) stream(ctx context.Context, r io.ReaderAt, pos, end int64, buf []byte) (from, to int64, found bool, err error) {
	if end-pos > int64(len(buf)) {
		if possible, err := g.hasStretches(ctx, r, pos, end, buf); !possible {
			return 0, 0, false, err
		}
	}
	s := lineStart
	for pos < end {
		if err := ctx.Err(); err != nil {
			return 0, 0, false, err
		}
		fragment, err := readFragment(r, pos, end, buf)
		if err != nil {
			return 0, 0, false, err
		}
		if n := g.skippable(s, fragment); n > 0 {
			d, _ := g.automaton(s)
			previous, _ := utf8.DecodeLastRune(fragment[:n])
			s = d.idle(d.kindOf(previous))
			pos += int64(n)
			continue
		}
		var at span
		s, at = g.advance(ctx, s, fragment, true)
		if s < 0 {
			return verdict(ctx, s, pos+int64(at.start), pos+int64(at.end))
		}
		pos += int64(len(fragment))
	}
	d, s := g.automaton(s)
	return verdict(ctx, d.onByte(ctx, s, '\n'), end-int64(g.expression.shortest), end)
}

// skippable returns how many leading bytes of a fragment of a line can start no match, or 0 if that is
// under half of them. Reading the rest again with the next fragment keeps the DFA idle. Running it over
// the rest instead could keep an expression such as `\w.{0,1000}x` busy until the line ends.
func (g *engine) skippable(s state, fragment []byte) int {
	if g.filter == nil || s != lineStart && !g.dfa.isIdle(s) || g.filter.reach(true) > len(fragment)/2 {
		return 0
	}
	first := len(fragment)
	if c, found := g.filter.next(fragment, 0); found {
		first = c.start
	}
	if n := first - g.filter.reach(true); n >= len(fragment)/2 {
		return runeStart(fragment, n)
	}
	return 0
}

// hasStretches rules out most lines at the speed of a filter. It matters for an expression such
// as "a.*b", whose DFA would never be idle again after the first "a".
func (g *engine) hasStretches(ctx context.Context, r io.ReaderAt, pos, end int64, buf []byte) (bool, error) {
	if g.stretches == nil {
		for _, e := range g.expression.stretches() {
			g.stretches = append(g.stretches, newEngine(e, g.cacheBytes/maxStretches))
		}
	}
	for _, stretch := range g.stretches {
		if _, _, found, err := stretch.stream(ctx, r, pos, end, buf); !found {
			return false, err
		}
	}
	return true, nil
}

// stretchesOf splits a tree at its unbounded parts. It returns the stretches between them that
// seem rarest, each of which must match somewhere on a line for the tree to.
func stretchesOf(tree *syntax.Regexp) []*expression {
	if widthOf(tree).most < unbounded {
		return nil
	}
	var stretches []*expression
	for row := flatten(nil, tree); len(row) > 0 && len(stretches) < maxStretchesTried; {
		n := slices.IndexFunc(row, func(part *syntax.Regexp) bool { return widthOf(part).most == unbounded })
		if n < 0 {
			n = len(row)
		}
		if e := newExpression(concat(row[:n]), false); e.filter != nil {
			stretches = append(stretches, e)
		}
		row = row[min(n+1, len(row)):]
	}
	slices.SortStableFunc(stretches, func(a, b *expression) int { return cmp.Compare(a.filter.cost(), b.filter.cost()) })
	return stretches[:min(len(stretches), maxStretches)]
}

func flatten(row []*syntax.Regexp, tree *syntax.Regexp) []*syntax.Regexp {
	if tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture {
		return append(row, tree)
	}
	for _, sub := range tree.Sub {
		row = flatten(row, sub)
	}
	return row
}

func verdict(ctx context.Context, s state, from, to int64) (int64, int64, bool, error) {
	if s == cancelled {
		return 0, 0, false, ctx.Err()
	}
	return from, to, s == matched, nil
}

// readFragment reads as much of r[pos:end] as fits in buf without splitting a rune.
func readFragment(r io.ReaderAt, pos, end int64, buf []byte) ([]byte, error) {
	fragment := buf[:min(int64(len(buf)), end-pos)]
	if n, err := r.ReadAt(fragment, pos); n < len(fragment) {
		if err == nil || errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return nil, err
	}
	if last := runeStart(fragment, len(fragment)-1); pos+int64(len(fragment)) < end && !utf8.FullRune(fragment[last:]) {
		fragment = fragment[:last]
	}
	return fragment, nil
}
