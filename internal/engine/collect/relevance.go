package collect

import (
	"context"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/code"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/query/match"
)

// A relevance collects matching lines by rank: those that declare what matched, those in which it
// is a whole word, and the rest. Its items are line numbers.
type relevance struct {
	ranking[int64]
	query *pipeline.Query
}

// hitsOfChunk has the index of each line among the chunk's lines in place of its number.
type hitsOfChunk struct {
	found []ranked[int64]
	err   error
}

// Relevance fills result with the next matches by rank.
func Relevance(scope *pipeline.Scope, room *Room, state *RankState, result *api.Result) (err error) {
	r := &relevance{ranking: newRanking[int64](scope, state), query: scope.Query()}
	if err := pipeline.Run(scope, r); err != nil {
		return err
	}
	result.Matches = []api.Match{}
	add := func(f *pipeline.File, hit *ranked[int64]) (bool, error) {
		first := len(result.Matches) == 0
		e := excerpt{file: f, query: r.query, report: room.Report, room: room.Left(hit.Rel) - len(noticePageFull), mustFit: first}
		m, size, err := e.buildAt(Event{Offset: hit.Offset, Line: hit.item})
		if err != nil {
			return false, err
		}
		if size > e.room && !first {
			room.Report.Notify(noticePageFull)
			return false, nil
		}
		result.Matches, room.used = append(result.Matches, m), room.used+size
		return true, nil
	}
	result.HasMore, err = r.page(func(items []ranked[int64]) (int, error) { return withFiles(scope, items, add) })
	return err
}

func (r *relevance) Needs() pipeline.Needs {
	if r.state.InPart() {
		return pipeline.Needs{Wants: r.wants}
	}
	return pipeline.Needs{}
}

func (r *relevance) ScanChunk(ctx context.Context, c *pipeline.Chunk) (result hitsOfChunk) {
	m := r.query.Pattern.Matcher()
	defer m.Release()
	var taken [ranks]int
	rel := c.File.Rel()
	for h := range c.Hits(ctx) {
		if r.state.beyond(rel, h.Start) || result.err != nil {
			break
		}
		var rank rank
		rank, result.err = r.rankOf(c, h, r.spans(ctx, m, c, h))
		if at := (Place{int(rank), rel, h.Start}); taken[rank] < r.want && at.after(r.state.Shown) {
			taken[rank]++
			result.found = append(result.found, ranked[int64]{at, c.File.Text.Stamp(), h.Index})
		}
	}
	return result
}

// spans returns all matches of a hit's line, counting from its start.
func (r *relevance) spans(ctx context.Context, m *match.Matcher, c *pipeline.Chunk, h pipeline.Hit) [][2]int {
	line, first := c.Text(h), [2]int{int(h.MatchStart - h.Start), int(h.MatchEnd - h.Start)}
	if first[0] < 0 || first[0] >= first[1] || first[1] > int(h.End-h.Start) {
		return nil
	}
	// Most lines have one match, and listing all is slow.
	if line != nil {
		if _, another := m.Find(ctx, line[first[1]:], 0); another {
			return r.query.Pattern.Spans(line)
		}
	}
	return [][2]int{first}
}

func (r *relevance) rankOf(c *pipeline.Chunk, h pipeline.Hit, spans [][2]int) (rank, error) {
	f, line, best := c.File, c.Text(h), rankOther
	language, at := f.Language(), int(h.Start-c.Offset)
	mayDeclare := language != nil && line == nil
	for _, span := range spans {
		if line != nil && code.IsWholeWord(line, span[0], span[1]) {
			best = rankWord
		}
		if language == nil || mayDeclare {
			continue
		}
		for start, end := range code.Identifiers(line[span[0]:span[1]]) {
			start, end = at+span[0]+start, at+span[0]+end
			mayDeclare = mayDeclare || code.IsWholeWord(c.Body, start, end) && language.MayDeclare(c.Body, start, end)
		}
	}
	if f.Secondary() {
		best++
	}
	if !mayDeclare {
		return best, nil
	}
	outline, err := f.Outline()
	for _, span := range spans {
		for _, d := range outline.Between(h.Start+int64(span[0]), h.Start+int64(span[1])) {
			if int64(d.Name.End) <= h.Start+int64(span[1]) {
				best = min(best, rankOfDeclaration(f, &d)+r.caseRank(outline.Bytes(d.Name)))
			}
		}
	}
	return best, err
}

// caseRank puts a name that differs in case from the query after those that do not.
func (r *relevance) caseRank(name []byte) rank {
	if r.query.Regex || slices.ContainsFunc(r.query.Terms, func(term string) bool { return strings.Contains(term, string(name)) }) {
		return 0
	}
	return otherCase
}

func (r *relevance) Merge(c *pipeline.Chunk, result hitsOfChunk) (pipeline.Step, error) {
	for _, found := range result.found {
		found.item += c.FirstLine
		r.add(found)
	}
	return r.step(c), result.err
}
