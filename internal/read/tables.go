package read

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dgraph-io/ristretto/v2"
	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

const (
	// maxTables bounds the files remembered. A table takes about 1 KiB for each GiB of text.
	maxTables = 1024
	// sampledSpans is how many spans, from the first to the last, a grown file must still match.
	sampledSpans = 16
	// countBytes is the size of one chunk's count of newlines.
	countBytes = 4
)

// A version is the file as the table's latest user found it.
type version struct {
	osfile.Version
	// Unless the stamp had settled, a write could have followed without changing it. Then only
	// the inherited spans, counted under earlier versions, can be trusted under the same stamp.
	settled   bool
	inherited int
}

func versionOf(t *source.Text, inherited int) version {
	return version{t.File().Version(), t.Stamp().Unsettled(time.Now()) == 0, inherited}
}

// tables finds each file's table, and replaces one that the file no longer fits.
type tables struct {
	replacing sync.Mutex
	byFile    cache[*table]
	counts    cache[[]uint32] // the newlines in each chunk of a span
}

func newTables(cacheBytes int64) *tables {
	ts := new(tables)
	// Ristretto wants ten counters for each entry of a full cache.
	ts.byFile.config = ristretto.Config[string, *table]{NumCounters: 10 * maxTables, MaxCost: maxTables, BufferItems: 64, IgnoreInternalCost: true}
	ts.counts.config = ristretto.Config[string, []uint32]{NumCounters: 10*(cacheBytes/(maxSpanChunks*countBytes)) + 64, MaxCost: cacheBytes, BufferItems: 64}
	return ts
}

func keyOf(t *source.Text, origin point) string {
	return fmt.Sprint(t.Stamp().ID, t.Format(), origin, tuning.ChunkBytes)
}

// open returns a table that is true of t.
func (ts *tables) open(t *source.Text, origin point) (*table, error) {
	key := keyOf(t, origin)
	for {
		var kept []span
		old := ts.byFile.get(key)
		if old != nil {
			fits, stillTrue, err := old.admit(t)
			if fits || err != nil {
				return old, err
			}
			kept = stillTrue
		}
		fresh := &table{
			origin: origin, chunkBytes: int64(tuning.ChunkBytes), counts: &ts.counts, extending: make(chan struct{}, 1),
			spans: kept, version: versionOf(t, len(kept)),
		}
		if ts.replace(key, old, fresh) {
			return fresh, nil
		}
	}
}

// replace reports false if another caller has replaced old first, so that the two share one table.
func (ts *tables) replace(key string, old, fresh *table) bool {
	ts.replacing.Lock()
	defer ts.replacing.Unlock()
	if ts.byFile.get(key) != old {
		return false
	}
	ts.byFile.set(key, fresh, 1)
	return true
}

// admit reports whether the table is true of t. If it is not, some of its spans may still be.
func (tb *table) admit(t *source.Text) (fits bool, kept []span, err error) {
	tb.mu.Lock()
	was, spans := tb.version, tb.spans
	tb.mu.Unlock()
	switch {
	case was.Stamp == t.Stamp() && was.settled:
		return true, nil, nil
	case was.Stamp == t.Stamp():
		kept = slices.Clip(spans[:was.inherited])
		if matches, err := tb.matches(t, kept); !matches {
			return false, nil, err
		}
		return false, kept, nil
	case !t.Format().Plain() || !was.onlyGrewTo(t.File()):
		return false, nil, nil
	}
	spans, _ = tb.spansWithin(t.Stamp().Size)
	fits, err = tb.matches(t, spans)
	tb.mu.Lock()
	defer tb.mu.Unlock()
	if fits && t.Stamp().Size >= tb.version.Size {
		tb.version, tb.end.Number = versionOf(t, len(tb.spans)), 0
	}
	return fits, nil, err
}

// onlyGrewTo reports whether appends and renames alone could explain f's other stamp.
func (v version) onlyGrewTo(f *osfile.File) bool {
	now, err := f.Version(), error(nil)
	if now.Size < v.Size { // this caller may have opened the file before the table's latest user did
		now.Stamp, err = f.Restat()
	}
	return err == nil && v.ChangeTo(now).KeepsContent()
}

// matches compares both ends of a spread of spans, the first and the last among them, with t.
func (tb *table) matches(t *source.Text, spans []span) (bool, error) {
	b := make([]byte, tb.sampleLen())
	samples := min(len(spans), sampledSpans)
	for i := range samples {
		s := spans[i*(len(spans)-1)/max(samples-1, 1)]
		for _, sample := range [...]struct {
			offset int64
			hash   uint64
		}{{s.from.offset, s.head}, {s.to.offset - int64(len(b)), s.tail}} {
			if n, err := t.ReadAt(b, sample.offset); n < len(b) {
				return false, err
			}
			if xxh3.Hash(b) != sample.hash {
				return false, nil
			}
		}
	}
	return true, nil
}
