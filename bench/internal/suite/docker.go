package suite

import (
	"context"
	"slices"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// dockerLab returns the lab of a Docker json-file log as large as l's, or 1 GiB.
func (l *logLab) dockerLab() (*lab, *corpus.Log, error) {
	log, err := l.Cache.Docker(min(l.log.Size, 1<<30))
	if err != nil {
		return nil, nil, err
	}
	lab, err := l.newLab(log.Path, false)
	return lab, log, err
}

func (l *logLab) dockerUUIDRace(context.Context) (*race, error) {
	lab, log, err := l.dockerLab()
	if err != nil {
		return nil, err
	}
	ids, err := l.sample(log, corpus.UUID, l.Queries)
	if err != nil {
		return nil, err
	}
	return lab.searchRace(lab.askEach(lookup, false, ids)...), nil
}

// dockerErrorsRace has no rival, since no grep knows an entry or its level.
func (l *logLab) dockerErrorsRace(context.Context) (*race, error) {
	lab, log, err := l.dockerLab()
	if err != nil {
		return nil, err
	}
	want, err := log.DockerErrors()
	if err != nil {
		return nil, err
	}
	ours := lab.served(unindexed, func(ctx context.Context, c client, _ int, s *sample) error {
		result, err := c.search(ctx, "rr.search", mcp.Args{Path: log.Path, Level: "error", Mode: "count", TimeoutMS: noTimeout}, s)
		if err == nil {
			s.answer.total = result.Total
		}
		return err
	})
	r := &race{lab: lab, contenders: slices.Concat([]contender{ours, known(want)}, lab.ripgrepScan()), trials: l.Runs}
	r.facts = func(row *report.Row) error {
		inScans(row)
		return nil
	}
	return r, nil
}
