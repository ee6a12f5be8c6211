// Package where reads named fields of log entries, and tests conditions on them.
//
// A field is one that the entry stores (package field), a group of a call's extract regexp, or
// one that is computed for every entry, such as @level. A Filter is safe for concurrent use, and
// gives each goroutine a Reader.
package where

import (
	"slices"
	"strings"
	"sync"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

// The fields that are computed for every entry.
const (
	File     = "@file"
	Time     = "@time"
	Level    = "@level"
	Message  = "@message"
	Template = "@template"
)

// Computed lists them.
var Computed = []string{File, Time, Level, Message, Template}

func isComputed(name string) bool { return slices.Contains(Computed, name) }

// A Spec says which entries to admit, and what to read of them.
type Spec struct {
	Where []string // conditions that must all hold
	// Extract is a regular expression whose named groups are fields. They hide stored ones.
	Extract string
	// CaseSensitive applies to Where. Extract minds case unless it says (?i).
	CaseSensitive bool
	// Fields are those that Reader.Values returns.
	Fields []string
}

// A Filter is a compiled Spec.
type Filter struct {
	Conditions []Condition

	extract *pattern
	// names has Spec.Fields, and then the other fields of the conditions.
	names       []string
	wanted      int   // how many are Spec.Fields
	ofCondition []int // for each condition, its field in names
	readers     sync.Pool
}

// Compile checks a Spec.
func Compile(spec Spec) (*Filter, error) {
	if n := max(len(spec.Where), len(spec.Fields)); n > limits.Terms {
		return nil, fault.New(fault.TooLarge, "%d conditions or fields exceed the limit of %d; give fewer", n, limits.Terms)
	}
	f := &Filter{names: slices.Clone(spec.Fields), wanted: len(spec.Fields)}
	if err := f.compileExtract(spec.Extract); err != nil {
		return nil, err
	}
	for _, text := range spec.Where {
		c, err := ParseCondition(text, spec.CaseSensitive)
		if err != nil {
			return nil, err
		}
		f.Conditions = append(f.Conditions, c)
		if !slices.Contains(f.names, c.Name) {
			f.names = append(f.names, c.Name)
		}
	}
	// Stored fields are read anyway. The others cost more, and are read only if those conditions hold.
	slices.SortStableFunc(f.Conditions, func(a, b Condition) int { return f.cost(a.Name) - f.cost(b.Name) })
	for _, c := range f.Conditions {
		f.ofCondition = append(f.ofCondition, slices.Index(f.names, c.Name))
	}
	return f, nil
}

func (f *Filter) compileExtract(expr string) (err error) {
	const example = `took (?P<took>\d+)ms`
	switch {
	case expr == "":
		return nil
	case len(expr) > limits.QueryBytes:
		return fault.New(fault.TooLarge, "an extract of %d bytes exceeds the limit of %d; shorten it", len(expr), limits.QueryBytes)
	}
	f.extract, err = compilePattern(expr, true, "extract", expr, example)
	if err == nil && strings.Join(f.extract.SubexpNames(), "") == "" {
		return fault.New(fault.Regex, "extract %.60q has no named group, so it makes no field; name one, as in %s", expr, example)
	}
	return err
}

func (f *Filter) cost(name string) int {
	switch {
	case f.IsExtracted(name):
		return 2
	case isComputed(name):
		return 1
	}
	return 0
}

// Extracted returns the names of the groups of Spec.Extract, which must be set.
func (f *Filter) Extracted() []string {
	return slices.DeleteFunc(slices.Clone(f.extract.SubexpNames()), func(name string) bool { return name == "" })
}

// IsExtracted reports whether the field is a group of Spec.Extract.
func (f *Filter) IsExtracted(name string) bool {
	return f.extract != nil && f.extract.SubexpIndex(name) >= 0
}
