package tools

import (
	"cmp"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/remote"
)

// searcher returns what answers a request: VictoriaLogs, or the engine of local files.
func (c *call) searcher(r *api.Request) api.Searcher {
	if remote.Serves(r.Path, r.Cursor) {
		return c.remote
	}
	return c.engine
}

// followRemote is rr.follow on VictoriaLogs, where max_lines counts entries.
func (c *call) followRemote(a *followArgs) (*read.NewLines, error) {
	r := api.Request{
		Path: a.Path, Cursor: a.Cursor, Terms: terms(&a.Query), Regex: a.Regex, Encoding: a.Encoding,
		Extra:      api.Extra{Plain: !a.Raw, Level: a.Level, Where: a.Where, Extract: a.Extract},
		MaxMatches: a.MaxLines, MaxLineBytes: c.lineBytes(a.lineArgs), Budget: render.SearchBudget(c.room(pathField, a.Path)),
	}
	found, err := c.remote.Follow(c.ctx, r, time.Duration(a.WaitMS)*time.Millisecond)
	if err != nil {
		return nil, err
	}
	var items []lines.Line
	for _, m := range found.Matches {
		items = append(append(items, m.Line), m.After...)
	}
	file := read.File{Path: cmp.Or(a.Path, found.AbsPath), AbsPath: found.AbsPath, Notice: found.Notice}
	return &read.NewLines{File: file, Items: items, LinesReturned: len(items), HasMore: found.HasMore, Cursor: found.Cursor}, nil
}

// Instructions tell a model which tool to pick, and which servers it can name.
func (s *Set) Instructions() string {
	if servers := s.remote.Paths(); servers != nil {
		return instructions + "\nThe logs of a fleet are at the path " + strings.Join(servers, " and ") +
			", which rr.search, rr.summarize, rr.stats and rr.follow take. Give since there."
	}
	return instructions
}
