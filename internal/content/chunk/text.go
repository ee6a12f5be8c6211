package chunk

import (
	"context"

	"github.com/rapidread/rapidread/internal/content/source"
)

// Endless stands for the size of a text that is not known until it has been read.
const Endless = 1 << 62

// ReadText is Read, without the copy if t is in memory.
func (b *Buffer) ReadText(ctx context.Context, t *source.Text, r Range) (Chunk, error) {
	if text, ok := t.Bytes(); ok {
		return cut(text, r), nil
	}
	return b.Read(ctx, t, r)
}
