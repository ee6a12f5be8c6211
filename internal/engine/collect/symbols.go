package collect

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"path"

	"github.com/rapidread/rapidread/internal/code"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A symbols collects declarations by name and kind. The query's one term is the clue of the name,
// so the index picks the files, and only those in which a line with the clue may declare are parsed.
type symbols struct {
	ranking[api.Symbol]
	query *pipeline.Query
	name  code.NamePattern
	clue  code.Clue
	kind  code.Kind // 0 for any

	merged *pipeline.File // the last file with a selected line
}

// symbolsOfChunk holds nothing of the file's text, which is gone by the time it is merged.
type symbolsOfChunk struct {
	found        []ranked[api.Symbol]
	hit, partial bool
	err          error
}

// Symbols fills list with the next declarations that the query names.
func Symbols(scope *pipeline.Scope, room *Room, state *RankState, list *api.SymbolList) (err error) {
	q := scope.Query()
	s := &symbols{ranking: newRanking[api.Symbol](scope, state), query: q, name: code.ParseName(q.Name), kind: code.KindNamed(q.Kind)}
	s.clue = s.name.Clue()
	if err := pipeline.Run(scope, s); err != nil {
		return err
	}
	list.Symbols = []api.Symbol{}
	list.HasMore, err = s.page(func(items []ranked[api.Symbol]) (int, error) { return s.show(items, room, list) })
	return err
}

func (s *symbols) Needs() pipeline.Needs {
	return pipeline.Needs{Wants: func(rel string) bool {
		// An outline has one rank, so the files before the last page hold nothing more.
		shown := s.query.Name == "" && pipeline.ComparePaths(rel, s.state.Shown.Rel) < 0
		return code.MayBeSource(path.Base(rel)) && s.wants(rel) && !shown
	}}
}

func (s *symbols) ScanChunk(ctx context.Context, c *pipeline.Chunk) (result symbolsOfChunk) {
	for h := range c.Hits(ctx) {
		language := c.File.Language()
		if language == nil || s.state.InPart() && s.state.beyond(c.File.Rel(), h.Start) {
			break
		}
		result.hit = true
		if !s.clue.InName {
			s.take(c.File, 0, math.MaxInt64, &result)
			break
		}
		if c.Text(h) == nil || language.MayDeclareWith(s.clue, c.Body, int(h.Start-c.Offset), int(h.End-c.Offset)) {
			s.take(c.File, h.Start, h.End, &result)
		}
	}
	return result
}

// take adds the selected declarations whose names lie in [start, end).
func (s *symbols) take(f *pipeline.File, start, end int64, result *symbolsOfChunk) {
	outline, err := f.Outline()
	result.partial, result.err = outline.Partial && (end > code.MaxBytes || len(outline.Between(end, code.MaxBytes)) == 0), err
	declarations, rel := outline.Between(start, end), f.Rel()
	var taken [ranks]int
	for i := range declarations {
		d := &declarations[i]
		if s.kind != 0 && d.Kind != s.kind || !s.name.Matches(outline, d) {
			continue
		}
		at := Place{Rank: int(rankDefinition), Rel: rel, Offset: int64(d.Name.Start)}
		if s.query.Name != "" {
			at.Rank = int(rankOfDeclaration(f, d))
		}
		if at.after(s.state.Shown) && taken[at.Rank] < s.want {
			taken[at.Rank]++
			result.found = append(result.found, ranked[api.Symbol]{at, f.Text.Stamp(), newSymbol(outline, d)})
		}
	}
}

// longLineBytes keeps the many symbols of a minified line from each holding a copy of it.
const longLineBytes = 500

// newSymbol leaves the Path unset.
func newSymbol(o *code.Outline, d *code.Declaration) api.Symbol {
	s := api.Symbol{
		Name: o.Show(d.Name), Kind: d.Kind.String(), Parent: o.Show(d.Parent), Signature: o.Show(d.Signature), Declaration: d.Forward,
		Line: o.Line(d.Name.Start), StartLine: o.Line(d.Extent.Start), EndLine: o.Line(d.Extent.End - 1),
		Offset: int64(o.LineAround(d.Extent.Start).Start),
	}
	line := o.LineAround(d.Name.Start)
	s.NameLine = lines.Line{Number: s.Line, Start: int64(line.Start), Text: []byte(s.Signature)}
	if line.End-line.Start <= longLineBytes {
		s.NameLine.Text = bytes.Clone(o.Bytes(line))
	}
	return s
}

func (s *symbols) Merge(c *pipeline.Chunk, result symbolsOfChunk) (pipeline.Step, error) {
	f := c.File
	if !result.hit {
		return s.step(c), nil
	}
	// Unless the clue is in the name, the file's first selected line has brought all its declarations.
	again := f == s.merged || s.from.Where == pipeline.Within && s.from.Taken > 0 && s.from.Rel == f.Rel()
	s.merged = f
	if again && !s.clue.InName {
		return pipeline.NextFile, nil
	}
	if result.partial {
		s.scope.Fail(fmt.Errorf("%s is too large to find all its declarations; search its text", f.Path()))
	}
	for _, found := range result.found {
		found.item.Path = f.Path()
		s.add(found)
	}
	return s.step(c), result.err
}

// show adds to the list as many of the items as fit.
func (s *symbols) show(items []ranked[api.Symbol], room *Room, list *api.SymbolList) (int, error) {
	add := func(f *pipeline.File, found *ranked[api.Symbol]) (bool, error) {
		symbol, first := found.item, len(list.Symbols) == 0
		left := room.Left(found.Rel) - len(noticePageFull)
		size := s.query.Budget.Sizes().Symbol(&symbol, s.query.Body)
		if f != nil {
			body, err := s.readBody(f, found, left-size, first)
			if err != nil {
				return false, err
			}
			symbol.Body, size = body.lines, size+body.bytes
		}
		if size > left && !first {
			room.Report.Notify(noticePageFull)
			return false, nil
		}
		list.Symbols, room.used = append(list.Symbols, symbol), room.used+size
		return true, nil
	}
	if s.query.Body {
		return withFiles(s.scope, items, add)
	}
	for i := range items {
		if added, _ := add(nil, &items[i]); !added {
			return i, nil
		}
	}
	return len(items), nil
}

// readBody reads the lines of a symbol until they exceed room. With mustFit, it keeps within it.
func (s *symbols) readBody(f *pipeline.File, found *ranked[api.Symbol], room int, mustFit bool) (side, error) {
	if now := f.Text.Stamp(); now.Size != found.file.Size || now.MtimeNS != found.file.MtimeNS {
		return side{}, osfile.Changed(f.Text.Path(), found.file, now, "it was edited during the search, so search again")
	}
	symbol, e := &found.item, excerpt{file: f, query: s.query, report: s.scope.Report()}
	var sides [2]side
	start := lines.Position{Offset: symbol.Offset, Number: symbol.StartLine}
	err := e.readSide(&sides[0], f.LinesFrom(start, s.query.MaxLineBytes), int(symbol.EndLine-symbol.StartLine+1), room)
	if mustFit {
		e.cutToFit(&sides, room)
		sides[0].bytes = 0
		for _, size := range sides[0].sizes {
			sides[0].bytes += size
		}
	}
	return sides[0], err
}
