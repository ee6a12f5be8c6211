package read

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/read/cursor"
	"github.com/rapidread/rapidread/internal/read/follow"
)

const maxWait = 30 * time.Second

// A FollowRequest asks for the lines written since the last call.
type FollowRequest struct {
	Path, Cursor, Query          string
	Regex                        bool
	MaxLines                     int
	Wait                         time.Duration
	Encoding                     string
	MaxLineBytes, MaxResultBytes int
	follow.Conditions
}

// NewLines is a page of followed lines. Each has its number in the file it was written to.
type NewLines struct {
	File
	LinesReturned int          `json:"lines_returned"`
	HasMore       bool         `json:"has_more"`
	Rotated       bool         `json:"rotated"`
	Cursor        string       `json:"cursor"`
	Items         []lines.Line `json:"-"`
}

// Follow delivers each complete line of a growing file once, through rotation and truncation.
// Where lines may have been lost, Notice says so.
func (p *Pager) Follow(ctx context.Context, req FollowRequest) (*NewLines, error) {
	empty, err := newPage(tailLines, req.MaxLines, req.MaxLineBytes)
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
	empty.room = p.budget(req.MaxResultBytes, file, follower.Token())
	empty.room.left -= follow.ReportBytes

	var page page
	report, err := follower.Read(ctx, req.Wait, empty.maxLineBytes, func() follow.Collector {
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
		File: file, LinesReturned: len(page.lines), HasMore: report.HasMore, Rotated: report.Rotated,
		Cursor: follower.Token(), Items: page.lines,
	}, nil
}

func (p *Pager) follower(ctx context.Context, req FollowRequest) (*follow.Follower, error) {
	filter := follow.Filter{Query: req.Query, Regex: req.Regex, Conditions: req.Conditions}
	if req.Cursor != "" {
		return follow.Resume(p.ws, p.sourceOptions(ctx, ""), req.Cursor, filter)
	}
	if req.Path == "" {
		return nil, fault.New(fault.Argument, "nothing to follow; give path to start, or cursor to go on")
	}
	t, file, err := p.open(ctx, req.Path, req.Encoding)
	if err != nil {
		return nil, err
	}
	defer p.release(t)
	follower, err := follow.New(p.ws, p.sourceOptions(ctx, req.Encoding), cursor.Name{Abs: file.AbsPath, Spelling: file.Path}, filter)
	if err != nil {
		return nil, err
	}
	end, err := p.Seek(ctx, t, lastLine)
	if err != nil {
		return nil, err
	}
	return follower, follower.StartAt(ctx, t, end)
}
