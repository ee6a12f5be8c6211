// Package demo shows a first search: a generated log, its index, and a lookup through the server.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/product"
	"github.com/rapidread/rapidread/bench/internal/report"
)

const (
	tool    = "rr.search_then_page"
	lookups = 21
	// width is the most characters of a log line to show.
	width = 120
)

// Run makes a log of that many MiB in scratch, and tells what it does on w.
func Run(ctx context.Context, w io.Writer, bin product.Binaries, scratch string, mib int) error {
	fmt.Fprintf(w, "\n1. Write app.log, %s of service logs.\n", report.Size(int64(mib)<<20))
	log, err := corpus.Cache{Dir: scratch, Seed: corpus.DefaultSeed}.Reference(mib)
	if err != nil {
		return err
	}
	ids, err := log.Sample(corpus.UUID, lookups, corpus.DefaultSeed)
	if err != nil {
		return err
	}
	box, err := bin.NewSandbox(scratch)
	if err != nil {
		return err
	}
	scans, err := lookUp(ctx, box, log, ids[:3])
	if err != nil {
		return err
	}

	fmt.Fprintln(w, "\n2. Index it: rr-index app.log")
	usage, err := box.Index(ctx, log.Path)
	if err != nil {
		return err
	}
	size, err := box.IndexBytes()
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "   That took %s. The index has %s.\n", report.Time(usage.Elapsed), report.Size(size))

	fmt.Fprintf(w, "\n3. Start rr-mcp, and ask it for a request id as an agent would:\n   %s {\"path\":\"app.log\",\"query\":%q}\n\n", tool, ids[0])
	indexed, err := lookUp(ctx, box, log, ids)
	if err != nil {
		return err
	}
	if len(indexed.first.Matches) == 0 || !slices.Equal(indexed.first.Matches, scans.first.Matches) {
		return fmt.Errorf("the search for %s gave %+v with the index, and %+v without", ids[0], indexed.first.Matches, scans.first.Matches)
	}
	show(w, indexed.first.Matches)
	fmt.Fprintf(w, "\n   With the index:  %s\n   Without it:      %s\n", indexed, scans)
	fmt.Fprintln(w, "\nThe log and its index were temporary. To search your own, install the commands: go install ./cmd/...")
	return nil
}

// An outcome is the first of several lookups, and what each of them cost.
type outcome struct {
	first   *mcp.Result
	times   []time.Duration
	scanned []int64
}

func (o outcome) String() string {
	return fmt.Sprintf("%8s, reading %8s (median of %d ids)", report.Time(report.Median(o.times)), report.Size(report.Median(o.scanned)), len(o.times))
}

func lookUp(ctx context.Context, box *product.Sandbox, log *corpus.Log, ids []string) (o outcome, err error) {
	server, err := box.Serve(ctx, filepath.Dir(log.Path), "--auto-index=false")
	if err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	for _, id := range ids {
		start := time.Now()
		result, err := server.Call(ctx, tool, mcp.Args{Path: log.Path, Query: id})
		if err != nil {
			return o, err
		}
		o.times, o.scanned = append(o.times, time.Since(start)), append(o.scanned, result.Stats.BytesScanned)
		if o.first == nil {
			o.first = result
		}
	}
	return o, nil
}

// show prints the first match's excerpt, with a mark on each line that matched.
func show(w io.Writer, matches []mcp.Match) {
	for row := range strings.SplitSeq(matches[0].Excerpt, "\n") {
		mark := " "
		if slices.ContainsFunc(matches, func(m mcp.Match) bool { return strings.HasPrefix(row, fmt.Sprint(m.MatchLine, "|")) }) {
			mark = ">"
		}
		if runes := []rune(row); len(runes) > width {
			row = string(runes[:width-3]) + "..."
		}
		fmt.Fprintf(w, "   %s %s\n", mark, row)
	}
}
