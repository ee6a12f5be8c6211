package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/product"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// The corpora are just large enough that a process's start is a small part of its time.
const (
	logMiB      = 128
	treeFiles   = 2000
	queries     = 10
	programRuns = 5
)

// A rig holds the corpora, and a sandbox with the index of each.
type rig struct {
	log                   *corpus.Log
	tree                  *corpus.Tree
	logBox, treeBox, bare *product.Sandbox
}

// Prepare makes the corpora in scratch, and returns the Measure of the programs on them.
func Prepare(ctx context.Context, bin product.Binaries, scratch string) (Measure, error) {
	var r rig
	var errs [6]error
	cache := corpus.Cache{Dir: scratch, Seed: corpus.DefaultSeed}
	r.log, errs[0] = cache.Reference(logMiB)
	r.tree, errs[1] = cache.Tree(treeFiles)
	r.logBox, errs[2] = bin.NewSandbox(scratch)
	r.treeBox, errs[3] = bin.NewSandbox(scratch)
	r.bare, errs[4] = bin.NewSandbox(scratch)
	var piece bytes.Buffer
	errs[5] = corpus.WriteReference(&piece, pieceBytes, corpus.DefaultSeed)
	return func() (Figures, error) {
		f := Figures{Counts: map[string]float64{}, Costs: map[string]float64{}}
		if err := f.addKernels(ctx, piece.Bytes()); err != nil {
			return f, err
		}
		if err := r.addPrograms(ctx, f, piece.Bytes()); err != nil {
			return f, err
		}
		return f, errors.Join(r.addLog(ctx, f), r.addTree(ctx, f))
	}, errors.Join(errs[:]...)
}

// readTime is how long one thread takes to read the log and count its lines, if never interrupted.
func (r *rig) readTime() (time.Duration, error) {
	f, err := os.Open(r.log.Path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	var times []time.Duration
	for buf := make([]byte, pieceBytes); ; {
		start := time.Now()
		if _, err := f.Read(buf); err == io.EOF {
			return report.Median(times) * time.Duration(len(times)), nil
		} else if err != nil {
			return 0, err
		}
		vectorLoop.run(buf)
		times = append(times, time.Since(start))
	}
}

// addPrograms takes processor time, which other work on the machine hardly changes. It leaves both indexes built.
func (r *rig) addPrograms(ctx context.Context, f Figures, piece []byte) error {
	build := func(box *product.Sandbox, path string) func() (proc.Usage, error) {
		return func() (proc.Usage, error) {
			if err := box.Clear(); err != nil {
				return proc.Usage{}, err
			}
			return box.Index(ctx, path)
		}
	}
	grep := func(args ...string) func() (proc.Usage, error) {
		return func() (proc.Usage, error) { return r.bare.Grep(append(args, "--no-index")...).Run(ctx, io.Discard) }
	}
	walkTime := func() (time.Duration, error) {
		return fastest(piece, tableLoop.run)[0] * time.Duration(r.log.Size/int64(len(piece))), nil
	}
	const reads, walks = "reads of the log", "table loops over the log"
	units := map[string]func() (time.Duration, error){reads: r.readTime, walks: walkTime}
	for _, p := range []struct {
		name, unit string
		run        func() (proc.Usage, error)
	}{
		{"scan the log", reads, grep("-niF", corpus.AbsentID, r.log.Path)},
		{"count a common word", reads, grep("-ciF", "payment", r.log.Path)},
		{"index the log", walks, build(r.logBox, r.log.Path)},
		{"index the tree", walks, build(r.treeBox, r.tree.Path)},
		{"summarize the log", walks, grep("--summarize", "-e", "", r.log.Path)},
	} {
		least, unit := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
		for range programRuns {
			usage, err1 := p.run()
			calibration, err2 := units[p.unit]()
			if err := errors.Join(err1, err2); err != nil {
				return err
			}
			least, unit = min(least, usage.CPU), min(unit, calibration)
		}
		f.Costs[p.name+", in "+p.unit] = float64(least) / float64(unit)
	}
	return nil
}

// A pair is a server with an index, and one without that checks it.
type pair struct{ indexed, plain *product.Server }

func (r *rig) withServers(ctx context.Context, box *product.Sandbox, root string, use func(pair) error) error {
	indexed, err := box.Serve(ctx, root, "--auto-index=false")
	if err != nil {
		return err
	}
	plain, err := r.bare.Serve(ctx, root, "--auto-index=false")
	if err != nil {
		return errors.Join(err, indexed.Close())
	}
	return errors.Join(use(pair{indexed, plain}), indexed.Close(), plain.Close())
}

// addScanned adds up the bytes that full counts read, which unlike a page's do not depend on timing.
func (p pair) addScanned(ctx context.Context, f Figures, name string, args mcp.Args, terms ...string) error {
	args.Mode = "count"
	for _, args.Query = range terms {
		got, err1 := p.indexed.Call(ctx, "rr.search", args)
		want, err2 := p.plain.Call(ctx, "rr.search", args)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		if got.Total != want.Total || !got.Complete || !want.Complete {
			return fmt.Errorf("%s: %q is on %d lines with the index, and on %d without", name, args.Query, got.Total, want.Total)
		}
		f.Counts["bytes read for "+name] += float64(got.Stats.BytesScanned)
	}
	return nil
}

func (r *rig) addLog(ctx context.Context, f Figures) error {
	size, err1 := r.logBox.IndexBytes()
	phrases, err2 := r.log.Phrases()
	f.Counts["bytes in the log's index"] = float64(size)
	return errors.Join(err1, err2, r.withServers(ctx, r.logBox, filepath.Dir(r.log.Path), func(p pair) error {
		literal := mcp.Args{Path: r.log.Path}
		for name, kind := range map[string]*regexp.Regexp{
			"UUIDs": corpus.UUID, "trace ids": corpus.TraceID, "order numbers": corpus.OrderNumber, "IP addresses": corpus.IPAddress,
		} {
			ids, err := r.log.Sample(kind, queries, corpus.DefaultSeed)
			if err := errors.Join(err, p.addScanned(ctx, f, name, literal, ids...)); err != nil {
				return err
			}
		}
		return errors.Join(
			p.addScanned(ctx, f, "a rare phrase", literal, phrases.Rare),
			p.addScanned(ctx, f, "two words apart", literal, phrases.Apart),
			p.addScanned(ctx, f, "a regexp", mcp.Args{Path: r.log.Path, Regex: true}, phrases.Regexp),
			p.addScanned(ctx, f, "20 words", mcp.Args{Path: r.log.Path, Regex: true}, strings.Join(corpus.AlarmWords, "|")),
			p.addScanned(ctx, f, "a minute", mcp.Args{Path: r.log.Path, Since: "2026-03-01 00:20", Until: "2026-03-01 00:21"}, ""),
			r.addLatency(ctx, f, p.indexed, "look up a UUID", "rr.search_then_page", mcp.Args{Path: r.log.Path, Query: corpus.AbsentID}),
			r.addLatency(ctx, f, p.indexed, "read a deep line", "rr.read_lines", mcp.Args{Path: r.log.Path, StartLine: 700_000, MaxLines: 1}),
		)
	}))
}

func (r *rig) addTree(ctx context.Context, f Figures) error {
	size, err1 := r.treeBox.IndexBytes()
	names, err2 := r.tree.Sample(queries, corpus.DefaultSeed)
	f.Counts["bytes in the tree's index"] = float64(size)
	return errors.Join(err1, err2, r.withServers(ctx, r.treeBox, r.tree.Path, func(p pair) error {
		return errors.Join(
			p.addScanned(ctx, f, "names in the tree", mcp.Args{Path: r.tree.Path}, names...),
			r.addLatency(ctx, f, p.indexed, "search the tree", "rr.search", mcp.Args{Path: r.tree.Path, Query: corpus.AbsentID}),
		)
	}))
}

// addLatency takes the best of many quick calls. Much of one is the time that threads take to wake,
// which differs widely between machines, so it counts as at least a floor that no sound call nears.
func (r *rig) addLatency(ctx context.Context, f Figures, server *product.Server, name, tool string, args mcp.Args) error {
	const calls, floor = 100, 0.05
	least := time.Duration(math.MaxInt64)
	for range calls {
		start := time.Now()
		if _, err := server.Call(ctx, tool, args); err != nil {
			return err
		}
		least = min(least, time.Since(start))
	}
	unit, err := r.readTime()
	f.Costs[name+", in reads of the log"] = max(float64(least)/float64(unit), floor)
	return err
}
