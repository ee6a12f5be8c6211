package search

import (
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

func newResult(r *api.Result, budget api.Budget) *Result {
	page := render.NewSearchPage(r, budget)
	return &Result{
		Matches:     convert(page.Matches, newMatch),
		Definitions: convert(page.Definitions, newSymbol),
		Hits:        convert(r.Matches, newHit),
		Files:       convert(page.Files, func(f render.FileCount) FileCount { return FileCount(f) }),
		Total:       r.Total, HasMore: r.HasMore, Cursor: r.Cursor, NextLine: r.NextLine,
		Report: publicReport(page.Report, r.Unselected),
	}
}

func newMatch(m render.Match) Match {
	return Match{
		Path: m.Path, Line: m.Line, Offset: m.Offset, Text: m.Text, Excerpt: m.Excerpt, StartLine: m.StartLine, EndLine: m.EndLine,
		MatchEndLine: m.MatchEndLine, Time: m.Time, Level: m.Level, In: Enclosing(m.In),
	}
}

func newHit(m api.Match) Hit {
	line := func(l lines.Line) Line {
		return Line{Path: m.Path, Number: l.Number, Offset: l.TextStart, Text: l.Text, Context: l.Number != m.Line.Number, Partial: l.Clipped()}
	}
	hit := Hit{Line: line(m.Line), Before: convert(m.Before, line), After: convert(m.After, line)}
	if m.Fields != nil {
		hit.Fields = map[string]string{}
	}
	for _, f := range m.Fields {
		if f.Present {
			hit.Fields[f.Name] = f.Value
		}
	}
	return hit
}

func newReport(r *api.Report) Report { return publicReport(render.NewReport(r), r.Unselected) }

func publicReport(r render.Report, unselected int) Report {
	skipped := make(map[Reason]Skip, len(r.Skipped))
	for reason, skip := range r.Skipped {
		skipped[Reason(reason)] = Skip(skip)
	}
	return Report{
		Complete: r.Complete, Skipped: skipped, Stats: Stats(r.Stats), Notice: r.Notice,
		AbsPath: r.AbsPath, MtimeNS: r.MtimeNS, Encoding: r.Encoding, Unselected: unselected,
	}
}

// convert keeps a nil slice nil, since JSON tells that from an empty one.
func convert[From, To any](items []From, one func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
