package pager

import (
	"context"

	"github.com/rapidread/rapidread/internal/read"
)

// A BytesRequest asks for a window of a file.
type BytesRequest struct {
	Path     string
	Offset   int64  // at the end, the page is empty; past it, the call fails
	MaxBytes int    // 0 means 64 KiB; at most 2 MiB
	Encoding string // overrides the guess; "base64" returns the bytes undecoded
	Raw      bool   // makes offsets address the stored bytes of a compressed or non-UTF-8 file
	// Errors says what becomes of bytes that are no character: "replace" (the default), "ignore",
	// "strict" or "backslashreplace".
	Errors         string
	MaxResultBytes int // as in LinesRequest
}

// A NextRequest asks for the window at a cursor.
type NextRequest struct {
	Cursor         string
	MaxBytes       int // 0 means the cursor's; any other value stays with the next cursor
	MaxResultBytes int // as in LinesRequest
}

// A StatRequest asks about a file.
type StatRequest struct {
	Path          string
	IncludeSHA256 bool   // reads the whole file
	Encoding      string // overrides the guess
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

// A Cursor is the start of a walk through one version of a file.
type Cursor struct {
	File
	Cursor   string `json:"cursor"` // opaque; any Pager can read on from it
	Offset   int64  `json:"offset"`
	MaxBytes int    `json:"max_bytes"`
	Size     int64  `json:"size"` // as stored
}

// Info describes a file.
type Info struct {
	File
	Size        int64  `json:"size"`                   // as stored
	DecodedSize *int64 `json:"decoded_size,omitempty"` // if the text differs from that, and its size is known
	Encoding    string `json:"encoding"`
	Compression string `json:"compression"`           // "none", "gzip", "zstd", "bzip2" or "xz"
	TotalLines  *int64 `json:"total_lines,omitempty"` // if known without a scan
	SHA256      string `json:"sha256,omitempty"`      // of the stored bytes
}

// ReadBytes returns a window of a file.
func (p *Pager) ReadBytes(ctx context.Context, req BytesRequest) (*Bytes, error) {
	return bytesOf(read.Unwrap(p).ReadBytes(ctx, read.BytesRequest(req)))
}

// MakeCursor returns a cursor from which ReadNext reads the requested window, and then the rest.
func (p *Pager) MakeCursor(ctx context.Context, req BytesRequest) (*Cursor, error) {
	r, err := read.Unwrap(p).MakeCursor(ctx, read.BytesRequest(req))
	if err != nil {
		return nil, err
	}
	return &Cursor{File(r.File), r.Cursor, r.Offset, r.MaxBytes, r.Size}, nil
}

// ReadNext returns the window at a cursor, and the cursor that follows it. It fails with
// ErrChanged if the file's size, modification time or identity is no longer the cursor's.
func (p *Pager) ReadNext(ctx context.Context, req NextRequest) (*Bytes, error) {
	return bytesOf(read.Unwrap(p).ReadNext(ctx, read.NextRequest(req)))
}

// Stat describes a file.
func (p *Pager) Stat(ctx context.Context, req StatRequest) (*Info, error) {
	r, err := read.Unwrap(p).Stat(ctx, read.StatRequest(req))
	if err != nil {
		return nil, err
	}
	return &Info{File(r.File), r.Size, r.DecodedSize, r.Encoding, r.Compression, r.TotalLines, r.SHA256}, nil
}

func bytesOf(r *read.Bytes, err error) (*Bytes, error) {
	if err != nil {
		return nil, err
	}
	return &Bytes{File(r.File), r.Offset, r.BytesRead, r.NextOffset, r.EOF, r.Size, r.DecodedSize, r.Encoding, r.Cursor, r.Content}, nil
}
