package engine

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/where"
)

// A misspelt field selects nothing, which looks like good news. So a call whose fields came up
// empty looks at some entries again, to say which names they do have.

const (
	sampledPerFile = 300
	sampledEntries = 3000
	nearestNames   = 8
	// samplingTimeout bounds each look. One that runs out of time gives no notice.
	samplingTimeout = 5 * time.Second
)

// sampleFields returns the fields of the first entries that req selects in its first files, or nil
// if they cannot be read again. The call has its answer already, so that is no failure.
func (e *Engine) sampleFields(ctx context.Context, req api.Request, perFile int, enough int64) *collect.FieldSample {
	if req.Pipe != nil {
		return nil
	}
	req.Mode, req.Order, req.Reverse, req.Records, req.Cursor, req.FromLine = "", "", false, false, "", 0
	req.Scope, req.Fields, req.MaxPerFile = api.ScopeEntry, nil, perFile
	if req.Timeout > 0 {
		req.Timeout = min(req.Timeout, samplingTimeout)
	}
	scope, err := e.openUnpaged(ctx, req)
	if err != nil {
		return nil
	}
	defer scope.Close()
	sample, err := collect.SampleFields(scope, enough)
	if err != nil || scope.TimedOut() {
		return nil
	}
	return sample
}

// explainSearch names the conditions and the fields of a first page that came up empty.
func (e *Engine) explainSearch(ctx context.Context, req api.Request, result *api.Result, report *api.Report) {
	e.explainConditions(ctx, req, isEmpty(result), report)
	sample := sync.OnceValue(func() *collect.FieldSample { return e.sampleFields(ctx, req, sampledPerFile, sampledEntries) })
	for i, name := range req.Fields {
		if len(result.Matches) > 0 && !slices.ContainsFunc(result.Matches, func(m api.Match) bool { return m.Fields[i].Present }) {
			notifyUnknownField(report, "match on this page", name, req.Extract, sample())
		}
	}
}

// explainConditions names the conditions of req that no entry could meet, or that every entry
// meets for the same reason. If nothing was selected it looks at all, and otherwise at each !name.
func (e *Engine) explainConditions(ctx context.Context, req api.Request, nothingSelected bool, report *api.Report) {
	var suspects []where.Condition
	for _, text := range req.Where {
		c, _ := where.ParseCondition(text, req.WhereMindsCase()) // the call has compiled it
		if slip := c.Slip(); slip != "" && nothingSelected {
			report.Notify("In %.60q, %s.", text, slip)
		}
		if (nothingSelected || c.Operator == where.Absent) && !slices.Contains(where.Computed, c.Name) {
			suspects = append(suspects, c)
		}
	}
	if len(suspects) == 0 {
		return
	}
	req.Where = nil
	sample := e.sampleFields(ctx, req, sampledPerFile, sampledEntries)
	if sample == nil || sample.Entries == 0 {
		return
	}
	const mostLooks = 3
	looks := 0
	for _, c := range suspects {
		seen, known := sample.Fields[c.Name]
		if known && (seen.Numeric || !c.Numeric) || looks == mostLooks {
			continue
		}
		// The sample suggests it, and a search for one entry that proves it wrong settles it.
		req.Where = []string{c.Name}
		if known {
			req.Where[0] += ">=-1e308"
		}
		looks++
		switch found := e.sampleFields(ctx, req, 1, 1); {
		case found == nil || found.Entries > 0:
		case known:
			notifyNotNumeric(report, c.Name, sample)
		default:
			notifyUnknownField(report, "entry", c.Name, req.Extract, sample)
		}
	}
}

// notifyUnknownField says that none of some entries has a field. sample may be nil.
func notifyUnknownField(report *api.Report, entry, name, extract string, sample *collect.FieldSample) {
	report.Notify("No %s has the field %.60q.", entry, name)
	switch {
	case strings.Contains(extract, "<"+name+">"):
		report.Notify("The extract did not match; it minds case, and sees an entry's whole plain text.")
	case sample == nil:
	case len(sample.Names) == 0:
		report.Notify(`These entries store no fields: use %s, or make one with extract, as in took (?P<took>\d+)ms.`, strings.Join(where.Computed, ", "))
	default:
		names := field.Nearest(name, slices.Concat(sample.Names, where.Computed), nearestNames)
		for i := range names {
			if strings.ContainsAny(names[i], ", ") || len(names[i]) > 80 {
				names[i] = strconv.Quote(names[i][:min(len(names[i]), 80)])
			}
		}
		report.Notify("The nearest names are %s.", strings.Join(names, ", "))
	}
}

// notifyNotNumeric says that a field's values are no numbers. sample may be nil.
func notifyNotNumeric(report *api.Report, name string, sample *collect.FieldSample) {
	if sample == nil || sample.Fields[name].Example == "" {
		report.Notify("The field %.60q is never a number.", name)
		return
	}
	report.Notify("The field %.60q is never a number; one value is %q.", name, sample.Fields[name].Example)
	var numeric []string
	for _, other := range sample.Names {
		if sample.Fields[other].Numeric && len(other) <= 80 {
			numeric = append(numeric, other)
		}
	}
	if len(numeric) > 0 {
		report.Notify("Fields with numbers: %s.", strings.Join(field.Nearest(name, numeric, nearestNames), ", "))
	}
}
