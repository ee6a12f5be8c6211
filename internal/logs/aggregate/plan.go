// Package aggregate computes statistics over log entries: metrics for each group of equal field
// values, in buckets of time, and beside a baseline.
//
// A Plan is a checked request. Every core turns its entries into a Batch, which is where the time
// goes: finding fields, reading numbers and hashing keys. One Table then takes the batches in the
// order of the text. Because the Table sees the same entries in the same order however the text
// was cut into chunks, nothing that it decides (when to sketch, which groups to drop) depends on
// the index or the number of cores. Plan.Rows lays out the result, also for groups that were
// computed elsewhere.
//
// Each aggregate function has a file of its own, and function.go says how to add one.
package aggregate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// The limits and defaults of a request.
const (
	MaxGroupBy = 4
	MaxMetrics = 16
	MaxBuckets = 1000
	MaxTop     = 1000
	DefaultTop = 20
)

// TimeColumn is the name of the column of buckets.
const TimeColumn = "@time"

// A Spec is a request for statistics as a user writes it.
type Spec struct {
	GroupBy []string
	Metrics []string // such as count or p95(took); none means count
	Every   string   // the length of a bucket of time
	Sort    string   // a column, with + before it to rise
	Top     int
}

// A Metric is an aggregate function of a field.
type Metric struct {
	Name     string // of its column
	Function string // count, sum, min, max, avg, distinct, or p for a percentile
	Field    string // "" for count
	Percent  field.Number
}

// A Plan is a Spec that has been checked. It never changes.
type Plan struct {
	GroupBy []string
	Metrics []Metric
	Every   time.Duration // 0 without buckets
	Buckets logs.Buckets
	Top     int
	// Compared says that each metric is given for a baseline too.
	Compared bool
	// Fields are those that an entry is asked for: GroupBy, then the others that Metrics name.
	Fields []string

	order  order
	inputs []input
}

// An input is a field as metrics read it: as a number, or as text.
type input struct {
	field   int // in Plan.Fields
	numeric bool
}

// NewPlan checks a Spec. period gives the zone of the buckets.
func NewPlan(spec Spec, period logs.Range, compared bool) (*Plan, error) {
	p := &Plan{Top: cmp.Or(spec.Top, DefaultTop), Compared: compared}
	switch {
	case len(spec.GroupBy) > MaxGroupBy:
		return nil, fault.New(fault.TooLarge, "group_by has %d fields; give at most %d", len(spec.GroupBy), MaxGroupBy)
	case len(spec.Metrics) > MaxMetrics:
		return nil, fault.New(fault.TooLarge, "metrics has %d items; give at most %d", len(spec.Metrics), MaxMetrics)
	case spec.Top > MaxTop:
		return nil, fault.New(fault.TooLarge, "top is %d; ask for at most %d groups, and narrow the rest with where", spec.Top, MaxTop)
	case spec.Top < 0:
		return nil, fault.New(fault.Range, "top is %d; give a number from 1 to %d", spec.Top, MaxTop)
	}
	for _, name := range spec.GroupBy {
		name = strings.TrimSpace(name)
		if name == "" || slices.Contains(p.GroupBy, name) {
			return nil, fault.New(fault.Argument, `group_by has an empty or repeated name; list different fields, as in ["route", "status"]`)
		}
		p.GroupBy = append(p.GroupBy, name)
	}
	p.Fields = slices.Clone(p.GroupBy)
	if len(spec.Metrics) == 0 {
		spec.Metrics = []string{"count"}
	}
	for _, text := range spec.Metrics {
		if err := p.addMetric(text); err != nil {
			return nil, err
		}
	}
	if spec.Every != "" {
		every, ok := logs.ParseDuration(spec.Every)
		if !ok || every < time.Millisecond {
			return nil, fault.New(fault.Time, "every %.40q is not a length of time; write one such as 30s, 5m, 1h or 1d", spec.Every)
		}
		p.Every, p.Buckets = every, period.Buckets(every)
	}
	return p, p.parseOrder(spec.Sort)
}

func (p *Plan) addMetric(text string) error {
	m, ok := parseMetric(text)
	if !ok {
		return fault.New(fault.Argument, "metric %.60q is not understood; write count, or sum, min, max, avg, distinct or a percentile "+
			"of a field, one to an item: avg(took), p95(took), p99.9(took), distinct(user)", text)
	}
	p.Metrics = append(p.Metrics, m)
	if m.Field == "" {
		return nil
	}
	if !slices.Contains(p.Fields, m.Field) {
		p.Fields = append(p.Fields, m.Field)
	}
	if in := p.inputOf(m); !slices.Contains(p.inputs, in) {
		p.inputs = append(p.inputs, in)
	}
	return nil
}

func (p *Plan) inputOf(m Metric) input {
	return input{slices.Index(p.Fields, m.Field), functions[m.Function].numeric}
}

func parseMetric(text string) (m Metric, ok bool) {
	name, argument, opened := strings.Cut(strings.TrimSpace(text), "(")
	argument, closed := strings.CutSuffix(argument, ")")
	name, argument = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(argument)
	if opened != closed || strings.Contains(argument, "),") {
		return m, false
	}
	if name == "count" {
		return Metric{Name: name, Function: name}, argument == "" || argument == "*"
	}
	m = Metric{Name: name + "(" + argument + ")", Function: name, Field: argument}
	if percent, isPercentile := strings.CutPrefix(name, "p"); isPercentile {
		const maxPlaces = 9
		m.Function = "p"
		m.Percent, ok = field.ParseNumber([]byte(percent))
		if !ok || strings.Trim(percent, "0123456789.") != "" || !m.Percent.Exact || m.Percent.Scale > maxPlaces || m.Percent.Float > 100 {
			return m, false
		}
	}
	_, ok = functions[m.Function]
	return m, ok && argument != ""
}

// Columns returns the names of the result's columns.
func (p *Plan) Columns() []string {
	var columns []string
	if p.Every > 0 {
		columns = append(columns, TimeColumn)
	}
	columns = append(columns, p.GroupBy...)
	for _, m := range p.Metrics {
		columns = append(columns, m.Name)
		if p.Compared {
			columns = append(columns, baselinePrefix+m.Name, ratioPrefix+m.Name)
		}
	}
	return columns
}

// sides is how many sets of metrics a group has.
func (p *Plan) sides() int {
	if p.Compared {
		return 2
	}
	return 1
}
