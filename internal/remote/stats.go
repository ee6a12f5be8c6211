package remote

// Statistics take one of two ways. If no selected entry is irregular (see filter), the cluster
// computes every figure. Otherwise it only counts each combination of the values that matter, and
// those are aggregated here as local entries would be (stats_values.go).

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/logs/field"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// maxRows bounds the groups, or combinations of values, that one query may return.
const maxRows = 100_000

// A side is the entries of a request, or those of its baseline.
type side struct {
	at     location
	filter *filter
	// lead is added to each time, so that a baseline falls into the buckets that it is compared with.
	lead time.Duration

	tally     aggregate.Tally // counts the irregular entries as selected
	irregular int64
	earliest  int64
	whole     []aggregate.Figure // the metrics of all entries together
}

// Stats computes statistics over the entries that req selects.
func (s *Searcher) Stats(ctx context.Context, req api.Request, opt api.StatsOptions) (*api.Table, error) {
	ctx, cancel := withTimeout(ctx, &req)
	defer cancel()
	table, err := s.stats(ctx, req, opt, time.Now())
	if err == nil && table.Entries == 0 {
		table.Notify("No entry was selected.")
	}
	return table, err
}

func (s *Searcher) stats(ctx context.Context, req api.Request, opt api.StatsOptions, now time.Time) (*api.Table, error) {
	began := time.Now()
	job, err := api.NewStatsJob(req, opt, now)
	if err != nil {
		return nil, err
	}
	sides := make([]*side, len(job.Requests))
	for i, req := range job.Requests {
		sides[i] = &side{lead: job.Lead * time.Duration(i)}
		sides[i].at, sides[i].filter, err = s.open(ctx, req, now)
		if err == nil {
			err = sides[i].survey(ctx, job.Plan)
		}
		if err != nil {
			return nil, err
		}
	}
	var table *api.Table
	err = errIrregular
	if !slices.ContainsFunc(sides, func(s *side) bool { return s.irregular > 0 }) {
		table, err = statsInCluster(ctx, job, sides)
	}
	if errors.Is(err, errIrregular) {
		table, err = statsFromValues(ctx, job, sides)
	}
	if err != nil {
		return nil, err
	}
	table.Approximate = table.Approximate || slices.ContainsFunc(job.Plan.Metrics, func(m aggregate.Metric) bool { return m.Function == "p" })
	err = explainStats(ctx, job.Plan, sides[aggregate.Current], table)
	table.Stats.Elapsed = time.Since(began)
	return table, err
}

var errIrregular = errors.New("the cluster cannot compute these statistics")

func isNumeric(m aggregate.Metric) bool { return m.Field != "" && m.Function != "distinct" }

func usedAsNumber(plan *aggregate.Plan, name string) bool {
	return slices.ContainsFunc(plan.Metrics, func(m aggregate.Metric) bool { return isNumeric(m) && m.Field == name })
}

func usedAsText(plan *aggregate.Plan, name string) bool {
	return slices.Contains(plan.GroupBy, name) ||
		slices.ContainsFunc(plan.Metrics, func(m aggregate.Metric) bool { return !isNumeric(m) && m.Field == name })
}

// survey counts the side's entries, and those that are irregular or lack a field.
func (s *side) survey(ctx context.Context, plan *aggregate.Plan) error {
	irregular, functions := s.filter.irregular, []string{`count() as "rr.n"`}
	for i, name := range plan.Fields {
		stored := storedName(name)
		irregular = vl.Or(irregular, irregularValue(name))
		functions = append(functions, fmt.Sprintf(`count() if (%s) as "rr.has%d"`, vl.Has(stored), i))
		if usedAsText(plan, name) {
			irregular = vl.Or(irregular, irregularText(stored))
		}
		if usedAsNumber(plan, name) {
			irregular = vl.Or(irregular, irregularNumber(stored))
			functions = append(functions, fmt.Sprintf(`count() if (%s) as "rr.number%d"`, isNumber(stored), i))
		}
	}
	if irregular != vl.None {
		functions = append(functions, fmt.Sprintf(`count() if (%s) as "rr.irregular"`, irregular))
	}
	if plan.Every > 0 {
		functions = append(functions, "min(_time) as _time")
	}
	if len(plan.GroupBy) == 0 {
		functions = append(functions, metricFunctions(plan)...)
	}
	return s.at.client.Query(ctx, s.filter.String()+s.filter.asText()+" | stats "+strings.Join(functions, ", "), func(row vl.Row) bool {
		s.tally.Entries, s.irregular, s.earliest = row.Int("rr.n"), row.Int("rr.irregular"), row.UnixNano()
		for i, name := range plan.Fields {
			present := row.Int(fmt.Sprint("rr.has", i))
			s.tally.Absent[i] = s.tally.Entries - present
			if usedAsNumber(plan, name) {
				s.tally.NotNumeric[i] = present - row.Int(fmt.Sprint("rr.number", i))
			}
		}
		s.whole = figuresOf(plan, row)
		return true
	})
}

// metricFunctions returns the functions of a stats pipe from which figuresOf reads the metrics.
// They need one more, which counts the entries as rr.n.
func metricFunctions(plan *aggregate.Plan) (functions []string) {
	for i, m := range plan.Metrics {
		name := storedName(m.Field)
		call := fmt.Sprintf("%s(%s)", m.Function, vl.Quote(name))
		switch m.Function {
		case "count":
			continue
		case "distinct":
			functions = append(functions, fmt.Sprintf(`count_uniq_hash(%s) as "rr.m%d"`, vl.Quote(name), i))
			continue
		case "avg":
			call = fmt.Sprintf("sum(%s)", vl.Quote(name))
		case "p":
			call = fmt.Sprintf("quantile(%s, %s)", plainDecimal(m.Percent.Float/100), vl.Quote(name))
		}
		functions = append(functions, fmt.Sprintf(`%s if (%s) as "rr.m%d", count() if (%[2]s) as "rr.n%[3]d"`, call, isNumber(name), i))
	}
	return functions
}

// sumDigits is as many of a sum's digits as adding floats in any order leaves right.
const sumDigits = 13

func figuresOf(plan *aggregate.Plan, row vl.Row) []aggregate.Figure {
	figures := make([]aggregate.Figure, len(plan.Metrics))
	for i, m := range plan.Metrics {
		value, samples := row.Get(fmt.Sprint("rr.m", i)), row.Int(fmt.Sprint("rr.n", i))
		number, ok := field.ParseNumber(value)
		if (m.Function == "sum" || m.Function == "avg") && number.Float != math.Trunc(number.Float) {
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number.Float, 'g', sumDigits, 64), 64)
			number, _ = field.ParseNumber([]byte(plainDecimal(rounded)))
		}
		switch {
		case m.Function == "count":
			figures[i] = aggregate.Count(uint64(row.Int("rr.n")))
		case !ok || isNumeric(m) && samples == 0 || m.Function == "distinct" && number.Float == 0:
		case m.Function == "avg":
			figures[i] = aggregate.Float(number.Float / float64(samples))
		default:
			figures[i] = aggregate.Figure{Number: number, Valid: true}
		}
	}
	return figures
}

func statsInCluster(ctx context.Context, job *api.StatsJob, sides []*side) (*api.Table, error) {
	plan, report := job.Plan, newReport()
	groups, cut, err := queryGroups(ctx, plan, sides, vl.All, false)
	if err != nil {
		return nil, err
	}
	found := aggregate.Result{Groups: int64(len(groups)), Approximate: cut}
	groups = plan.Best(groups)
	found.Shown = len(groups)
	if cut {
		report.Notify("There were over %d groups, so only those with the most entries were ranked and counted.", maxRows)
	}
	if plan.Every > 0 && len(groups) > 0 {
		groups, err = queryBuckets(ctx, plan, sides, groups)
		if err != nil {
			return nil, err
		}
	}
	found.Rows, _ = plan.Rows(groups)
	tallies := [2]*aggregate.Tally{&sides[0].tally, &sides[len(sides)-1].tally}
	return job.ResultOf(found, tallies, report), nil
}

// queryGroups returns the groups of both sides, within a further filter on the fields that they are made by.
func queryGroups(ctx context.Context, plan *aggregate.Plan, sides []*side, within string, inBuckets bool) (groups []aggregate.Group, cut bool, err error) {
	places, empty := map[string]int{}, figuresOf(plan, vl.Row{})
	add := func(side int, row vl.Row, figures []aggregate.Figure) {
		group := aggregate.Group{Metrics: [2][]aggregate.Figure{empty, empty}}
		if inBuckets {
			group.Bucket = row.UnixNano()
		}
		key := fmt.Sprint(group.Bucket)
		for _, name := range plan.GroupBy {
			text := slices.Clone(row.Get(storedName(name)))
			group.Values, key = append(group.Values, storedValue(text)), key+vl.Quote(string(text))
		}
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, group)
		}
		groups[places[key]].Metrics[side] = figures
	}
	for i, s := range sides {
		if len(plan.GroupBy) == 0 && !inBuckets {
			if plan.Every == 0 || s.tally.Entries > 0 {
				add(i, vl.Row{}, s.whole)
			}
			continue
		}
		query, by := s.filter.String()+s.filter.asText()+" | filter "+within, storedNames(plan.GroupBy)
		if len(by) == 1 { // grouping by one field alone would make 1_0 and 10 one group
			by = append(by, vl.Quote(verbatimName(plan.GroupBy[0])))
		}
		if inBuckets {
			step := int64(plan.Every)
			query += s.shiftTimes()
			by = append(by, fmt.Sprintf("_time:%dns offset %dns", step, step-plan.Buckets.Start(sides[0].earliest)%step))
		}
		query += fmt.Sprintf(` | stats by (%s) %s | sort by ("rr.n" desc) limit %d`,
			strings.Join(by, ", "), strings.Join(append(metricFunctions(plan), `count() as "rr.n"`), ", "), maxRows+1)
		rows := 0
		err := s.at.client.Query(ctx, query, func(row vl.Row) bool {
			rows++
			add(i, row, figuresOf(plan, row))
			return true
		})
		if err != nil {
			return nil, false, err
		}
		cut = cut || rows > maxRows
	}
	return groups, cut, nil
}

func (s *side) shiftTimes() string {
	if s.lead == 0 {
		return ""
	}
	return fmt.Sprintf(" | time_add %dns", int64(s.lead))
}

func storedNames(names []string) (quoted []string) {
	for _, name := range names {
		if stored := vl.Quote(storedName(name)); !slices.Contains(quoted, stored) {
			quoted = append(quoted, stored)
		}
	}
	return quoted
}

// queryBuckets returns the buckets of time of the best groups, in time order.
func queryBuckets(ctx context.Context, plan *aggregate.Plan, sides []*side, best []aggregate.Group) ([]aggregate.Group, error) {
	keyOf := func(g aggregate.Group) string {
		filter := vl.All
		for i, v := range g.Values {
			text := v.String()
			if v.Present() && text == "" {
				text = vl.Empty
			}
			filter = vl.And(filter, vl.Equals(storedName(plan.GroupBy[i]), text))
		}
		return filter
	}
	ranks, filters := map[string]int{}, make([]string, len(best))
	for i, g := range best {
		filters[i] = keyOf(g)
		ranks[filters[i]] = i
	}
	within := vl.Or(filters...)
	if len(within) > maxFilterBytes {
		within = vl.All
	}
	buckets, cut, err := queryGroups(ctx, plan, sides, within, true)
	if err != nil {
		return nil, err
	}
	buckets = slices.DeleteFunc(buckets, func(g aggregate.Group) bool { _, isBest := ranks[keyOf(g)]; return !isBest })
	starts := map[int64]bool{}
	for _, g := range buckets {
		// The cluster's buckets are all of one length. Ours start anew at midnight, and follow the zone's clock.
		if plan.Buckets.Start(g.Bucket) != g.Bucket || plan.Buckets.Start(g.Bucket+int64(plan.Every)-1) != g.Bucket {
			return nil, errIrregular
		}
		starts[g.Bucket] = true
	}
	if cut || len(starts) > aggregate.MaxBuckets {
		return nil, fault.New(fault.TooLarge, "every makes more than %d buckets of time, or %d rows; lengthen it, or narrow the range with since and until",
			aggregate.MaxBuckets, maxRows)
	}
	return buckets, nil
}

// maxFilterBytes leaves room within the 16 KiB that a server allows a query by default.
const maxFilterBytes = 8 << 10
