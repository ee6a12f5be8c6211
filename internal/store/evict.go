package store

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// A survey is what the last listing of a state directory found, and what has been built there since.
//
// Listing costs time for each index, so doing it after every build would make the indexing of many
// files quadratic. It is repeated once the builds since number an eighth of the indexes, or once
// they may have passed the limit on size.
type survey struct {
	indexes int
	room    int64             // below the limit
	built   map[string]string // the directory of each source's index
}

// tidy is called after a build, and tidies the state directories in which that is due.
func (b *build) tidy() {
	for _, stateDir := range b.written {
		last := b.surveys[stateDir]
		if last == nil {
			last = &survey{built: map[string]string{}}
			b.surveys[stateDir] = last
		}
		for source, dir := range b.built {
			last.built[source] = dir
			if !b.asked { // a pinned index can wait for its room
				last.room -= dirBytes(dir)
			}
		}
		if len(last.built) >= last.indexes/8 || b.maxBytes > 0 && last.room < 0 {
			b.tidyStateDir(stateDir, b.built)
		}
	}
}

// finishTidying does what tidy has put off.
func (s *Store) finishTidying() {
	if !s.building.TryAcquire(1) {
		return
	}
	defer s.building.Release(1)
	for stateDir, last := range s.surveys {
		if len(last.built) > 0 {
			s.tidyStateDir(stateDir, nil)
		}
	}
}

// tidyStateDir removes litter and the indexes of files that newly indexed ones have replaced. If the
// rest is too large, it evicts the least recently used automatic indexes. justBuilt maps the sources
// of the last build to their indexes.
func (s *Store) tidyStateDir(stateDir string, justBuilt map[string]string) {
	all, total, built := listStored(stateDir), int64(0), s.surveys[stateDir].built
	for _, h := range all {
		replaced := h.manifest != nil && cmp.Or(built[h.manifest.source.Path], h.dir) != h.dir && h.manifest.orphaned()
		total += h.bytes
		if h.littered || replaced {
			freed, _ := s.clear(h, replaced) // a running build's files are no litter
			total -= freed
		}
	}
	if s.maxBytes > 0 && total > s.maxBytes && slices.Contains(s.stateDirs.own, stateDir) {
		target := s.maxBytes - s.maxBytes/16 // leaves room for some builds before the next listing
		slices.SortFunc(all, func(x, y storedIndex) int { return x.usedAt.Compare(y.usedAt) })
		for _, h := range all {
			if total <= target || h.pinned || h.manifest == nil {
				continue
			}
			path := h.manifest.source.Path
			if total <= s.maxBytes && justBuilt[path] == h.dir {
				continue
			}
			freed, _ := s.clear(h, true) // one that is being built is not the least recently used
			total -= freed
			if freed > 0 {
				s.evictions.note(path, justBuilt[path] == h.dir)
			}
		}
	}
	s.surveys[stateDir] = &survey{indexes: len(all), room: s.maxBytes - total, built: map[string]string{}}
}

// evictionMemory is how long a source that does not fit goes without an automatic index.
const evictionMemory = time.Hour

// evictions keeps sources that do not all fit in the state directory from pushing each other out
// for ever. The first eviction of an index is forgiven, unless it had only just been built.
type evictions struct {
	mu     sync.Mutex
	since  time.Time
	barred map[string]bool
}

func (e *evictions) note(source string, bar bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Since(e.since) > evictionMemory {
		e.since, e.barred = time.Now(), map[string]bool{}
	}
	_, again := e.barred[source]
	e.barred[source] = bar || again
}

func (e *evictions) bars(source string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.barred[source] && time.Since(e.since) <= evictionMemory
}
