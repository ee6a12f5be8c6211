package parallel

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// counting returns a job of the numbers below n, some of which take longer than others.
func counting(n int, worked *atomic.Int64) Job[int, int] {
	next := 0
	return Job[int, int]{
		Next: func() (int, bool) {
			next++
			return next - 1, next <= n
		},
		Work: func(_ context.Context, task int) int {
			for range task * 7 % 5 {
				runtime.Gosched()
			}
			worked.Add(1)
			return task
		},
	}
}

func TestConcurrentJobsDeliverInOrderAndAccountForEachResult(t *testing.T) {
	var jobs sync.WaitGroup
	for stopAt := range 40 {
		jobs.Go(func() {
			var worked atomic.Int64
			job, delivered, discarded := counting(200, &worked), 0, 0
			job.Deliver = func(result int) bool {
				if result != delivered {
					t.Errorf("got %d, want %d", result, delivered)
				}
				delivered++
				return result != 6*stopAt
			}
			job.Brisk = stopAt%2 == 0
			job.Discard = func(int) { discarded++ }
			err := job.Run(t.Context())
			if err != nil || delivered != min(6*stopAt+1, 200) || int64(delivered+discarded) != worked.Load() || discarded > 4*Cores {
				t.Errorf("%d worked, %d delivered, %d discarded: %v", worked.Load(), delivered, discarded, err)
			}
		})
	}
	jobs.Wait()
}

func TestCancelledJobStops(t *testing.T) {
	var worked atomic.Int64
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := counting(1<<30, &worked)
	job.Deliver = func(result int) bool {
		if result == 10 {
			cancel()
		}
		return true
	}
	if err := job.Run(ctx); !errors.Is(err, context.Canceled) || worked.Load() > int64(11+4*Cores) {
		t.Errorf("%d tasks ran: %v", worked.Load(), err)
	}
}

func TestCancellingFreesAWorkerThatWaitsForRoom(t *testing.T) {
	if Cores < 2 {
		t.Skip("it takes two workers")
	}
	var worked atomic.Int64
	ctx, cancel := context.WithCancel(t.Context())
	job := counting(1<<30, &worked)
	job.Workers, job.Deliver = 2, func(int) bool { return true }
	quick := job.Work
	job.Work = func(ctx context.Context, task int) int {
		if task != soloTasks {
			return quick(ctx, task)
		}
		for worked.Load() < soloTasks+4*2-1 { // until all later slots are full
			runtime.Gosched()
		}
		time.Sleep(10 * time.Millisecond)
		cancel()
		return task
	}
	if err := job.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestPanicReachesTheCallerAlone(t *testing.T) {
	for _, where := range []string{"Next", "Work", "Deliver"} {
		for failing := range 12 {
			trip := func(place string, task int) int {
				if place == where && task == failing {
					panic("boom")
				}
				return task
			}
			next := -1
			job := Job[int, int]{
				Next:    func() (int, bool) { next++; return trip("Next", next), true },
				Work:    func(_ context.Context, task int) int { return trip("Work", task) },
				Deliver: func(task int) bool { return trip("Deliver", task) >= 0 },
			}
			func() {
				defer func() {
					if p, ok := recover().(*Panic); !ok || p.cause != "boom" {
						t.Errorf("%s of task %d: recovered %v", where, failing, p)
					}
				}()
				_ = job.Run(t.Context())
			}()
		}
	}
	if !cores.TryAcquire(int64(Cores)) {
		t.Fatal("a core was not given back")
	}
	cores.Release(int64(Cores))
}
