package chunk

import (
	"context"
	"errors"
	"io"
	"sort"
	"sync"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/source"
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

var heads = sync.Pool{New: func() any { return new([logs.SampleBytes]byte) }}

// Times works out how t writes its timestamps. It fails with fault.Time if it has none.
func Times(t *source.Text) (logs.Format, error) {
	if text, ok := t.Bytes(); ok && (len(text) == 0 || text[0] != 0) {
		return logs.Detect(text[:min(len(text), logs.SampleBytes)])
	}
	head := heads.Get().(*[logs.SampleBytes]byte)
	defer heads.Put(head)
	n, err := t.ReadAt(head[:], 0)
	if n > 0 && head[0] == 0 {
		n, err = t.ReadAt(head[:], holeEnd(t))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return logs.Format{}, err
	}
	return logs.Detect(head[:n])
}

// holeEnd returns where the NULs end that copytruncate leaves at the start of a log.
func holeEnd(text io.ReaderAt) int64 {
	var b [1]byte
	past := func(at int) bool {
		n, _ := text.ReadAt(b[:], int64(at)) // the caller's own read meets any failure again
		return n == 0 || b[0] != 0
	}
	limit := 1
	for !past(limit) {
		limit *= 2
	}
	return int64(sort.Search(limit, past))
}
