package engine

import (
	"slices"
	"sync"

	"github.com/rapidread/rapidread/internal/engine/collect"
)

// pagedTimelines is how many searches in time order can be paged at once without scanning anew.
const pagedTimelines = 4

// readAheads hands each page's collect.ReadAhead to the call that brings its cursor. Each is taken
// only once, so this is a plain queue: a cache that admits by frequency of use would drop them.
type readAheads struct {
	mu      sync.Mutex
	waiting []waitingReadAhead
}

type waitingReadAhead struct {
	cursor string
	ahead  *collect.ReadAhead
}

func (r *readAheads) put(cursor string, ahead *collect.ReadAhead) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = append(slices.Delete(r.waiting, 0, max(len(r.waiting)+1-pagedTimelines, 0)), waitingReadAhead{cursor, ahead})
}

func (r *readAheads) take(cursor string) *collect.ReadAhead {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, w := range r.waiting {
		if w.cursor == cursor {
			r.waiting = slices.Delete(r.waiting, i, i+1)
			return w.ahead
		}
	}
	return nil
}
