package soak

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/product"
)

// patience, in milliseconds, is long enough for a scan that shares the cores with dozens of others.
const patience = 600_000

// A question is a call and its right answer.
type question struct {
	tool string
	args mcp.Args
	// digest brings a result to the form of want.
	digest func(*mcp.Result) string
	want   string
}

func (q question) ask(ctx context.Context, c *mcp.Client) error {
	result, err := c.Call(ctx, q.tool, q.args)
	if err != nil {
		return err
	}
	if got := q.digest(result); got != q.want {
		return fmt.Errorf("%s %+v gave %.300q, not %.300q", q.tool, q.args, got, q.want)
	}
	return nil
}

func content(r *mcp.Result) string    { return r.Content }
func total(r *mcp.Result) string      { return fmt.Sprint(r.Total) }
func summarized(r *mcp.Result) string { return fmt.Sprint(r.Lines) }

func matchedRows(r *mcp.Result) string {
	var rows []string
	for _, m := range r.Matches {
		rows = append(rows, fmt.Sprint(m.Line, "|", m.Text))
	}
	return strings.Join(rows, "\n")
}

// A text is a file's lines, from which answers are worked out the plain way.
type text struct{ lines, lowered []string }

func textOf(content string) text {
	content = strings.TrimSuffix(content, "\n")
	return text{strings.Split(content, "\n"), strings.Split(strings.ToLower(content), "\n")}
}

// rows returns the numbered lines that hold term, in any case.
func (t text) rows(term string) []string {
	var rows []string
	term = strings.ToLower(term)
	for i, line := range t.lowered {
		if strings.Contains(line, term) {
			rows = append(rows, fmt.Sprint(i+1, "|", t.lines[i]))
		}
	}
	return rows
}

// A workload is an indexed log, a log with no index, an indexed gzip and a tree, with questions of each.
type workload struct {
	root      string
	box       *product.Sandbox
	questions []question
}

func newWorkload(ctx context.Context, bin product.Binaries, scratch string) (*workload, error) {
	const indexedMiB, plainMiB, treeFiles = 64, 16, 1000
	w := &workload{root: filepath.Join(scratch, "load")}
	if err := os.Mkdir(w.root, 0o755); err != nil {
		return nil, err
	}
	cache := corpus.Cache{Dir: w.root, Seed: corpus.DefaultSeed}
	indexed, err1 := cache.Reference(indexedMiB)
	plain, err2 := cache.Reference(plainMiB)
	tree, err3 := cache.Tree(treeFiles)
	box, err4 := bin.NewSandbox(scratch)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	gzip, err := cache.Gzip(plain)
	if err != nil {
		return nil, err
	}
	w.box = box
	for _, path := range []string{indexed.Path, gzip, tree.Path} {
		if _, err := box.Index(ctx, path); err != nil {
			return nil, err
		}
	}
	return w, errors.Join(w.addLog(indexed, indexed.Path), w.addLog(plain, plain.Path, gzip), w.addTree(tree))
}

// addLog adds questions of each of the paths, which all hold the log's text.
func (w *workload) addLog(log *corpus.Log, paths ...string) error {
	stored, err1 := os.ReadFile(log.Path)
	ids, err2 := log.Sample(corpus.UUID, 20, corpus.DefaultSeed)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	t := textOf(string(stored))
	all, common := t.rows(""), t.rows("payment")
	joined := func(rows []string) string { return strings.Join(rows, "\n") }
	newest := slices.Clone(common[len(common)-30:])
	slices.Reverse(newest)
	// The window starts and ends with a line, so it cuts no character.
	window := joined(t.lines[100:10_000]) + "\n"
	qs := []question{
		{"rr.search", mcp.Args{Query: "payment", Mode: "count", TimeoutMS: patience}, total, fmt.Sprint(len(common))},
		{"rr.search", mcp.Args{Query: "payment", MaxMatches: 1000, TimeoutMS: patience}, matchedRows, joined(common[:1000])},
		{"rr.search", mcp.Args{Query: "payment", Reverse: true, TimeoutMS: patience}, matchedRows, joined(newest)},
		{"rr.search", mcp.Args{Query: `time[o]ut aft.r`, Regex: true, Mode: "count", TimeoutMS: patience}, total, fmt.Sprint(len(t.rows("timeout after")))},
		{"rr.summarize", mcp.Args{Query: "payment", TimeoutMS: patience}, summarized, fmt.Sprint(len(common))},
		{"rr.read_lines", mcp.Args{StartLine: int64(len(all)/2 + 1), MaxLines: 5000}, content, joined(all[len(all)/2:][:5000])},
		{"rr.read_tail", mcp.Args{}, content, joined(all[len(all)-200:])},
		{"rr.read_bytes", mcp.Args{Offset: int64(len(joined(t.lines[:100])) + 1), MaxBytes: len(window)}, content, window},
	}
	for _, id := range ids {
		qs = append(qs, question{"rr.search", mcp.Args{Query: id, MaxMatches: 100, TimeoutMS: patience}, matchedRows, joined(t.rows(id))})
	}
	for _, path := range paths {
		for _, q := range qs {
			q.args.Path = path
			w.questions = append(w.questions, q)
		}
	}
	return nil
}

func (w *workload) addTree(tree *corpus.Tree) error {
	names, err := tree.Sample(10, corpus.DefaultSeed)
	if err != nil {
		return err
	}
	counts := make([]int, len(names))
	for _, file := range tree.Files {
		stored, err := os.ReadFile(filepath.Join(tree.Path, file))
		if err != nil {
			return err
		}
		t := textOf(string(stored))
		for i, name := range names {
			counts[i] += len(t.rows(name))
		}
	}
	for i, name := range names {
		args := mcp.Args{Path: tree.Path, Query: name, Mode: "count", TimeoutMS: patience}
		w.questions = append(w.questions, question{"rr.search", args, total, fmt.Sprint(counts[i])})
	}
	return nil
}
