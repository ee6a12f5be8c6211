// Package terms matches the terms of a query against lines and entries, both as they are stored and
// as plain text. A term holds if it matches either.
//
// Decoding every line would cost several scans. But a run of ASCII letters and digits is the same in
// both texts, so only the lines that hold the query's anchor, such a run that every match has, and
// that may differ from their plain text are decoded. Split lines are always joined.
package terms

import (
	"context"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/query/match"
)

// A Set is the compiled terms of a query. It is safe for concurrent use.
type Set struct {
	pattern *match.Pattern
	spec    match.Spec
	plain   bool
	// decodes is false if a term can match plain text only where it matches the stored text too.
	decodes bool

	// These are compiled when first needed, which most searches never do.
	anchorRuns func() []string
	anchor     func() *match.Pattern // matches any of those; nil if there is none
	parts      func() parts
	// unanchored is about how many lines, or their worth in text, have been dealt with without the anchor.
	unanchored atomic.Int64
}

// parts are the terms one by one.
type parts struct {
	required []*match.Pattern // Terms as one, then each of Also
	excluded *match.Pattern   // Without as one, or nil
}

// Compile checks the terms. Without plain, they match only the stored text.
func Compile(spec match.Spec, plain bool) (*Set, error) {
	pattern, err := match.Compile(spec)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(spec.Terms, spec.Also, spec.Without)
	s := &Set{pattern: pattern, spec: spec, plain: plain && len(all) > 0}
	s.decodes = s.plain && (spec.WholeWord || slices.ContainsFunc(all, func(term string) bool { return longestRun([]rune(term)) != term }))
	s.anchorRuns, s.anchor, s.parts = sync.OnceValue(s.findAnchorRuns), sync.OnceValue(s.compileAnchor), sync.OnceValue(s.compileParts)
	return s, nil
}

// Pattern returns what selects lines by their stored text alone.
func (s *Set) Pattern() *match.Pattern { return s.pattern }

// Plain reports whether there are terms, and they match plain text too.
func (s *Set) Plain() bool { return s.plain }

// Each returns a Set for each term that has to match, Terms counting as one, and a Set that matches
// where any of Without does, or nil.
func (s *Set) Each() (required []*Set, excluded *Set) {
	part := func(terms []string) *Set {
		spec := s.spec
		spec.Terms, spec.Also, spec.Without = terms, nil, nil
		set, _ := Compile(spec, s.plain) // it is a part of what has been compiled
		return set
	}
	if len(s.spec.Also)+len(s.spec.Without) == 0 && len(s.spec.Terms) > 0 {
		return []*Set{s}, nil
	}
	if len(s.spec.Terms) > 0 {
		required = append(required, part(s.spec.Terms))
	}
	for term := range slices.Chunk(s.spec.Also, 1) {
		required = append(required, part(term))
	}
	if len(s.spec.Without) > 0 {
		excluded = part(s.spec.Without)
	}
	return required, excluded
}

func (s *Set) compileParts() (p parts) {
	required, excluded := s.Each()
	for _, set := range required {
		p.required = append(p.required, set.pattern)
	}
	if excluded != nil {
		p.excluded = excluded.pattern
	}
	return p
}

func (s *Set) findAnchorRuns() (best []string) {
	for _, tree := range s.pattern.Required() {
		best = better(best, anchorsOf(tree))
	}
	return best
}

func (s *Set) compileAnchor() *match.Pattern {
	const shortest = 2
	best := s.anchorRuns()
	if shortestOf(best) < shortest {
		return nil
	}
	anchor, err := match.Compile(match.Spec{Terms: best, CaseSensitive: s.spec.CaseSensitive && !s.spec.Regex})
	if err != nil { // there are too many
		return nil
	}
	return anchor
}

// anchorsOf returns runs of letters and digits, one of which is in every match of tree, or nil.
func anchorsOf(tree *syntax.Regexp) (runs []string) {
	switch tree.Op {
	case syntax.OpLiteral:
		if run := longestRun(tree.Rune); run != "" {
			return []string{run}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range tree.Sub {
			runs = better(runs, anchorsOf(sub))
		}
	case syntax.OpAlternate:
		for _, sub := range tree.Sub {
			more := anchorsOf(sub)
			if more == nil {
				return nil
			}
			runs = append(runs, more...)
		}
	}
	return runs
}

func better(a, b []string) []string {
	if shortestOf(b) > shortestOf(a) {
		return b
	}
	return a
}

func shortestOf(runs []string) int {
	if len(runs) == 0 {
		return 0
	}
	return len(slices.MinFunc(runs, func(a, b string) int { return len(a) - len(b) }))
}

func longestRun(text []rune) string {
	var best []rune
	for start, i := 0, 0; i < len(text); i++ {
		if r := text[i]; r < '0' || r > 'z' || r > '9' && r < 'A' || r > 'Z' && r < 'a' {
			start = i + 1
		} else if i+1-start > len(best) {
			best = text[start : i+1]
		}
	}
	return string(best)
}

// A Matcher applies a Set to one text. It belongs to one goroutine, and should be released.
type Matcher struct {
	set  *Set
	text Text

	stored, anchor, excluded *match.Matcher
	required                 []*match.Matcher
	hasParts                 bool

	decoded []byte
	split   entry.SplitLine
}

var matchers = sync.Pool{New: func() any { return new(Matcher) }}

// Matcher returns a Matcher for the lines of text.
func (s *Set) Matcher(text Text) *Matcher {
	m := matchers.Get().(*Matcher)
	m.set, m.text, m.stored = s, text, s.pattern.Matcher()
	return m
}

// Release recycles the Matcher.
func (m *Matcher) Release() {
	for _, one := range append(m.required, m.stored, m.anchor, m.excluded) {
		if one != nil {
			one.Release()
		}
	}
	const pooledBytes = 1 << 20
	if cap(m.decoded)+cap(m.split.Stored) <= pooledBytes {
		*m = Matcher{required: m.required[:0], decoded: m.decoded, split: m.split}
		matchers.Put(m)
	}
}

// anchorPays reports whether so much has been done without the anchor that compiling it is the
// cheaper way on. A lookup in one block never gets there.
func (s *Set) anchorPays(work int) bool {
	const linesPerCompile = 16
	return s.unanchored.Load() > linesPerCompile || s.unanchored.Add(int64(work)) > linesPerCompile
}

// anchorMatcher returns nil if the query has no anchor.
func (m *Matcher) anchorMatcher() *match.Matcher {
	if m.anchor == nil && m.set.anchor() != nil {
		m.anchor = m.set.anchor().Matcher()
	}
	return m.anchor
}

// holds reports whether each required term is found, and no excluded one.
func (m *Matcher) holds(found func(term *match.Matcher) bool) bool {
	if !m.hasParts {
		p := m.set.parts()
		for _, pattern := range p.required {
			m.required = append(m.required, pattern.Matcher())
		}
		if p.excluded != nil {
			m.excluded = p.excluded.Matcher()
		}
		m.hasParts = true
	}
	for _, term := range m.required {
		if !found(term) {
			return false
		}
	}
	return m.excluded == nil || !found(m.excluded)
}

func matches(ctx context.Context, term *match.Matcher, text []byte) bool {
	_, ok := term.Find(ctx, text, 0)
	return ok
}

// Entry reports whether the terms hold in an entry, each on any of its lines.
func (m *Matcher) Entry(ctx context.Context, e *entry.Entry) (ok bool, err error) {
	stored := e.Text()
	var plain []byte
	ok = m.holds(func(term *match.Matcher) bool {
		if matches(ctx, term, stored) {
			return true
		}
		if m.set.plain && plain == nil && e.MayDiffer() {
			plain = e.Plain()
		}
		if plain != nil && matches(ctx, term, plain) {
			return true
		}
		if len(stored) < entry.MaxLineBytes/2 {
			return false
		}
		for line := range e.EachLine() {
			if line.Clipped() && m.inLongLine(ctx, term, line.Start, line.End, &err) {
				return true
			}
		}
		return false
	})
	return ok, err
}
