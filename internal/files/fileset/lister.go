package fileset

// Listing a large tree can take longer than a call may. The call then returns at its deadline, and
// the listing goes on in the background. A watched tree keeps what was listed, so the next call
// needs only a moment. A tree that is swept has to be gone through again for each call, and would
// never fit. So a call that continues the one that timed out may take over that one's listing.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

const (
	// minWait is the least time that a listing is given, so that a small tree never costs an empty page.
	minWait = 100 * time.Millisecond
	// maxBackground bounds the listings that outlive their calls, and keepFor how long each is kept.
	maxBackground = 4
	keepFor       = time.Minute
)

// ErrStillListing means that the time ran out. The same call, made again, gets further.
var ErrStillListing = errors.New("the directory is still being listed")

// A Wait says how long a call may take over listing.
type Wait struct {
	// Timeout is 0 for no limit.
	Timeout time.Duration
	// Continues is set if the call goes on with a search whose last call may have timed out.
	Continues bool
}

// A Lister makes Sets, from the trees in a cache. It is safe for concurrent use.
type Lister struct {
	// Archives, if it is set before the first List, lets Sets reach into archives.
	Archives Archives

	trees   *tree.Cache
	minWait time.Duration
	running sync.WaitGroup

	mu         sync.Mutex
	background map[string]*listing // by request; nil once closed
}

// A listing runs in the background.
type listing struct {
	// outdated is set once a new search has begun, which must see changes that this may have missed.
	outdated atomic.Bool
	cancel   context.CancelFunc
	done     chan struct{}
	set      *Set // after done; nil if it failed
}

func (job *listing) finished() bool {
	select {
	case <-job.done:
		return true
	default:
		return false
	}
}

// NewLister returns a Lister that watches trees if watch is set. It must be closed.
func NewLister(watch bool) *Lister {
	return &Lister{trees: tree.NewCache(watch), minWait: minWait, background: map[string]*listing{}}
}

// Taker returns a source of snapshots that shares the Lister's trees.
func (l *Lister) Taker(ws *workspace.Workspace) tree.Taker {
	return func(ctx context.Context, root string, opt tree.Options) (tree.Snapshot, error) {
		return l.trees.Snapshot(ctx, ws, root, opt)
	}
}

// List returns the files of req, with every change that was complete before the call; but see Wait.
func (l *Lister) List(ctx context.Context, ws *workspace.Workspace, req Request, wait Wait) (*Set, error) {
	if wait.Timeout == 0 {
		return l.build(ctx, ws, req)
	}
	timed, cancel := context.WithTimeout(ctx, max(wait.Timeout, l.minWait))
	defer cancel()
	var spare *Set
	if earlier := l.find(ws, req); earlier != nil {
		if !wait.Continues {
			earlier.outdated.Store(true)
		}
		select {
		case <-earlier.done:
		case <-timed.Done():
		}
		if !earlier.finished() {
			return nil, cmp.Or(ctx.Err(), ErrStillListing)
		}
		earlier.cancel()
		l.forget(keyOf(ws, req), earlier)
		if earlier.set != nil && !earlier.outdated.Load() {
			// A fresh listing is still better, if it is quick.
			spare = earlier.set
			timed, cancel = context.WithTimeout(timed, l.minWait)
			defer cancel()
		}
	}
	set, err := l.build(timed, ws, req)
	switch {
	case !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil:
		return set, err
	case spare != nil:
		return spare, nil
	}
	l.continueInBackground(ws, req)
	return nil, ErrStillListing
}

func keyOf(ws *workspace.Workspace, req Request) string { return fmt.Sprintf("%p %#v", ws, req) }

func (l *Lister) find(ws *workspace.Workspace, req Request) *listing {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.background) == 0 {
		return nil
	}
	return l.background[keyOf(ws, req)]
}

func (l *Lister) forget(key string, job *listing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.background[key] == job {
		delete(l.background, key)
	}
}

func (l *Lister) continueInBackground(ws *workspace.Workspace, req Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := keyOf(ws, req)
	if l.background == nil || l.background[key] != nil || !l.makeRoom() {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	job := &listing{cancel: cancel, done: make(chan struct{})}
	l.background[key] = job
	l.running.Go(func() {
		job.set = l.buildQuietly(ctx, ws, req)
		close(job.done)
		select {
		case <-ctx.Done():
		case <-time.After(keepFor):
		}
		l.forget(key, job)
	})
}

// buildQuietly returns nil after a failure or a panic, which the next call then meets itself.
func (l *Lister) buildQuietly(ctx context.Context, ws *workspace.Workspace, req Request) *Set {
	defer func() { _ = recover() }()
	set, _ := l.build(ctx, ws, req)
	return set
}

// makeRoom drops a finished listing that nobody has come back for, if need be.
func (l *Lister) makeRoom() bool {
	for key, job := range l.background {
		if len(l.background) >= maxBackground && job.finished() {
			job.cancel()
			delete(l.background, key)
		}
	}
	return len(l.background) < maxBackground
}

// Close ends the background listings, and frees the trees and their watches.
func (l *Lister) Close() {
	l.mu.Lock()
	for _, job := range l.background {
		job.cancel()
	}
	l.background = nil
	l.mu.Unlock()
	l.running.Wait()
	l.trees.Close()
}
