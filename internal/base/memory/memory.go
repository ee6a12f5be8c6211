// Package memory keeps the garbage collector's soft limit above what the process holds on purpose.
// Under a fixed limit, a tree of a million files would make the collector run without pause.
package memory

import (
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

const (
	// allowance is how much the base limit has room for.
	allowance = 32 << 20
	// step is the least change worth a new limit, since setting one stops the world.
	step = 8 << 20
)

var (
	held atomic.Int64

	mu   sync.Mutex
	base int64 // 0 unless Limit was called
)

// Limit sets the soft limit to bytes, and raises it from then on by twice what is held. It does
// nothing if the user has set GOMEMLIMIT.
func Limit(bytes int64) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	mu.Lock()
	base = bytes
	mu.Unlock()
	apply()
}

// Hold records that bytes more are kept for a long time or, if negative, that many fewer.
func Hold(bytes int64) {
	if now := held.Add(bytes); now/step != (now-bytes)/step {
		apply()
	}
}

func apply() {
	mu.Lock()
	defer mu.Unlock()
	if base > 0 {
		debug.SetMemoryLimit(base + 2*max(held.Load()/step*step-allowance, 0))
	}
}
