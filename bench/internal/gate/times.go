package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rapidread/rapidread/bench/internal/report"
)

const (
	// A round times at least leastPairs pairs of runs, and goes on until it has taken roundTime.
	// Further rounds take three times as long, so that noise does not let a slow row pass.
	leastPairs = 3
	roundTime  = 300 * time.Millisecond
	// rounds is how often a row must be over its limit to fail. Each has new processes, since one
	// can be slow all its life through where its memory lies. A real loss shows in every round.
	rounds = 5
)

// A round is the outcome of running the base and the change in turn.
type round struct {
	base, change time.Duration // medians
	// ratio is the median of each pair's ratio, which a busy spell changes little: it slows both runs.
	ratio float64
}

// errBase marks a failure of the base, which may be older than what a row asks for.
var errBase = errors.New("the base failed")

// CompareTimes runs the timed rows whose names hold only, on both sets of programs.
func CompareTimes(ctx context.Context, base, change *Programs, only string) ([]Verdict, error) {
	var verdicts []Verdict
	for _, row := range timedRows {
		if !strings.Contains(row.name, only) {
			continue
		}
		v, err := row.judge(func(length time.Duration) (round, error) {
			r, err := row.run(ctx, base, change, length)
			return r, errors.Join(err, base.stopServers(), change.stopServers(), ctx.Err())
		})
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("%s: %w", row.name, err)
		}
		verdicts = append(verdicts, v)
	}
	if verdicts == nil {
		return nil, fmt.Errorf("no row's name holds %q; a run without --only lists them", only)
	}
	return verdicts, nil
}

// judge runs rounds until one is within the limit.
func (row timedRow) judge(run func(length time.Duration) (round, error)) (Verdict, error) {
	percent := func(ratio float64) string { return fmt.Sprintf("%+.0f%%", 100*(ratio-1)) }
	v := Verdict{name: row.name, limit: percent(row.limit), outcome: worse}
	for n := 0; n < rounds && v.outcome == worse; n++ {
		r, err := run(roundTime * time.Duration(min(2*n+1, 3)))
		if errors.Is(err, errBase) {
			v.outcome = noBase
			return v, nil
		}
		if err != nil {
			return v, err
		}
		v.base, v.now, v.outcome = report.Time(r.base), report.Time(r.change)+", "+percent(r.ratio), judge(r.ratio, row.limit)
	}
	return v, nil
}

// run does one round. The first run of each side is not timed, since it fills the caches.
func (row timedRow) run(ctx context.Context, base, change *Programs, length time.Duration) (round, error) {
	var work [2]func() error
	// The change goes first, so that its failure is reported even if the base would fail too.
	for i, programs := range []*Programs{change, base} {
		var err error
		work[i], err = row.prepare(ctx, programs)
		if err == nil {
			err = work[i]()
		}
		if err != nil && i > 0 {
			return round{}, errBase
		}
		if err != nil {
			return round{}, err
		}
	}
	return timePairs(work[1], work[0], length)
}

func timePairs(base, change func() error, length time.Duration) (round, error) {
	work := [2]func() error{base, change}
	var times [2][]time.Duration
	var ratios []float64
	for began := time.Now(); len(ratios) < leastPairs || time.Since(began) < length; {
		pair := len(ratios)
		for side := range work {
			start := time.Now()
			if err := work[side](); err != nil {
				return round{}, err
			}
			times[side] = append(times[side], max(time.Since(start), 1))
		}
		ratios = append(ratios, float64(times[1][pair])/float64(times[0][pair]))
	}
	return round{report.Median(times[0]), report.Median(times[1]), report.Median(ratios)}, nil
}
