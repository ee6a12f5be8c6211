package api

import (
	"context"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/summary"
	"github.com/rapidread/rapidread/internal/logs/where"
	"github.com/rapidread/rapidread/internal/query/match"
)

// SummaryOptions say what a Summary lists.
type SummaryOptions struct {
	// MaxPatterns is the most rows in each of its lists; 0 means 20.
	MaxPatterns int
	// Field is a field whose commonest values to list.
	Field string
	// Contrast asks what sets the selected entries apart from the rest of the same files and time range.
	Contrast bool
	Baseline Baseline
}

// A Summary describes the selected entries.
type Summary struct {
	Overview summary.Report
	Report
}

// A SummaryJob is the part of a summary that does not depend on where the entries come from.
// A Searcher merges the entries of each side into Summary, in order, and then asks for the Result.
type SummaryJob struct {
	Summary *summary.Summary
	Sides   []SummarySide

	compare      summary.Comparisons
	lacksFilters bool // a contrast was asked of all entries
}

// A SummarySide is a request for the entries of one side of a summary.
type SummarySide struct {
	Side    summary.Side
	Request Request
}

// NewSummaryJob checks the options. Ages count back from now.
func NewSummaryJob(req Request, opt SummaryOptions, now time.Time) (*SummaryJob, error) {
	if opt.MaxPatterns < 0 {
		return nil, fault.New(fault.Range, "MaxPatterns is %d; give 0 for its default", opt.MaxPatterns)
	}
	s, err := summary.New(summary.Options{MaxPatterns: opt.MaxPatterns, Field: opt.Field, Extract: req.Extract, MaxLineBytes: req.MaxLineBytes})
	if err != nil {
		return nil, err
	}
	job := &SummaryJob{Summary: s, Sides: []SummarySide{{summary.Selected, req}}}
	if opt.Baseline != (Baseline{}) {
		earlier, _, err := opt.Baseline.Apply(req, now)
		if err != nil {
			return nil, err
		}
		job.Sides = append(job.Sides, SummarySide{summary.Earlier, earlier})
		job.compare.Baseline = &summary.Baseline{Scale: lengthRatio(req, earlier, opt.Baseline, now)}
	}
	if opt.Contrast {
		job.compare.Contrast = contrastFilter(req)
		job.lacksFilters = len(req.Terms)+len(req.Also)+len(req.Without)+len(req.Where) == 0 && req.Level == ""
	}
	if opt.Contrast && !job.lacksFilters {
		all := req
		all.Terms, all.Also, all.Without, all.Where, all.Level, all.MaxPerFile, all.Scope = nil, nil, nil, nil, "", 0, ScopeEntry
		job.Sides = append(job.Sides, SummarySide{summary.Unfiltered, all})
	}
	return job, nil
}

// lengthRatio is the length of req's range of time over the baseline's, or 0 if that is not known.
func lengthRatio(req, earlier Request, b Baseline, now time.Time) float64 {
	if b.Earlier != "" {
		return 1
	}
	var lengths [2]time.Duration
	for i, r := range []Request{req, earlier} {
		period, _ := logs.ParseRange(r.Since, r.Until, r.Timezone, now) // Baseline.Apply has checked both
		lengths[i] = period.Length()
	}
	if lengths[0] <= 0 || lengths[1] <= 0 {
		return 0
	}
	return float64(lengths[0]) / float64(lengths[1])
}

// contrastFilter leaves the errors of req to whatever compiles it for the search.
func contrastFilter(req Request) *summary.Filter {
	filter := &summary.Filter{Level: req.Level != ""}
	for _, text := range req.Where {
		if c, err := where.ParseCondition(text, req.CaseSensitive); err == nil {
			filter.Fields, filter.Level = append(filter.Fields, c.Name), filter.Level || c.Name == where.Level
		}
	}
	terms := slices.Concat(req.Terms, req.Also)
	pattern, err := match.Compile(match.Spec{Terms: terms, Regex: req.Regex, CaseSensitive: req.CaseSensitive, WholeWord: req.WholeWord})
	if err == nil && len(terms) > 0 {
		filter.Holds = func(text string) bool {
			m := pattern.Matcher()
			defer m.Release()
			_, found := m.Find(context.Background(), []byte(text), 0) // a value is too short to need cancelling
			return found
		}
	}
	return filter
}

// Result describes what was merged. After a timeout it makes no comparison, which would take
// whatever was not read for missing.
func (j *SummaryJob) Result(report Report, timedOut bool) *Summary {
	if timedOut {
		report.Notify("The time ran out, so this covers only a part; narrow the range, or raise timeout_ms.")
		if j.compare != (summary.Comparisons{}) {
			report.Notify("Nothing was compared.")
		}
		return &Summary{j.Summary.Report(summary.Comparisons{}), report}
	}
	result := &Summary{j.Summary.Report(j.compare), report}
	if j.compare.Baseline != nil && j.Summary.Entries(summary.Earlier) == 0 {
		result.Notify("The baseline has no entries, so every template is new; check its range or path.")
	}
	if j.compare.Contrast != nil && result.Overview.Entries > 0 {
		j.explainContrast(result)
	}
	return result
}

func (j *SummaryJob) explainContrast(result *Summary) {
	const fewSampled = 50
	switch rest, sampled := j.Summary.RestSampled(); {
	case j.lacksFilters:
		result.Notify("contrast compares the selected entries with the rest, so select some with where, level or query. " +
			"To compare two ranges of time, give a baseline.")
	case rest <= 0:
		result.Notify("The filters select every entry, so there is no rest to contrast them with.")
	case sampled < fewSampled && int64(sampled) < rest:
		result.Notify("The contrast saw only %d of the %d other entries; select those instead.", sampled, rest)
	case len(result.Overview.Contrast) == 0 && len(result.Overview.Fields) == 0:
		result.Notify("These entries have no fields to contrast; make some with extract.")
	case len(result.Overview.Contrast) == 0:
		result.Notify("No field sets the selected entries clearly apart from the rest.")
	}
}
