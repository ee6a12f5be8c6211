package match

import (
	"context"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// lineStart stands for the DFA's first state, which has no number until there is a DFA.
const lineStart = unknown

// An engine is one goroutine's means of searching for one expression.
type engine struct {
	expression *expression
	filter     *filter // nil if there is none
	dfa        *dfa    // nil until needed
	cacheBytes int
	stretches  []*engine // for the expression's stretches; nil until a long line needs them
}

// A span is about where a match lies. Its end is within the matching line's text, or just after it.
type span struct{ start, end int }

func newEngine(e *expression, cacheBytes int) *engine {
	g := &engine{expression: e, cacheBytes: cacheBytes}
	if e.filter != nil {
		g.filter = new(*e.filter)
	}
	return g
}

// automaton returns the DFA, and s as that numbers it.
func (g *engine) automaton(s state) (*dfa, state) {
	if g.dfa == nil {
		g.dfa = newDFA(g.expression.program(), g.cacheBytes)
	}
	if s == lineStart {
		s = g.dfa.idle(beforeNothing)
	}
	return g.dfa, s
}

// find returns a match on the first line of text that has one. The state is matched,
// cancelled, or anything else for no match.
func (g *engine) find(ctx context.Context, text []byte) (state, span) {
	s, at := g.advance(ctx, lineStart, text, false)
	if s > 0 && len(text) > 0 && text[len(text)-1] != '\n' {
		s = g.dfa.onByte(ctx, s, '\n')
	}
	return s, at
}

// count returns the number of lines of text that have a match. It may stop short if ctx ends.
func (g *engine) count(ctx context.Context, text []byte) int {
	n, pos := 0, 0
	if f := g.filter; f != nil && f.exact && (!f.longCases || f.firstLongCase(text, 0, len(text)) < 0) {
		n, pos = f.finder.countLines(text)
	}
	for ; pos < len(text); n++ {
		s, at := g.find(ctx, text[pos:])
		if s != matched {
			break
		}
		pos = scan.NextLine(text, pos+at.end)
	}
	return n
}

// advance searches text, starting in state s. If text is a fragment of a line, the state returned
// goes on with the next fragment; otherwise it is lineStart if no match can end where text does.
func (g *engine) advance(ctx context.Context, s state, text []byte, inFragment bool) (state, span) {
	pos := 0
	if s != lineStart || g.filter == nil {
		until := 0
		if g.filter == nil {
			until = len(text)
		}
		d, first := g.automaton(s)
		s, pos = d.run(ctx, first, text, 0, until)
	}
	for s >= 0 && pos < len(text) {
		c, found := g.filter.next(text, pos)
		switch {
		case c.certain:
			return matched, span{c.start, c.end}
		case !found && !inFragment:
			return lineStart, span{}
		case !found:
			c = candidate{start: len(text), end: len(text)}
		}
		s, pos = g.examine(ctx, s, text, pos, c, g.filter.reach(inFragment))
	}
	return s, span{pos - g.expression.shortest, pos}
}

// examine runs the DFA, which is idle in state s at pos, over a candidate.
func (g *engine) examine(ctx context.Context, s state, text []byte, pos int, c candidate, reach int) (state, int) {
	// When candidates crowd together, stopping for each costs more than running on.
	const crowded, runOn = 8, 64
	if pos > 0 && c.start-pos < crowded {
		c.end += runOn
	}
	d, s := g.automaton(s)
	start := pos
	if reach < min(c.start-pos, unbounded) {
		start += runeStart(text[pos:], c.start-pos-reach)
	}
	if i := d.lastBarrier(text[start:c.start]); i >= 0 {
		start += i + 1
	}
	if start > pos {
		r, _ := utf8.DecodeLastRune(text[pos:start])
		if r == '\n' {
			r = endOfLine
		}
		s = d.idle(d.kindOf(r))
	}
	return d.run(ctx, s, text, start, c.end)
}

// runeStart returns a position at or just before i at which decoding text finds a rune.
func runeStart(text []byte, i int) int {
	for j := i; j >= 0 && j > i-utf8.UTFMax; j-- {
		if utf8.RuneStart(text[j]) {
			return j
		}
	}
	return i
}
