package gate

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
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
	requestLog = &input{open: func(c corpus.Cache) (string, error) { return logPath(c.Requests(corpus.NestedJSON, logMiB/4)) }}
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
	{"count entries by level", scanLimit, call(smallLog, unindexed, "rr.search", mcp.Args{Level: "warn", Mode: "count"})},
	{"count entries by a field", scanLimit, call(requestLog, unindexed, "rr.search", mcp.Args{Where: []string{"res.status>=500"}, Mode: "count"})},
	{"take a p95 by two fields", scanLimit, call(requestLog, unindexed, "rr.stats", mcp.Args{GroupBy: []string{"req.route", "res.status"}, Metrics: []string{"count", "p95(took)"}})},
	{"scan the tree", scanLimit, call(sourceTree, unindexed, "rr.search", mcp.Args{Query: corpus.AbsentID})},
	{"index the log", quickLimit, build(referenceLog)},
	{"index the tree", quickLimit, build(sourceTree)},
	{"look up a UUID", quickLimit, call(referenceLog, indexed, "rr.search_then_page", mcp.Args{Query: corpus.AbsentID})},
	{"read a deep line", quickLimit, call(referenceLog, indexed, "rr.read_lines", mcp.Args{StartLine: 700_000, MaxLines: 1})},
	{"search the indexed tree", quickLimit, call(sourceTree, indexed, "rr.search", mcp.Args{Query: corpus.AbsentID})},
	{"find a definition", quickLimit, withName("rr.symbols", func(name string) mcp.Args { return mcp.Args{Name: name} })},
	{"rank a name's uses", quickLimit, withName("rr.search", func(name string) mcp.Args { return mcp.Args{Query: name, Order: "relevance"} })},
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

// withName calls a tool on the indexed tree, about a name that the tree defines.
func withName(tool string, args func(name string) mcp.Args) prepare {
	return func(ctx context.Context, p *Programs) (func() error, error) {
		name, err := p.definedName()
		if err != nil {
			return nil, err
		}
		return call(sourceTree, indexed, tool, args(name))(ctx, p)
	}
}

var definition = regexp.MustCompile(`(?m)^(?:static )?int (\w+)\(`)

// definedName returns the first function that the generated tree defines.
func (p *Programs) definedName() (string, error) {
	tree, err := p.cache.Tree(treeFiles)
	if err != nil {
		return "", err
	}
	for _, file := range tree.Files {
		text, err := os.ReadFile(filepath.Join(tree.Path, file))
		if err != nil {
			return "", err
		}
		if found := definition.FindSubmatch(text); found != nil {
			return string(found[1]), nil
		}
	}
	return "", fmt.Errorf("%s defines no function; delete it, and it will be made again", tree.Path)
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
