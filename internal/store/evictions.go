package store

import (
	"sync"
	"time"
)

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
