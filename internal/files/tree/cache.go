package tree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/files/workspace"
)

const (
	// maxTrees and maxEntries bound a cache to about 100 MiB, and one tree that is larger than that.
	maxTrees   = 16
	maxEntries = 750_000
	// nodeEntries is how many entries take as much memory as one more directory does.
	nodeEntries = 5
	// maxChanges is how many changes are remembered one by one. Past it, a sweep is about as quick.
	maxChanges = 16 << 10
)

// A Cache keeps the trees last asked for, so that a snapshot costs only as much as finding out
// what changed. It is safe for concurrent use.
type Cache struct {
	watch      bool
	maxEntries int64

	mu      sync.Mutex
	watcher *watcher
	trees   []*cached // most recently used first
	live    int       // trees, and evicted ones still in use
	closed  bool
}

// A cached is a mirror in a Cache, with the lock that lets one caller at a time use it.
type cached struct {
	*mirror
	users int // guarded by Cache.mu; being in Cache.trees counts as one

	turn  chan struct{} // holds a token while a snapshot is being taken
	clock atomic.Uint64
	last  taken
}

// taken is a finished snapshot, which also serves callers who were waiting before it began.
type taken struct {
	Snapshot
	subdir string
	begun  uint64
}

// NewCache returns a cache that learns of changes from notifications, if watch is set and they can
// be relied on, and otherwise by sweeping.
func NewCache(watch bool) *Cache { return &Cache{watch: watch, maxEntries: maxEntries} }

// Snapshot returns root, a path without links, with every change that was complete before the call.
func (c *Cache) Snapshot(ctx context.Context, ws *workspace.Workspace, root string, opt Options) (Snapshot, error) {
	if err := checkInside(ws, root); err != nil {
		return Snapshot{}, err
	}
	if snapshot, err := c.fromAbove(ctx, ws, root, opt); !errors.Is(err, errNotMirrored) {
		return snapshot, err
	}
	t := c.exactly(ws.Whole(), root, opt)
	snapshot, err := t.take(ctx, "")
	if err != nil && ctx.Err() == nil {
		c.evict(func(other *cached) bool { return other == t })
	}
	c.release(t, true)
	return snapshot, err
}

// Borrow is Snapshot for a caller with so many roots that keeping them would evict all other trees.
// It uses a tree that holds root if there is one, and otherwise walks.
func (c *Cache) Borrow(ctx context.Context, ws *workspace.Workspace, root string, opt Options) (Snapshot, error) {
	if err := checkInside(ws, root); err != nil {
		return Snapshot{}, err
	}
	if snapshot, err := c.fromAbove(ctx, ws, root, opt); !errors.Is(err, errNotMirrored) {
		return snapshot, err
	}
	return Walk(ctx, ws, root, opt)
}

// fromAbove takes the snapshot from a tree in which root is a subdirectory.
func (c *Cache) fromAbove(ctx context.Context, ws *workspace.Workspace, root string, opt Options) (Snapshot, error) {
	for _, t := range c.above(ws.Whole(), root, opt) {
		if !c.retain(t) {
			continue
		}
		snapshot, err := t.take(ctx, filepath.ToSlash(root)[len(t.prefix):])
		c.release(t, err == nil)
		if err == nil {
			return snapshot, nil
		}
		if err := ctx.Err(); err != nil {
			return Snapshot{}, err
		}
	}
	return Snapshot{}, errNotMirrored
}

// take waits until no other snapshot of the tree is being taken, and then takes one.
func (t *cached) take(ctx context.Context, subdir string) (Snapshot, error) {
	arrived := t.clock.Add(1)
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return Snapshot{}, ctx.Err()
	}
	if t.last.begun > arrived && t.last.subdir == subdir {
		return t.last.Snapshot, nil
	}
	begun := t.clock.Add(1)
	snapshot, err := t.snapshot(ctx, subdir)
	if err == nil {
		t.last = taken{snapshot, subdir, begun}
	}
	return snapshot, err
}

// above returns the trees that may hold root as a subdirectory, outermost first.
func (c *Cache) above(ws *workspace.Workspace, root string, opt Options) []*cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []*cached
	for _, t := range c.trees {
		if t.ws == ws && t.opt == opt && t.dir != root && strings.HasPrefix(filepath.ToSlash(root), t.prefix) {
			found = append(found, t)
		}
	}
	slices.SortFunc(found, func(a, b *cached) int { return len(a.dir) - len(b.dir) })
	return found
}

// retain fails if t has been freed meanwhile.
func (c *Cache) retain(t *cached) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.users == 0 {
		return false
	}
	t.users++
	return true
}

// exactly returns root's own tree, retained. After Close, it is a new one that is not kept.
func (c *Cache) exactly(ws *workspace.Workspace, root string, opt Options) *cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.trees {
		if t.ws == ws && t.opt == opt && t.dir == root {
			t.users++
			return t
		}
	}
	if c.watch && c.watcher == nil && !c.closed {
		c.watcher = newWatcher()
	}
	t := &cached{mirror: newMirror(ws, root, opt, c.watcher), users: 1, turn: make(chan struct{}, 1)}
	c.live++
	if !c.closed {
		t.users++
		c.trees = slices.Insert(c.trees, 0, t)
	}
	return t
}

// release ends a use of t, and evicts the least recently used trees that are over the bounds.
func (c *Cache) release(t *cached, useful bool) {
	c.mu.Lock()
	if i := slices.Index(c.trees, t); useful && i > 0 {
		c.trees = slices.Insert(slices.Delete(c.trees, i, i+1), 0, t)
	}
	c.unref(t)
	c.mu.Unlock()
	trees, entries, spared := 0, int64(0), false
	c.evict(func(t *cached) bool {
		trees++
		// A huge tree takes seconds to list again, so a search of a small one does not evict it.
		if !spared && trees > 1 && t.size.Load() > c.maxEntries && entries <= c.maxEntries {
			spared = true
			return trees > maxTrees
		}
		entries += t.size.Load()
		return trees > maxTrees || trees > 1 && entries > c.maxEntries
	})
}

// evict asks about each tree once, most recently used first.
func (c *Cache) evict(unwanted func(*cached) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trees = slices.DeleteFunc(c.trees, func(t *cached) bool {
		if !unwanted(t) {
			return false
		}
		c.unref(t)
		return true
	})
}

// unref frees a tree with its last user, and the watcher with the last tree.
func (c *Cache) unref(t *cached) {
	t.users--
	if t.users > 0 {
		return
	}
	t.drop(t.root)
	c.live--
	if c.live == 0 {
		c.watcher.close()
		c.watcher = nil
	}
}

// Close frees the trees and their watches, those in use as soon as their snapshot is taken.
func (c *Cache) Close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.evict(func(*cached) bool { return true })
}
