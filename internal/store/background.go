package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"
)

// After a build, the same source rests, so that one which never stops changing takes at most a
// quarter of a core.
const (
	minRest    = time.Second
	restFactor = 3
	// failedRest spares a full or read-only disk.
	failedRest = time.Minute
)

// background runs builds one after another, at most one for each source.
type background struct {
	log  *slog.Logger
	wake chan struct{}

	mu      sync.Mutex
	jobs    map[string]*job    // by source; one that is only resting has no work
	cancel  context.CancelFunc // of what is running
	closed  bool
	working sync.WaitGroup
	awake   bool
}

type job struct {
	work   func(context.Context) error
	due    time.Time
	failed bool
	again  bool // the source was reported anew, perhaps too late for the run in progress
}

func newBackground(log *slog.Logger) *background {
	return &background{log: log, wake: make(chan struct{}, 1), jobs: map[string]*job{}}
}

// add queues work. Unless it was asked for, it waits out the source's rest, and is dropped if the
// source is queued already or has just failed.
func (b *background) add(source string, asked bool, work func(context.Context) error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	j := b.jobs[source]
	switch {
	case b.closed:
		return
	case asked:
		b.jobs[source] = &job{work: work}
	case j == nil:
		b.jobs[source] = &job{work: work, due: time.Now()}
	case j.work != nil:
		j.again = true
		return
	case j.failed && time.Now().Before(j.due):
		return
	default:
		j.work = work
	}
	if !b.awake {
		b.awake = true
		b.working.Go(b.loop)
	}
	b.signal()
}

func (b *background) signal() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// busyWith reports whether a build of source is running or queued.
func (b *background) busyWith(source string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	j := b.jobs[source]
	return j != nil && j.work != nil
}

// interrupt makes way for a build that someone is waiting for. The running one comes back later.
func (b *background) interrupt() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cancel != nil {
		b.cancel()
	}
}

func (b *background) close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.interrupt()
	b.signal()
	b.working.Wait()
}

// loop ends when there is no work left.
func (b *background) loop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for source, j := b.earliest(); j != nil && !b.closed; source, j = b.earliest() {
		if wait := time.Until(j.due); wait > 0 {
			b.mu.Unlock()
			select {
			case <-b.wake:
			case <-time.After(wait):
			}
			b.mu.Lock()
			continue
		}
		b.run(source, j)
	}
	b.awake = false
}

// earliest also forgets the sources that have had their rest.
func (b *background) earliest() (source string, first *job) {
	now := time.Now()
	for name, j := range b.jobs {
		if j.work == nil && j.due.Before(now) {
			delete(b.jobs, name)
		} else if j.work != nil && (first == nil || j.due.Before(first.due)) {
			source, first = name, j
		}
	}
	return source, first
}

// run is called with the mutex held, and frees it meanwhile.
func (b *background) run(source string, j *job) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	work, began := j.work, time.Now()
	b.cancel, j.again = cancel, false
	b.mu.Unlock()
	err := work(ctx)
	b.mu.Lock()
	b.cancel = nil
	if err != nil && ctx.Err() != nil {
		j.due = time.Now().Add(minRest)
		return
	}
	rest := max(minRest, restFactor*time.Since(began))
	if j.failed = err != nil && !errors.Is(err, errBusy) && !sourceChanged(err); j.failed {
		b.log.Warn("cannot index in the background", "path", source, "cause", err)
		rest = failedRest
	}
	if j.due = time.Now().Add(rest); j.failed || !j.again {
		j.work = nil
	}
}
