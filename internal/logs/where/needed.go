package where

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/logs/plain"
)

// A condition can be ruled out without reading fields only by text that every entry which meets it
// must hold. That is a run of ASCII letters, digits and . - _ : @ from the value of =, or from a
// literal part of ~. Other characters have too many spellings (a slash may be stored as \/, and a
// quote as \" or ""). Comparisons, negations and the fields that are computed need no text at all.

// Shorter runs occur in nearly every entry, and looking for them would only add work.
const shortestRun, longestRun = 3, 64

// Needed returns the longest such run of any condition, or "". In any letter case, expr matches the
// stored or the plain text of every entry that the Filter admits.
func (f *Filter) Needed() (run, expr string) {
	for i := range f.Conditions {
		for _, other := range f.Conditions[i].neededRuns() {
			if len(other) > len(run) {
				run = other
			}
		}
	}
	if len(run) < shortestRun {
		return "", ""
	}
	run = run[:min(len(run), longestRun)]
	return run, regexp.QuoteMeta(run) + "|" + escapesOf(run)
}

func (c *Condition) neededRuns() (runs []string) {
	var literals []string
	switch {
	case isComputed(c.Name):
	case c.Operator == Equal:
		literals = []string{c.Value}
	case c.Operator == Match:
		tree, _ := syntax.Parse(c.Value, syntax.Perl) // it has been compiled
		literals = appendLiterals(nil, tree)
	}
	for _, literal := range literals {
		runs = append(runs, strings.FieldsFunc(literal, func(r rune) bool { return !plain.IsBare(r) })...)
	}
	return runs
}

// appendLiterals appends texts that every match of the tree holds.
func appendLiterals(literals []string, tree *syntax.Regexp) []string {
	switch {
	case tree.Op == syntax.OpLiteral:
		return append(literals, string(tree.Rune))
	case tree.Op == syntax.OpConcat, tree.Op == syntax.OpCapture, tree.Op == syntax.OpPlus, tree.Op == syntax.OpRepeat && tree.Min > 0:
		for _, sub := range tree.Sub {
			literals = appendLiterals(literals, sub)
		}
	}
	return literals
}

// escapesOf matches a JSON escape of any character of the run, in any case. A field's value has
// those decoded, while plain text leaves them in place.
func escapesOf(run string) string {
	var codes []string
	for _, c := range strings.ToLower(run) + strings.ToUpper(run) {
		codes = append(codes, fmt.Sprintf("%04x", c))
		switch c {
		case 'k':
			codes = append(codes, "212a") // the Kelvin sign
		case 's':
			codes = append(codes, "017f") // the long s
		}
	}
	slices.Sort(codes)
	return `\\u(?:` + strings.Join(slices.Compact(codes), "|") + ")"
}
