package read

// Where no index says where a file's lines are, a table does.
//
// The text is cut into chunks on a fixed grid, whose newlines can be counted in any order on all
// cores. Chunks are counted a span at a time. Spans double in length up to a limit, so a seek
// counts at most twice the text before its line, and never waits for a scan much longer than its
// own. One caller at a time adds a span, and one that is cancelled keeps the chunks it has counted.
//
// The table keeps only each span's totals. The counts of its chunks, which are nearly all of the
// memory, live in the bounded cache, and losing one entry there costs a recount of one span.

import (
	"cmp"
	"context"
	"sort"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/parallel"
	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

const (
	// minSpanChunks keeps a slowly growing file from making a span of each chunk.
	minSpanChunks = 4
	// maxSpanChunks is about 4 ms of work, next to which starting the workers is cheap.
	maxSpanChunks = 256
	// sampleBytes is how much of each end of a span is hashed, to tell an append from a rewrite.
	sampleBytes = 8 << 10
)

// A span is a run of counted chunks.
type span struct {
	key        string // of its counts in the cache; never reused
	from, to   point
	head, tail uint64 // hashes of its first and last bytes
}

var spansMade atomic.Int64

// A table holds the spans of one file, for as long as that only grows.
type table struct {
	origin     point
	chunkBytes int64
	counts     *cache[[]uint32]
	extending  chan struct{} // a lock that a cancelled caller can stop waiting for

	mu      sync.Mutex
	spans   []span // only appended to
	version version
	end     lines.Position // of this version; zero if not known
	reached point          // where the last unfinished seek stopped; it serves streams, which have no spans
}

func (tb *table) knownEnd(stamp osfile.Stamp) (lines.Position, bool) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	return tb.end, tb.end.Number > 0 && tb.version.Stamp == stamp && tb.version.settled
}

// remember records where a walk through the version with this stamp stopped.
func (tb *table) remember(stamp osfile.Stamp, at lines.Position, isEnd bool) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	if tb.version.Stamp == stamp && isEnd {
		tb.end = at
	} else if tb.version.Stamp == stamp {
		tb.reached = point{at.Offset, at.Number}
	}
}

// spansWithin leaves out what callers who opened the file later, when it was longer, have added.
func (tb *table) spansWithin(size int64) (spans []span, all bool) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	n := sort.Search(len(tb.spans), func(i int) bool { return tb.spans[i].to.offset > size })
	return tb.spans[:n:n], n == len(tb.spans)
}

// approach returns a point that is before the start of line, and close to it or to the text's end.
func (tb *table) approach(ctx context.Context, t *source.Text, line int64) (point, error) {
	size, known := t.Size()
	if !known || t.Sequential() {
		tb.mu.Lock()
		defer tb.mu.Unlock()
		if tb.reached.line > 0 && tb.reached.line < line {
			return tb.reached, nil
		}
		return tb.origin, nil
	}
	for {
		spans, all := tb.spansWithin(size)
		if i := sort.Search(len(spans), func(i int) bool { return spans[i].to.line >= line }); i < len(spans) {
			return tb.approachWithin(ctx, t, spans[i], line)
		}
		from := tb.origin
		if len(spans) > 0 {
			from = spans[len(spans)-1].to
		}
		done, left := (from.offset-tb.origin.offset)/tb.chunkBytes, (size-from.offset)/tb.chunkBytes
		if left < minSpanChunks || !all {
			return from, nil
		}
		if err := tb.extend(ctx, t, len(spans), from, min(max(done, minSpanChunks), maxSpanChunks, left)); err != nil {
			return point{}, err
		}
	}
}

// extend adds the n-th span, or the part of it that it has time for, unless another caller has.
func (tb *table) extend(ctx context.Context, t *source.Text, n int, from point, chunks int64) error {
	select {
	case tb.extending <- struct{}{}:
		defer func() { <-tb.extending }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if spans, _ := tb.spansWithin(lastLine); len(spans) > n {
		return nil
	}
	s, counts, err := tb.count(ctx, t, from, chunks)
	if len(counts) > 0 {
		s.key = strconv.FormatInt(spansMade.Add(1), 36)
		tb.counts.set(s.key, counts, cap(counts)*countBytes)
		tb.mu.Lock()
		defer tb.mu.Unlock()
		tb.spans = append(tb.spans, s)
	}
	return err
}

func (tb *table) approachWithin(ctx context.Context, t *source.Text, s span, line int64) (point, error) {
	counts := tb.counts.get(s.key)
	if counts == nil {
		var err error
		if _, counts, err = tb.count(ctx, t, s.from, (s.to.offset-s.from.offset)/tb.chunkBytes); err != nil {
			return point{}, err
		}
		tb.counts.set(s.key, counts, cap(counts)*countBytes)
	}
	at := s.from
	for _, newlines := range counts {
		if at.line+int64(newlines) >= line {
			break
		}
		at = point{at.offset + tb.chunkBytes, at.line + int64(newlines)}
	}
	return at, nil
}

// count reads a span on all cores. With an error, it returns the chunks that came before that.
func (tb *table) count(ctx context.Context, t *source.Text, from point, chunks int64) (span, []uint32, error) {
	type counted struct {
		newlines   int
		head, tail uint64
		err        error
	}
	s, counts := span{from: from, to: from}, make([]uint32, 0, chunks)
	var next int64
	var failure error
	err := parallel.Job[int64, counted]{
		Next: func() (int64, bool) { next++; return next - 1, next <= chunks },
		Work: func(_ context.Context, i int64) (c counted) {
			buffer := chunk.NewBuffer()
			defer buffer.Release()
			b := buffer.Bytes[:tb.chunkBytes]
			if n, err := lines.WithContext(ctx, t).ReadAt(b, from.offset+i*tb.chunkBytes); n < len(b) {
				return counted{err: err}
			}
			if i == 0 {
				c.head = xxh3.Hash(b[:tb.sampleLen()])
			}
			c.newlines, c.tail = scan.CountNewlines(b), xxh3.Hash(b[tb.chunkBytes-tb.sampleLen():])
			return c
		},
		Deliver: func(c counted) bool {
			failure = c.err
			if failure == nil {
				s.to = point{s.to.offset + tb.chunkBytes, s.to.line + int64(c.newlines)}
				s.head, s.tail = cmp.Or(s.head, c.head), c.tail
				counts = append(counts, uint32(c.newlines))
			}
			return failure == nil
		},
	}.Run(ctx)
	return s, counts, cmp.Or(failure, err)
}

func (tb *table) sampleLen() int64 { return min(sampleBytes, tb.chunkBytes) }
