package match

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

// maxInstructions bounds the programs of one Spec together. Building a DFA state may visit
// every instruction, so this bounds the work a byte of text can cause, as well as memory.
const maxInstructions = 1 << 17

// A parser turns the terms of one Spec into trees.
type parser struct {
	regex, caseSensitive bool
	instructions         int
}

// anyOf returns a simplified tree that matches where one of the terms does.
func (p *parser) anyOf(terms []string) (*syntax.Regexp, error) {
	var trees []*syntax.Regexp
	for _, term := range terms {
		spellings, err := p.parse(term)
		if err != nil {
			return nil, err
		}
		for _, tree := range spellings {
			p.instructions += instructionsOf(tree)
			if p.instructions > maxInstructions {
				return nil, fault.New(fault.TooLarge,
					"the query expands to more than %d steps; use smaller repeat counts, or fewer or shorter terms", maxInstructions)
			}
			trees = append(trees, tree.Simplify())
		}
	}
	if len(trees) == 1 {
		return trees[0], nil
	}
	return &syntax.Regexp{Op: syntax.OpAlternate, Sub: trees}, nil
}

func (p *parser) parse(term string) ([]*syntax.Regexp, error) {
	switch {
	case len(term) > limits.QueryBytes:
		return nil, fault.New(fault.TooLarge, "a query of %d bytes exceeds the limit of %d; search for a part of it", len(term), limits.QueryBytes)
	case p.regex:
		tree, err := p.parseRegexp(term)
		return []*syntax.Regexp{tree}, err
	case term == "":
		return nil, fault.New(fault.Range, "query must not be empty; give the text to search for")
	case strings.Contains(term, "\n"):
		return nil, fault.New(fault.Argument, "the query holds a line break, but a pattern sees one line at a time; search for one of its lines")
	case !utf8.ValidString(term):
		return nil, fault.New(fault.Argument, `the query is not valid UTF-8; write it in UTF-8, or match invalid bytes with the regular expression \x{FFFD}`)
	}
	var trees []*syntax.Regexp
	spellings := []string{term, norm.NFC.String(term), norm.NFD.String(term)}
	for i, spelling := range spellings {
		if !slices.Contains(spellings[:i], spelling) {
			trees = append(trees, p.literal(spelling))
		}
	}
	return trees, nil
}

func (p *parser) parseRegexp(term string) (*syntax.Regexp, error) {
	flags := syntax.Perl
	if !p.caseSensitive {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(term, flags)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		if problem.Code == syntax.ErrLarge || problem.Code == syntax.ErrNestingDepth {
			return nil, fault.New(fault.TooLarge, "invalid regular expression: %s; simplify it", problem.Code)
		}
		return nil, fault.New(fault.Regex,
			"invalid regular expression: %s: %#.80q; use Go's RE2 syntax (no look-around or backreferences), or search for it as literal text",
			problem.Code, problem.Expr)
	}
	if err == nil && needsLineBreak(tree) {
		return nil, fault.New(fault.Argument,
			`the regular expression needs a line break, but a pattern sees one line at a time; search for one of the lines, write $ for a line's end or \\n for a backslash and an n, or set multiline`)
	}
	return tree, err
}

// literal builds the tree that the regexp parser would, which spells a folded rune as the
// least of its cases.
func (p *parser) literal(text string) *syntax.Regexp {
	tree := &syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune(text)}
	if !p.caseSensitive {
		tree.Flags = syntax.FoldCase
		for i, r := range tree.Rune {
			tree.Rune[i] = leastCase(r, tree.Flags)
		}
	}
	return tree
}

func leastCase(r rune, flags syntax.Flags) rune {
	var space [4]rune
	return slices.Min(appendCases(space[:0], r, flags))
}

// appendCases appends the runes that r stands for in a literal with these flags.
func appendCases(runes []rune, r rune, flags syntax.Flags) []rune {
	runes = append(runes, r)
	if flags&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			runes = append(runes, other)
		}
	}
	return runes
}

// instructionsOf estimates the size of a tree's program without expanding its repeats.
func instructionsOf(tree *syntax.Regexp) int {
	n := 1
	if tree.Op == syntax.OpLiteral {
		n = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		n += instructionsOf(sub)
	}
	if tree.Op == syntax.OpRepeat {
		n *= max(tree.Min, tree.Max, 1)
	}
	return min(n, maxInstructions+1)
}
