package read

import (
	"context"
	"fmt"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A LinesRequest asks for consecutive lines.
type LinesRequest struct {
	Path      string
	StartLine int64 // 0 means 1; past the end, the page is empty
	MaxLines  int   // 0 means 400; at most 5000
	// CountLines also sets TotalLines, which may take a scan of the whole file.
	CountLines bool

	// Encoding overrides the guess at the file's encoding.
	Encoding string
	// MaxLineBytes is the length past which a line is clipped; 0 means 2000.
	MaxLineBytes int
	// MaxResultBytes, if set, ends a page before the result's JSON would be longer.
	// A page always holds one item.
	MaxResultBytes int
	// Workspace confines the call for this module's server. Other programs leave it nil.
	Workspace *workspace.Workspace
}

// A TailRequest asks for a file's last lines. Its other fields are as in LinesRequest.
type TailRequest struct {
	Path     string
	MaxLines int // 0 means 200; at most 5000

	Encoding       string
	MaxLineBytes   int
	MaxResultBytes int
	Workspace      *workspace.Workspace
}

// Lines is a page of lines. An empty one has EndLine = StartLine - 1.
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

func (l *Lines) fill(startLine int64, page *rows) {
	l.StartLine, l.EndLine = startLine, startLine-1+int64(page.len())
	l.LinesReturned, l.Content = page.len(), page.String()
}

// ReadLines returns a page of lines.
func (p *Pager) ReadLines(ctx context.Context, req LinesRequest) (*Lines, error) {
	if req.StartLine < 0 {
		return nil, fault.New(fault.Range, "the first line asked for is %d; lines are numbered from 1", req.StartLine)
	}
	page, err := newRows(pageLines, req.MaxLines, req.MaxLineBytes)
	if err != nil {
		return nil, err
	}
	t, file, err := p.open(ctx, req.Workspace, req.Path, req.Encoding)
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
	page.budget = file.budget(req.MaxResultBytes, "") - damageReserve(t)
	if result.EOF, err = page.addFrom(lines.WithContext(ctx, t), from); err != nil {
		return nil, err
	}
	result.fill(startLine, &page)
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
	page, err := newRows(tailLines, req.MaxLines, req.MaxLineBytes)
	if err != nil {
		return nil, err
	}
	t, file, err := p.open(ctx, req.Workspace, req.Path, req.Encoding)
	if err != nil {
		return nil, err
	}
	defer p.release(t)

	end, err := p.Seek(ctx, t, lastLine)
	if err != nil {
		return nil, err
	}
	file.notifyDamage(t)
	page.budget = file.budget(req.MaxResultBytes, "")
	for line, err := range lines.Backward(lines.WithContext(ctx, t), t.Start(), end, page.maxLineBytes) {
		if err != nil {
			return nil, err
		}
		if !page.add(line) || page.len() == page.maxLines {
			break
		}
	}
	page.reverse()
	result := &Lines{File: file, TotalLines: new(end.Number - 1), EOF: true, Encoding: t.Format().Encoding}
	result.fill(end.Number-int64(page.len()), &page)
	if page.cut {
		result.notify(fmt.Sprintf("The page reached the response limit; rr.read_lines gets the lines before %d.", result.StartLine))
	}
	return result, nil
}
