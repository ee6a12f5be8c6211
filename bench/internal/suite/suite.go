// Package suite races Rapidread against its peers. A time counts only if its answer was right.
package suite

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"regexp"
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
	// Base, if set, are older programs that run each row too, trial by trial in turn with Binaries.
	Base  product.Binaries
	Peers peer.Set
	Cache corpus.Cache
	// Rows and Cold choose, by name, the rows to run with a warm and with a cold page cache.
	// Cold chooses among Rows. Skip overrules both. A nil one matches no row.
	Rows, Cold, Skip *regexp.Regexp
	// Queries is the number of trials in a row that asks something new each time, and Runs the
	// most in any other.
	Queries, Runs int
	// Budget is the time in one row after which a contender is run again only for good reason.
	Budget   time.Duration
	Progress io.Writer
}

func matches(pattern *regexp.Regexp, name string) bool {
	return pattern != nil && pattern.MatchString(name)
}

// RowNames lists the rows in the order in which they run.
func RowNames() []string {
	return slices.Concat(names(logRows), names(statsRows), names(groupRows), names(treeRows), names(clusterRows))
}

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
	cleanUp func() // if set, ends what a lab has started besides its servers

	// These belong to the row under way.
	cold    bool
	rowSeed uint64
}

func (s *Suite) wants(name string) bool { return matches(s.Rows, name) && !matches(s.Skip, name) }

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
	err := measureRows(ctx, s, &c, log.Path, rows, func(s *session) (*logLab, error) {
		lab, err := s.newLogLab(log)
		if err != nil {
			return nil, err
		}
		return lab, s.Peers.Tune(ctx, lab.ask(count, false, corpus.AbsentID).Query)
	})
	c.Note = s.note()
	return c, err
}

// Tree runs the chosen rows on a tree.
func (s *Suite) Tree(ctx context.Context, tree *corpus.Tree) (report.Corpus, error) {
	c := report.Corpus{Name: tree.Name, Bytes: tree.Size, Files: len(tree.Files)}
	if len(s.Peers.Greps()) == 0 {
		c.Note = noGrep
	}
	err := measureRows(ctx, s, &c, tree.Path, treeRows, func(s *session) (*treeLab, error) {
		lab, err := s.newLab(tree.Path, true)
		return &treeLab{lab: lab, corpus: tree}, err
	})
	return c, err
}

const noGrep = "No grep ran, so searches with and without the index were checked only against each other."

// note says how the peers were run on a log.
func (s *Suite) note() string {
	if len(s.Peers.Greps()) == 0 {
		return noGrep
	}
	var chosen []string
	for _, p := range s.Peers {
		if len(p.FileFlags) > 0 {
			chosen = append(chosen, "`"+p.Name+" "+strings.Join(p.FileFlags, " ")+"`")
		}
	}
	if chosen == nil {
		return ""
	}
	return "Found fastest on this file, and used: " + strings.Join(chosen, ", ") + "."
}

// A side is the session and the lab of one set of programs: the change's, or the base's.
type side[L any] struct {
	*session
	lab L
}

// measureRows runs the chosen entries on the corpus at path, and adds their rows to c.
func measureRows[L any](ctx context.Context, s *Suite, c *report.Corpus, path string, entries []entry[L], openLab func(*session) (L, error)) (err error) {
	fmt.Fprintf(s.Progress, "%s, %s\n", c.Name, report.Size(c.Bytes))
	if err := errors.Join(proc.Flush(s.Cache.Dir), proc.Warm(path)); err != nil {
		return err
	}
	var sides []side[L]
	defer func() {
		for _, side := range sides {
			err = errors.Join(err, side.close())
		}
	}()
	for _, programs := range []product.Binaries{s.Binaries, s.Base} {
		if programs == "" {
			continue
		}
		own := *s
		own.Binaries = programs
		next := side[L]{session: &session{Suite: &own}}
		next.scratch, err = os.MkdirTemp(s.Cache.Dir, "run-")
		if err != nil {
			return err
		}
		next.lab, err = openLab(next.session)
		sides = append(sides, next)
		if err != nil {
			return err
		}
	}
	c.Rows, err = runRows(ctx, sides, entries)
	return err
}

func (s *session) close() error {
	var err error
	for _, lab := range s.labs {
		err = errors.Join(err, lab.stopServers())
	}
	if s.cleanUp != nil {
		s.cleanUp()
	}
	return errors.Join(err, os.RemoveAll(s.scratch))
}

// runRows runs the cold rows last, so that they can't empty the page cache under a warm one.
// The first side is the change, and a second is the base.
func runRows[L any](ctx context.Context, sides []side[L], entries []entry[L]) ([]report.Row, error) {
	var rows []report.Row
	s := sides[0]
	for pass, cold := range []bool{false, true} {
		for _, e := range entries {
			if !s.wants(e.name) || cold && !matches(s.Cold, e.name) {
				continue
			}
			for _, side := range sides {
				side.cold, side.rowSeed = cold, s.Cache.Seed<<33|uint64(pass)<<32|uint64(crc32.ChecksumIEEE([]byte(e.name)))
			}
			start := time.Now()
			race, err := e.make(s.lab, ctx)
			if race == nil && err == nil {
				continue
			}
			if err == nil && len(sides) > 1 {
				race.base = startBase(ctx, sides[1].session, sides[1].lab, e)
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

// prepare fits a race to a cold page cache, or fills the cache for a warm one.
func (s *session) prepare(r *race) error {
	if s.cold {
		r.chill()
	} else if r.lab != nil {
		return r.lab.warm()
	}
	return nil
}

// runRow runs a race, unless making it failed. A row that fails gets a reason and no times.
func (s *session) runRow(ctx context.Context, blank report.Row, r *race, err error) report.Row {
	row := blank
	if err == nil {
		err = s.prepare(r)
	}
	if err == nil {
		err = r.run(ctx, s.Budget, &row)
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
