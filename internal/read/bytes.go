package read

import (
	"context"
	"fmt"
)

// A BytesRequest asks for a window of a file.
type BytesRequest struct {
	Path           string
	Offset         int64
	MaxBytes       int
	Encoding       string
	Raw            bool
	Errors         string
	MaxResultBytes int
}

// Bytes is a window of a file. It never ends inside a character.
type Bytes struct {
	File
	Offset      int64  `json:"offset"`
	BytesRead   int    `json:"bytes_read"`
	NextOffset  int64  `json:"next_offset"`
	EOF         bool   `json:"eof"`
	Size        int64  `json:"size"`
	DecodedSize *int64 `json:"decoded_size,omitempty"`
	Encoding    string `json:"encoding"`
	Cursor      string `json:"cursor,omitempty"`
	Content     string `json:"content"`
}

// ReadBytes returns a window of a file.
func (p *Pager) ReadBytes(ctx context.Context, req BytesRequest) (*Bytes, error) {
	v, file, err := p.openRequest(ctx, req)
	if err != nil {
		return nil, err
	}
	defer p.releaseView(v)
	return v.page(ctx, file, p.budget(req.MaxResultBytes, file, ""))
}

func (p *Pager) openRequest(ctx context.Context, req BytesRequest) (view, File, error) {
	w, err := newWindow(req)
	if err != nil {
		return view{}, File{}, err
	}
	f, file, err := p.openStored(ctx, req.Path)
	if err != nil {
		return view{}, File{}, err
	}
	v, err := p.openView(ctx, f, w)
	return v, file, err
}

// page reads the window, or as much of it as fits the budget.
func (v view) page(ctx context.Context, file File, room budget) (*Bytes, error) {
	b, err := v.read(ctx)
	if err != nil {
		return nil, err
	}
	page := &Bytes{File: file, Offset: v.offset, Size: v.stored.Stamp().Size, Encoding: v.named}
	if v.losesBadBytes() && v.errors == "backslashreplace" {
		page.notify("Bytes that are no character appear as U+FFFD; set raw to see their values.")
	}
	if !v.raw {
		page.DecodedSize = decodedSize(v.text)
		page.notifyDamage(v.text)
	}
	var cut bool
	if page.Content, page.BytesRead, cut, err = v.fit(b, room.less(page.Notice)); err != nil {
		return nil, err
	}
	page.NextOffset, page.EOF = v.offset+int64(page.BytesRead), page.BytesRead == len(b)
	if cut {
		page.notify(fmt.Sprintf("The page reached the response limit; go on from offset %d.", page.NextOffset))
	}
	return page, nil
}
