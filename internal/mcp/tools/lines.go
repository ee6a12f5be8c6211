package tools

import (
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/mcp/render"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/read/follow"
	"github.com/rapidread/rapidread/internal/remote"
)

var readLinesTool = declare("rr.read_lines",
	"Read numbered lines of a file of any size, by number or between since and until.",
	(*call).readLines)

type readLinesArgs struct {
	Path      string `arg:"path,required"`
	StartLine int64  `arg:"start_line" default:"1" min:"1"`
	EndLine   int64  `arg:"end_line" doc:"Inclusive"`
	MaxLines  int    `arg:"max_lines" max:"5000" doc:"400 if there is no end_line"`
	timeArgs
	overrideArgs
	lineArgs
}

type readLinesResult struct {
	render.Lines
	// NextStartLine continues a time range, whose lines need not be consecutive.
	NextStartLine int64 `json:"next_start_line,omitempty"`
	Complete      *bool `json:"complete,omitempty"`
}

// reader returns the pager, confined to a workspace and measuring its results as JSON.
func (c *call) reader(ws *workspace.Workspace) *read.Pager {
	return c.pager.With(ws, render.ReadSizer{})
}

func rendered(page *read.Lines, err error) (render.Lines, error) {
	if err != nil {
		return render.Lines{}, err
	}
	return render.Lines{Lines: page, Content: render.Rows(page.Items)}, nil
}

func (c *call) readLines(a *readLinesArgs) (readLinesResult, error) {
	r := read.LinesRequest{
		Path: a.Path, StartLine: a.StartLine, EndLine: a.EndLine, MaxLines: a.MaxLines,
		Encoding: a.Encoding, MaxLineBytes: c.lineBytes(a.lineArgs),
	}
	maxLines, err := r.LineLimit()
	if err != nil {
		return readLinesResult{}, err
	}
	if a.bounded() || remote.Serves(a.Path, "") {
		return c.readLinesInTime(a, maxLines)
	}
	if err := c.admit(reading, c.resultBytes(maxLines, r.MaxLineBytes)); err != nil {
		return readLinesResult{}, err
	}
	r.MaxResultBytes = c.room(0)
	page, err := rendered(c.reader(c.files).ReadLines(c.ctx, r))
	return readLinesResult{Lines: page}, err
}

// readLinesInTime reads by a search with no query, since the pager knows neither times nor VictoriaLogs.
func (c *call) readLinesInTime(a *readLinesArgs, maxLines int) (readLinesResult, error) {
	r := api.Request{
		Path: a.Path, FromLine: a.StartLine, MaxMatches: maxLines, Since: a.Since, Until: a.Until, Timezone: a.Timezone,
		Budget: render.SearchBudget(c.room(pathField, a.Path)), Timeout: defaultTimeout, Workspace: c.files,
	}
	a.override(&r)
	found, err := c.find(r, a.lineArgs)
	if err != nil {
		return readLinesResult{}, err
	}
	if a.EndLine > 0 && found.NextLine > a.EndLine {
		found.Matches = slices.DeleteFunc(found.Matches, func(m api.Match) bool { return m.Line.Number > a.EndLine })
		found.NextLine, found.HasMore = a.EndLine+1, false
	}
	rows := make([]string, len(found.Matches))
	for i, m := range render.NewSearchPage(found, api.Budget{}).Matches {
		rows[i] = row(m)
	}
	page := &read.Lines{
		File:      read.File{Path: a.Path, AbsPath: found.AbsPath, MtimeNS: found.MtimeNS, Notice: found.Notice},
		StartLine: found.NextLine, EndLine: found.NextLine - 1, LinesReturned: len(rows),
		EOF: !found.HasMore, Encoding: found.Encoding,
	}
	if len(rows) > 0 {
		page.StartLine, page.EndLine = found.Matches[0].Line.Number, found.Matches[len(rows)-1].Line.Number
	}
	return readLinesResult{render.Lines{Lines: page, Content: strings.Join(rows, "\n")}, found.NextLine, &found.Complete}, nil
}

var readTailTool = declare("rr.read_tail", "Read the last lines of a file of any size.", (*call).readTail)

type readTailArgs struct {
	Path     string `arg:"path,required"`
	MaxLines int    `arg:"max_lines" default:"200" max:"5000"`
	lineArgs
}

func (c *call) readTail(a *readTailArgs) (render.Lines, error) {
	if err := c.admit(reading, c.resultBytes(a.MaxLines, c.lineBytes(a.lineArgs))); err != nil {
		return render.Lines{}, err
	}
	return rendered(c.reader(c.files).Tail(c.ctx, read.TailRequest{
		Path: a.Path, MaxLines: a.MaxLines,
		Encoding: a.Encoding, MaxLineBytes: c.lineBytes(a.lineArgs), MaxResultBytes: c.room(0),
	}))
}

var followTool = declare("rr.follow",
	"Watch a growing log, like tail -F. Start with path, then pass the cursor to get each new line once.",
	(*call).follow)

type followArgs struct {
	Path     string   `arg:"path"`
	Cursor   string   `arg:"cursor"`
	MaxLines int      `arg:"max_lines" default:"200" max:"5000"`
	Query    string   `arg:"query" doc:"Only lines that hold this"`
	Regex    bool     `arg:"regex"`
	Where    []string `arg:"where"`
	Extract  string   `arg:"extract"`
	levelArg
	rawArg
	WaitMS int `arg:"wait_ms" max:"30000" doc:"How long to wait for a line"`
	lineArgs
}

func (c *call) follow(a *followArgs) (render.NewLines, error) {
	await := c.awaitLines
	if remote.Serves(a.Path, a.Cursor) {
		await = c.followRemote
	}
	page, err := await(a)
	if err != nil {
		return render.NewLines{}, err
	}
	return render.NewLines{NewLines: page, Content: render.Rows(page.Items)}, nil
}

func (c *call) awaitLines(a *followArgs) (*read.NewLines, error) {
	r := read.FollowRequest{
		Path: a.Path, Cursor: a.Cursor, Query: a.Query, Regex: a.Regex, MaxLines: a.MaxLines,
		Conditions: follow.Conditions{Plain: !a.Raw, Level: a.Level, Where: a.Where, Extract: a.Extract},
		Encoding:   a.Encoding, MaxLineBytes: c.lineBytes(a.lineArgs), MaxResultBytes: c.room(0),
	}
	page, err := c.newLines(r)
	if err != nil || a.WaitMS == 0 || page.LinesReturned > 0 || page.HasMore || page.Rotated || page.Notice != "" {
		return page, err
	}
	// A result that is too long makes this call run again, and that run must start from the same
	// place, not from the file's new end.
	a.Cursor, r.Cursor = page.Cursor, page.Cursor

	// Waiting must hold up neither other calls nor builds, so it only watches for a first line.
	c.stepAside()
	probe := r
	probe.MaxLines, probe.MaxLineBytes, probe.Wait = 1, rowBytes, time.Duration(a.WaitMS)*time.Millisecond
	page, err = c.reader(c.files).Follow(c.ctx, probe)
	if err != nil || page.LinesReturned == 0 {
		return page, err
	}
	return c.newLines(r)
}

func (c *call) newLines(r read.FollowRequest) (*read.NewLines, error) {
	if err := c.admit(reading, c.resultBytes(r.MaxLines, r.MaxLineBytes)); err != nil {
		return nil, err
	}
	return c.reader(c.files).Follow(c.ctx, r)
}
