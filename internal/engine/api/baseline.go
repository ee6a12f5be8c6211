package api

import (
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/logs"
)

// A Baseline names the entries to compare a request's with: those of another range of time, of
// other files, or both, under the same filters. The zero Baseline asks for no comparison.
type Baseline struct {
	// Earlier is "previous", for as long a range just before Since, or an age such as "1d", for
	// the same range that much earlier.
	Earlier string
	// Since and Until give any other range.
	Since, Until string
	Path         string
}

// Apply returns the request for the baseline's entries. lead is how much later req's range starts
// than the baseline's, or 0 if either has no start.
func (b Baseline) Apply(req Request, now time.Time) (baseline Request, lead time.Duration, err error) {
	period, err := logs.ParseRange(req.Since, req.Until, req.Timezone, now)
	if err != nil {
		return req, 0, err
	}
	switch hasRange := b.Since != "" || b.Until != ""; {
	case b.Earlier != "" && hasRange:
		err = fault.New(fault.Argument, "baseline and baseline_since or baseline_until each name a range; give one of them")
	case b.Path == "" && req.Pipe != nil:
		err = fault.New(fault.Argument, "a pipe can be read only once, so it cannot be its own baseline; save it to a file")
	case b.Earlier != "":
		req.Since, req.Until, err = period.Earlier(b.Earlier, now)
	case hasRange:
		req.Since, req.Until = b.Since, b.Until
	}
	if err != nil {
		return req, 0, err
	}
	if b.Path != "" {
		req.Path, req.Paths, req.Pipe = b.Path, nil, nil
	}
	earlier, err := logs.ParseRange(req.Since, req.Until, req.Timezone, now)
	if err != nil {
		return req, 0, fault.New(fault.HintOf(err), "the baseline's %v", err)
	}
	start, hasStart := period.Since()
	if earlierStart, ok := earlier.Since(); ok && hasStart {
		lead = start.Sub(earlierStart)
	}
	return req, lead, nil
}

// Include adds the report of a baseline's scan to that of the request's own.
func (r *Report) Include(baseline Report) {
	r.Complete = r.Complete && baseline.Complete
	r.Stats.BytesScanned += baseline.Stats.BytesScanned
	for reason, skip := range baseline.Skipped {
		// Where both scans are of the same files, they skip the same ones.
		if skip.Count > r.Skipped[reason].Count {
			r.Skipped[reason] = skip
		}
	}
	if !strings.Contains(r.Notice, baseline.Notice) {
		r.Notify("In the baseline: %s", baseline.Notice)
	}
}
