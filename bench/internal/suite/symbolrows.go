package suite

// These rows are about declarations. Ripgrep is their yardstick: it lists every use of a name, among
// which its user finds the definition.

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/bench/internal/ctags"
	"github.com/rapidread/rapidread/bench/internal/mcp"
	"github.com/rapidread/rapidread/bench/internal/peer"
	"github.com/rapidread/rapidread/bench/internal/report"
)

const (
	// drawnFunctions are drawn from all that ctags finds in drawnFiles.
	drawnFunctions, drawnFiles = 50, 600
	// firstResults is how many results a reader is taken to look at.
	firstResults = 3
)

func (l *treeLab) definitionRace(ctx context.Context) (*race, error) {
	random := rand.New(rand.NewPCG(l.rowSeed, 0))
	files := slices.Clone(l.corpus.Files)
	random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	files = slices.DeleteFunc(files, func(file string) bool { return !slices.Contains([]string{".c", ".h", ".go"}, filepath.Ext(file)) })
	functions, err := ctags.Functions(ctx, l.path, files[:min(len(files), drawnFiles)])
	switch {
	case errors.Is(err, ctags.ErrMissing):
		return nil, skip("ctags, which draws the functions, is not on PATH")
	case err != nil:
		return nil, err
	case len(functions) == 0:
		return nil, skip("the tree has no functions in C or Go")
	}
	random.Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
	functions = functions[:min(len(functions), drawnFunctions)]
	return l.symbolRace(functions, len(functions)), nil
}

// kernelDefinitionRow looks up a name that thousands of the Linux tree's files use.
func kernelDefinitionRow(name, file string) entry[*treeLab] {
	return entry[*treeLab]{"tree-symbol-" + name, "Definition of " + name, func(l *treeLab, _ context.Context) (*race, error) {
		if !slices.Contains(l.corpus.Files, filepath.FromSlash(file)) {
			return nil, skip("the tree is not Linux")
		}
		return l.symbolRace([]ctags.Tag{{Path: file, Name: name}}, l.Runs), nil
	}}
}

// symbolRace times rr.symbols, and reports how often that and a search by relevance lead to a definition.
func (l *treeLab) symbolRace(wanted []ctags.Tag, trials int) *race {
	r := &race{lab: l.lab, trials: trials, distinct: len(wanted) > 1}
	r.contenders = append(r.contenders, l.served(indexed, func(ctx context.Context, c client, trial int, s *sample) error {
		_, err := c.search(ctx, "rr.symbols", mcp.Args{Path: l.path, Name: wanted[trial%len(wanted)].Name, TimeoutMS: noTimeout}, s)
		return err
	}))
	for _, p := range l.Peers.Only(peer.Ripgrep) {
		r.contenders = append(r.contenders, contender{name: p.Name, role: yardstick, slow: true, run: func(ctx context.Context, trial int) (sample, error) {
			return execute(ctx, p.Command("--no-config", "-n", "-w", "-F", "-e", wanted[trial%len(wanted)].Name, l.path), nil)
		}})
	}
	r.facts = func(row *report.Row) error { return l.addRankFacts(row, wanted) }
	return r
}

// A definition counts as found only in a result of fewer than smallResultBytes.
const smallResultBytes = 4000

func (l *treeLab) addRankFacts(row *report.Row, wanted []ctags.Tag) error {
	ctx := context.Background()
	server, err := l.server(ctx, indexed)
	if err != nil {
		return err
	}
	var bySymbols, byRelevance, largest int
	for _, want := range wanted {
		symbols, err := server.Call(ctx, "rr.symbols", mcp.Args{Path: l.path, Name: want.Name})
		if err != nil {
			return err
		}
		ranked, err := server.Call(ctx, "rr.search", mcp.Args{Path: l.path, Query: want.Name, Order: "relevance", MaxMatches: firstResults})
		if err != nil {
			return err
		}
		count := func(found []mcp.Match, bytes int) int {
			if bytes < smallResultBytes && slices.ContainsFunc(found[:min(len(found), firstResults)], func(m mcp.Match) bool {
				return strings.HasSuffix(filepath.ToSlash(m.Path), filepath.ToSlash(want.Path)) && (m.Line == want.Line || want.Line == 0)
			}) {
				return 1
			}
			return 0
		}
		bySymbols, byRelevance = bySymbols+count(symbols.Symbols, symbols.Bytes), byRelevance+count(ranked.Matches, ranked.Bytes)
		largest = max(largest, symbols.Bytes, ranked.Bytes)
	}
	row.Facts = append(row.Facts,
		report.Fact{Value: float64(len(wanted)), Unit: "looked up"},
		report.Fact{Value: float64(bySymbols), Unit: "among the first three symbols"},
		report.Fact{Value: float64(byRelevance), Unit: "among the first three by relevance"},
		report.Fact{Value: float64(largest), Unit: "bytes in the largest result"})
	return nil
}

// commonWordRace shows, beside a base, what a first page pays for definitions that it does not get.
func (l *treeLab) commonWordRace(context.Context) (*race, error) {
	words := []string{"return", "TODO", "static", "FIXME", "failed", "deprecated", "Copyright", "unsigned", "workaround"}
	firstPage := l.served(indexed, func(ctx context.Context, c client, trial int, s *sample) error {
		_, err := c.search(ctx, "rr.search", mcp.Args{Path: l.path, Query: words[trial%len(words)]}, s)
		return err
	})
	return &race{lab: l.lab, contenders: []contender{firstPage}, trials: 5 * len(words), distinct: true}, nil
}
