package read

import (
	"sync"

	"github.com/dgraph-io/ristretto/v2"
)

// A cache is a ristretto cache that starts at the first set, which many short programs never make,
// and that is safe to use after close. It may forget any entry.
type cache[V any] struct {
	config ristretto.Config[string, V]

	start sync.Once
	mu    sync.RWMutex // ristretto's Close must not overlap its other methods
	inner *ristretto.Cache[string, V]
}

// get returns the zero V for a missing key.
func (c *cache[V]) get(key string) V {
	c.mu.RLock()
	defer c.mu.RUnlock()
	value, _ := c.inner.Get(key) // a nil cache misses
	return value
}

func (c *cache[V]) set(key string, value V, cost int) {
	c.start.Do(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.inner, _ = ristretto.NewCache(&c.config) // it fails only on a setting that is not positive
	})
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.inner.Set(key, value, int64(cost)) {
		c.inner.Wait() // the very next step may want it
	}
}

func (c *cache[V]) close() {
	c.start.Do(func() {})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inner.Close()
	c.inner = nil
}
