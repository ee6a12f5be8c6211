// Package source presents a stored file as its text.
package source

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/rapidread/rapidread/internal/osfile"
	"github.com/rapidread/rapidread/internal/text"
)

// Options say how to open a Text.
type Options struct {
	Encoding string
	Copies   CopyFinder
	Context  context.Context
	Buffer   []byte
}

// A Copy is a stored copy of a file's text.
type Copy struct {
	Path      string
	Format    text.Format
	OnFailure func(error)
}

// A CopyFinder knows the stored copies.
type CopyFinder interface {
	FindCopy(f *osfile.File, encoding string) (Copy, bool)
}

// CopyOptions say how to write a copy.
type CopyOptions struct {
	Workers  int
	Progress func(storedBytesDone int64)
}

// WriteCopy writes a copy of t.
func WriteCopy(ctx context.Context, w io.Writer, t *Text, opt CopyOptions) error {
	return errors.ErrUnsupported
}

// VerifyCopy checks a copy.
func VerifyCopy(ctx context.Context, path string) error { return errors.ErrUnsupported }

// A Text is the text of one version of a file.
type Text struct {
	file   *osfile.File
	whole  []byte
	start  int64
	binary bool
}

// New takes over f.
func New(f *osfile.File, opt Options) (*Text, error) {
	t := &Text{file: f}
	_, err := text.CheckEncoding(opt.Encoding)
	var head []byte
	if size := f.Stamp().Size; opt.Buffer != nil && size <= int64(len(opt.Buffer)) {
		head = opt.Buffer[:size]
		t.whole = head
	} else {
		head = make([]byte, min(size, 1024))
	}
	if err == nil {
		_, err = f.ReadAt(head, 0)
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("\uFEFF")) {
		t.start = 3
	}
	t.binary = bytes.Count(head[:min(len(head), 1024)], []byte{0}) > 16
	return t, nil
}

func (t *Text) ReadAt(p []byte, off int64) (int, error) { return t.file.ReadAt(p, off) }
func (t *Text) Close() error                            { return t.file.Close() }
func (t *Text) File() *osfile.File                      { return t.file }
func (t *Text) Stamp() osfile.Stamp                     { return t.file.Stamp() }
func (t *Text) Path() string                            { return t.file.Path() }
func (t *Text) Format() text.Format                     { return text.Format{Compression: text.None, Encoding: text.UTF8} }
func (t *Text) Start() int64                            { return t.start }
func (t *Text) Size() (int64, bool)                     { return t.file.Stamp().Size, true }
func (t *Text) Bytes() ([]byte, bool)                   { return t.whole, t.whole != nil }
func (t *Text) Sequential() bool                        { return false }
func (t *Text) Binary() bool                            { return t.binary }
func (t *Text) Damage() error                           { return nil }
func (t *Text) Copied() bool                            { return false }
