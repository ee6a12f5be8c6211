package tools

import (
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
	pager "github.com/rapidread/rapidread/internal/read"
)

var readLinesTool = declare("rr.read_lines",
	"Read numbered lines of a file of any size, from start_line on, or only those between since and until.",
	(*call).readLines)

type readLinesArgs struct {
	Path      string `arg:"path,required"`
	StartLine int64  `arg:"start_line" default:"1" min:"1"`
	MaxLines  int    `arg:"max_lines" default:"400" max:"5000"`
	timeArgs
	lineArgs
}

type readLinesResult struct {
	*pager.Lines
	// NextStartLine continues a time range, whose lines need not be consecutive.
	NextStartLine int64 `json:"next_start_line,omitempty"`
	Complete      *bool `json:"complete,omitempty"`
}

func (c *call) readLines(a *readLinesArgs) (readLinesResult, error) {
	if a.bounded() {
		return c.readLinesInTime(a)
	}
	if err := c.admit(reading, c.rows(a.MaxLines, c.lineBytes(a.lineArgs))); err != nil {
		return readLinesResult{}, err
	}
	page, err := c.pager.ReadLines(c.ctx, pager.LinesRequest{
		Path: a.Path, StartLine: a.StartLine, MaxLines: a.MaxLines,
		Encoding: a.Encoding, MaxLineBytes: c.lineBytes(a.lineArgs), MaxResultBytes: c.room(0), Workspace: c.files,
	})
	return readLinesResult{Lines: page}, err
}

func (c *call) readLinesInTime(a *readLinesArgs) (readLinesResult, error) {
	found, err := c.find(api.Request{
		Path: a.Path, FromLine: a.StartLine, MaxMatches: a.MaxLines, Since: a.Since, Until: a.Until, Timezone: a.Timezone,
		Budget: render.SearchBudget(c.room(pathField, a.Path)), Timeout: defaultTimeout, Workspace: c.files,
	}, a.lineArgs)
	if err != nil {
		return readLinesResult{}, err
	}
	rows := make([]string, len(found.Matches))
	for i, m := range render.NewSearchPage(found, api.Budget{}).Matches {
		rows[i] = row(m)
	}
	page := &pager.Lines{
		File:      pager.File{Path: a.Path, AbsPath: found.AbsPath, MtimeNS: found.MtimeNS, Notice: found.Notice},
		StartLine: found.NextLine, EndLine: found.NextLine - 1, LinesReturned: len(rows),
		EOF: !found.HasMore, Encoding: found.Encoding, Content: strings.Join(rows, "\n"),
	}
	if len(rows) > 0 {
		page.StartLine, page.EndLine = found.Matches[0].Line.Number, found.Matches[len(rows)-1].Line.Number
	}
	return readLinesResult{page, found.NextLine, &found.Complete}, nil
}

var readTailTool = declare("rr.read_tail", "Read the last lines of a file of any size, with their numbers.", (*call).readTail)

type readTailArgs struct {
	Path     string `arg:"path,required"`
	MaxLines int    `arg:"max_lines" default:"200" max:"5000"`
	lineArgs
}

func (c *call) readTail(a *readTailArgs) (*pager.Lines, error) {
	if err := c.admit(reading, c.rows(a.MaxLines, c.lineBytes(a.lineArgs))); err != nil {
		return nil, err
	}
	return c.pager.Tail(c.ctx, pager.TailRequest{
		Path: a.Path, MaxLines: a.MaxLines,
		Encoding: a.Encoding, MaxLineBytes: c.lineBytes(a.lineArgs), MaxResultBytes: c.room(0), Workspace: c.files,
	})
}

var followTool = declare("rr.follow",
	"Watch a growing log, like tail -F. Call with path to start at its end, then with the cursor to get each new line once, across rotation.",
	(*call).follow)

type followArgs struct {
	Path     string `arg:"path"`
	Cursor   string `arg:"cursor"`
	MaxLines int    `arg:"max_lines" default:"200" max:"5000"`
	Query    string `arg:"query" doc:"Only lines that hold this"`
	Regex    bool   `arg:"regex"`
	WaitMS   int    `arg:"wait_ms" max:"30000" doc:"How long to wait for a line"`
	lineArgs
}

func (c *call) follow(a *followArgs) (*pager.NewLines, error) {
	r := pager.FollowRequest{
		Path: a.Path, Cursor: a.Cursor, Query: a.Query, Regex: a.Regex, MaxLines: a.MaxLines,
		Encoding: a.Encoding, MaxLineBytes: c.lineBytes(a.lineArgs), MaxResultBytes: c.room(0), Workspace: c.files,
	}
	page, err := c.newLines(r)
	if err != nil || a.WaitMS == 0 || page.LinesReturned > 0 || page.HasMore || page.Rotated || page.Notice != "" {
		return page, err
	}
	// Should fit try again, it must not start at the file's new end.
	a.Cursor, r.Cursor = page.Cursor, page.Cursor

	// Waiting must hold up neither other calls nor builds, so it only looks out for a first line.
	c.stepAside()
	lookout := r
	lookout.MaxLines, lookout.MaxLineBytes, lookout.Wait = 1, rowBytes, time.Duration(a.WaitMS)*time.Millisecond
	if page, err = c.pager.Follow(c.ctx, lookout); err != nil || page.LinesReturned == 0 {
		return page, err
	}
	return c.newLines(r)
}

func (c *call) newLines(r pager.FollowRequest) (*pager.NewLines, error) {
	if err := c.admit(reading, c.rows(r.MaxLines, r.MaxLineBytes)); err != nil {
		return nil, err
	}
	return c.pager.Follow(c.ctx, r)
}
