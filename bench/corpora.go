package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/report"
	"github.com/rapidread/rapidread/bench/internal/suite"
)

// A corpusChoice names generated corpora by their sizes, and the user's own by their paths.
type corpusChoice struct {
	referenceMiB            []int
	longLinesMiB, treeFiles int
	requestsMiB, sessions   int
	clusterMiB              int
	logs, trees             []string
}

func (c corpusChoice) check() error {
	if min(c.longLinesMiB, c.treeFiles, c.requestsMiB, c.sessions, c.clusterMiB) < 0 || slices.ContainsFunc(c.referenceMiB, func(n int) bool { return n < 1 }) {
		return errors.New("--mib, --long-lines-mib, --tree-files, --requests-mib, --sessions and --cluster-mib must be positive")
	}
	for _, path := range slices.Concat(c.logs, c.trees) {
		if _, err := os.Stat(path); err != nil {
			return err
		}
	}
	return nil
}

type corpora struct {
	chosen, fallback corpusChoice
	dir              string
	seed             uint64
}

func (c *corpora) declareCorpora(flags *pflag.FlagSet) {
	flags.IntSliceVar(&c.chosen.referenceMiB, "mib", nil, "make reference logs of these `sizes` in MiB")
	flags.IntVar(&c.chosen.longLinesMiB, "long-lines-mib", 0, "make a log of long JSON lines, of this `size` in MiB")
	flags.IntVar(&c.chosen.treeFiles, "tree-files", 0, "make a source tree of this `number` of files")
	flags.IntVar(&c.chosen.requestsMiB, "requests-mib", 0, "make a log of requests as JSON, as logfmt and as an access log, each of this `size` in MiB")
	flags.IntVar(&c.chosen.sessions, "sessions", 0, "make a log with this `number` of different session ids")
	flags.IntVar(&c.chosen.clusterMiB, "cluster-mib", 0, "push a log of requests of this `size` in MiB to a VictoriaLogs cluster on loopback")
	flags.StringArrayVar(&c.chosen.logs, "log", nil, "measure on this `file`, which is only read; repeatable")
	flags.StringArrayVar(&c.chosen.trees, "tree", nil, "measure on this `directory`, which is only read; repeatable")
	flags.Uint64Var(&c.seed, "seed", corpus.DefaultSeed, "the seed of the corpora and of the choice of queries")
	flags.StringVar(&c.dir, "dir", "", "keep corpora, copies and indexes in this `directory` (default rapidread-bench in the user's cache)")
}

// each makes and measures the corpora on which the suite has rows to run.
func (c *corpora) each(ctx context.Context, s *suite.Suite, found func(report.Corpus)) error {
	choice := c.chosen
	if len(choice.referenceMiB)+len(choice.logs)+len(choice.trees)+choice.longLinesMiB+choice.treeFiles+choice.requestsMiB+choice.sessions+choice.clusterMiB == 0 {
		choice = c.fallback
	}
	for _, measure := range choice.plan(s) {
		measured, err := measure(ctx)
		if len(measured.Rows) > 0 {
			found(measured)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type step func(context.Context) (report.Corpus, error)

func (c corpusChoice) plan(s *suite.Suite) []step {
	var steps []step
	addLog := func(longLines bool, open func() (*corpus.Log, error)) {
		if s.WantsLog(longLines) {
			steps = append(steps, opening(open, func(ctx context.Context, log *corpus.Log) (report.Corpus, error) {
				return s.Log(ctx, log, longLines)
			}))
		}
	}
	addTree := func(open func() (*corpus.Tree, error)) {
		if s.WantsTree() {
			steps = append(steps, opening(open, s.Tree))
		}
	}
	for _, mib := range c.referenceMiB {
		addLog(false, func() (*corpus.Log, error) { return s.Cache.Reference(mib) })
	}
	for _, path := range c.logs {
		addLog(false, func() (*corpus.Log, error) { return corpus.OpenLog(path) })
	}
	if c.longLinesMiB > 0 {
		addLog(true, func() (*corpus.Log, error) { return s.Cache.LongLines(c.longLinesMiB) })
	}
	for _, format := range corpus.Formats {
		if c.requestsMiB > 0 && s.WantsRequests() {
			steps = append(steps, opening(func() (*corpus.Log, error) { return s.Cache.Requests(format, c.requestsMiB) },
				func(ctx context.Context, log *corpus.Log) (report.Corpus, error) { return s.Requests(ctx, log, format) }))
		}
	}
	if c.sessions > 0 && s.WantsSessions() {
		steps = append(steps, opening(func() (*corpus.Log, error) { return s.Cache.Sessions(c.sessions) }, s.Sessions))
	}
	if c.treeFiles > 0 {
		addTree(func() (*corpus.Tree, error) { return s.Cache.Tree(c.treeFiles) })
	}
	for _, path := range c.trees {
		addTree(func() (*corpus.Tree, error) { return corpus.OpenTree(path) })
	}
	if c.clusterMiB > 0 && s.WantsCluster() {
		steps = append(steps, opening(func() (*corpus.Log, error) { return s.Cache.Requests(corpus.NestedJSON, c.clusterMiB) }, s.Cluster))
	}
	return steps
}

func opening[C any](open func() (C, error), measure func(context.Context, C) (report.Corpus, error)) step {
	return func(ctx context.Context) (report.Corpus, error) {
		c, err := open()
		if err != nil {
			return report.Corpus{}, err
		}
		return measure(ctx, c)
	}
}
