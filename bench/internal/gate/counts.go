package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/query/match"
)

const (
	// queries is how many identifiers of each kind are looked up.
	queries = 10
	// kernelBytes is the text on which a kernel's allocations are counted.
	kernelBytes = 128 << 10
)

// Count takes the figures that are the same on every run.
func (p *Programs) Count(ctx context.Context) (Counts, error) {
	c := Counts{}
	return c, errors.Join(c.addAllocations(ctx), p.countLog(ctx, c), p.countTree(ctx, c), p.stopServers())
}

// addAllocations runs the inner loops in this process.
func (c Counts) addAllocations(ctx context.Context) error {
	var sample bytes.Buffer
	if err := corpus.WriteReference(&sample, kernelBytes, corpus.DefaultSeed); err != nil {
		return err
	}
	text, signature := sample.Bytes(), new(scan.Signature)
	add := func(name string, kernel func()) { c["allocations to "+name] = testing.AllocsPerRun(10, kernel) }
	add("count newlines", func() { scan.CountNewlines(text) })
	add("sign a block", func() { signature.Add(text) })
	for name, spec := range map[string]match.Spec{
		"match a literal":   {Terms: []string{corpus.AbsentID}},
		"match 20 literals": {Terms: corpus.AlarmWords},
		"match a regexp":    {Terms: []string{corpus.HardRegexp}, Regex: true, CaseSensitive: true},
	} {
		pattern, err := match.Compile(spec)
		if err != nil {
			return err
		}
		matcher := pattern.Matcher()
		add(name, func() { matcher.Count(ctx, text) })
	}
	return nil
}

// A readCounter adds up the bytes that an indexed corpus has read to count each term's lines.
// Unlike those of a page, they do not depend on timing.
type readCounter func(name string, args mcp.Args, terms ...string) error

// countIndex adds the size of a corpus's index. Its readCounter has a scan check each answer.
func (p *Programs) countIndex(ctx context.Context, c Counts, in *input, name string) (readCounter, error) {
	box, path, err := p.sandbox(ctx, in, indexed)
	if err != nil {
		return nil, err
	}
	size, err1 := box.IndexBytes()
	c["bytes in the "+name+"'s index"] = float64(size)
	withIndex, _, err2 := p.server(ctx, in, indexed)
	without, _, err3 := p.server(ctx, in, unindexed)
	return func(name string, args mcp.Args, terms ...string) error {
		args.Path, args.Mode = path, "count"
		for _, term := range terms {
			args.Query = term
			got, err1 := withIndex.Call(ctx, "rr.search", args)
			want, err2 := without.Call(ctx, "rr.search", args)
			if err := errors.Join(err1, err2); err != nil {
				return err
			}
			if got.Total != want.Total || !got.Complete || !want.Complete {
				return fmt.Errorf("%s: %q is on %d lines with the index, and on %d without", name, term, got.Total, want.Total)
			}
			c["bytes read for "+name] += float64(got.Stats.BytesScanned)
		}
		return nil
	}, errors.Join(err1, err2, err3)
}

func (p *Programs) countLog(ctx context.Context, c Counts) error {
	log, err := p.cache.Reference(logMiB)
	if err != nil {
		return err
	}
	phrases, err1 := log.Phrases()
	add, err2 := p.countIndex(ctx, c, referenceLog, "log")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	for name, kind := range map[string]*regexp.Regexp{
		"UUIDs": corpus.UUID, "trace ids": corpus.TraceID, "order numbers": corpus.OrderNumber, "IP addresses": corpus.IPAddress,
	} {
		ids, err := log.Sample(kind, queries, corpus.DefaultSeed)
		if err := errors.Join(err, add(name, mcp.Args{}, ids...)); err != nil {
			return err
		}
	}
	return errors.Join(
		add("a rare phrase", mcp.Args{}, phrases.Rare),
		add("two words apart", mcp.Args{}, phrases.Apart),
		add("a regexp", mcp.Args{Regex: true}, phrases.Regexp),
		add("20 words", mcp.Args{Regex: true}, strings.Join(corpus.AlarmWords, "|")),
		add("a minute", mcp.Args{Since: "2026-03-01 00:20", Until: "2026-03-01 00:21"}, ""),
	)
}

func (p *Programs) countTree(ctx context.Context, c Counts) error {
	tree, err := p.cache.Tree(treeFiles)
	if err != nil {
		return err
	}
	names, err1 := tree.Sample(queries, corpus.DefaultSeed)
	add, err2 := p.countIndex(ctx, c, sourceTree, "tree")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return add("names in the tree", mcp.Args{}, names...)
}
