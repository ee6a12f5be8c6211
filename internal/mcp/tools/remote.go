package tools

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/remote"
)

// searcher returns what answers a request: VictoriaLogs, or the engine of local files.
func (c *call) searcher(r *api.Request) api.Searcher {
	if remote.Serves(r.Path, r.Cursor) {
		c.askedRemote = true
		return c.remote
	}
	return c.engine
}

// explainRemotePath replaces the failure of a tool that looked for a path of VictoriaLogs on disk.
func (c *call) explainRemotePath(request Call, err error) error {
	if fault.HintOf(err) != fault.Missing || c.askedRemote || !remote.Serves(gjson.Get(request.Arguments, "path").Str, "") {
		return err
	}
	return fault.New(fault.Argument, "%s reads only local files; on VictoriaLogs use rr.search, rr.stats, rr.summarize or rr.follow", request.Name)
}

// followRemote is rr.follow on VictoriaLogs, where max_lines counts entries.
func (c *call) followRemote(a *followArgs) (*read.NewLines, error) {
	r := api.Request{
		Path: a.Path, Cursor: a.Cursor, Terms: terms(&a.Query), Regex: a.Regex, Encoding: a.Encoding,
		Extra:      api.Extra{Plain: !a.Raw, Level: a.Level, Where: a.Where, Extract: a.Extract},
		MaxMatches: a.MaxLines, MaxLineBytes: c.lineBytes(a.lineArgs), Budget: render.SearchBudget(c.room(pathField, a.Path)),
	}
	c.askedRemote = true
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
