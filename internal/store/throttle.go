package store

import (
	"io"
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/content/source"
)

// A background build gives way to calls for at most yieldSteps before each task of about half a
// millisecond. It so takes a fifth of one core from a busy server, but does finish.
const (
	yieldStep  = time.Millisecond
	yieldSteps = 2
)

// A throttle limits the processor time that a job takes, and reports its progress.
type throttle struct {
	workers int           // 0 for all cores
	pauses  *atomic.Int64 // nil in the foreground
	// If idleFactor is set, the job sleeps that many times as long as it works, until it is stopped.
	idleFactor time.Duration
	stopped    <-chan struct{}
	woke       time.Time

	progress    func(done, total int64)
	done, total int64
}

// idle sleeps off the work since the last sleep, if that took at least so long.
func (p *throttle) idle(least time.Duration) {
	if worked := time.Since(p.woke); !p.woke.IsZero() {
		if worked < least {
			return
		}
		select {
		case <-time.After(p.idleFactor * worked):
		case <-p.stopped:
		}
	}
	p.woke = time.Now()
}

// yield is called before each task.
func (p *throttle) yield() {
	if p.idleFactor > 0 {
		p.idle(yieldStep)
	}
	for i := 0; i < yieldSteps && p.pauses != nil && p.pauses.Load() > 0; i++ {
		time.Sleep(yieldStep)
	}
}

func (p *throttle) workersFor(t *source.Text) int {
	if t.Sequential() {
		return 1
	}
	return p.workers
}

func (p *throttle) advance(bytes int64) { p.reach(p.done + bytes) }

// reach reports progress, which never goes back.
func (p *throttle) reach(done int64) {
	before := p.done
	p.done = max(p.done, min(done, p.total))
	if p.done > before && p.progress != nil {
		p.progress(p.done, p.total)
	}
}

// A throttledWriter gives way before each write.
type throttledWriter struct {
	io.Writer
	throttle *throttle
}

func (w throttledWriter) Write(b []byte) (int, error) {
	w.throttle.yield()
	return w.Writer.Write(b)
}
