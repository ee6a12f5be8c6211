// Package oracle is test support: the plainest possible statement of which lines a query
// selects, and random texts and queries to compare the real matcher with it on.
package oracle

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// A Query has the fields of match.Spec, and converts to it.
type Query struct {
	Terms   []string
	Also    []string
	Without []string

	Regex, CaseSensitive, WholeWord bool
}

// notWord matches a rune that is no Unicode word character. Of Other_Alphabetic, all but
// the enclosed letters are marks.
const notWord = `[^\pL\pM\p{Nd}\p{Nl}\p{Pc}\x{200C}\x{200D}\x{24B6}-\x{24E9}\x{1F130}-\x{1F149}\x{1F150}-\x{1F169}\x{1F170}-\x{1F189}]`

// Compile returns a function that reports whether q selects a line, given the line's text.
// It panics if a regular expression is invalid.
func Compile(q Query) func(line []byte) bool {
	terms, also, without := q.compileAll(q.Terms), q.compileAll(q.Also), q.compileAll(q.Without)
	return func(line []byte) bool {
		matches := func(re *regexp.Regexp) bool { return re.Match(line) }
		fails := func(re *regexp.Regexp) bool { return !re.Match(line) }
		return (len(terms) == 0 || slices.ContainsFunc(terms, matches)) &&
			!slices.ContainsFunc(also, fails) && !slices.ContainsFunc(without, matches)
	}
}

func (q Query) compileAll(terms []string) []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, term := range terms {
		if !q.Regex {
			term = regexp.QuoteMeta(term) + "|" + regexp.QuoteMeta(norm.NFC.String(term)) + "|" + regexp.QuoteMeta(norm.NFD.String(term))
		}
		if !q.CaseSensitive {
			term = "(?i)" + term
		}
		if q.WholeWord {
			term = fmt.Sprintf("(?:^|%s)(%s)(?:%[1]s|$)", notWord, term)
		}
		compiled = append(compiled, regexp.MustCompile(term))
	}
	return compiled
}

// A Line is one line of a text.
type Line struct {
	Number      int    // from 1
	Start, Next int    // offsets of this line and the next
	Text        []byte // without "\n" or "\r\n"
}

// Lines splits a text into its lines.
func Lines(text []byte) []Line {
	var lines []Line
	start := 0
	for raw := range bytes.Lines(text) {
		body, terminated := bytes.CutSuffix(raw, []byte("\n"))
		if terminated {
			body = bytes.TrimSuffix(body, []byte("\r"))
		}
		lines = append(lines, Line{len(lines) + 1, start, start + len(raw), body})
		start += len(raw)
	}
	return lines
}

// Select returns the lines of text that q selects.
func Select(q Query, text []byte) []Line {
	selects := Compile(q)
	return slices.DeleteFunc(Lines(text), func(l Line) bool { return !selects(l.Text) })
}
