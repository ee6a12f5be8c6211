package suite

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// minuteRace counts a range of time. Ripgrep can only count the lines that spell the minute out,
// which leaves out stack traces, so the survey checks the answer.
func (l *logLab) minuteRace(context.Context) (*race, error) {
	survey, err := l.survey()
	if err != nil {
		return nil, err
	}
	all := slices.Sorted(maps.Keys(survey.Minutes))
	if len(all) == 0 {
		return nil, skip("the log has no ISO 8601 times")
	}
	var minutes []string
	var prefixes questions
	for trial := range l.Queries {
		minute := all[(2*trial+1)*len(all)/(2*l.Queries)]
		q := l.ask(count, true, minute) // as a regexp, so that its case counts
		minutes, prefixes = append(minutes, minute), append(prefixes, q)
	}
	ours := l.bothWays(func(ctx context.Context, c client, trial int, s *sample) error {
		const layout = "2006-01-02 15:04"
		since, err := time.Parse(layout, strings.Replace(minutes[trial], "T", " ", 1))
		if err != nil {
			return err
		}
		args := mcp.Args{Path: l.path, Mode: "count", TimeoutMS: noTimeout}
		args.Since, args.Until = since.Format(layout), since.Add(time.Minute).Format(layout)
		result, err := c.search(ctx, "rr.search", args, s)
		if err == nil {
			s.answer.total = result.Total
		}
		return err
	})
	truth := contender{name: "a plain count", role: witness, run: func(_ context.Context, trial int) (sample, error) {
		return sample{answer: answer{total: survey.Minutes[minutes[trial]]}}, nil
	}}
	ours[1].slow = true
	contenders := slices.Concat(ours, []contender{truth}, slow(prefixes.putTo(l.Peers.Only(peer.Ripgrep, peer.Ugrep), yardstick)...))
	return &race{lab: l.lab, contenders: contenders, trials: l.Queries, distinct: true}, nil
}

func (l *logLab) summaryRace(context.Context) (*race, error) {
	survey, err := l.survey()
	if err != nil {
		return nil, err
	}
	var last *mcp.Result
	ours := l.bothWays(func(ctx context.Context, c client, _ int, s *sample) error {
		result, err := c.Call(ctx, "rr.summarize", mcp.Args{Path: l.path, TimeoutMS: noTimeout})
		if err == nil {
			last, s.answer.total = result, result.Lines
			s.addScanned(result.Stats.BytesScanned)
		}
		return err
	})
	r := &race{lab: l.lab, contenders: slices.Concat(ours, []contender{known(survey.Lines)}, l.ripgrepScan()), trials: l.Runs}
	r.facts = func(row *report.Row) error {
		inScans(row)
		row.Facts = append(row.Facts, report.Fact{Value: float64(last.Bytes), Unit: "bytes of result"})
		if l.phrases.Rare != "" {
			shown := slices.DeleteFunc(slices.Concat(last.Patterns, last.Rare), func(p mcp.Pattern) bool {
				return !strings.Contains(strings.ToLower(p.Template), l.phrases.Rare)
			})
			row.Facts = append(row.Facts, report.Fact{Value: float64(len(shown)), Unit: "of its templates with the rare phrase"})
		}
		return nil
	}
	return r, nil
}

// inScans states the cost of the row's first measurement in ripgrep scans.
func inScans(row *report.Row) {
	if lead := row.Ours[0].VsRipgrep; lead > 0 {
		row.Facts = append(row.Facts, report.Fact{Value: 1 / lead, Unit: "ripgrep scans"})
	}
}

// clientsRace times a burst of lookups until the last is answered. The peer gets a process for each.
func (l *logLab) clientsRace(context.Context) (*race, error) {
	const clients = 16
	ids, err := l.sample(l.log, corpus.UUID, clients)
	if err != nil {
		return nil, err
	}
	qs := l.askEach(lookup, false, ids)
	burst := func(s *sample, one func(question, *sample) error) error {
		var group errgroup.Group
		var parts [clients]sample
		for i := range parts {
			group.Go(func() error { return one(qs.at(i), &parts[i]) })
		}
		err := group.Wait()
		for _, part := range parts {
			s.answer.lines, s.peak = append(s.answer.lines, part.answer.lines...), s.peak+part.peak
			if part.scanned != nil {
				s.addScanned(*part.scanned)
			}
		}
		return err
	}
	contenders := l.bothWays(func(ctx context.Context, c client, _ int, s *sample) error {
		return burst(s, func(q question, part *sample) error { return q.put(ctx, c, part) })
	})
	for _, p := range l.Peers.Only(peer.Ripgrep, peer.Ugrep) {
		contenders = append(contenders, contender{name: p.Name, role: rival, run: func(ctx context.Context, _ int) (sample, error) {
			var s sample
			start := time.Now()
			err := burst(&s, func(q question, part *sample) (err error) {
				*part, err = execute(ctx, p.Search(q.Query), q.parse)
				return err
			})
			s.elapsed = time.Since(start)
			return s, err
		}})
	}
	return &race{lab: l.lab, contenders: contenders, trials: l.Runs}, nil
}

// gzipRace has a grep of the plain text check every answer, as decompressing for each takes minutes.
func (l *logLab) gzipRace(context.Context) (*race, error) {
	plain, err := l.Cache.Head(l.log, 1<<30)
	if err != nil {
		return nil, err
	}
	ids, err := l.sample(plain, corpus.UUID, l.Queries)
	if err != nil {
		return nil, err
	}
	path, err := l.Cache.Gzip(plain)
	if err != nil {
		return nil, err
	}
	lab, err := l.newLab(path, false)
	if err != nil {
		return nil, err
	}
	qs, checks := lab.askEach(lookup, false, ids), lab.askEach(lookup, false, ids)
	for i := range qs {
		qs[i].Gzip, checks[i].Path = true, plain.Path
	}
	ours := lab.bothWays(qs.call)
	ours[1].slow = true
	rivals := slow(qs.putTo(l.Peers.Only(peer.Ripgrep, peer.Ugrep), rival)...)
	contenders := slices.Concat(ours, checks.putTo(l.Peers.Greps().First(), witness), rivals)
	r := &race{lab: lab, contenders: contenders, trials: len(qs), distinct: true}
	r.facts = func(row *report.Row) error {
		row.Facts = append(row.Facts, report.Fact{Value: lab.build.Seconds(), Unit: "s to index"})
		return lab.addIndexSize(row, plain.Size)
	}
	return r, proc.Flush(path)
}
