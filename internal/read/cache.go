package read

import (
	"sync"

	"github.com/dgraph-io/ristretto/v2"
)

// countCache holds the newline counts of spans' chunks, within a memory bound. It may forget any.
type countCache struct {
	maxBytes int64

	// start is put off until there is something to keep, which many short programs never have.
	start  sync.Once
	mu     sync.RWMutex // ristretto's Close must not overlap its other methods
	cache  *ristretto.Cache[string, []uint32]
	closed bool
}

const (
	countBytes = 4
	// bytesPerCounter gives ristretto the ten counters it wants for each full-sized entry.
	bytesPerCounter = maxSpanChunks * countBytes / 10
)

func (c *countCache) get(key string) ([]uint32, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.cache.Get(key) // a nil cache misses
}

func (c *countCache) set(key string, counts []uint32) {
	c.start.Do(c.open)
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.cache.Set(key, counts, int64(len(counts)*countBytes)) {
		c.cache.Wait() // the very next step may want it
	}
}

func (c *countCache) open() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		// NewCache fails only on a setting that is not positive.
		c.cache, _ = ristretto.NewCache(&ristretto.Config[string, []uint32]{
			NumCounters: c.maxBytes/bytesPerCounter + 64, MaxCost: c.maxBytes, BufferItems: 64,
		})
	}
}

func (c *countCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cache.Close()
	c.cache, c.closed = nil, true
}
