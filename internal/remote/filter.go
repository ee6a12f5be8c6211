package remote

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/where"
	"github.com/rapidread/rapidread/internal/query/match"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// A filter is a request in LogsQL.
//
// LogsQL and package where agree on ordinary values, but not on arrays, durations, very long
// numbers and a few more. An entry with such a value is "irregular". The cluster lets those through,
// and they are judged here, so that an answer means what it does for local files.
type filter struct {
	request api.Request // with its defaults
	period  logs.Range
	fields  *where.Filter

	// base selects by time, path and terms, and recheck takes the server's own text out of that.
	// pipes then adds the fields that are not stored.
	base, recheck, pipes string
	// misleading selects the entries that need recheck.
	misleading string
	// conditions holds for the entries that pass where and level, or may. It is in doubt only for
	// those that irregular selects.
	conditions, irregular string

	checks      []where.Condition
	level       logs.Level
	terms       []*match.Pattern // each must be found
	termsAbsent *match.Pattern   // nil if there are none
}

// unsupported names the arguments of a request that mean nothing in a cluster.
func unsupported(r *api.Request) (names []string) {
	for name, given := range map[string]bool{
		"scope": r.Scope != "" && r.Scope != api.ScopeEntry, "context_before": r.ContextBefore > 0, "context_after": r.ContextAfter > 0,
		"pattern": len(r.Patterns) > 0, "exclude": len(r.Excludes) > 0, "types": len(r.Types)+len(r.NotTypes) > 0, "paths": len(r.Paths) > 0,
		"include_ignored": r.IncludeIgnored, "follow_links": r.FollowLinks, "archives": r.Archives, "multiline": r.Multiline,
		"enclosing": r.Enclosing, "block": r.Block, "encoding": r.Encoding != "",
		"time_field": r.TimeField != "", "level_field": r.LevelField != "", "time_format": r.TimeFormat != "",
		"order": r.Order != "" && r.Order != api.OrderPath && r.Order != api.OrderTime,
	} {
		if given {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// newFilter checks a request for the entries at a location. Ages count back from now.
func newFilter(req api.Request, at location, now time.Time) (*filter, error) {
	if names := unsupported(&req); names != nil {
		return nil, fault.New(fault.Argument, "%s cannot be honoured on %s, which holds whole entries and no files; leave it out, "+
			"and narrow with where, since and until", strings.Join(names, " and "), at.root())
	}
	query, err := pipeline.Compile(req, now) // for its checks and defaults
	if err != nil {
		return nil, err
	}
	f := &filter{request: query.Request, conditions: vl.All, irregular: vl.None}
	f.period, _ = logs.ParseRange(req.Since, req.Until, req.Timezone, now)
	f.level, _ = logs.ParseLevel(req.Level)
	f.fields, _ = where.Compile(where.Spec{Where: req.Where, Extract: req.Extract, CaseSensitive: req.WhereMindsCase()})
	f.checks = f.fields.Conditions
	for _, name := range f.namedFields() {
		if strings.HasSuffix(name, "*") {
			return nil, fault.New(fault.Argument, "VictoriaLogs reads the field name %.60q as a wildcard; name a field that does not end in *", name)
		}
		if slices.Contains(serverFields, name) {
			return nil, fault.New(fault.Argument, "%s is a field of VictoriaLogs itself; use @time, since and until, or a stream's fields by their own names. "+
				"A pushed entry's own %[1]s is %s%[1]s", name, vl.OwnPrefix)
		}
	}
	terms, err := f.compileTerms()
	f.base = vl.And(f.timeFilter(), at.filter(), terms)
	f.compileConditions()
	f.compilePipes()
	return f, err
}

// String returns a query for the entries that are selected, or are irregular.
func (f *filter) String() string { return f.within(vl.All) }

// within is String for those that also pass a filter on stored fields.
func (f *filter) within(narrower string) string {
	query, cleaned := vl.And(narrower, f.base), vl.DropStream+f.recheck
	if f.pipes == "" {
		return vl.And(query, f.conditions) + cleaned
	}
	return query + cleaned + f.pipes + f.asText() + " | filter " + f.conditions
}

// asText returns pipes that change no value, but make the server hold the named fields as text. In
// a pipe, VictoriaLogs 1.52 finds no regexp and no * in a column that it has stored as numbers.
func (f *filter) asText() (pipes string) {
	for _, name := range storedNames(append(f.namedFields(), levelFields[0])) {
		if name != vl.Quote(vl.TimeField) {
			pipes += fmt.Sprintf(` | replace (%s, %[1]s) at %s`, vl.Quote(vl.Empty), name)
		}
	}
	return pipes
}

func (f *filter) namedFields() []string {
	names := slices.Clone(f.request.Fields)
	for _, c := range f.checks {
		names = append(names, c.Name)
	}
	return names
}

func (f *filter) timeFilter() string {
	bounds := vl.All
	if since, ok := f.period.Since(); ok {
		bounds = vl.Time(">=", since.UnixNano())
	}
	if until, ok := f.period.Until(); ok {
		bounds = vl.And(bounds, vl.Time("<", until.UnixNano()))
	}
	return bounds
}

func (f *filter) compilePipes() {
	fallBack := func(name string) {
		f.pipes += fmt.Sprintf(` | format if (%s) "<%s>" as %s`, vl.And(vl.Not(vl.Has(name)), vl.Not(hasPlaceholder)), vl.TextField, vl.Quote(name))
	}
	if slices.Contains(f.namedFields(), where.Message) {
		fallBack(vl.MessageField)
	}
	if f.request.Extract != "" {
		fallBack(vl.PlainField)
		f.pipes += fmt.Sprintf(" | extract_regexp %s from %s", vl.Quote("(?-s)"+f.request.Extract), vl.Quote(vl.PlainField))
		for _, name := range f.fields.Extracted() { // each has replaced any stored field of its name
			f.pipes += " | delete " + vl.Quote(verbatimName(name))
		}
	}
}

// The values on which LogsQL and package where agree as to whether they are numbers, and which.
const (
	plainNumber = `^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,9})?$`
	maybeNumber = `^\s*[-+.0-9\[]`
)

func isNumber(name string) string { return vl.Matches(name, plainNumber) }

func irregularNumber(name string) string {
	return vl.Or(vl.And(vl.Matches(name, maybeNumber), vl.Not(isNumber(name))), vl.Matches(vl.VerbatimPrefix+name, "_"))
}

// irregularText selects the entries in which the cluster may have respelled a field.
func irregularText(name string) string { return vl.Has(vl.VerbatimPrefix + name) }

// irregularValue selects the entries in which the cluster does not hold a field as it is meant.
func irregularValue(name string) string {
	switch name {
	case where.Level:
		return vl.Not(pushed)
	case where.Time, where.Template:
		return vl.All
	}
	return vl.None
}

func (f *filter) compileConditions() {
	if f.level != 0 {
		var milder []string
		for l := logs.Trace; l < f.level; l++ {
			milder = append(milder, l.String())
		}
		// Another shipper's level is read here, unless it is plainly too mild.
		f.irregular = vl.And(vl.Not(pushed), vl.Not(vl.Matches(levelFields[0], "(?i)^(?:"+strings.Join(append(milder, "-"), "|")+")$")))
		f.conditions = vl.Or(levelsWhere(func(l logs.Level) bool { return l >= f.level }), f.irregular)
	}
	for i := range f.checks {
		c := &f.checks[i]
		name := storedName(c.Name)
		irregular := vl.Or(irregularValue(c.Name), vl.StartsWith(name, "["), vl.Equals(name, vl.Empty))
		if c.Numeric {
			irregular = vl.Or(irregular, irregularNumber(name))
		} else if c.Operator != where.Present && c.Operator != where.Absent {
			irregular = vl.Or(irregular, irregularText(name))
		}
		if c.Numeric && (len(c.Value) > 15 || !c.Number.Exact) {
			irregular = vl.All
		}
		f.conditions, f.irregular = vl.And(f.conditions, vl.Or(f.translate(c, name), irregular)), vl.Or(f.irregular, irregular)
	}
}

// levelsWhere selects the pushed entries whose level passes a test.
func levelsWhere(test func(logs.Level) bool) string {
	levels := vl.None
	for l := logs.Trace; l <= logs.Fatal; l++ {
		if test(l) {
			levels = vl.Or(levels, vl.Equals(vl.LevelField, l.String()))
		}
	}
	return levels
}

// translate returns a condition as it holds for regular entries.
func (f *filter) translate(c *where.Condition, name string) string {
	var test string
	operator := map[where.Operator]string{where.Less: "<", where.AtMost: "<=", where.Greater: ">", where.AtLeast: ">="}[c.Operator]
	switch {
	case c.Operator == where.Absent:
		return vl.Not(vl.Has(name))
	case c.Operator == where.Present:
		test = vl.All
	case c.Name == where.Level:
		return levelsWhere(func(l logs.Level) bool { return c.Holds(field.Plain([]byte(l.String())), new([]byte)) })
	case c.Numeric:
		test = vl.And(isNumber(name), fmt.Sprintf("%s:%s%s", vl.Quote(name), operator, plainDecimal(c.Number.Float)))
	case c.Operator == where.Match || c.Operator == where.NotMatch:
		test = vl.Matches(name, vl.Regexp(c.Tree()))
	case operator == "" && (f.request.WhereMindsCase() || strings.ToUpper(c.Value) == strings.ToLower(c.Value)):
		test = vl.Equals(name, c.Value) // the cluster's own index serves this one
	case operator == "":
		test = vl.Matches(name, "(?i)^"+regexp.QuoteMeta(c.Value)+"$")
	case c.Operator == where.Less || c.Operator == where.AtLeast:
		test = vl.Before(name, c.Value)
	default:
		test = vl.Before(name, c.Value+"\x00")
	}
	if !c.Numeric && slices.Contains([]where.Operator{where.NotEqual, where.NotMatch, where.AtLeast, where.Greater}, c.Operator) {
		test = vl.Not(test)
	}
	return vl.And(vl.Has(name), test)
}

// storedName returns the field of the cluster that holds one of a call's.
func storedName(name string) string {
	computed := map[string]string{
		where.File: vl.PathField, where.Time: vl.TimeField, where.Level: vl.LevelField, where.Message: vl.MessageField, where.Template: vl.MessageField,
	}
	return cmp.Or(computed[name], name)
}
