// Package parallel runs tasks on all cores and delivers their results in order.
//
// There is no coordinating goroutine. The caller is the first worker, and whichever worker
// completes the next result in line delivers it. A job of a few tasks therefore never leaves the
// calling goroutine, which matters when the whole call should take a fraction of a millisecond.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// soloTasks is how many tasks a job runs alone and without queueing for a core. Waking another
// thread costs about as much as they do, and a quick call should not wait behind slow ones.
const soloTasks = 3

const (
	// turnTime is how long a Brisk job keeps a core. Handing it over after each task of some
	// microseconds would cost a third of the time.
	turnTime = 500 * time.Microsecond
	// lockTries outlasts a quick Next.
	lockTries = 1000
)

var (
	// Cores is the number of tasks that run at once, over all jobs.
	Cores = runtime.GOMAXPROCS(0)
	// cores is first come, first served, so concurrent jobs take turns.
	cores = semaphore.NewWeighted(int64(Cores))
	// helpers bounds the extra goroutines, and so the undelivered results, of all jobs together.
	helpers = semaphore.NewWeighted(int64(2 * Cores))
)

// A Job is a sequence of tasks T with results R.
type Job[T, R any] struct {
	// Next returns the next task, or false when there is none. Calls do not overlap.
	Next func() (T, bool)
	// Work runs concurrently. It must not run another Job. Its ctx ends when the job stops.
	Work func(ctx context.Context, task T) R
	// Deliver gets the results in the order of their tasks, and returns false to stop the job.
	// Calls do not overlap, but may overlap with Next.
	Deliver func(R) bool
	// Discard, if set, gets each result that will not be delivered.
	Discard func(R)
	// Workers, if set, is a limit below Cores.
	Workers int
	// Brisk promises that Next and Deliver wait for nothing, and run no other Job.
	Brisk bool
}

// Run returns when no function of the job is running any more. It fails only if ctx ended first.
//
// If one of those functions panics, on whatever goroutine, the job stops and Run panics with a
// *Panic. The caller can thus recover from it, and fail that one call or build alone.
func (j Job[T, R]) Run(ctx context.Context) error {
	if j.Workers <= 0 || j.Workers > Cores {
		j.Workers = Cores
	}
	r := &run[T, R]{Job: j, ready: make([]slot[R], 4*j.Workers)}
	r.room.L = &r.mu
	r.ctx, r.stop = context.WithCancel(ctx)
	defer r.stop()
	r.work()
	_ = r.group.Wait() // workers return no error
	if p := r.panicked.Load(); p != nil {
		panic(p)
	}
	for _, s := range r.ready {
		if s.full && j.Discard != nil {
			j.Discard(s.result)
		}
	}
	if r.satisfied || r.exhausted && r.delivered == r.issued {
		return nil
	}
	return ctx.Err()
}

// A Panic is what a function of a job panicked with, and where.
type Panic struct {
	cause any
	stack []byte
}

// Error names only the type of the cause, whose value might hold a file's content.
func (p *Panic) Error() string { return fmt.Sprintf("%T in a parallel job\n%s", p.cause, p.stack) }

type slot[R any] struct {
	result R
	full   bool
}

type run[T, R any] struct {
	Job[T, R]
	ctx      context.Context
	stop     context.CancelFunc
	group    errgroup.Group
	panicked atomic.Pointer[Panic] // the first

	nextMu      sync.Mutex // held while Next runs, so that a slow Next does not hold up delivery
	issued      int
	helperCount int
	exhausted   bool

	mu         sync.Mutex
	room       sync.Cond // signalled when a slot of ready frees up or a worker leaves
	ready      []slot[R] // a ring: results that wait for earlier ones
	delivered  int
	delivering bool
	satisfied  bool
}

func (r *run[T, R]) work() {
	defer func() {
		if cause := recover(); cause != nil {
			r.panicked.CompareAndSwap(nil, &Panic{cause, debug.Stack()})
			r.stop()
		}
		r.mu.Lock()
		r.room.Broadcast()
		r.mu.Unlock()
	}()
	var core turn
	defer core.end()
	for {
		task, number, ok := r.take(&core)
		if !ok || number >= soloTasks && !core.begin(r.ctx) {
			return
		}
		result := r.Work(r.ctx, task)
		if !r.Brisk || time.Since(core.began) > turnTime {
			core.end()
		}
		r.finish(number, result)
	}
}

// A turn is a worker's hold on a core.
type turn struct {
	held  bool
	began time.Time
}

func (t *turn) begin(ctx context.Context) bool {
	if !t.held {
		t.held = cores.Acquire(ctx, 1) == nil
		t.began = time.Now()
	}
	return t.held
}

func (t *turn) end() {
	if t.held {
		t.held = false
		cores.Release(1)
	}
}

// take ends the turn before it waits for room, which may take another worker's getting a core.
func (r *run[T, R]) take(core *turn) (task T, number int, ok bool) {
	for tries := 0; !r.nextMu.TryLock(); tries++ {
		if !core.held || tries == lockTries {
			core.end()
			r.nextMu.Lock()
			break
		}
	}
	defer r.nextMu.Unlock()
	r.mu.Lock()
	for r.issued-r.delivered >= len(r.ready) && r.ctx.Err() == nil {
		core.end()
		r.room.Wait()
	}
	r.mu.Unlock()
	if r.exhausted || r.ctx.Err() != nil {
		return task, 0, false
	}
	task, ok = r.Next()
	if !ok {
		r.exhausted = true
		return task, 0, false
	}
	r.issued++
	if r.issued >= soloTasks && r.helperCount < r.Workers-1 && helpers.TryAcquire(1) {
		r.helperCount++
		r.group.Go(func() error {
			defer helpers.Release(1)
			r.work()
			return nil
		})
	}
	return task, r.issued - 1, true
}

// deliverUnlocked holds r.mu again when it ends, even by a panic.
func (r *run[T, R]) deliverUnlocked(result R) bool {
	r.mu.Unlock()
	defer r.mu.Lock()
	return r.Deliver(result)
}

func (r *run[T, R]) finish(number int, result R) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ready[number%len(r.ready)] = slot[R]{result, true}
	if r.delivering {
		return
	}
	r.delivering = true
	for r.ctx.Err() == nil && r.ready[r.delivered%len(r.ready)].full {
		head := &r.ready[r.delivered%len(r.ready)]
		result, *head = head.result, slot[R]{}
		more := r.deliverUnlocked(result)
		r.delivered++
		if !more {
			r.satisfied = true
			r.stop()
		}
		r.room.Broadcast()
	}
	r.delivering = false
	// If the job has stopped, a worker that waits for room must leave, or it holds up all others.
	r.room.Broadcast()
}
