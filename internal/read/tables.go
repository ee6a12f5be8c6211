package read

import (
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

const (
	// maxTables bounds the files remembered. A table takes about 1 KiB for each GiB of text.
	maxTables = 256
	// sampledSpans is how many spans, from the first to the last, a grown file must still match.
	sampledSpans = 16
)

// A version is the file as the table's latest user found it.
type version struct {
	stamp osfile.Stamp
	path  string
	// Unless the stamp had settled, a write could have followed without changing it. Then only
	// the inherited spans, counted under earlier versions, can be trusted under the same stamp.
	settled   bool
	inherited int
}

func versionOf(t *source.Text, inherited int) version {
	return version{t.Stamp(), t.Path(), t.Stamp().Unsettled(time.Now()) == 0, inherited}
}

type tableKey struct {
	id         osfile.ID
	format     text.Format
	origin     point
	chunkBytes int
}

type keyedTable struct {
	key tableKey
	*table
}

// tables finds each file's table, and replaces one that the file no longer fits.
type tables struct {
	mu     sync.Mutex
	recent []keyedTable // the most recently used comes last
}

func keyOf(t *source.Text, origin point) tableKey {
	return tableKey{t.Stamp().ID, t.Format(), origin, tuning.ChunkBytes}
}

// find returns nil if there is no table. The one it returns may be out of date.
func (ts *tables) find(key tableKey) *table {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	i := slices.IndexFunc(ts.recent, func(k keyedTable) bool { return k.key == key })
	if i < 0 {
		return nil
	}
	found := ts.recent[i]
	ts.recent = append(slices.Delete(ts.recent, i, i+1), found)
	return found.table
}

// replace reports false if another caller has replaced old first.
func (ts *tables) replace(key tableKey, old, fresh *table) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	switch i := slices.IndexFunc(ts.recent, func(k keyedTable) bool { return k.key == key }); {
	case i >= 0 && ts.recent[i].table != old:
		return false
	case i >= 0:
		ts.recent = slices.Delete(ts.recent, i, i+1)
	case len(ts.recent) == maxTables:
		ts.recent = slices.Delete(ts.recent, 0, 1)
	}
	ts.recent = append(ts.recent, keyedTable{key, fresh})
	return true
}

// open returns a table that is true of t.
func (ts *tables) open(t *source.Text, origin point) (*table, error) {
	key := keyOf(t, origin)
	for {
		var kept []span
		old := ts.find(key)
		if old != nil {
			var fits bool
			var err error
			if fits, kept, err = old.admit(t); fits || err != nil {
				return old, err
			}
		}
		fresh := &table{origin: origin, chunkBytes: int64(key.chunkBytes), spans: kept, version: versionOf(t, len(kept))}
		if ts.replace(key, old, fresh) {
			return fresh, nil
		}
	}
}

// admit reports whether the table is true of t. If it is not, some of its spans may still be.
func (tb *table) admit(t *source.Text) (fits bool, kept []span, err error) {
	tb.mu.Lock()
	was, spans := tb.version, tb.spans
	tb.mu.Unlock()
	switch {
	case was.stamp == t.Stamp() && was.settled:
		return true, nil, nil
	case was.stamp == t.Stamp():
		kept = slices.Clip(spans[:was.inherited])
		if matches, err := tb.matches(t, kept); !matches {
			return false, nil, err
		}
		return false, kept, nil
	case !t.Format().Plain() || !was.mayExtendTo(t):
		return false, nil, nil
	}
	spans, _ = tb.spansWithin(t.Stamp().Size)
	if fits, err = tb.matches(t, spans); fits {
		tb.moveOn(t)
	}
	return fits, nil, err
}

// mayExtendTo reports whether appends and renames alone could explain t's other stamp.
func (v version) mayExtendTo(t *source.Text) bool {
	switch stamp := t.Stamp(); {
	case stamp.Size > v.stamp.Size:
		return true
	case stamp.Size == v.stamp.Size:
		return stamp.MtimeNS == v.stamp.MtimeNS && t.Path() != v.path
	default: // it has shrunk, unless this caller opened it before the table's latest user did
		now, err := t.File().Restat()
		return err == nil && now.Size >= v.stamp.Size
	}
}

func (tb *table) moveOn(t *source.Text) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	if t.Stamp().Size >= tb.version.stamp.Size {
		tb.version, tb.end.Number = versionOf(t, len(tb.spans)), 0
	}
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
