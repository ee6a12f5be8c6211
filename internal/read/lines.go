package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/text"
)

// damageNoticeBytes is the room for a notice of damage, less the path that it names.
const damageNoticeBytes = 256

// A LinesRequest asks for consecutive lines.
type LinesRequest struct {
	Path                         string
	StartLine, EndLine           int64
	MaxLines                     int
	CountLines                   bool
	Encoding                     string
	MaxLineBytes, MaxResultBytes int
}

// LineLimit returns the most lines that the request allows.
func (req LinesRequest) LineLimit() (int, error) {
	most, err := pageLines.apply(req.MaxLines)
	switch start := max(req.StartLine, 1); {
	case req.StartLine < 0:
		return 0, fault.New(fault.Range, "the first line asked for is %d; lines are numbered from 1", req.StartLine)
	case err != nil || req.EndLine == 0:
		return most, err
	case req.EndLine < start:
		return 0, fault.New(fault.Range, "end_line is %d, before start_line %d; give a later line, or leave it out", req.EndLine, start)
	default:
		return int(min(req.EndLine-start+1, int64(cmp.Or(req.MaxLines, pageLines.most)))), nil
	}
}

// A TailRequest asks for a file's last lines.
type TailRequest struct {
	Path                         string
	MaxLines                     int
	Encoding                     string
	MaxLineBytes, MaxResultBytes int
}

// Lines is a page of lines. An empty one has EndLine = StartLine - 1.
type Lines struct {
	File
	TotalLines    *int64       `json:"total_lines,omitempty"`
	StartLine     int64        `json:"start_line"`
	EndLine       int64        `json:"end_line"`
	LinesReturned int          `json:"lines_returned"`
	EOF           bool         `json:"eof"`
	Encoding      string       `json:"encoding"`
	Items         []lines.Line `json:"-"`
}

func (l *Lines) fill(startLine int64, items []lines.Line) {
	l.StartLine, l.EndLine = startLine, startLine-1+int64(len(items))
	l.LinesReturned, l.Items = len(items), items
}

// ReadLines returns a page of lines.
func (p *Pager) ReadLines(ctx context.Context, req LinesRequest) (*Lines, error) {
	maxLines, err := req.LineLimit()
	if err != nil {
		return nil, err
	}
	page, err := newPage(pageLines, maxLines, req.MaxLineBytes)
	if err != nil {
		return nil, err
	}
	t, file, err := p.open(ctx, req.Path, req.Encoding)
	if err != nil {
		return nil, err
	}
	defer p.release(t)

	startLine := max(req.StartLine, 1)
	from, err := p.Seek(ctx, t, startLine)
	if err != nil {
		return nil, err
	}
	result := &Lines{File: file, Encoding: t.Format().Encoding}
	page.room = p.budget(req.MaxResultBytes, file, "")
	if t.Format().Compression != text.None { // the reads may yet meet damage
		page.room = page.room.less(t.Path())
		page.room.left -= damageNoticeBytes
	}
	if result.EOF, err = page.addFrom(lines.WithContext(ctx, t), from); err != nil {
		return nil, err
	}
	result.fill(startLine, page.lines)
	if req.CountLines {
		end, err := p.Seek(ctx, t, lastLine)
		if err != nil {
			return nil, err
		}
		result.TotalLines = new(end.Number - 1)
	}
	if page.cut {
		result.notify(fmt.Sprintf("The page reached the response limit; go on from line %d.", result.EndLine+1))
	}
	result.notifyDamage(t)
	return result, nil
}

// Tail returns a file's last lines. If they exceed MaxResultBytes, the earliest are left out.
func (p *Pager) Tail(ctx context.Context, req TailRequest) (*Lines, error) {
	page, err := newPage(tailLines, req.MaxLines, req.MaxLineBytes)
	if err != nil {
		return nil, err
	}
	t, file, err := p.open(ctx, req.Path, req.Encoding)
	if err != nil {
		return nil, err
	}
	defer p.release(t)

	end, err := p.Seek(ctx, t, lastLine)
	if err != nil {
		return nil, err
	}
	file.notifyDamage(t)
	page.room = p.budget(req.MaxResultBytes, file, "")
	for line, err := range lines.Backward(lines.WithContext(ctx, t), t.Start(), end, page.maxLineBytes) {
		if err != nil {
			return nil, err
		}
		if !page.add(line) || page.full() {
			break
		}
	}
	slices.Reverse(page.lines)
	result := &Lines{File: file, TotalLines: new(end.Number - 1), EOF: true, Encoding: t.Format().Encoding}
	result.fill(end.Number-int64(len(page.lines)), page.lines)
	if page.cut {
		result.notify(fmt.Sprintf("The page reached the response limit; rr.read_lines gets the lines before %d.", result.StartLine))
	}
	return result, nil
}
