package pager

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/mcp/render"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/read/follow"
)

// A LinesRequest asks for consecutive lines.
type LinesRequest struct {
	Path       string
	StartLine  int64 // 0 means 1; past the end, the page is empty
	EndLine    int64 // the last line wanted, if not 0; beside MaxLines, the earlier end wins
	MaxLines   int   // at most 5000; 0 means 400, or with EndLine, 5000
	CountLines bool  // also sets TotalLines, which may take a scan of the whole file

	Encoding       string // overrides the guess at the file's encoding
	MaxLineBytes   int    // the length past which a line is clipped; 0 means 2000
	MaxResultBytes int    // if set, ends a page before its JSON would be longer; one item always stays
}

// A TailRequest asks for a file's last lines. Its last fields are as in LinesRequest.
type TailRequest struct {
	Path                         string
	MaxLines                     int // 0 means 200; at most 5000
	Encoding                     string
	MaxLineBytes, MaxResultBytes int
}

// A FollowRequest asks for the lines written since the last call. Its last fields are as in LinesRequest.
type FollowRequest struct {
	Path     string        // starts to follow a file, after its last complete line
	Cursor   string        // goes on from an earlier call, with its path and encoding, and its query unless one is given
	Query    string        // keeps only the lines that hold it, in any case
	Regex    bool          // makes Query a regular expression
	MaxLines int           // 0 means 200; at most 5000
	Wait     time.Duration // how long to wait for a line if there is none; at most 30 s

	Encoding                     string
	MaxLineBytes, MaxResultBytes int

	Filter *FollowFilter // may be nil
}

// A FollowFilter narrows the lines that are followed. A cursor keeps each part until a call gives another.
type FollowFilter struct {
	Plain   bool     // lets Query match a line's plain text too: without colour codes and JSON escapes
	Level   string   // keeps the lines of the entries of that level, such as "warn", or a worse one
	Where   []string // keeps those of the entries that meet these conditions, such as "status>=500"
	Extract string   // is a regular expression whose named groups are fields for Where
}

// A Line is one line of a file, without its terminator.
type Line struct {
	Number, Offset, Length int64
	// Text is the line's bytes from TextOffset on, which may not be valid UTF-8. It is shorter
	// than Length if the line was clipped.
	Text       string
	TextOffset int64
}

// Lines is a page of lines as NUMBER|text rows. An empty one has EndLine = StartLine - 1.
type Lines struct {
	File
	TotalLines    *int64 `json:"total_lines,omitempty"` // set by Tail and by CountLines
	StartLine     int64  `json:"start_line"`
	EndLine       int64  `json:"end_line"`
	LinesReturned int    `json:"lines_returned"`
	EOF           bool   `json:"eof"`      // no line follows
	Encoding      string `json:"encoding"` // as guessed or given
	Content       string `json:"content"`
}

// NewLines is a page of followed lines. Each has its number in the file it was written to.
type NewLines struct {
	File
	LinesReturned int    `json:"lines_returned"`
	HasMore       bool   `json:"has_more"` // call again at once
	Rotated       bool   `json:"rotated"`
	Cursor        string `json:"cursor"`
	Content       string `json:"content"`
}

// ReadLines returns a page of lines.
func (p *Pager) ReadLines(ctx context.Context, req LinesRequest) (*Lines, error) {
	r, err := read.Unwrap(p).ReadLines(ctx, read.LinesRequest(req))
	return linesOf(r), err
}

// ReadPage is ReadLines that also returns each line by itself.
func (p *Pager) ReadPage(ctx context.Context, req LinesRequest) (*Lines, []Line, error) {
	return pageOf(read.Unwrap(p).ReadLines(ctx, read.LinesRequest(req)))
}

// Tail returns a file's last lines. If they exceed MaxResultBytes, the earliest are left out.
func (p *Pager) Tail(ctx context.Context, req TailRequest) (*Lines, error) {
	r, err := read.Unwrap(p).Tail(ctx, read.TailRequest(req))
	return linesOf(r), err
}

// TailPage is Tail that also returns each line by itself.
func (p *Pager) TailPage(ctx context.Context, req TailRequest) (*Lines, []Line, error) {
	return pageOf(read.Unwrap(p).Tail(ctx, read.TailRequest(req)))
}

// Follow delivers each complete line of a growing file once, through rotation and truncation.
// Where lines may have been lost, Notice says so.
func (p *Pager) Follow(ctx context.Context, req FollowRequest) (*NewLines, error) {
	page, _, err := p.FollowPage(ctx, req)
	return page, err
}

// FollowPage is Follow that also returns each line by itself.
func (p *Pager) FollowPage(ctx context.Context, req FollowRequest) (*NewLines, []Line, error) {
	request := read.FollowRequest{
		Path: req.Path, Cursor: req.Cursor, Query: req.Query, Regex: req.Regex, MaxLines: req.MaxLines, Wait: req.Wait,
		Encoding: req.Encoding, MaxLineBytes: req.MaxLineBytes, MaxResultBytes: req.MaxResultBytes,
	}
	if req.Filter != nil {
		request.Conditions = follow.Conditions(*req.Filter)
	}
	r, err := read.Unwrap(p).Follow(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	return &NewLines{File(r.File), r.LinesReturned, r.HasMore, r.Rotated, r.Cursor, render.Rows(r.Items)}, itemsOf(r.Items), nil
}

func linesOf(r *read.Lines) *Lines {
	if r == nil {
		return nil
	}
	return &Lines{File(r.File), r.TotalLines, r.StartLine, r.EndLine, r.LinesReturned, r.EOF, r.Encoding, render.Rows(r.Items)}
}

func pageOf(r *read.Lines, err error) (*Lines, []Line, error) {
	if err != nil {
		return nil, nil, err
	}
	return linesOf(r), itemsOf(r.Items), nil
}

func itemsOf(found []lines.Line) []Line {
	items := make([]Line, len(found))
	for i, l := range found {
		items[i] = Line{l.Number, l.Start, l.End - l.Start, string(l.Text), l.TextStart}
	}
	return items
}
