package source

import (
	"cmp"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A Member is the content of a virtual file that lies in an archive. A Text reads it as it would
// read the extracted file.
type Member interface {
	osfile.Content
	// Sequential, WillSeek and Damage are as for a Text.
	Sequential() bool
	WillSeek()
	Damage() error
	// CountDecoded is told how far the member's own text has been decoded. It fails once the
	// archive's members together are past the limit.
	CountDecoded(textBytes int64) error
}

// memberOf returns nil for a real file.
func memberOf(f *osfile.File) Member {
	m, _ := f.Content().(Member)
	return m
}

// sampledBytes is how much of a file its guess is drawn from. Reaching the end of a large member
// may take decoding all of it.
func sampledBytes(f *osfile.File) int64 {
	if size := f.Stamp().Size; size <= smallBytes || memberOf(f) == nil {
		return size
	}
	return min(f.Stamp().Size, text.HeadBytes)
}

// NewRaw is New for a file in a known compression, whose content is wanted byte for byte.
func NewRaw(f *osfile.File, compression string, opt Options) (*Text, error) {
	t := &Text{file: f}
	header, err := text.ReadHeader(f, compression)
	t.guess = text.Guess{Format: text.Format{Compression: compression, Encoding: text.Raw}, Header: header}
	if err == nil {
		err = t.openDecoded(opt, text.Raw)
	}
	if err != nil {
		return nil, cmp.Or(err, t.Close())
	}
	return t, nil
}

// WillSeek announces reads all over the text. A Sequential one then spools all that it decodes from the
// start, so that one pass of the decoder serves them all.
func (t *Text) WillSeek() {
	switch m := memberOf(t.file); {
	case t.decoded == nil && m != nil:
		m.WillSeek()
	case t.decoded != nil && t.decoded.sequential:
		t.stream().spoolAll()
	case t.Copied():
		t.decoded.copy.window.widen(seekingWindowBlocks)
	}
}

// Seekable reports whether the text can be read at any offset without decoding what comes before.
func (t *Text) Seekable() bool {
	if !t.Sequential() {
		return true
	}
	size, known := t.Size()
	return known && t.decoded != nil && t.decoded.sequential && t.stream().spool.blocks()*blockBytes >= size
}
