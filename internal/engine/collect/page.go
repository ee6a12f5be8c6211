package collect

import (
	"context"
	"slices"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

// A page collects matching lines in path order. It looks for one more than it shows, to know
// whether there are more.
type page struct {
	scope  *pipeline.Scope
	query  *pipeline.Query
	room   *Room
	result *api.Result
}

// Page fills result with the next matches in path order.
func Page(scope *pipeline.Scope, room *Room, result *api.Result) error {
	result.Matches = []api.Match{}
	return pipeline.Run(scope, &page{scope: scope, query: scope.Query(), room: room, result: result})
}

func (*page) Needs() pipeline.Needs { return pipeline.Needs{Text: true} }

func (p *page) ScanChunk(ctx context.Context, c *pipeline.Chunk) (hits []pipeline.Hit) {
	want := min(p.query.MaxMatches, api.Unlimited/2) + 1
	for h := range c.Hits(ctx) {
		if len(hits) == 2*want { // going backwards, only the last ones count
			hits = slices.Delete(hits, 0, want)
		}
		hits = append(hits, h)
		if len(hits) == want && !p.query.Reverse {
			break
		}
	}
	if p.query.Reverse {
		slices.Reverse(hits)
	}
	return hits
}

func (p *page) Merge(c *pipeline.Chunk, hits []pipeline.Hit) (pipeline.Step, error) {
	for i, h := range hits {
		line := c.Line(h)
		added, err := p.add(c.File, line, h)
		if err != nil {
			return pipeline.Stop, err
		}
		if !added {
			return pipeline.Stop, p.endBefore(c.File, line, c.File.Taken+int64(i))
		}
	}
	return pipeline.Continue, nil
}

func (*page) EndFile(*pipeline.File) (pipeline.Step, error) { return pipeline.Continue, nil }

// add reports whether the page had room for the line.
func (p *page) add(f *pipeline.File, line lines.Line, h pipeline.Hit) (bool, error) {
	if len(p.result.Matches) == p.query.MaxMatches {
		return false, nil
	}
	first := len(p.result.Matches) == 0
	e := excerpt{file: f, query: p.query, report: p.room.Report, room: p.room.Left(f.Rel()), mustFit: first}
	m, size, err := e.build(line, h.MatchStart, h.MatchEnd)
	if err != nil {
		return false, err
	}
	if size > e.room && !first {
		p.room.Report.Notify(noticePageFull)
		return false, nil
	}
	p.result.Matches = append(p.result.Matches, m)
	p.room.used += size
	return true, nil
}

// endBefore makes the next page start with line, which follows taken selected lines of its file.
func (p *page) endBefore(f *pipeline.File, line lines.Line, taken int64) (err error) {
	at := pipeline.Position{Where: pipeline.Before, Rel: f.Rel()}
	switch {
	case p.query.FromLine > 0: // such a search has no cursor
	case !p.query.Reverse && line.Start > f.Text.Start():
		at, err = f.PositionAt(lines.Position{Offset: line.Start, Number: line.Number}, taken)
	case p.query.Reverse && p.query.ByEntry(): // other entries may start later on its line
		at, err = f.PositionAt(lines.Position{Offset: line.Start + 1, Number: line.Number}, taken)
	case p.query.Reverse && line.Terminated(): // a last line without its newline may yet grow
		at, err = f.PositionAt(lines.Position{Offset: line.Next, Number: line.Number + 1}, taken)
	}
	p.scope.StopAt(at)
	p.result.HasMore = true
	return err
}
