package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Status is what a process holds now. It is zero on systems without Linux's /proc.
type Status struct {
	// Memory is anonymous resident memory: heap and stacks, but no mapped files.
	Memory  int64
	Threads int
}

// StatusOf reads a running process's status.
func StatusOf(pid int) Status {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // gone, or not Linux: nothing to report
	field := func(name string) int64 {
		_, rest, _ := strings.Cut(string(text), "\n"+name+":")
		digits, _, _ := strings.Cut(rest, "\n")
		n, _ := strconv.ParseInt(strings.Trim(digits, " \tkB"), 10, 64)
		return n
	}
	return Status{Memory: field("RssAnon") << 10, Threads: int(field("Threads"))}
}

// OpenFiles counts a running process's descriptors, or returns 0 where they can't be seen.
func OpenFiles(pid int) int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return len(entries)
}

// sampleEvery costs a thousandth of a core. Go and malloc return memory far more slowly than this.
const sampleEvery = 20 * time.Millisecond

// A Watcher samples a process's memory. The kernel's own high-water mark will not do: it counts
// mapped files, and a child inherits its parent's.
type Watcher struct {
	pid  int
	stop chan struct{}
	mu   sync.Mutex
	peak int64
}

// Watch starts sampling.
func Watch(pid int) *Watcher {
	w := &Watcher{pid: pid, stop: make(chan struct{})}
	go func() {
		ticker := time.NewTicker(sampleEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				w.sample()
			case <-w.stop:
				return
			}
		}
	}()
	return w
}

func (w *Watcher) sample() {
	now := StatusOf(w.pid).Memory
	w.mu.Lock()
	defer w.mu.Unlock()
	w.peak = max(w.peak, now)
}

// Peak returns the most Status.Memory seen since the last call.
func (w *Watcher) Peak() int64 {
	w.sample()
	w.mu.Lock()
	defer w.mu.Unlock()
	peak := w.peak
	w.peak = 0
	return peak
}

// Stop ends the sampling.
func (w *Watcher) Stop() { close(w.stop) }
