package aggregate

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// What stands before a metric's name in the columns that a baseline adds.
const (
	baselinePrefix = "baseline:"
	ratioPrefix    = "ratio:"
)

type sortBy int

const (
	byMetric sortBy = iota
	byBaseline
	byRatio
	byChange // the size of the difference from the baseline
	byGroup
)

// An order says how groups are ranked.
type order struct {
	by            sortBy
	metric, group int // indexes of Plan.Metrics and Plan.GroupBy
	rising        bool
}

func (p *Plan) parseOrder(sort string) error {
	name := strings.TrimSpace(sort)
	rising := strings.HasPrefix(name, "+")
	if rising || strings.HasPrefix(name, "-") {
		name = name[1:]
	}
	if name == "" || name == TimeColumn && p.Every > 0 {
		if p.Compared {
			p.order.by = byChange
		}
		return nil
	}
	p.order.rising = rising
	for by, prefix := range []string{byMetric: "", byBaseline: baselinePrefix, byRatio: ratioPrefix} {
		text, ok := strings.CutPrefix(name, prefix)
		wanted, _ := parseMetric(text)
		i := slices.IndexFunc(p.Metrics, func(m Metric) bool { return m.Name == wanted.Name })
		if ok && i >= 0 && (prefix == "" || p.Compared) {
			p.order.by, p.order.metric = sortBy(by), i
			return nil
		}
	}
	if i := slices.Index(p.GroupBy, name); i >= 0 {
		p.order.by, p.order.group = byGroup, i
		return nil
	}
	return fault.New(fault.Argument, "sort %.60q is not a column; name one of %s, with + before it to rise, as in +%s",
		sort, strings.Join(p.Columns(), ", "), p.Metrics[0].Name)
}

// score returns the figure by which a group is ranked.
func (o order) score(g *Group) Figure {
	now := g.Metrics[Current][o.metric]
	switch o.by {
	case byMetric:
		return now
	case byGroup:
		return Figure{}
	}
	then := g.Metrics[Baseline][o.metric]
	switch {
	case o.by == byBaseline:
		return then
	case o.by == byRatio:
		return ratio(now, then)
	case !now.Valid && !then.Valid:
		return Figure{}
	}
	return Float(math.Abs(now.Float - then.Float))
}

// A rank is all that decides where a group stands.
type rank struct {
	score  Figure
	values [MaxGroupBy]field.Value
}

func (o order) rank(g *Group) rank {
	r := rank{score: o.score(g)}
	copy(r.values[:], g.Values)
	return r
}

// compare is negative if a comes first. Nulls come last in either direction.
func (o order) compare(a, b *rank) int {
	var first int
	if o.by == byGroup {
		x, y := a.values[o.group], b.values[o.group]
		first = cmp.Or(nullsLast(x.Present(), y.Present()), o.direct(bytes.Compare(x.Raw, y.Raw)))
	} else {
		first = cmp.Or(nullsLast(a.score.Valid, b.score.Valid), o.direct(a.score.Compare(b.score.Number)))
	}
	for i := 0; first == 0 && i < MaxGroupBy; i++ {
		x, y := &a.values[i], &b.values[i]
		first = cmp.Or(nullsLast(x.Present(), y.Present()), bytes.Compare(x.Raw, y.Raw))
	}
	return first
}

func (o order) direct(rising int) int {
	if o.rising {
		return rising
	}
	return -rising
}

func nullsLast(hasA, hasB bool) int {
	switch {
	case hasA == hasB:
		return 0
	case hasA:
		return -1
	}
	return 1
}
