package tools

import (
	"strconv"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

var searchTool = declare("rr.search",
	"Find lines in a tree or a file of any size, like grep but indexed and always fresh. "+
		"Leave out query to get all lines between since and until. If has_more, call again with cursor.",
	(*call).search)

type searchArgs struct {
	filterArgs
	Multiline     bool     `arg:"multiline"`
	Mode          string   `arg:"mode" default:"lines" enum:"lines|files|count"`
	Order         string   `arg:"order" default:"path" enum:"path|time|relevance" doc:"time merges logs; relevance puts definitions first"`
	Reverse       bool     `arg:"reverse" doc:"Newest first"`
	ContextBefore int      `arg:"context_before"`
	ContextAfter  int      `arg:"context_after"`
	Records       bool     `arg:"records" doc:"Show whole entries, such as stack traces"`
	Fields        []string `arg:"fields" doc:"Values to return with each match"`
	Enclosing     bool     `arg:"enclosing" doc:"Name each match's function or type"`
	Block         bool     `arg:"block" doc:"Return all of it"`
	Format        string   `arg:"format" default:"json" enum:"json|compact" doc:"compact is grep-like text, in fewer tokens"`
	MaxMatches    int      `arg:"max_matches" default:"30" max:"1000"`
	Cursor        string   `arg:"cursor"`
	lineArgs
}

type searchResult struct {
	Path string `json:"path,omitempty"`
	*render.SearchPage
}

// echoed returns the path to show in a result. A cursor holds its own path, so with one the
// default "." would mislead.
func echoed(path, cursor string) string {
	if cursor != "" && path == "." {
		return ""
	}
	return path
}

const pathField = len(`"path":"",`)

// recordLines stands for the unknown length of a record, when setting memory aside.
const recordLines = 100

func (c *call) search(a *searchArgs) (searchResult, error) {
	if a.Cursor == "" && !a.bounded() && a.Level == "" && len(a.Where) == 0 {
		if err := requireQuery(a.Query); err != nil {
			return searchResult{}, err
		}
	}
	r, err := c.request(&a.filterArgs)
	if err != nil {
		return searchResult{}, err
	}
	r.Multiline = a.Multiline
	r.Mode, r.Order, r.Reverse, r.Cursor = api.Mode(a.Mode), api.Order(a.Order), a.Reverse, a.Cursor
	r.ContextBefore, r.ContextAfter, r.Records = a.ContextBefore, a.ContextAfter, a.Records
	r.Fields, r.Enclosing, r.Block, r.Definitions = a.Fields, a.Enclosing, a.Block, true
	budget, newPage := render.SearchBudget, render.NewSearchPage
	if a.Format == "compact" {
		budget, newPage = render.CompactBudget, render.NewCompactPage
	}
	r.MaxMatches, r.Budget = a.MaxMatches, budget(c.room(pathField, a.Path))
	found, err := c.find(r, a.lineArgs)
	if err != nil {
		return searchResult{}, err
	}
	return searchResult{echoed(a.Path, a.Cursor), newPage(found, r.Budget)}, nil
}

// find waits for memory for one page of a search, and then runs it.
func (c *call) find(r api.Request, a lineArgs) (*api.Result, error) {
	r.MaxLineBytes, r.Encoding = c.lineBytes(a), a.Encoding
	rows := 1 + len(r.Fields) + min(r.ContextBefore, c.budget) + min(r.ContextAfter, c.budget)
	if r.Multiline || r.Records || r.Block || r.Scope == api.ScopeEntry || r.Level != "" {
		rows += recordLines
	}
	if err := c.admit(scanning, c.resultBytes(r.MaxMatches, c.resultBytes(rows, r.MaxLineBytes))); err != nil {
		return nil, err
	}
	page, err := c.searcher(&r).Search(c.ctx, r)
	// A lowered budget means that the first try was over the response limit. An excerpt with no
	// context left only repeats the match's text, so it is dropped to make room.
	if err == nil && c.budget < c.opt.MaxResponseBytes && len(page.Matches) == 1 {
		if m := &page.Matches[0]; len(m.Before)+len(m.After) == 0 && m.Block == nil && (m.Entry == nil || m.Entry.Lines == 1) {
			m.HasContext = false
		}
	}
	return page, err
}

var searchThenPageTool = declare("rr.search_then_page",
	"Find text in one file, with the lines around each match. If has_more, go on from next_from_line.",
	(*call).searchThenPage)

type searchThenPageArgs struct {
	Path          string  `arg:"path,required"`
	Query         *string `arg:"query,required"`
	FromLine      int64   `arg:"from_line" default:"1" min:"1"`
	ContextBefore int     `arg:"context_before" default:"2"`
	ContextAfter  int     `arg:"context_after" default:"6"`
	MaxMatches    int     `arg:"max_matches" default:"5" max:"100"`
	CaseSensitive bool    `arg:"case_sensitive"`
	Regex         bool    `arg:"regex"`
	rawArg
	timeoutArg
	lineArgs
}

type searchThenPageResult struct {
	Path            string       `json:"path"`
	AbsPath         string       `json:"abs_path"`
	Query           string       `json:"query"`
	FromLine        int64        `json:"from_line"`
	NextFromLine    int64        `json:"next_from_line"`
	MatchesReturned int          `json:"matches_returned"`
	HasMore         bool         `json:"has_more"`
	MtimeNS         int64        `json:"mtime_ns"`
	Matches         []excerpt    `json:"matches"`
	Complete        bool         `json:"complete"`
	Stats           render.Stats `json:"stats"`
	Encoding        string       `json:"encoding,omitempty"`
	Notice          string       `json:"notice,omitempty"`
}

type excerpt struct {
	MatchLine int64  `json:"match_line"`
	StartLine int64  `json:"start_line"`
	EndLine   int64  `json:"end_line"`
	Excerpt   string `json:"excerpt"`
}

// pagingFields bounds the fields that a searchThenPageResult has and a searchResult lacks.
const pagingFields = 100

func (c *call) searchThenPage(a *searchThenPageArgs) (*searchThenPageResult, error) {
	if err := requireQuery(a.Query); err != nil {
		return nil, err
	}
	echo := shorten(*a.Query, c.budget/8)
	budget := render.SearchBudget(c.room(pagingFields, a.Path, echo))
	found, err := c.find(api.Request{
		Path: a.Path, Terms: terms(a.Query), Regex: a.Regex, CaseSensitive: a.CaseSensitive, FromLine: a.FromLine,
		ContextBefore: a.ContextBefore, ContextAfter: a.ContextAfter, MaxMatches: a.MaxMatches,
		Extra: api.Extra{Plain: !a.Raw}, Budget: budget, Timeout: a.timeout(), Workspace: c.files,
	}, a.lineArgs)
	if err != nil {
		return nil, err
	}
	page := render.NewSearchPage(found, budget)
	result := &searchThenPageResult{
		Path: a.Path, AbsPath: page.AbsPath, Query: echo, FromLine: a.FromLine, NextFromLine: found.NextLine,
		MatchesReturned: len(page.Matches), HasMore: page.HasMore, MtimeNS: page.MtimeNS,
		Matches: make([]excerpt, len(page.Matches)), Complete: page.Complete, Stats: page.Stats,
		Encoding: page.Encoding, Notice: page.Notice,
	}
	for i, m := range page.Matches {
		result.Matches[i] = excerpt{m.Line, m.StartLine, m.EndLine, m.Excerpt}
		if m.Excerpt == "" {
			result.Matches[i] = excerpt{m.Line, m.Line, m.Line, row(m)}
		}
	}
	return result, nil
}

// row returns a match as NUMBER|text.
func row(m render.Match) string { return strconv.FormatInt(m.Line, 10) + "|" + m.Text }
