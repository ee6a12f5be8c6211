package tools

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/mcp/render"
	"github.com/rapidread/rapidread/internal/read"
)

var readTool = declare("read",
	"Read a file's lines, search Markdown files for text, or list a directory. "+
		"For large logs and code prefer the rr.* tools.",
	(*call).read)

type readArgs struct {
	Operation string  `arg:"operation" enum:"file|search|list|read" doc:"Inferred if left out"`
	Path      string  `arg:"path" default:"."`
	LineFrom  int64   `arg:"line_from" doc:"From 1"`
	LineTo    int64   `arg:"line_to" doc:"Inclusive"`
	Query     *string `arg:"query" doc:"Literal text in any case"`
	Pattern   string  `arg:"pattern" doc:"Glob of files to search; * for all"`
	Cursor    string  `arg:"cursor"`
	lineArgs

	// These mean what they do in TPCLAW's read tool, which this one replaces: see docs/migrating.md.
	UseRegex      bool   `arg:"use_regex" doc:"Minds case"`
	Context       int    `arg:"context"`
	ContextBefore int    `arg:"context_before"`
	ContextAfter  int    `arg:"context_after"`
	OutputMode    string `arg:"output_mode" enum:"content|files_with_matches|count"`
	HeadLimit     int    `arg:"head_limit"`
}

// read returns a *fileResult, a searchResult or a *listResult.
func (c *call) read(a *readArgs) (any, error) {
	operation := a.Operation
	if operation == "" && (terms(a.Query) != nil || a.Cursor != "" && !isListCursor(a.Cursor)) {
		operation = "search"
	}
	if operation == "search" && a.Cursor != "" {
		return c.readSearch(a, false)
	}
	if operation != "file" && a.Cursor != "" {
		return c.listOn(a.Cursor)
	}
	target, err := archive.Resolve(c.readFiles, a.Path)
	switch {
	case err != nil:
		return nil, err
	case operation == "search":
		return c.readSearch(a, target.IsDir && a.Pattern == "")
	case operation == "list", target.IsDir:
		return c.list(listing{spelling: a.Path, pattern: a.Pattern}, target)
	default:
		return c.readFile(a, target)
	}
}

type fileResult struct {
	Path       string `json:"path"`
	AbsPath    string `json:"abs_path"`
	LineFrom   int64  `json:"line_from"`
	LineTo     int64  `json:"line_to"`
	TotalLines int64  `json:"total_lines"`
	Truncated  bool   `json:"truncated"`
	Notice     string `json:"notice,omitempty"`
	Encoding   string `json:"encoding"`
	Content    string `json:"content"`
}

const (
	// pagerLines is the most lines that the pager returns at once. MaxReadLines may be more.
	pagerLines = 5000
	// mostMatches is the longest page that head_limit can ask for. The cursor leads to the rest.
	mostMatches = 1000
	// noticeBytes is room for the notices that the read tool adds to a result.
	noticeBytes = 200
)

func (c *call) readFile(a *readArgs, target workspace.Target) (*fileResult, error) {
	from, want := max(a.LineFrom, 1), int64(c.opt.MaxReadLines)
	if a.LineTo != 0 {
		if a.LineTo < from {
			return nil, fault.New(fault.Range, "line_to is %d, before line_from %d; give a later line, or leave it out", a.LineTo, from)
		}
		want = min(want, a.LineTo-from+1)
	}
	if err := c.admit(reading, c.resultBytes(int(want), c.lineBytes(a.lineArgs))); err != nil {
		return nil, err
	}
	result := &fileResult{Path: a.Path, AbsPath: target.Abs, LineFrom: from}
	var parts []string
	for next := from; ; {
		page, err := c.reader(c.readFiles).ReadLines(c.ctx, read.LinesRequest{
			Path: a.Path, StartLine: next, MaxLines: int(min(want, pagerLines)), CountLines: true, Encoding: a.Encoding,
			MaxLineBytes: c.lineBytes(a.lineArgs), MaxResultBytes: c.room(noticeBytes, parts...),
		})
		if err != nil {
			return nil, err
		}
		parts, next, want = append(parts, render.Rows(page.Items)), page.EndLine+1, want-int64(page.LinesReturned)
		result.LineTo, result.TotalLines, result.Encoding, result.Notice = page.EndLine, *page.TotalLines, page.Encoding, page.Notice
		result.Truncated = !page.EOF && page.EndLine != a.LineTo
		if want == 0 || page.EOF || page.LinesReturned < pagerLines {
			break
		}
	}
	result.Content = strings.Join(parts, "\n")
	if result.Truncated {
		result.Notice = strings.TrimSpace(fmt.Sprintf("The file is longer: it has %d lines. Continue with line_from=%d. %s",
			result.TotalLines, result.LineTo+1, result.Notice))
	}
	return result, nil
}

func (c *call) readSearch(a *readArgs, byDefaultPattern bool) (searchResult, error) {
	if a.Cursor == "" {
		if err := requireQuery(a.Query); err != nil {
			return searchResult{}, err
		}
	}
	r := api.Request{
		Path: a.Path, Terms: terms(a.Query), Cursor: a.Cursor, MaxMatches: cmp.Or(min(a.HeadLimit, mostMatches), c.opt.MaxSearchResults),
		Regex: a.UseRegex, CaseSensitive: a.UseRegex, ContextBefore: cmp.Or(a.Context, a.ContextBefore), ContextAfter: cmp.Or(a.Context, a.ContextAfter),
		Budget: render.SearchBudget(c.room(pathField+noticeBytes, a.Path, c.opt.DefaultPattern)), Timeout: defaultTimeout, Workspace: c.readFiles,
	}
	if a.OutputMode == "files_with_matches" || a.OutputMode == "count" {
		r.Mode = api.ModeFiles // TPCLAW's count is for each file too
	}
	if byDefaultPattern || a.Pattern != "" {
		r.Patterns, r.ObeyIgnored = []string{cmp.Or(a.Pattern, c.opt.DefaultPattern)}, byDefaultPattern
	}
	page, err := c.find(r, a.lineArgs)
	if err != nil {
		return searchResult{}, err
	}
	if byDefaultPattern && page.Unselected > 0 {
		page.Notice = strings.TrimSpace(fmt.Sprintf(`The default pattern %s left out %d file(s); pass pattern "*" to search them too. %s`,
			c.opt.DefaultPattern, page.Unselected, page.Notice))
	}
	return searchResult{echoed(a.Path, a.Cursor), render.NewSearchPage(page, r.Budget)}, nil
}
