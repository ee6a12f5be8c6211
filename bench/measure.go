package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/product"
	"github.com/rapidread/rapidread/bench/internal/report"
	"github.com/rapidread/rapidread/bench/internal/suite"
)

// A measurement holds the flags of a run. It starts out with their defaults.
type measurement struct {
	corpora
	rows, skip, cold string
	base             string
	peers            []string
	suite            suite.Suite
	growth           bool
	out              outputs
}

func newMeasureCommand() *cobra.Command {
	m := &measurement{
		rows: ".", cold: "^(uuid|tail)$", peers: peer.All,
		suite: suite.Suite{Queries: 20, Runs: 9, Budget: 1500 * time.Millisecond},
	}
	m.fallback = corpusChoice{referenceMiB: []int{1024}, longLinesMiB: 256, treeFiles: 20_000, requestsMiB: 1024, sessions: 10_000_000}
	return m.command(&cobra.Command{
		Use:   "bench",
		Short: "Measure Rapidread beside ripgrep, ugrep, grep, csearch, DuckDB, sed and wc",
		Long: "Measure Rapidread beside ripgrep, ugrep, grep, csearch, DuckDB, sed and wc.\n\n" +
			"With no corpus named, it makes a 1 GiB reference log, a log of long lines, logs of requests and sessions, and a source tree.\n\n" +
			"Rows:\n" + columns(suite.RowNames()),
		Example: "  go run ./bench --mib 4096 --json log.json\n  go run ./bench --log /var/log/app.log --rows 'uuid|count' --queries 5 --cold ''\n" +
			"  go run ./bench --tree ~/src/linux",
	})
}

func newGrowthCommand() *cobra.Command {
	m := &measurement{
		// The first three repeat what "uuid" and "order-number" show, and the others work on a copy.
		rows: ".", skip: "trace-id|span-id|ip-address|cursor-walk|gzip|append", growth: true,
		suite: suite.Suite{Queries: 20, Runs: 9, Budget: 250 * time.Millisecond},
	}
	m.fallback = corpusChoice{referenceMiB: []int{1024, 10240}}
	return m.command(&cobra.Command{Use: "growth", Short: "Compare the same rows on reference logs of 1 and 10 GiB"})
}

func columns(words []string) string {
	var lines []string
	for line := range slices.Chunk(words, 6) {
		lines = append(lines, "  "+strings.Join(line, " "))
	}
	return strings.Join(lines, "\n")
}

func (m *measurement) command(cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	m.declareCorpora(flags)
	flags.StringVar(&m.rows, "rows", m.rows, "run the rows whose names match this `regexp`")
	flags.StringVar(&m.skip, "skip", m.skip, "leave out the rows that match this `regexp`")
	flags.StringVar(&m.cold, "cold", m.cold, "run the rows that match this `regexp` with a cold page cache too")
	flags.StringSliceVar(&m.peers, "peers", m.peers, "the `programs` to compare with")
	flags.StringVar(&m.base, "base", "", "also run each row on this `commit`, or this directory of programs, in turn with the change; no peer then runs unless --peers names it")
	flags.IntVar(&m.suite.Queries, "queries", m.suite.Queries, "different queries in a row that has many")
	flags.IntVar(&m.suite.Runs, "runs", m.suite.Runs, "the most runs in a row that has one query")
	flags.DurationVar(&m.suite.Budget, "budget", m.suite.Budget, "a contender's time in a row, after which it is repeated only as far as it must be")
	m.out.declare(flags)
	cmd.PreRunE = func(*cobra.Command, []string) error { return m.check() }
	return runJob(cmd, func(ctx context.Context, bin product.Binaries, _ string) error {
		m.suite.Binaries, m.suite.Progress = bin, cmd.ErrOrStderr()
		return m.run(ctx, cmd)
	})
}

func (m *measurement) check() error {
	s := &m.suite
	var err1, err2, err3 error
	s.Rows, err1 = rowPattern("rows", m.rows)
	s.Skip, err2 = rowPattern("skip", m.skip)
	s.Cold, err3 = rowPattern("cold", m.cold)
	return errors.Join(err1, err2, err3, positive(map[string]int{"queries": s.Queries, "runs": s.Runs}), m.chosen.check(), m.out.check())
}

func (m *measurement) run(ctx context.Context, cmd *cobra.Command) (err error) {
	s := &m.suite
	r := report.Report{Commands: []string{commandLine(cmd)}, Machine: machine()}
	if m.base != "" && !cmd.Flags().Changed("peers") {
		m.peers = nil
	}
	s.Peers, r.Missing, err = peer.Find(ctx, m.peers)
	if err != nil {
		return err
	}
	for _, p := range s.Peers {
		r.Peers = append(r.Peers, strings.TrimSpace(p.Name+" "+p.Version))
	}
	if len(r.Missing) > 0 {
		fmt.Fprintln(s.Progress, "Not found on PATH, so not compared:", strings.Join(r.Missing, ", "))
	}
	s.Cache, err = openCache(m.dir, m.seed)
	if err == nil && m.base != "" {
		s.Base, err = product.Base(ctx, m.base, s.Cache.Dir)
	}
	if err != nil {
		return err
	}
	// What was measured before a failure or an interrupt is still shown.
	err = m.each(ctx, s, func(c report.Corpus) {
		c.Growth = m.growth
		r.Corpora = append(r.Corpora, c)
	})
	if len(r.Corpora) == 0 {
		if err == nil {
			err = errors.New("none of the chosen rows runs on the chosen corpora; the tree-* rows need a tree, the stats-* rows --requests-mib or --sessions, the cluster-* rows --cluster-mib, and the others a log")
		}
		return err
	}
	if n := r.Failures(); n > 0 {
		err = errors.Join(err, fmt.Errorf("%d of the rows failed", n))
	}
	return errors.Join(err, m.out.write(cmd.OutOrStdout(), &r))
}

// rowPattern compiles a flag's value. An empty one matches no row.
func rowPattern(flag, value string) (*regexp.Regexp, error) {
	if value == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(value)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	if !slices.ContainsFunc(suite.RowNames(), pattern.MatchString) {
		return nil, fmt.Errorf("--%s %q matches no row; the rows are:\n%s", flag, value, columns(suite.RowNames()))
	}
	return pattern, nil
}

// openCache makes the directory that keeps corpora and builds of a base; "" names the usual one.
func openCache(dir string, seed uint64) (corpus.Cache, error) {
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return corpus.Cache{}, fmt.Errorf("%w; name a directory for the corpora with --dir", err)
		}
		dir = filepath.Join(base, "rapidread-bench")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return corpus.Cache{}, err
	}
	return corpus.Cache{Dir: dir, Seed: seed}, os.MkdirAll(dir, 0o755)
}
