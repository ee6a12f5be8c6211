package tree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestUnchangedDirectoriesKeepTheirIdentity(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		root := makeTree(t, "a/deep/f", "b/f")
		first := snap(t, cache, root).Dir
		write(t, root, "b/passing", "")
		must.OK(t, os.Remove(filepath.Join(root, "b/passing")))
		if snap(t, cache, root).Dir != first {
			t.Error("the root is new though nothing differs")
		}
		write(t, root, "b/f", "edited")
		second := snap(t, cache, root).Dir
		if second == first || second.Entries[0].Dir != first.Entries[0].Dir || second.Entries[1].Dir == first.Entries[1].Dir {
			t.Error("want a new root and b, and the same a")
		}
		if snap(t, cache, filepath.Join(root, "a")).Dir != first.Entries[0].Dir || len(cache.trees) != 1 {
			t.Error("a subdirectory was not served from the tree above it")
		}
	})
}

func TestSweepSeesChangesInSettledDirectories(t *testing.T) {
	root, cache := makeTree(t, ".git/x", "a/.gitignore=f", "a/f=old", "a/g", "b/f"), newCache(t, false)
	settle()
	snap(t, cache, root)
	write(t, root, "a/f", "new")
	write(t, root, "a/.gitignore", "g")
	write(t, root, "b/created", "")
	wantOutline(t, snap(t, cache, root), "a/ a/.gitignore a/f a/g! b/ b/created b/f")
	wantFresh(t, cache, root)
}

func TestCancelledWalksKeepTheirProgress(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		root := tempDir(t)
		for i := range 30 {
			write(t, root, fmt.Sprintf("d%d/f", i), "")
		}
		if _, err := cache.Snapshot(cancelAfter(10), nil, root, Options{}); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want a cancellation", err)
		}
		visited := 0
		cache.trees[0].root.each(func(n *node) {
			if !n.stale {
				visited++
			}
		})
		if visited != 10 {
			t.Errorf("%d directories were visited, want 10", visited)
		}
		wantFresh(t, cache, root)
	})
}

func TestWaitingForATreeCanBeCancelled(t *testing.T) {
	root, cache := makeTree(t, "f"), newCache(t, true)
	snap(t, cache, root)
	cache.trees[0].turn <- struct{}{}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := cache.Snapshot(ctx, nil, root, Options{}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestCacheIsBounded(t *testing.T) {
	cache := newCache(t, false)
	roots := func() (dirs []string) {
		for _, tree := range cache.trees {
			dirs = append(dirs, tree.dir)
		}
		return dirs
	}
	cache.maxEntries = 5
	a, b, c := makeTree(t, "1", "2"), makeTree(t, "1", "2"), makeTree(t, "1", "2")
	for _, root := range []string{a, b, a, c} {
		snap(t, cache, root)
	}
	if !slices.Equal(roots(), []string{c, a}) {
		t.Errorf("kept %v, want the two last used", roots())
	}
	large := makeTree(t, "1", "2", "3", "4", "5", "6")
	if snap(t, cache, large); !slices.Equal(roots(), []string{large}) {
		t.Errorf("kept %v, want only the large tree", roots())
	}
	if snap(t, cache, a); !slices.Equal(roots(), []string{a, large}) {
		t.Errorf("kept %v, want the large tree to outlast a small one", roots())
	}
	snap(t, cache, large)
	must.OK(t, os.RemoveAll(large))
	if _, err := cache.Snapshot(t.Context(), nil, large, Options{}); err == nil || len(roots()) > 0 {
		t.Errorf("a deleted tree gave %v, and %v is kept", err, roots())
	}
}

func TestChurnBesideTheSearchedDirectoryLeavesNothing(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		root := makeTree(t, "searched/f", "build0/f")
		snap(t, cache, root)
		m := cache.trees[0].mirror
		size := m.size.Load()
		for i := range 50 {
			must.OK(t, os.Rename(filepath.Join(root, fmt.Sprint("build", i)), filepath.Join(root, fmt.Sprint("build", i+1))))
			snap(t, cache, filepath.Join(root, "searched"))
		}
		if len(m.root.waiting) > 2 {
			t.Errorf("%d nodes wait in a directory of two", len(m.root.waiting))
		}
		if wantFresh(t, cache, root); m.size.Load() != size {
			t.Errorf("the size went from %d to %d", size, m.size.Load())
		}
	})
}

// Callers share snapshots, but none may get one that began before its own write.
func TestConcurrentCallersSeeTheirOwnWrites(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		const callers, rounds = 6, 30
		root := tempDir(t)
		var running sync.WaitGroup
		for caller := range callers {
			dir := filepath.Join(root, fmt.Sprint(caller))
			must.OK(t, os.Mkdir(dir, 0o755))
			running.Go(func() {
				for round := range rounds {
					if caller == 0 && round == rounds-5 {
						cache.Close()
					}
					name := fmt.Sprintf("%d-%d", caller, round)
					writeErr := os.WriteFile(filepath.Join(dir, name), nil, 0o644)
					s, err := cache.Snapshot(t.Context(), nil, []string{root, root, dir}[round%3], Options{})
					if err := errors.Join(writeErr, err); err != nil {
						t.Error(err)
						return
					}
					seen := false
					eachEntry(s.Dir, "", func(_ string, entry Entry) { seen = seen || entry.Name == name })
					if !seen {
						t.Errorf("%s is missing", name)
					}
				}
			})
		}
		running.Wait()
	})
}
