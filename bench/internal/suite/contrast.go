package suite

import (
	"context"

	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// contrastRace times a contrast, and states its cost in summaries of the whole log. Selecting by
// level is the dearest kind, since no index or search for text can pass over any entry.
func (l *logLab) contrastRace(context.Context) (*race, error) {
	summarize := func(args mcp.Args) func(context.Context, client, int, *sample) error {
		args.Path, args.TimeoutMS = l.path, noTimeout
		return func(ctx context.Context, c client, _ int, _ *sample) error {
			_, err := c.Call(ctx, "rr.summarize", args)
			return err
		}
	}
	whole := l.served(unindexed, summarize(mcp.Args{}))
	whole.name, whole.role = "summary", yardstick
	r := &race{lab: l.lab, trials: l.Runs, contenders: []contender{l.served(unindexed, summarize(mcp.Args{Level: "warn", Contrast: true})), whole}}
	r.facts = func(row *report.Row) error {
		row.Facts = append(row.Facts, report.Fact{Value: float64(row.Ours[0].Median) / float64(row.Peers[0].Median), Unit: "summaries"})
		return nil
	}
	return r, nil
}
