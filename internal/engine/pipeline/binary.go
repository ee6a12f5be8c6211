package pipeline

import (
	"bytes"
	"path"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// skipsBinary reports whether a file that is known to be no text is left out without opening it.
func (t *treeScope) skipsBinary(dir, name string) bool {
	return t.settings.query.Binary == api.SkipBinaryFiles && !t.files.Named(path.Join(dir, name))
}

// skippedAsBinary reports whether an open file of a tree is left out for its content.
func (f *File) skippedAsBinary() bool {
	return IsBinary(f.Text, f.settings.query.Binary) && !f.tree.files.Named(f.Rel())
}

// IsBinary reports whether a rule leaves a text out.
func IsBinary(t *source.Text, rule api.BinaryRule) bool {
	switch rule {
	case api.SkipBinaryFiles:
		return t.Binary()
	case api.SearchBinary:
		return false
	}
	return rule == api.SkipWithNULOrCompressed && t.Format().Compression != text.None || FirstNUL(t) >= 0
}

// nulSampleBytes is how much of a text ripgrep looks at before it prints anything.
const nulSampleBytes = 64 << 10

// FirstNUL returns the offset of a NUL byte near the start of a text, or -1.
func FirstNUL(t *source.Text) int {
	head, inMemory := t.Bytes()
	if !inMemory {
		buffer := chunk.NewBuffer()
		defer buffer.Release()
		n, _ := t.ReadAt(buffer.Bytes[:min(len(buffer.Bytes), nulSampleBytes)], 0) // the scan meets any failure again
		head = buffer.Bytes[:n]
	}
	return bytes.IndexByte(head[:min(len(head), nulSampleBytes)], 0)
}
