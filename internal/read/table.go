package read

// Where no index says where a file's lines are, a table does.
//
// The text is cut into chunks on a fixed grid, whose newlines can be counted in any order on all
// cores. Chunks are counted a span at a time. Spans double in length up to a limit, so a seek
// counts at most twice the text before its line, and never waits for a scan much longer than its
// own. Each span is one shared flight, read through the file of whichever caller came first.
//
// The table keeps only each span's totals. The counts of its chunks, which are nearly all of the
// memory, live in the bounded cache, and losing one entry there costs a recount of one span.

import (
	"context"
	"sort"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/singleflight"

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
	flights    singleflight.Group

	mu      sync.Mutex
	spans   []span // only appended to
	version version
	end     lines.Position // of this version; zero if not known
}

func (tb *table) knownEnd(stamp osfile.Stamp) (lines.Position, bool) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	return tb.end, tb.end.Number > 0 && tb.version.stamp == stamp && tb.version.settled
}

func (tb *table) setEnd(stamp osfile.Stamp, end lines.Position) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	if tb.version.stamp == stamp {
		tb.end = end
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
func (tb *table) approach(ctx context.Context, cache *countCache, t *source.Text, size, line int64) (point, error) {
	for {
		spans, all := tb.spansWithin(size)
		if i := sort.Search(len(spans), func(i int) bool { return spans[i].to.line >= line }); i < len(spans) {
			return tb.approachWithin(ctx, cache, t, spans[i], line)
		}
		from := tb.origin
		if len(spans) > 0 {
			from = spans[len(spans)-1].to
		}
		done, left := (from.offset-tb.origin.offset)/tb.chunkBytes, (size-from.offset)/tb.chunkBytes
		if left < minSpanChunks || !all {
			return from, nil
		}
		if err := tb.extend(ctx, cache, t, len(spans), from, min(max(done, minSpanChunks), maxSpanChunks, left)); err != nil {
			return point{}, err
		}
	}
}

// extend tries to add the n-th span. It fails only with this caller's own error: if another's
// flight was cancelled, the span is still missing and the caller comes again.
func (tb *table) extend(ctx context.Context, cache *countCache, t *source.Text, n int, from point, chunks int64) error {
	var own error
	_, _, _ = tb.flights.Do(strconv.Itoa(n), func() (any, error) {
		if spans, _ := tb.spansWithin(lastLine); len(spans) > n {
			return nil, nil
		}
		var s span
		var counts []uint32
		if s, counts, own = tb.count(ctx, t, from, chunks); own == nil {
			s.key = strconv.FormatInt(spansMade.Add(1), 36)
			cache.set(s.key, counts)
			tb.mu.Lock()
			defer tb.mu.Unlock()
			tb.spans = append(tb.spans, s)
		}
		return nil, nil
	})
	if own != nil {
		return own
	}
	return ctx.Err()
}

func (tb *table) approachWithin(ctx context.Context, cache *countCache, t *source.Text, s span, line int64) (point, error) {
	counts, ok := cache.get(s.key)
	if !ok {
		var err error
		if _, counts, err = tb.count(ctx, t, s.from, (s.to.offset-s.from.offset)/tb.chunkBytes); err != nil {
			return point{}, err
		}
		cache.set(s.key, counts)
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

// count reads a span on all cores.
func (tb *table) count(ctx context.Context, t *source.Text, from point, chunks int64) (span, []uint32, error) {
	s := span{from: from, to: point{from.offset + chunks*tb.chunkBytes, from.line}}
	counts := make([]uint32, chunks)
	var next int64
	var failure error
	err := parallel.Job[int64, error]{
		Next: func() (int64, bool) { next++; return next - 1, next <= chunks },
		Work: func(_ context.Context, i int64) error {
			buffer := chunk.NewBuffer()
			defer buffer.Release()
			b := buffer.Bytes[:tb.chunkBytes]
			if n, err := t.ReadAt(b, from.offset+i*tb.chunkBytes); n < len(b) {
				return err
			}
			counts[i] = uint32(scan.CountNewlines(b))
			if i == 0 {
				s.head = xxh3.Hash(b[:tb.sampleLen()])
			}
			if i == chunks-1 {
				s.tail = xxh3.Hash(b[tb.chunkBytes-tb.sampleLen():])
			}
			return nil
		},
		Deliver: func(err error) bool { failure = err; return err == nil },
	}.Run(ctx)
	if failure != nil {
		err = failure
	}
	for _, newlines := range counts {
		s.to.line += int64(newlines)
	}
	return s, counts, err
}

func (tb *table) sampleLen() int64 { return min(sampleBytes, tb.chunkBytes) }
