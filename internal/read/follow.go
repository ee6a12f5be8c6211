package read

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/read/cursor"
	"github.com/rapidread/rapidread/internal/read/follow"
)

const maxWait = 30 * time.Second

// A FollowRequest asks for the lines written since the last call. Its last fields are as in
// LinesRequest.
type FollowRequest struct {
	// Path starts to follow a file, after its last complete line.
	Path string
	// Cursor goes on from an earlier call. It takes the place of Path and Encoding, and of Query
	// and Regex unless a Query is given.
	Cursor string
	// Query keeps only the lines that hold it, in any case. With Regex it is a regular expression.
	Query string
	Regex bool

	MaxLines int           // 0 means 200; at most 5000
	Wait     time.Duration // how long to wait for a line if there is none; at most 30 s

	Encoding       string
	MaxLineBytes   int
	MaxResultBytes int
	Workspace      *workspace.Workspace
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

// Follow delivers each complete line of a growing file once, through rotation and truncation.
// Where lines may have been lost, Notice says so.
func (p *Pager) Follow(ctx context.Context, req FollowRequest) (*NewLines, error) {
	empty, err := newRows(tailLines, req.MaxLines, req.MaxLineBytes)
	if err != nil {
		return nil, err
	}
	if req.Wait < 0 || req.Wait > maxWait {
		return nil, fault.New(fault.Range, "wait_ms is %d; give 0 to %d, and call again to wait longer",
			req.Wait.Milliseconds(), maxWait.Milliseconds())
	}
	follower, err := p.follower(ctx, req)
	if err != nil {
		return nil, err
	}
	file := File{Path: follower.Name().Spelling, AbsPath: follower.Name().Abs}
	empty.budget = file.budget(req.MaxResultBytes, follower.Token()) - follow.ReportBytes

	var page rows
	report, err := follower.Read(ctx, req.Wait, empty.maxLineBytes, func() follow.Sink {
		page = empty
		return page.add
	})
	if err != nil {
		return nil, err
	}
	file.MtimeNS = report.MtimeNS
	for _, notice := range report.Notices() {
		file.notify(notice)
	}
	return &NewLines{
		File: file, LinesReturned: page.len(), HasMore: report.HasMore, Rotated: report.Rotated,
		Cursor: follower.Token(), Content: page.String(),
	}, nil
}

func (p *Pager) follower(ctx context.Context, req FollowRequest) (*follow.Follower, error) {
	filter := follow.Filter{Query: req.Query, Regex: req.Regex}
	if req.Cursor != "" {
		return follow.Resume(req.Workspace, p.sourceOptions(ctx, ""), req.Cursor, filter)
	}
	if req.Path == "" {
		return nil, fault.New(fault.Argument, "nothing to follow; give path to start, or cursor to go on")
	}
	t, file, err := p.open(ctx, req.Workspace, req.Path, req.Encoding)
	if err != nil {
		return nil, err
	}
	defer p.release(t)
	follower, err := follow.New(req.Workspace, p.sourceOptions(ctx, req.Encoding), cursor.Name{Abs: file.AbsPath, Spelling: file.Path}, filter)
	if err != nil {
		return nil, err
	}
	end, err := p.Seek(ctx, t, lastLine)
	if err != nil {
		return nil, err
	}
	return follower, follower.StartAt(ctx, t, end)
}
