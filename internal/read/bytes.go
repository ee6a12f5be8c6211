package read

import (
	"context"
	"fmt"

	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A BytesRequest asks for a window of a file. Its last fields are as in LinesRequest.
type BytesRequest struct {
	Path     string
	Offset   int64 // at the end, the page is empty; past it, the call fails
	MaxBytes int   // 0 means 64 KiB; at most 2 MiB

	// Encoding overrides the guess at the file's encoding. "base64" returns the bytes undecoded.
	Encoding string
	// Raw makes offsets address the stored bytes of a compressed or non-UTF-8 file.
	Raw bool
	// Errors says what becomes of bytes that are no character: "replace" (the default), "ignore",
	// "strict" or "backslashreplace".
	Errors string

	MaxResultBytes int
	Workspace      *workspace.Workspace
}

// Bytes is a window of a file. It never ends inside a character.
type Bytes struct {
	File
	Offset      int64  `json:"offset"`
	BytesRead   int    `json:"bytes_read"`
	NextOffset  int64  `json:"next_offset"`
	EOF         bool   `json:"eof"`                    // no byte follows
	Size        int64  `json:"size"`                   // as stored
	DecodedSize *int64 `json:"decoded_size,omitempty"` // if the text differs from that, and its size is known
	Encoding    string `json:"encoding"`
	Cursor      string `json:"cursor,omitempty"` // set by ReadNext
	Content     string `json:"content"`
}

// ReadBytes returns a window of a file.
func (p *Pager) ReadBytes(ctx context.Context, req BytesRequest) (*Bytes, error) {
	v, file, err := p.openRequest(ctx, req)
	if err != nil {
		return nil, err
	}
	defer p.releaseView(v)
	return v.page(ctx, file, file.budget(req.MaxResultBytes, ""))
}

func (p *Pager) openRequest(ctx context.Context, req BytesRequest) (view, File, error) {
	w, err := newWindow(req)
	if err != nil {
		return view{}, File{}, err
	}
	f, file, err := openStored(ctx, req.Workspace, req.Path)
	if err != nil {
		return view{}, File{}, err
	}
	v, err := p.openView(ctx, f, w)
	return v, file, err
}

// page reads the window, or as much of it as takes budget bytes in JSON.
func (v view) page(ctx context.Context, file File, budget int) (*Bytes, error) {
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
	if page.Content, page.BytesRead, cut, err = v.fit(b, budget-jsonLen(page.Notice)); err != nil {
		return nil, err
	}
	page.NextOffset, page.EOF = v.offset+int64(page.BytesRead), page.BytesRead == len(b)
	if cut {
		page.notify(fmt.Sprintf("The page reached the response limit; go on from offset %d.", page.NextOffset))
	}
	return page, nil
}
