package read

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
)

// A StatRequest asks about a file.
type StatRequest struct {
	Path          string
	IncludeSHA256 bool
	Encoding      string
}

// Info describes a file.
type Info struct {
	File
	Size        int64  `json:"size"`
	DecodedSize *int64 `json:"decoded_size,omitempty"`
	Encoding    string `json:"encoding"`
	Compression string `json:"compression"`
	TotalLines  *int64 `json:"total_lines,omitempty"`
	SHA256      string `json:"sha256,omitempty"`
}

// Stat describes a file.
func (p *Pager) Stat(ctx context.Context, req StatRequest) (*Info, error) {
	t, file, err := p.open(ctx, req.Path, req.Encoding)
	if err != nil {
		return nil, err
	}
	defer p.release(t)

	format := t.Format()
	info := &Info{
		File: file, Size: t.Stamp().Size, DecodedSize: decodedSize(t),
		Encoding: format.Encoding, Compression: format.Compression,
	}
	end, known, err := p.knownEnd(t)
	if err != nil {
		return nil, err
	}
	if known {
		info.TotalLines = new(end.Number - 1)
		if !format.Plain() {
			info.DecodedSize = &end.Offset
		}
	}
	if req.IncludeSHA256 {
		if info.SHA256, err = storedSHA256(ctx, t); err != nil {
			return nil, err
		}
	}
	info.notifyDamage(t)
	return info, nil
}

func decodedSize(t *source.Text) *int64 {
	if size, known := t.Size(); known && !t.Format().Plain() {
		return &size
	}
	return nil
}

// knownEnd is Seek to the end, where the index or an earlier call has done the counting.
func (p *Pager) knownEnd(t *source.Text) (end lines.Position, known bool, err error) {
	origin := p.origin(t, lastLine)
	if table := p.tables.byFile.get(keyOf(t, origin)); table != nil {
		end, known = table.knownEnd(t.Stamp())
		if known {
			return end, true, nil
		}
	}
	size, sized := t.Size()
	indexedNearlyAll := origin.line > 1 && !t.Sequential() && size-origin.offset <= int64(tuning.ChunkBytes)
	if sized && (size == origin.offset || indexedNearlyAll) {
		return walk(t, t.Start(), origin, lastLine, size+1)
	}
	return end, false, nil
}

func storedSHA256(ctx context.Context, t *source.Text) (string, error) {
	hash := sha256.New()
	stored := io.NewSectionReader(lines.WithContext(ctx, t.File()), 0, t.Stamp().Size)
	_, err := io.Copy(hash, stored)
	return hex.EncodeToString(hash.Sum(nil)), err
}
