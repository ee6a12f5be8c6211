package tree

import (
	"context"
	"sync"

	"github.com/rapidread/rapidread/internal/base/parallel"
)

// backlog is how many directories must be waiting before another goroutine is worth waking.
const backlog = 3

// A walker visits nodes on all cores. A worker leaves when it finds nothing to do, and whoever
// next finds much to do starts another, so nobody ever waits for work.
type walker struct {
	ctx     context.Context
	base    dirHandle
	helpers sync.WaitGroup

	mu       sync.Mutex
	stack    []*node
	workers  int
	panicked any // what a worker panicked with, which walk passes on so that only its own call fails
}

// walk visits all that is marked in and below top.
func walk(ctx context.Context, base dirHandle, top *node) error {
	if top.marked() || len(top.waiting) > 0 {
		w := &walker{ctx: ctx, base: base, workers: 1}
		w.work(top)
		w.helpers.Wait()
		if w.panicked != nil {
			panic(w.panicked)
		}
	}
	return ctx.Err()
}

func (w *walker) work(n *node) {
	defer func() {
		if cause := recover(); cause != nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.panicked = cause
		}
	}()
	v := newVisitor(w.ctx, w.base)
	defer v.release()
	for n != nil && v.visit(n) == nil {
		n = w.exchange(n.waiting)
	}
}

// exchange adds nodes to the stack and takes one off it, or returns nil for the worker to leave.
func (w *walker) exchange(found []*node) *node {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stack = append(w.stack, found...)
	if len(w.stack) == 0 {
		w.workers--
		return nil
	}
	for len(w.stack) >= backlog && w.workers < parallel.Cores {
		w.workers++
		first := w.pop()
		w.helpers.Go(func() { w.work(first) })
	}
	return w.pop()
}

func (w *walker) pop() *node {
	n := w.stack[len(w.stack)-1]
	w.stack = w.stack[:len(w.stack)-1]
	return n
}
