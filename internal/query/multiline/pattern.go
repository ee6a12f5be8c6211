// Package multiline finds the matches of a regexp that may span lines.
//
// The fast matcher and the index see one line at a time, so a search goes in two steps. What a
// match must hold before its first line break becomes an ordinary pattern, which finds the lines
// where one may start. Go's regexp package then reads on from each of those lines. It sees \r\n as \n.
package multiline

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

// A Spec says what to find. Any one of Terms must match.
type Spec struct {
	Terms                           []string
	Regex, CaseSensitive, WholeWord bool
}

// A Pattern is a compiled Spec. It is safe for concurrent use.
type Pattern struct {
	// FirstLine is a one-line regexp that matches each line in which a match starts.
	FirstLine string
	// SomeLine, unless it is "", is one that matches some later line of each match.
	SomeLine string

	whole *regexp.Regexp
	// In these, group 1 is the match. All but the first begin with the character before the
	// search's start, which ^ and \b need.
	inFirstLine, inLine, anywhere *regexp.Regexp
}

// Compile returns nil if no match could hold a line break, so that an ordinary search will do.
func Compile(spec Spec) (*Pattern, error) {
	source, err := spec.source()
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, fault.New(fault.Regex, "%v; use Go's RE2 syntax (no look-around or backreferences)", err)
	}
	if !mayBreak(tree) {
		return nil, nil
	}
	p := &Pattern{FirstLine: firstLine(tree).String(), SomeLine: longestLaterRun(tree)}
	for re, lead := range map[**regexp.Regexp]string{&p.whole: "", &p.inFirstLine: `\A[^\n]*?`, &p.inLine: `\A(?s:.)[^\n]*?`, &p.anywhere: `\A(?s:..*?)`} {
		*re, err = regexp.Compile(lead + "(" + source + ")")
		if err != nil {
			return nil, fault.New(fault.TooLarge, "%v; simplify it", err)
		}
	}
	return p, nil
}

func (s Spec) source() (string, error) {
	terms := slices.Clone(s.Terms)
	for i, term := range terms {
		if len(term) > limits.QueryBytes {
			return "", fault.New(fault.TooLarge, "a query of %d bytes exceeds the limit of %d; search for a part of it", len(term), limits.QueryBytes)
		}
		if !s.Regex {
			term = regexp.QuoteMeta(strings.ReplaceAll(term, "\r\n", "\n"))
		} else if _, err := syntax.Parse(term, syntax.Perl); err != nil { // the parentheses below could balance it
			return "", fault.New(fault.Regex, "%v; use Go's RE2 syntax (no look-around or backreferences)", err)
		}
		terms[i] = "(?:" + term + ")"
	}
	source, flags := strings.Join(terms, "|"), "(?m:"
	if s.WholeWord {
		source = `\b(?:` + source + `)\b`
	}
	if !s.CaseSensitive {
		flags = "(?mi:"
	}
	return flags + source + ")", nil
}

// Spans returns the ranges of the matches in the text of a Span, which lacks its last line break.
func (p *Pattern) Spans(text []byte) (spans [][2]int) {
	for _, m := range p.whole.FindAllIndex(append(slices.Clip(text), '\n'), -1) {
		if end := min(m[1], len(text)); m[0] < end {
			spans = append(spans, [2]int{m[0], end})
		}
	}
	return spans
}

// mayBreak reports whether a match of the tree can hold a line break.
func mayBreak(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpLiteral:
		return slices.Contains(tree.Rune, '\n')
	case syntax.OpCharClass:
		for i := 0; i < len(tree.Rune); i += 2 {
			if tree.Rune[i] <= '\n' && '\n' <= tree.Rune[i+1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(tree.Sub, mayBreak)
}

// firstLine returns a tree that matches a beginning of each match of tree, within one line.
func firstLine(tree *syntax.Regexp) *syntax.Regexp {
	if !mayBreak(tree) {
		return tree
	}
	switch {
	case tree.Op == syntax.OpLiteral && tree.Rune[0] != '\n':
		return &syntax.Regexp{Op: syntax.OpLiteral, Flags: tree.Flags, Rune: tree.Rune[:slices.Index(tree.Rune, '\n')]}
	case tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus || tree.Op == syntax.OpRepeat && tree.Min > 0:
		return firstLine(tree.Sub[0])
	case tree.Op == syntax.OpConcat:
		i := slices.IndexFunc(tree.Sub, mayBreak)
		return &syntax.Regexp{Op: syntax.OpConcat, Sub: append(slices.Clone(tree.Sub[:i]), firstLine(tree.Sub[i]))}
	case tree.Op == syntax.OpAlternate:
		branches := make([]*syntax.Regexp, len(tree.Sub))
		for i, branch := range tree.Sub {
			branches[i] = firstLine(branch)
		}
		return &syntax.Regexp{Op: syntax.OpAlternate, Sub: branches}
	}
	return &syntax.Regexp{Op: syntax.OpEmptyMatch}
}

// longestLaterRun returns, as a regexp, the longest literal text without a line break that each
// match holds. It returns "" if that is too short to rule out a file, or the first line has it.
func longestLaterRun(tree *syntax.Regexp) string {
	const useful = 3
	best, broken := new(syntax.Regexp), false
	var visit func(*syntax.Regexp)
	visit = func(t *syntax.Regexp) {
		switch t.Op {
		case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
			for _, sub := range t.Sub {
				visit(sub)
			}
		case syntax.OpLiteral:
			for i, run := range strings.Split(string(t.Rune), "\n") {
				if runes := []rune(run); (broken || i > 0) && len(runes) > len(best.Rune) {
					best = &syntax.Regexp{Op: syntax.OpLiteral, Flags: t.Flags, Rune: runes}
				}
			}
		}
		broken = broken || mayBreak(t)
	}
	visit(tree)
	if len(best.Rune) < useful || slices.Contains(best.Rune, '\r') {
		return ""
	}
	return best.String()
}
