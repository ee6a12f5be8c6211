package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rapidread/rapidread/internal/base/fault"
)

const (
	// minRest is the least time between two jobs for one source.
	minRest = time.Second
	// buildRestFactor holds the builds of a source that never stops changing to a quarter of the time.
	buildRestFactor = 3
	// failedRest spares a full or read-only disk.
	failedRest = time.Minute
)

// A queue runs jobs in the background, one after another, and holds at most one for each source.
type queue struct {
	log        *slog.Logger
	restFactor time.Duration   // after a job, its source rests that many times as long
	ctx        context.Context // ends when the queue is closed
	stop       context.CancelFunc
	turn       *semaphore.Weighted
	working    sync.WaitGroup

	mu     sync.Mutex
	jobs   map[string]*job
	cancel context.CancelFunc // of the job that is running
}

// A job is the state of one source in a queue.
type job struct {
	next   func(context.Context) error // what is to run, if anything
	asked  bool                        // next is not to wait for a rest
	failed bool
	rest   *time.Timer // nil while the job runs or waits for its turn
}

func newQueue(log *slog.Logger, restFactor time.Duration) *queue {
	q := &queue{log: log, restFactor: restFactor, turn: semaphore.NewWeighted(1), jobs: map[string]*job{}, cancel: func() {}}
	q.ctx, q.stop = context.WithCancel(context.Background())
	return q
}

// add queues work. Unless it was asked for, it waits out the source's rest, and is dropped if the
// source is queued already or has just failed.
func (q *queue) add(source string, asked bool, work func(context.Context) error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	j := q.jobs[source]
	if j == nil || asked && j.rest != nil && j.rest.Stop() {
		q.start(source, &job{next: work})
	} else if asked || j.next == nil && !j.failed {
		j.next, j.asked = work, asked
	}
}

// start forgets a job that has nothing to run. The mutex must be held.
func (q *queue) start(source string, j *job) {
	delete(q.jobs, source)
	if j.next != nil && q.ctx.Err() == nil {
		q.jobs[source], j.rest = j, nil
		q.working.Go(func() { q.run(source, j) })
	}
}

func (q *queue) run(source string, j *job) {
	if q.turn.Acquire(q.ctx, 1) != nil {
		return
	}
	defer q.turn.Release(1)
	ctx, cancel := context.WithCancel(q.ctx)
	defer cancel()
	q.mu.Lock()
	work, began := j.next, time.Now()
	q.cancel, *j = cancel, job{}
	q.mu.Unlock()

	err := recovering(func() error { return work(ctx) })

	q.mu.Lock()
	defer q.mu.Unlock()
	rest := max(minRest, q.restFactor*time.Since(began))
	switch hint := fault.HintOf(err); {
	case j.asked:
		rest = 0
	case err != nil && ctx.Err() != nil:
		j.next, rest = work, minRest
	case err != nil && !errors.Is(err, errBusy) && hint != fault.FileChanged && hint != fault.Missing:
		q.log.Warn("cannot index in the background", "path", source, "cause", err)
		j.next, j.failed, rest = nil, true, failedRest
	}
	j.rest = time.AfterFunc(rest, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.start(source, j)
	})
}

// recovering turns a panic into a failure of this job alone.
func recovering(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// busyWith reports whether a job for source is running or queued.
func (q *queue) busyWith(source string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	j := q.jobs[source]
	return j != nil && (j.next != nil || j.rest == nil)
}

// interrupt makes way for a build that someone is waiting for. The running job comes back later.
func (q *queue) interrupt() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.cancel()
}

func (q *queue) close() {
	q.mu.Lock()
	q.stop()
	q.mu.Unlock()
	q.working.Wait()
}
