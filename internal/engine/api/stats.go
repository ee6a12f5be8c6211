package api

import (
	"time"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
)

// StatsOptions say what to compute over the entries that a request selects.
type StatsOptions struct {
	aggregate.Spec
	Baseline Baseline
}

// A Table holds statistics.
type Table struct {
	Columns []string
	Rows    [][]aggregate.Cell
	// Groups counts them all, and Shown those that have rows.
	Groups int64
	Shown  int

	// Entries counts the selected ones, and BaselineEntries those of a baseline, if there is one.
	Entries         int64
	BaselineEntries *int64
	// Missing counts the selected entries in which a field was absent or, for a metric, no number.
	Missing map[string]int64
	// Malformed counts the selected entries that are unbalanced JSON, and were read as plain text.
	Malformed int64
	// Approximate says that a figure comes from a sketch, or that groups were dropped.
	Approximate bool
	Report
}

// A StatsJob is a call of Searcher.Stats, checked. It holds what every Searcher does alike.
type StatsJob struct {
	Plan *aggregate.Plan
	// Requests has one for each aggregate.Side, with the Plan's Fields.
	Requests []Request
	// Lead is how much earlier than the request's range the baseline's starts.
	Lead time.Duration
}

// NewStatsJob checks a call. Ages count back from now.
func NewStatsJob(req Request, opt StatsOptions, now time.Time) (*StatsJob, error) {
	period, err := logs.ParseRange(req.Since, req.Until, req.Timezone, now)
	if err != nil {
		return nil, err
	}
	plan, err := aggregate.NewPlan(opt.Spec, period, opt.Baseline != Baseline{})
	if err != nil {
		return nil, err
	}
	req.Fields = plan.Fields
	job := &StatsJob{Plan: plan, Requests: []Request{req}}
	if plan.Compared {
		req, job.Lead, err = opt.Baseline.Apply(req, now)
		job.Requests = append(job.Requests, req)
	}
	return job, err
}

// Result finishes a table that has been given all the job's entries.
func (j *StatsJob) Result(table *aggregate.Table, report Report) *Table {
	found := table.Finish()
	if table.Dropped() {
		report.Notify("There were too many groups to keep, so the lightest were dropped and their number is an estimate.")
	} else if int64(found.Shown) < min(found.Groups, int64(j.Plan.Top)) {
		report.Notify("Only the first %d groups fit in %d rows; lengthen every.", found.Shown, aggregate.MaxRows)
	}
	return j.ResultOf(found, [2]*aggregate.Tally{table.Tally(aggregate.Current), table.Tally(aggregate.Baseline)}, report)
}

// ResultOf is Result for groups that were computed elsewhere. There is a tally for each aggregate.Side.
func (j *StatsJob) ResultOf(found aggregate.Result, tallies [2]*aggregate.Tally, report Report) *Table {
	tally := tallies[aggregate.Current]
	t := &Table{
		Columns: j.Plan.Columns(), Rows: found.Rows, Groups: found.Groups, Shown: found.Shown, Approximate: found.Approximate,
		Entries: tally.Entries, Malformed: tally.Malformed, Missing: map[string]int64{}, Report: report,
	}
	for i, name := range j.Plan.Fields {
		if n := tally.Absent[i] + tally.NotNumeric[i]; n > 0 {
			t.Missing[name] = n
		}
		if tally.Commas>>i&1 != 0 {
			t.Notify("Values of %.60q with a comma are left out, since it could mark decimals or thousands; save them as 1234.5.", name)
		}
	}
	if tally.Untimed > 0 {
		t.Missing[aggregate.TimeColumn] = tally.Untimed
		t.Notify("Entries without a time are in no bucket; if they have one, name it with time_field or time_format.")
	}
	if j.Plan.Compared {
		t.BaselineEntries = new(tallies[aggregate.Baseline].Entries)
		if *t.BaselineEntries == 0 && report.Complete {
			t.Notify("The baseline has no entry; check its range or path.")
		}
	}
	return t
}
