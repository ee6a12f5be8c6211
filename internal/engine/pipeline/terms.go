package pipeline

import (
	"cmp"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/terms"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/query/plan"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// conditions are the compiled parts of a query that select lines and entries.
type conditions struct {
	terms *terms.Set // all of them
	// lineTerms have to hold on a line, outside entry scope.
	lineTerms *terms.Set
	// leadingTerms are the first that an entry has to hold, or nil. They alone can rule out a block,
	// since the others may lie in the next.
	leadingTerms *terms.Set
	fileTerms    []fileTerm
	spanTerms    []fileTerm // have to hold in the lines of a multiline match

	level     logs.Level
	overrides entry.Overrides
}

// A fileTerm is one that a file has to hold on some line or, if it is excluded, on none.
type fileTerm struct {
	set      *terms.Set
	filter   *segment.Filter
	excluded bool
}

func (q *Query) compileConditions() (err error) {
	q.level, err = logs.ParseLevel(q.Level)
	if err != nil {
		return err
	}
	q.overrides = entry.Overrides{TimeField: q.TimeField, LevelField: q.LevelField, TimeFormat: q.TimeFormat}
	if err := q.overrides.Check(); err != nil {
		return err
	}
	if err := q.compileWhere(); err != nil {
		return err
	}
	spec := match.Spec{
		Terms: q.Terms, Also: q.Also, Without: q.Without,
		Regex: q.Regex, CaseSensitive: q.CaseSensitive, WholeWord: q.WholeWord,
	}
	if q.Multiline && len(q.Terms) > 0 {
		if err := q.compileSpans(spec); err != nil || q.Spans != nil {
			return err
		}
	}
	q.terms, err = terms.Compile(spec, q.Plain)
	if err != nil {
		return err
	}
	q.lineTerms = q.terms
	pruning := q.terms
	switch q.scope() {
	case api.ScopeLine:
	case api.ScopeEntry:
		if required, _ := q.terms.Each(); len(required) > 0 {
			q.leadingTerms = required[0]
		}
		q.leadWithWhere()
		pruning = cmp.Or(q.leadingTerms, pruning)
	case api.ScopeFile:
		err = q.compileFileTerms(spec)
		pruning = q.lineTerms
	default:
		err = fault.New(fault.Argument, "scope is %.40q; use line, entry or file", q.Scope)
	}
	if err != nil {
		return err
	}
	q.Pattern = q.lineTerms.Pattern()
	if q.blocks == nil {
		q.blocks = q.filterOf(pruning)
	}
	return nil
}

func (q *Query) compileFileTerms(spec match.Spec) (err error) {
	if q.Pipe != nil && len(q.Also)+len(q.Without) > 0 {
		return fault.New(fault.Argument, "a pipe can be read only once, so it cannot be judged as a whole file; save it, or use another scope")
	}
	required, excluded := q.terms.Each()
	for _, set := range required[min(len(q.Terms), 1):] {
		q.fileTerms = append(q.fileTerms, fileTerm{set: set, filter: q.filterOf(set)})
	}
	if excluded != nil {
		q.fileTerms = append(q.fileTerms, fileTerm{set: excluded, filter: q.filterOf(excluded), excluded: true})
	}
	spec.Also, spec.Without = nil, nil
	q.lineTerms, err = terms.Compile(spec, q.Plain)
	return err
}

// filterOf returns what rules out the blocks in which no line holds the terms.
func (q *Query) filterOf(set *terms.Set) *segment.Filter {
	makePlan := func() *plan.Node { return q.plan(set.Pattern()) }
	if set.Plain() {
		return segment.NewPlainFilter(makePlan)
	}
	return segment.NewFilter(makePlan)
}

func (q *Query) scope() api.Scope {
	if q.Scope == "" && q.filtersEntries() {
		return api.ScopeEntry
	}
	return cmp.Or(q.Scope, api.ScopeLine)
}

// ByEntry reports whether the query selects entries, and not lines.
func (q *Query) ByEntry() bool { return q.scope() == api.ScopeEntry }

// filtersEntries reports whether the query has a condition on an entry as a whole, besides its time.
func (q *Query) filtersEntries() bool { return q.level != 0 || len(q.Where) > 0 }

func (q *Query) overridesTimes() bool { return q.TimeField != "" || q.TimeFormat != "" }

// hasTerms reports whether the query selects lines by their text.
func (q *Query) hasTerms() bool { return len(q.Terms)+len(q.Also)+len(q.Without) > 0 }

// isOneWord reports whether the query is a single short word of ASCII letters, as no identifier is.
func (q *Query) isOneWord() bool {
	return len(q.Terms) == 1 && len(q.Also) == 0 && len(q.Terms[0]) <= len("unauthorized") &&
		!strings.ContainsFunc(q.Terms[0], func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
}

// lineTermsGiven reports whether lineTerms rule out any line.
func (q *Query) lineTermsGiven() bool {
	return len(q.Terms) > 0 || q.hasTerms() && len(q.fileTerms) == 0
}
