package tools

import (
	"cmp"

	"github.com/rapidread/rapidread/internal/read"
)

var statTool = declare("rr.stat",
	"A file's size, mtime, encoding and compression.",
	(*call).stat)

type statArgs struct {
	Path          string `arg:"path,required"`
	IncludeSHA256 bool   `arg:"include_sha256" doc:"Reads the whole file"`
	encodingArg
}

func (c *call) stat(a *statArgs) (*read.Info, error) {
	kind := reading
	if a.IncludeSHA256 {
		kind = scanning
	}
	if err := c.admit(kind, leastShare); err != nil {
		return nil, err
	}
	return c.reader(c.files).Stat(c.ctx, read.StatRequest{Path: a.Path, IncludeSHA256: a.IncludeSHA256, Encoding: a.Encoding})
}

var readBytesTool = declare("rr.read_bytes",
	"Read a window of a file by byte offset: the rest of a clipped line, or binary data. Go on from next_offset.",
	(*call).readBytes)

type windowArgs struct {
	Path     string `arg:"path,required"`
	Offset   int64  `arg:"offset"`
	MaxBytes int    `arg:"max_bytes" default:"65536" max:"2097152"`
	Encoding string `arg:"encoding" doc:"Overrides the guess; base64 for binary data"`
	Raw      bool   `arg:"raw" doc:"Address the stored bytes, not the decoded text"`
	Errors   string `arg:"errors" default:"replace" enum:"replace|ignore|strict|backslashreplace"`
}

func (c *call) window(a *windowArgs) read.BytesRequest {
	return read.BytesRequest{
		Path: a.Path, Offset: a.Offset, MaxBytes: a.MaxBytes, Encoding: a.Encoding, Raw: a.Raw, Errors: a.Errors,
		MaxResultBytes: c.room(0),
	}
}

func (c *call) readBytes(a *windowArgs) (*read.Bytes, error) {
	if err := c.admit(reading, c.resultBytes(1, a.MaxBytes)); err != nil {
		return nil, err
	}
	return c.reader(c.files).ReadBytes(c.ctx, c.window(a))
}

var makeCursorTool = declare("rr.make_cursor",
	"Start reading a whole file in order: returns a cursor for rr.read_next.",
	(*call).makeCursor)

func (c *call) makeCursor(a *windowArgs) (*read.Cursor, error) {
	if err := c.admit(reading, leastShare); err != nil {
		return nil, err
	}
	return c.reader(c.files).MakeCursor(c.ctx, c.window(a))
}

var readNextTool = declare("rr.read_next",
	"Read the window at a cursor, and get the next. Repeat until eof.",
	(*call).readNext)

type readNextArgs struct {
	Cursor   string `arg:"cursor,required"`
	MaxBytes int    `arg:"max_bytes" max:"2097152" doc:"The cursor's if left out"`
}

func (c *call) readNext(a *readNextArgs) (*read.Bytes, error) {
	// A cursor is opaque here too, so its size is taken to be the greatest.
	if err := c.admit(reading, c.resultBytes(1, cmp.Or(a.MaxBytes, c.budget))); err != nil {
		return nil, err
	}
	return c.reader(c.files).ReadNext(c.ctx, read.NextRequest{Cursor: a.Cursor, MaxBytes: a.MaxBytes, MaxResultBytes: c.room(0)})
}
