package read

import (
	"cmp"
	"context"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/read/cursor"
)

// A Cursor is the start of a walk through one version of a file.
type Cursor struct {
	File
	Cursor   string `json:"cursor"`
	Offset   int64  `json:"offset"`
	MaxBytes int    `json:"max_bytes"`
	Size     int64  `json:"size"`
}

// A NextRequest asks for the window at a cursor.
type NextRequest struct {
	Cursor                   string
	MaxBytes, MaxResultBytes int
}

// MakeCursor returns a cursor from which ReadNext reads the requested window, and then the rest.
func (p *Pager) MakeCursor(ctx context.Context, req BytesRequest) (*Cursor, error) {
	v, file, err := p.openRequest(ctx, req)
	if err != nil {
		return nil, err
	}
	defer p.releaseView(v)

	probe := v
	probe.maxBytes = 1
	if _, err := probe.read(ctx); err != nil {
		return nil, err
	}
	at := byteCursor{cursor.Name{Abs: file.AbsPath, Spelling: file.Path}, versionStamp(v.stored.Stamp()), v.window}
	return &Cursor{File: file, Cursor: at.token(), Offset: v.offset, MaxBytes: v.maxBytes, Size: at.stamp.Size}, nil
}

// ReadNext returns the window at a cursor, and the cursor that follows it. It fails if the file's
// size, modification time or identity is no longer the cursor's.
func (p *Pager) ReadNext(ctx context.Context, req NextRequest) (*Bytes, error) {
	at, err := parseByteCursor(req.Cursor)
	if err != nil {
		return nil, err
	}
	if at.maxBytes, err = pageBytes.apply(cmp.Or(req.MaxBytes, at.maxBytes)); err != nil {
		return nil, err
	}
	f, file, err := p.openStored(ctx, at.name.Abs)
	if err != nil {
		return nil, fault.About(at.name.Spelling, err)
	}
	if stamp := f.Stamp(); versionStamp(stamp) != at.stamp {
		_ = f.Close() // only read
		return nil, fault.About(at.name.Spelling, osfile.Changed(at.name.Abs, at.stamp, stamp,
			"a byte cursor belongs to one version of a file, so make a new one, or use rr.follow for a growing log"))
	}
	v, err := p.openView(ctx, f, at.window)
	if err != nil {
		return nil, err
	}
	defer p.releaseView(v)

	file.Path = at.name.Spelling
	page, err := v.page(ctx, file, p.budget(req.MaxResultBytes, file, at.token()))
	if err != nil {
		return nil, err
	}
	at.offset = page.NextOffset
	page.Cursor = at.token()
	return page, nil
}

// versionStamp leaves out the ctime, which a new link or mode changes too.
func versionStamp(s osfile.Stamp) osfile.Stamp {
	s.CtimeNS = 0
	return s
}

// A byteCursor is what a token of kind cursor.Bytes holds:
//
//	name, device, inode, size, mtime, offset, max bytes, encoding, errors, raw
type byteCursor struct {
	name  cursor.Name
	stamp osfile.Stamp
	window
}

func (c byteCursor) token() string {
	w := cursor.NewWriter(cursor.Bytes)
	w.Name(c.name)
	w.Uint(c.stamp.Dev)
	w.Uint(c.stamp.Ino)
	w.Uint(uint64(c.stamp.Size))
	w.Int(c.stamp.MtimeNS)
	w.Uint(uint64(c.offset))
	w.Uint(uint64(c.maxBytes))
	w.String(c.encoding)
	w.String(c.errors)
	w.Bool(c.raw)
	return w.Token()
}

func parseByteCursor(token string) (c byteCursor, err error) {
	r, err := cursor.NewReader(token, cursor.Bytes)
	if err != nil {
		return c, err
	}
	c.name = r.Name()
	c.stamp = osfile.Stamp{ID: osfile.ID{Dev: r.Uint(), Ino: r.Uint()}, Size: r.Count(), MtimeNS: r.Int()}
	c.window, err = newWindow(BytesRequest{
		Offset: r.Count(), MaxBytes: int(r.Count()), Encoding: r.String(), Errors: r.String(), Raw: r.Bool(),
	})
	r.Require(err == nil)
	return c, r.Err()
}
