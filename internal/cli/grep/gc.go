package grep

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/rapidread/rapidread/internal/base/parallel"
)

// firstCollection is the memory that a run may use before its garbage is collected. A search of
// 100,000 files stays below it, and nearly all that it allocates is live until it exits.
const firstCollection = 96 << 20

// spareThread keeps the runtime's monitor asleep. While every processor is taken, it wakes 50,000
// times a second to take over those that are in a system call, and a walk is little else.
func spareThread() { runtime.GOMAXPROCS(parallel.Cores + 1) }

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
