package suite

import (
	"context"
	"strings"

	"github.com/rapidread/rapidread/bench/internal/report"
)

// A baseRun is one row as the base's programs run it. It has a lab of its own, and takes its trials
// in turn with the change's. Its failure fails nothing, as a base may lack what the row asks for.
// A nil baseRun, which stands for no base, does nothing.
type baseRun struct {
	heat *heat
	err  error
}

func startBase[L any](ctx context.Context, s *session, lab L, e entry[L]) *baseRun {
	r, err := e.make(lab, ctx)
	if err == nil && r == nil {
		return nil
	}
	if err == nil {
		err = s.prepare(r)
	}
	if err != nil {
		return &baseRun{err: err}
	}
	return &baseRun{heat: r.start(s.Budget)}
}

func (b *baseRun) trial(ctx context.Context, trial int) {
	if b != nil && b.err == nil && trial < b.heat.trials {
		b.err = b.heat.trial(ctx, trial)
	}
}

// addTo gives each of the row's measurements the median of the base's of the same name.
func (b *baseRun) addTo(row *report.Row) {
	if b == nil {
		return
	}
	if b.err != nil {
		row.BaseSkipped = strings.Join(strings.Fields(b.err.Error()), " ")
		return
	}
	var base report.Row
	b.heat.sumUp(&base)
	for i, m := range row.Ours {
		if before, ok := base.Find(m.Name); ok {
			row.Ours[i].BaseMedian = before.Median
		}
	}
}
