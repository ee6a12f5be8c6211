package logs

import (
	"errors"
	"io"
	"sort"
	"sync"

	"github.com/rapidread/rapidread/internal/content/source"
)

var heads = sync.Pool{New: func() any { return new([SampleBytes]byte) }}

// DetectText works out how t writes its timestamps. It fails with fault.Time if it has none.
func DetectText(t *source.Text) (Format, error) {
	if text, ok := t.Bytes(); ok && (len(text) == 0 || text[0] != 0) {
		return Detect(text[:min(len(text), SampleBytes)])
	}
	head := heads.Get().(*[SampleBytes]byte)
	defer heads.Put(head)
	n, err := t.ReadAt(head[:], 0)
	if n > 0 && head[0] == 0 {
		n, err = t.ReadAt(head[:], holeEnd(t))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return Format{}, err
	}
	return Detect(head[:n])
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
