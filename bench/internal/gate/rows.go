package gate

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
)

// A row may take this many times the base's time.
const (
	// scanLimit is well below 1.3, so that a loss of that size is caught through noise.
	scanLimit = 1.12
	// quickLimit is for work that is mostly the waking of threads or writing to disk, which vary more.
	quickLimit = 1.25
)

// The corpora are just large enough that a round trip is a small part of a scan.
var (
	referenceLog = &input{open: func(c corpus.Cache) (string, error) { return logPath(c.Reference(logMiB)) }}
	// smallLog is for slow work, so that a round still has many runs.
	smallLog   = &input{open: func(c corpus.Cache) (string, error) { return logPath(c.Reference(logMiB / 8)) }}
	sourceTree = &input{open: func(c corpus.Cache) (string, error) { return treePath(c.Tree(treeFiles)) }}
)

const (
	logMiB    = 128
	treeFiles = 2000
)

// timedRows are run on both the base and the change. To guard more work, add a line.
var timedRows = []timedRow{
	{"scan the log", scanLimit, call(referenceLog, unindexed, "rr.search", mcp.Args{Query: corpus.AbsentID})},
	{"scan the log with rr-grep", scanLimit, grep(referenceLog, "-niF", corpus.AbsentID)},
	{"count a common word", scanLimit, call(referenceLog, unindexed, "rr.search", mcp.Args{Query: "payment", Mode: "count"})},
	{"count 20 words", scanLimit, call(referenceLog, unindexed, "rr.search", mcp.Args{Query: strings.Join(corpus.AlarmWords, "|"), Regex: true, Mode: "count"})},
	{"count a regexp", scanLimit, call(referenceLog, unindexed, "rr.search", mcp.Args{Query: corpus.HardRegexp, Regex: true, CaseSensitive: true, Mode: "count"})},
	{"count a minute", scanLimit, call(referenceLog, unindexed, "rr.search", mcp.Args{Since: "2026-03-01 00:20", Until: "2026-03-01 00:21", Mode: "count"})},
	{"summarize the log", scanLimit, call(smallLog, unindexed, "rr.summarize", mcp.Args{})},
	{"scan the tree", scanLimit, call(sourceTree, unindexed, "rr.search", mcp.Args{Query: corpus.AbsentID})},
	{"index the log", quickLimit, build(referenceLog)},
	{"index the tree", quickLimit, build(sourceTree)},
	{"look up a UUID", quickLimit, call(referenceLog, indexed, "rr.search_then_page", mcp.Args{Query: corpus.AbsentID})},
	{"read a deep line", quickLimit, call(referenceLog, indexed, "rr.read_lines", mcp.Args{StartLine: 700_000, MaxLines: 1})},
	{"search the indexed tree", quickLimit, call(sourceTree, indexed, "rr.search", mcp.Args{Query: corpus.AbsentID})},
}

type timedRow struct {
	name    string
	limit   float64
	prepare prepare
}

// A prepare does all that is not to be timed, and returns the work that is.
type prepare func(context.Context, *Programs) (work func() error, err error)

// call calls a tool with the corpus as its path.
func call(in *input, with indexing, tool string, args mcp.Args) prepare {
	return func(ctx context.Context, p *Programs) (func() error, error) {
		server, path, err := p.server(ctx, in, with)
		args.Path = path
		return func() error {
			result, err := server.Call(ctx, tool, args)
			if err == nil && result.Stats.Index != "" && !result.Complete {
				return fmt.Errorf("%s left its answer incomplete", tool)
			}
			return err
		}, err
	}
}

// grep runs rr-grep on the corpus, with no index.
func grep(in *input, args ...string) prepare {
	return func(ctx context.Context, p *Programs) (func() error, error) {
		box, path, err := p.sandbox(ctx, in, unindexed)
		return func() error {
			_, err := box.Grep(slices.Concat(args, []string{"--no-index", path})...).Run(ctx, io.Discard)
			return err
		}, err
	}
}

// build indexes the corpus from nothing.
func build(in *input) prepare {
	return func(ctx context.Context, p *Programs) (func() error, error) {
		path, err := in.open(p.cache)
		if err != nil {
			return nil, err
		}
		box, err := p.bin.NewSandbox(p.scratch)
		return func() error {
			if err := box.Clear(); err != nil {
				return err
			}
			_, err := box.Index(ctx, path)
			return err
		}, err
	}
}
