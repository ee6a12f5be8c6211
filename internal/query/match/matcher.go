package match

import (
	"context"

	"github.com/rapidread/rapidread/internal/base/scan"
)

// A Matcher searches for a Pattern on one goroutine at a time.
type Matcher struct {
	pattern  *Pattern
	required []*engine
	excluded *engine // or nil
	driver   *engine // the one of required that proposes lines, or nil
}

// A Hit is a selected line.
type Hit struct {
	Start, End           int // the line's text, without its terminator
	Next                 int // where the next line starts
	MatchStart, MatchEnd int // about where the first match lies, within the text
}

// Matcher returns a Matcher, reusing a released one if it can.
func (p *Pattern) Matcher() *Matcher {
	if m, ok := p.matchers.Get().(*Matcher); ok {
		return m
	}
	// With many expressions, each DFA gets less.
	const fullCaches = 4
	return p.newMatcher(min(defaultCacheBytes, fullCaches*defaultCacheBytes/(len(p.required)+1)))
}

func (p *Pattern) newMatcher(cacheBytes int) *Matcher {
	m := &Matcher{pattern: p}
	for _, e := range p.required {
		g := newEngine(e, cacheBytes)
		m.required = append(m.required, g)
		if m.driver == nil || g.filter != nil && (m.driver.filter == nil || g.filter.cost() < m.driver.filter.cost()) {
			m.driver = g
		}
	}
	if p.excluded != nil {
		m.excluded = newEngine(p.excluded, cacheBytes)
	}
	return m
}

// Release gives the Matcher back to its Pattern. It must not be used afterwards.
func (m *Matcher) Release() { m.pattern.matchers.Put(m) }

// Find returns the first selected line at or after from, which is the start of a line.
// buf holds whole lines, the last perhaps unterminated. Find may also return false because
// ctx has ended, so callers check ctx.Err.
func (m *Matcher) Find(ctx context.Context, buf []byte, from int) (Hit, bool) {
	for from < len(buf) {
		var at span
		if m.driver != nil {
			var s state
			s, at = m.driver.find(ctx, buf[from:])
			if s != matched {
				break
			}
		}
		pos := from + at.end
		start, next := from+scan.LastNewline(buf[from:pos])+1, scan.NextLine(buf, pos)
		at = span{from + at.start - start, pos - start}
		selected, stopped := m.confirm(ctx, buf[start:next], &at)
		if stopped {
			break
		}
		if selected {
			return Hit{start, start + textLen(buf[start:next]), next, start + max(at.start, 0), start + at.end}, true
		}
		from = next
	}
	return Hit{}, false
}

// textLen returns the length of a line without its terminator.
func textLen(line []byte) int {
	n := len(line)
	if line[n-1] == '\n' {
		n--
		if n > 0 && line[n-1] == '\r' {
			n--
		}
	}
	return n
}

// confirm applies the other expressions to a line that the driver proposed, and moves at to
// the match of the first expression.
func (m *Matcher) confirm(ctx context.Context, line []byte, at *span) (selected, stopped bool) {
	for i, g := range m.required {
		if g == m.driver {
			continue
		}
		s, found := g.find(ctx, line)
		if s != matched {
			return false, s == cancelled
		}
		if i == 0 {
			*at = found
		}
	}
	if m.excluded == nil {
		return true, false
	}
	s, _ := m.excluded.find(ctx, line)
	return s != matched, s == cancelled
}

// Count returns the number of selected lines in buf. It may stop short if ctx ends.
func (m *Matcher) Count(ctx context.Context, buf []byte) int {
	n := 0
	switch {
	case m.excluded != nil || len(m.required) > 1:
		for hit, ok := m.Find(ctx, buf, 0); ok; hit, ok = m.Find(ctx, buf, hit.Next) {
			n++
		}
	case m.driver == nil:
		n = scan.CountNewlines(buf)
		if len(buf) > 0 && buf[len(buf)-1] != '\n' {
			n++
		}
	default:
		n = m.driver.count(ctx, buf)
	}
	return n
}
