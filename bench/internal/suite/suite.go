// Package suite races Rapidread against its peers. A time counts only if its answer was right.
package suite

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/product"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// A Suite says what to measure, and how thoroughly.
type Suite struct {
	Binaries product.Binaries
	Peers    peer.Set
	Cache    corpus.Cache
	// Rows and Cold choose the rows to run with a warm and with a cold page cache.
	Rows, Cold Selection
	// Queries is the number of different queries in an identifier row, Runs that of runs in any other.
	Queries, Runs int
	Limits
	Progress io.Writer
}

// coldTrials is small because each reads the corpus from disk.
const coldTrials = 3

// A Selection is a list of row names or patterns such as "tree-*". Those after a "-" are left out.
type Selection []string

func (s Selection) has(name string) bool {
	chosen := len(s) > 0 && strings.HasPrefix(s[0], "-")
	for _, pattern := range s {
		pattern, without := strings.CutPrefix(pattern, "-")
		if ok, _ := path.Match(pattern, name); ok {
			chosen = !without
		}
	}
	return chosen
}

// Check refuses a pattern that matches no row.
func (s Selection) Check() error {
	for _, pattern := range s {
		if !slices.ContainsFunc(RowNames(), Selection{strings.TrimPrefix(pattern, "-")}.has) {
			return fmt.Errorf("no row is called %q; the rows are %s", pattern, strings.Join(RowNames(), ", "))
		}
	}
	return nil
}

// RowNames lists the rows in the order in which they run.
func RowNames() []string { return append(names(logRows), names(treeRows)...) }

// A maker prepares a row's race in a lab. It returns no race for a row that has no place there.
type maker[L any] func(L, context.Context) (*race, error)

type entry[L any] struct {
	name, title string
	make        maker[L]
}

func names[L any](entries []entry[L]) []string {
	var all []string
	for _, e := range entries {
		all = append(all, e.name)
	}
	return all
}

// A skip is the reason why a row can't be run on this corpus or machine.
type skip string

func (s skip) Error() string { return string(s) }

// A session is the measuring of one corpus.
type session struct {
	*Suite
	scratch string
	labs    []*lab

	// These belong to the row under way.
	cold    bool
	rowSeed uint64
}

func (s *Suite) wants(name string) bool { return s.Rows.has(name) || s.Cold.has(name) }

// WantsLog reports whether any chosen row runs on a log; with longLines, on a log of long lines.
func (s *Suite) WantsLog(longLines bool) bool {
	if longLines {
		return slices.ContainsFunc(longLineRows, s.wants)
	}
	return slices.ContainsFunc(names(logRows), s.wants)
}

// WantsTree reports whether any chosen row runs on a tree.
func (s *Suite) WantsTree() bool { return slices.ContainsFunc(names(treeRows), s.wants) }

// Log runs the chosen rows on a log; with longLines, only those that the length of lines bears on.
func (s *Suite) Log(ctx context.Context, log *corpus.Log, longLines bool) (report.Corpus, error) {
	c := report.Corpus{Name: log.Name, Bytes: log.Size, Files: 1}
	rows := slices.DeleteFunc(slices.Clone(logRows), func(e entry[*logLab]) bool {
		return longLines && !slices.Contains(longLineRows, e.name)
	})
	err := s.inSession(c, log.Path, func(s *session) error {
		lab, err := s.newLogLab(log)
		if err != nil {
			return err
		}
		if err := s.Peers.Tune(ctx, lab.ask(count, false, absentID).Query); err != nil {
			return err
		}
		c.Note = tuning(s.Peers)
		c.Rows, err = runRows(ctx, s, lab, rows)
		return err
	})
	return c, err
}

// Tree runs the chosen rows on a tree.
func (s *Suite) Tree(ctx context.Context, tree *corpus.Tree) (report.Corpus, error) {
	c := report.Corpus{Name: tree.Name, Bytes: tree.Size, Files: len(tree.Files)}
	err := s.inSession(c, tree.Path, func(s *session) error {
		lab, err := s.newLab(tree.Path, true)
		if err == nil {
			c.Rows, err = runRows(ctx, s, &treeLab{lab: lab, corpus: tree}, treeRows)
		}
		return err
	})
	return c, err
}

func tuning(peers peer.Set) string {
	var chosen []string
	for _, p := range peers {
		if len(p.FileFlags) > 0 {
			chosen = append(chosen, "`"+p.Name+" "+strings.Join(p.FileFlags, " ")+"`")
		}
	}
	if chosen == nil {
		return ""
	}
	return "Found fastest on this file, and used: " + strings.Join(chosen, ", ") + "."
}

func (s *Suite) inSession(c report.Corpus, path string, measure func(*session) error) error {
	fmt.Fprintf(s.Progress, "%s, %s\n", c.Name, report.Size(c.Bytes))
	scratch, err := os.MkdirTemp(s.Cache.Dir, "run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := proc.Warm(path); err != nil {
		return err
	}
	session := &session{Suite: s, scratch: scratch}
	err = measure(session)
	for _, lab := range session.labs {
		err = errors.Join(err, lab.stopServers())
	}
	return err
}

// runRows runs the cold rows last, so that they can't chill a warm one.
func runRows[L any](ctx context.Context, s *session, lab L, entries []entry[L]) ([]report.Row, error) {
	var rows []report.Row
	for pass, chosen := range []Selection{s.Rows, s.Cold} {
		for _, e := range entries {
			if !chosen.has(e.name) {
				continue
			}
			s.cold, s.rowSeed = pass == 1, s.Cache.Seed<<33|uint64(pass)<<32|uint64(crc32.ChecksumIEEE([]byte(e.name)))
			start := time.Now()
			race, err := e.make(lab, ctx)
			if race == nil && err == nil {
				continue
			}
			row := s.runRow(ctx, report.Row{Name: e.name, Title: e.title, Cold: s.cold}, race, err)
			if ctx.Err() != nil {
				return rows, ctx.Err()
			}
			rows = append(rows, row)
			fmt.Fprintf(s.Progress, "  %-15s %4.0f s  %s\n", e.name, time.Since(start).Seconds(), row.Brief())
		}
	}
	return rows, nil
}

// runRow runs a race, unless making it failed. A row that fails gets a reason and no times.
func (s *session) runRow(ctx context.Context, blank report.Row, r *race, err error) report.Row {
	row := blank
	if err == nil {
		if s.cold {
			r.trials = min(r.trials, coldTrials)
		}
		err = r.run(ctx, s.Limits, &row)
	}
	reason, skipped := errors.AsType[skip](err)
	switch {
	case err == nil:
		return row
	case skipped:
		blank.Skipped = string(reason)
	case errors.Is(err, proc.ErrCannotEvict):
		blank.Skipped = proc.ErrCannotEvict.Error()
	default:
		blank.Failed = strings.Join(strings.Fields(err.Error()), " ")
	}
	return blank
}
