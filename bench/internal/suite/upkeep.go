package suite

// These rows measure what it costs to keep indexes up to date. Each derives its corpus from the log,
// so that "bench growth" shows how the cost grows.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// catchUpRace times rr-index after each change to a corpus that it has indexed.
func (l *lab) catchUpRace(change func(trial int) error, flags ...string) *race {
	catchUp := contender{name: strings.Join(append([]string{"rr-index"}, flags...), " "), role: ours}
	catchUp.run = func(ctx context.Context, _ int) (sample, error) {
		usage, err := l.withIndex.Index(ctx, l.path, flags...)
		return sample{elapsed: usage.Elapsed, peak: usage.Peak}, err
	}
	r := &race{lab: l, contenders: slow(catchUp), trials: l.Queries, distinct: true, before: change}
	r.facts = func(row *report.Row) error {
		row.Facts = append(row.Facts, report.Fact{Value: 100 * float64(row.Ours[0].Median) / float64(l.build), Unit: "% of a build"})
		return nil
	}
	return r
}

func appendRace(flags ...string) maker[*logLab] {
	return func(l *logLab, ctx context.Context) (*race, error) {
		lab, err := l.growingCopy(ctx)
		if err != nil {
			return nil, err
		}
		return lab.catchUpRace(lab.appendMiB, flags...), nil
	}
}

// utf16Race appends 2 KB to an eighth of the log, saved as UTF-16.
func (l *logLab) utf16Race(ctx context.Context) (*race, error) {
	path := filepath.Join(l.scratch, "utf16", filepath.Base(l.path))
	if err := errors.Join(l.log.WriteUTF16(path, l.log.Size/8), proc.Flush(l.scratch)); err != nil {
		return nil, err
	}
	lab, err := l.newLab(path, false)
	if err == nil {
		_, err = lab.rebuild(ctx)
	}
	if err != nil {
		return nil, err
	}
	return lab.catchUpRace(func(trial int) error {
		return corpus.Append(path, corpus.UTF16(strings.Repeat("2026-03-01T00:01:00.000Z INFO req="+l.fresh(trial)+"\n", 14)))
	}, "--quick"), nil
}

// busyLookupRace looks up old UUIDs in a log that has grown before each lookup, so that the server
// is verifying and extending the index all the while.
func (l *logLab) busyLookupRace(ctx context.Context) (*race, error) {
	ids, err := l.sample(l.log, corpus.UUID, l.Queries)
	if err != nil {
		return nil, err
	}
	lab, err := l.growingCopy(ctx)
	if err == nil {
		_, err = lab.withIndex.Index(ctx, lab.path) // what earlier rows have appended
	}
	if err != nil {
		return nil, err
	}
	r := lab.searchRace(lab.askEach(lookup, false, ids)...)
	r.before = func(trial int) error { return lab.appendLines(trial, 32<<10) }
	return r, nil
}

// manyLogsRace cuts the log into files of 5 MB, searches them once, and waits for the server to
// index them unasked.
func (l *logLab) manyLogsRace(context.Context) (*race, error) {
	dir := filepath.Join(l.scratch, "many")
	files, err := l.log.Split(dir, 5e6)
	if err := errors.Join(err, proc.Flush(l.scratch)); err != nil {
		return nil, err
	}
	if files < 2 {
		return nil, skip("the log is too small to cut")
	}
	lab, err := l.newLab(dir, true)
	if err != nil {
		return nil, err
	}
	r := &race{lab: lab, contenders: []contender{{name: "rr-mcp", role: ours, run: lab.indexUnasked}}, trials: l.Runs}
	r.facts = func(row *report.Row) error {
		row.Facts = append(row.Facts, report.Fact{Value: float64(files), Unit: "files"})
		return errors.Join(lab.withIndex.Clear(), os.RemoveAll(dir))
	}
	return r, nil
}

func (l *lab) indexUnasked(ctx context.Context, _ int) (s sample, err error) {
	if err := l.withIndex.Clear(); err != nil {
		return s, err
	}
	server, err := l.withIndex.Serve(ctx, l.path, indexed.flag)
	if err != nil {
		return s, err
	}
	start := time.Now()
	result, err := server.Call(ctx, "rr.search", mcp.Args{Path: l.path, Query: corpus.AbsentID, TimeoutMS: noTimeout})
	for err == nil && result.State != "full" {
		if time.Since(start) > noTimeout*time.Millisecond {
			err = errors.New("the server did not index the directory")
			break
		}
		time.Sleep(time.Since(start) / 20) // asking costs time for each file
		result, err = server.Call(ctx, "rr.index", mcp.Args{Path: l.path})
	}
	s.elapsed, s.peak = time.Since(start), server.Memory.Peak()
	return s, errors.Join(err, server.Close())
}
