package grep

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// firstCollection is the memory that a run may use before its garbage is collected. A search of
// 100,000 files stays below it, and nearly all that it allocates is live until it exits.
const firstCollection = 96 << 20

// postponeCollection turns the collector off until firstCollection, and back to normal from then on.
func postponeCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent := debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new(*byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, percent)
}
