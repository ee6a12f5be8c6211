package suite

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/bench/internal/report"
)

func TestBaseTakesTurnsWithTheChange(t *testing.T) {
	var order []string
	logged := func(label string, ms int) *race {
		c := fake("indexed", ours, ms, never)
		run := c.run
		c.run = func(ctx context.Context, trial int) (sample, error) {
			order = append(order, label)
			return run(ctx, trial)
		}
		return &race{trials: 3, contenders: []contender{c}}
	}
	r := logged("change", 13)
	r.base = &baseRun{heat: logged("base", 10).start(time.Second)}
	var row report.Row
	if err := r.run(t.Context(), time.Second, &row); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(order, " "); got != "base change base change base change" || row.Brief() != "indexed 13.0 ms (+30%)" {
		t.Errorf("ran %s, and showed %s", got, row.Brief())
	}
}

func TestBaseThatCannotAnswerFailsNothing(t *testing.T) {
	base := &race{trials: 3, distinct: true, contenders: []contender{fake("indexed", ours, 1, 1), fake("truth", witness, 1, never)}}
	r := &race{trials: 3, contenders: []contender{fake("indexed", ours, 1, never)}, base: &baseRun{heat: base.start(time.Second)}}
	var row report.Row
	if err := r.run(t.Context(), time.Second, &row); err != nil || row.Ours[0].Runs != 3 || row.Ours[0].BaseMedian != 0 || row.BaseSkipped == "" {
		t.Errorf("got %+v, %v", row, err)
	}
}
