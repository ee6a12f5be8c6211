// Package match finds the lines that a query selects.
//
// Every query, literal or not, becomes a regexp tree. From the tree comes a factor, a few
// byte sequences one of which every match holds; a vector kernel skips to those, and a lazy
// DFA decides the rest. A Pattern is safe for concurrent use; each goroutine takes its own Matcher.
package match

import (
	"regexp/syntax"
	"slices"
	"sync"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

// A Spec says which lines to select. Its flags apply to all three lists.
type Spec struct {
	Terms   []string // any one must match; with none, every line does
	Also    []string // each must match
	Without []string // none may match

	Regex, CaseSensitive, WholeWord bool
}

// A Pattern is a compiled Spec.
type Pattern struct {
	spec     Spec
	required []*expression // Terms as one, then each of Also
	excluded *expression   // Without as one, or nil
	matchers sync.Pool
}

// An expression is one regexp tree with all that matchers share about it.
type expression struct {
	tree      *syntax.Regexp
	shortest  int                  // no match has fewer bytes
	filter    *filter              // nil if the tree has no factor
	program   func() *program      // built on first use: most literals never need it
	locator   func() *locator      // likewise
	stretches func() []*expression // likewise
}

// Compile checks a Spec and prepares it for matching.
func Compile(spec Spec) (*Pattern, error) {
	for _, terms := range [][]string{spec.Terms, spec.Also, spec.Without} {
		if len(terms) > limits.Terms {
			return nil, fault.New(fault.TooLarge, "%d search terms exceed the limit of %d; split the search", len(terms), limits.Terms)
		}
	}
	groups := slices.Collect(slices.Chunk(spec.Also, 1))
	if len(spec.Terms) > 0 {
		groups = slices.Insert(groups, 0, spec.Terms)
	}
	p := &Pattern{spec: spec}
	terms := parser{regex: spec.Regex, caseSensitive: spec.CaseSensitive}
	for _, group := range groups {
		tree, err := terms.anyOf(group)
		if err != nil {
			return nil, err
		}
		p.required = append(p.required, newExpression(tree, spec.WholeWord))
	}
	if len(spec.Without) > 0 {
		tree, err := terms.anyOf(spec.Without)
		if err != nil {
			return nil, err
		}
		p.excluded = newExpression(tree, spec.WholeWord)
	}
	return p, nil
}

func newExpression(tree *syntax.Regexp, wholeWord bool) *expression {
	core := tree
	if !wholeWord {
		core = trimmed(tree)
	}
	return &expression{
		tree:      tree,
		shortest:  widthOf(core).least,
		filter:    newFilter(core, wholeWord),
		program:   sync.OnceValue(func() *program { return newProgram(core, wholeWord) }),
		locator:   sync.OnceValue(func() *locator { return newLocator(tree, wholeWord) }),
		stretches: sync.OnceValue(func() []*expression { return stretchesOf(core) }),
	}
}

// Required returns simplified trees that each match every selected line: Terms as one tree,
// then each of Also. They ignore WholeWord, and must not be changed.
func (p *Pattern) Required() []*syntax.Regexp {
	trees := make([]*syntax.Regexp, len(p.required))
	for i, e := range p.required {
		trees[i] = e.tree
	}
	return trees
}
