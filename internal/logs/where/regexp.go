package where

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"

	"github.com/rapidread/rapidread/internal/base/fault"
)

const (
	// maxInstructions bounds the work that one byte of text can cause.
	maxInstructions = 1 << 13
	// stepsUnwatched is the most work that is done without a look at the context: about 0.1 s.
	stepsUnwatched = 1 << 23
)

// A pattern is a regexp that gives up, and then matches nothing, when its context ends. Package
// match is no use here: it sees one line at a time, and has no groups.
type pattern struct {
	*regexp.Regexp
	instructions int
}

// compilePattern explains a failure by the argument's kind, its text and a right example.
func compilePattern(expr string, caseSensitive bool, kind, text, example string) (*pattern, error) {
	tree, err := syntax.Parse(expr, syntax.Perl)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fault.New(fault.Regex, "%s %.60q has an invalid regular expression: %s: %#.60q; "+
			"use Go's RE2 syntax (no look-around or backreferences), as in %s", kind, text, problem.Code, problem.Expr, example)
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxInstructions {
		return nil, fault.New(fault.TooLarge, "%s %.60q expands to more than %d steps; use smaller repeat counts", kind, text, maxInstructions)
	}
	if !caseSensitive {
		expr = "(?i)" + expr
	}
	compiled, err := regexp.Compile(expr)
	return &pattern{compiled, len(program.Inst)}, err
}

// Tree returns the regexp of a ~ or !~ condition as it is run, so ignoring case where that does.
func (c *Condition) Tree() *syntax.Regexp {
	tree, _ := syntax.Parse(c.regexp.String(), syntax.Perl) // it has been compiled
	return tree
}

func (p *pattern) matches(ctx context.Context, text []byte) bool {
	if len(text) > stepsUnwatched/p.instructions {
		return p.MatchReader(&watchedText{ctx, bytes.NewReader(text)})
	}
	return ctx.Err() == nil && p.Match(text)
}

// groups returns where each group of the first match lies, or nil.
func (p *pattern) groups(ctx context.Context, text []byte) []int {
	switch {
	case ctx.Err() != nil:
		return nil
	case len(text) > stepsUnwatched/p.instructions:
		return p.FindReaderSubmatchIndex(&watchedText{ctx, bytes.NewReader(text)})
	}
	return p.FindSubmatchIndex(text)
}

// A watchedText ends early if its context does.
type watchedText struct {
	ctx  context.Context
	text *bytes.Reader
}

func (w *watchedText) ReadRune() (r rune, size int, err error) {
	if w.ctx.Err() != nil {
		return 0, 0, io.EOF
	}
	return w.text.ReadRune()
}
