package suite

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/rapidread/rapidread/bench/internal/corpus"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/proc"
	"github.com/rapidread/rapidread/bench/internal/report"
)

// A treeLab is the lab of a directory tree.
type treeLab struct {
	*lab
	corpus       *corpus.Tree
	csearchIndex string // "" until cindex has written it
}

var treeRows = []entry[*treeLab]{
	{"tree-build", "Build the index", (*treeLab).buildRace},
	{"tree-search", "Identifier, all hits", (*treeLab).identifierRace},
	{"tree-varied", "Varied literals and regexps, all hits", (*treeLab).variedRace},
	{"tree-files", "Files by name", (*treeLab).filesRace},
	{"tree-symbol", "Definition of a random function", (*treeLab).definitionRace},
	kernelDefinitionRow("kmalloc", "include/linux/slab.h"),
	kernelDefinitionRow("schedule", "kernel/sched/core.c"),
	kernelDefinitionRow("task_struct", "include/linux/sched.h"),
	{"tree-page", "First page of a common word", (*treeLab).commonWordRace},
	{"tree-edit", "Search straight after an edit", (*treeLab).editRace},
}

// cindex returns the contender that builds csearch's index, if there is one.
func (l *treeLab) cindex() []contender {
	var found []contender
	for _, p := range l.Peers.Only(peer.Cindex) {
		found = append(found, contender{name: p.Name, role: rival, run: func(ctx context.Context, _ int) (sample, error) {
			index := filepath.Join(l.scratch, "csearch-index")
			s, err := execute(ctx, p.BuildIndex(l.path, index), nil)
			if err == nil {
				l.csearchIndex = index
			}
			return s, err
		}})
	}
	return found
}

func (l *treeLab) buildRace(context.Context) (*race, error) {
	return l.indexRace(l.corpus.Size, l.cindex()), nil
}

// withCsearch adds csearch to a race of those questions.
func (l *treeLab) withCsearch(ctx context.Context, r *race, qs questions) error {
	csearch := l.Peers.Only(peer.Csearch)
	if cindex := l.cindex(); l.csearchIndex == "" && len(cindex) > 0 && len(csearch) > 0 {
		if _, err := cindex[0].run(ctx, 0); err != nil {
			return err
		}
	}
	if l.csearchIndex != "" {
		qs = slices.Clone(qs)
		for i := range qs {
			qs[i].CsearchIndex = l.csearchIndex
		}
		r.contenders = append(r.contenders, qs.putTo(csearch, rival)...)
	}
	return nil
}

// rrGrep is timed as a whole process, like a peer.
func (l *lab) rrGrep(qs questions, indexed bool) contender {
	name, flags := "rr-grep", []string(nil)
	if !indexed {
		name, flags = "rr-grep --no-index", []string{"--no-index"}
	}
	return contender{name: name, role: ours, run: func(ctx context.Context, trial int) (sample, error) {
		box, err := l.sandbox(ctx, indexed)
		if err != nil {
			return sample{}, err
		}
		q := qs.at(trial)
		return execute(ctx, box.Grep(slices.Concat(flags, q.Flags())...), q.parse)
	}}
}

func (l *treeLab) names(n int) ([]string, error) {
	names, err := l.corpus.Sample(n, l.rowSeed)
	if err == nil && len(names) == 0 {
		err = skip("the tree has no identifiers")
	}
	return names, err
}

func (l *treeLab) identifierRace(ctx context.Context) (*race, error) {
	names, err := l.names(l.Queries)
	if err != nil {
		return nil, err
	}
	qs := l.askEach(allLines, false, names)
	r := l.searchRace(qs...)
	r.contenders = slices.Insert(r.contenders, 1, l.served(unwatched, qs.call))
	r.contenders = slices.Insert(r.contenders, 3, l.rrGrep(qs, true), slow(l.rrGrep(qs, false))[0])
	r.facts = func(row *report.Row) error { return l.addFileCounts(ctx, row) }
	return r, l.withCsearch(ctx, r, qs)
}

// addFileCounts shows that Rapidread looked at as much of the tree as ripgrep does.
func (l *treeLab) addFileCounts(ctx context.Context, row *report.Row) error {
	server, err := l.server(ctx, indexed)
	if err != nil {
		return err
	}
	result, err := server.Call(ctx, "rr.search", mcp.Args{Path: l.path, Query: corpus.AbsentID, TimeoutMS: noTimeout})
	if err != nil {
		return err
	}
	row.Facts = append(row.Facts, report.Fact{Value: float64(result.Stats.FilesSelected), Unit: "files selected"})
	for _, p := range l.Peers.Only(peer.Ripgrep) {
		names, _, err := p.ListFiles(l.path).Output(ctx)
		if err != nil {
			return err
		}
		row.Facts = append(row.Facts, report.Fact{Value: float64(bytes.Count(names, []byte{0})), Unit: "by ripgrep"})
	}
	return nil
}

// editRace leaves csearch out, which would miss the edit.
func (l *treeLab) editRace(ctx context.Context) (*race, error) {
	tree, err := l.corpus.CopyTo(filepath.Join(l.scratch, "copy"))
	if err != nil {
		return nil, err
	}
	lab, err := l.newLab(tree.Path, true)
	if err != nil {
		return nil, err
	}
	// These must be running before the first edit, or it would be no news to them.
	for _, s := range []setup{indexed, unindexed} {
		if _, err := lab.server(ctx, s); err != nil {
			return nil, err
		}
	}
	if err := proc.Flush(tree.Path); err != nil {
		return nil, err
	}
	r := rand.New(rand.NewPCG(l.rowSeed, 0))
	return lab.changeRace(allLines, l.Queries, func(trial int) error {
		path := filepath.Join(tree.Path, tree.Files[r.IntN(len(tree.Files))])
		return corpus.Append(path, fmt.Appendf(nil, "\n// %s\n", l.fresh(trial)))
	}), nil
}
