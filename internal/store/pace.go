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

// A pace is how hard a job works, and whom it tells how far it has come.
type pace struct {
	workers     int           // 0 for all cores
	pauses      *atomic.Int64 // nil in the foreground
	progress    func(done, total int64)
	done, total int64
}

func (p *pace) yield() {
	for i := 0; i < yieldSteps && p.pauses != nil && p.pauses.Load() > 0; i++ {
		time.Sleep(yieldStep)
	}
}

func (p *pace) workersFor(t *source.Text) int {
	if t.Sequential() {
		return 1
	}
	return p.workers
}

func (p *pace) advance(bytes int64) { p.reach(p.done + bytes) }

// reach never goes back.
func (p *pace) reach(done int64) {
	if done = min(done, p.total); done > p.done {
		p.done = done
		if p.progress != nil {
			p.progress(p.done, p.total)
		}
	}
}

// A pacedWriter gives way before each write.
type pacedWriter struct {
	io.Writer
	pace *pace
}

func (w pacedWriter) Write(b []byte) (int, error) {
	w.pace.yield()
	return w.Writer.Write(b)
}
