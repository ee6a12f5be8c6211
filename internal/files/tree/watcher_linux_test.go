package tree

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

// watcherOf gives the cache a watcher ahead of need.
func watcherOf(t *testing.T, cache *Cache) *watcher {
	if cache.watcher == nil {
		w := newWatcher()
		if w == nil {
			t.Skip("inotify is not available")
		}
		cache.watcher = w
	}
	return cache.watcher
}

func needWatches(t *testing.T, cache *Cache, root string) {
	if snap(t, cache, root); cache.trees[0].root.watch == 0 {
		t.Skip("the temporary directory cannot be watched")
	}
}

// kernelWatches counts what the kernel holds, not what the watcher believes.
func kernelWatches(t *testing.T, w *watcher) int {
	info, err := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", w.fd))
	must.OK(t, err)
	return strings.Count(string(info), "inotify wd:")
}

func openDescriptors(t *testing.T) int {
	open, err := os.ReadDir("/proc/self/fd")
	must.OK(t, err)
	return len(open)
}

func TestSnapshotsWithFewWatches(t *testing.T) {
	checkFreshness(t, true, func(w *world) { watcherOf(w.t, w.cache).limit = w.IntN(3) * 2 })
}

func TestSnapshotsAfterOverflow(t *testing.T) {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	capacity, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || capacity > 1<<16 {
		t.Skip("the event queue is too long to fill")
	}
	checkFreshness(t, true, func(w *world) {
		if w.IntN(40) != 0 {
			return
		}
		wantFresh(w.t, w.cache, w.root)
		watcher := watcherOf(w.t, w.cache)
		watcher.mu.Lock() // or the queue may be read before it is full
		defer watcher.mu.Unlock()
		var files [2]*os.File // the kernel merges an event with an equal one before it
		for i := range files {
			files[i], err = os.Create(fmt.Sprint(w.root, "/flood", w.Uint32()))
			must.OK(w.t, err)
			defer files[i].Close()
		}
		for i := range capacity + 1 {
			_, _ = files[i%2].WriteAt([]byte("x"), 0)
		}
	})
}

func TestTooManyChangesToNote(t *testing.T) {
	var box inbox
	for i := range maxChanges + 1 {
		box.note(change{name: strconv.Itoa(i)}, unix.IN_MODIFY)
	}
	if !box.lost || len(box.changes) != 0 {
		t.Fatalf("lost = %t with %d changes held, want a sweep and none", box.lost, len(box.changes))
	}
}

func TestWatchedSnapshotLooksOnlyAtChanges(t *testing.T) {
	root, cache := makeTree(t, "a/b/f", "c/g", "d/h"), newCache(t, true)
	needWatches(t, cache, root)
	write(t, root, "a/b/f", "edited")
	m := cache.trees[0].mirror
	base, err := openBase(nil, root)
	must.OK(t, err)
	defer base.close()
	m.mark(base)
	var marks []string
	m.root.each(func(n *node) {
		if n.marked() {
			marks = append(marks, fmt.Sprint(n.rel(), " ", n.stale, " ", n.touched))
		}
	})
	if got := strings.Join(marks, "; "); got != "a/b false [f]" {
		t.Fatalf("marked: %s", got)
	}
}

// A second write to a page that is still dirty changes no timestamp, and is never announced.
func TestWriteThroughAMappingIsSeenOnceTheFileIsClosed(t *testing.T) {
	root, cache := makeTree(t, "a/mapped=old text", "a/plain=old text"), newCache(t, true)
	file := must.Get(os.OpenFile(root+"/a/mapped", os.O_RDWR, 0))
	mapped := must.Get(unix.Mmap(int(file.Fd()), 0, 8, unix.PROT_WRITE, unix.MAP_SHARED))
	copy(mapped, "mid")
	needWatches(t, cache, root)
	copy(mapped, "new")
	must.OK(t, unix.Munmap(mapped))
	must.OK(t, file.Close())
	write(t, root, "a/plain", "new text")
	for range 2 {
		top := snap(t, cache, root).Dir
		if files := top.Entries[0].Dir.Entries; !top.HasUnverified || !files[0].Unverified || files[1].Unverified {
			t.Fatalf("want the mapped file alone to be unverified: %+v", files)
		}
		must.OK(t, os.Chmod(root+"/a", 0o755)) // which has it listed again
	}
	write(t, root, "a/mapped", "written as usual")
	if snap(t, cache, root).Dir.HasUnverified {
		t.Error("the file is still unverified under a new stamp")
	}
}

func TestWatchesFollowTheTree(t *testing.T) {
	root, cache := makeTree(t, ".ignore=skipped", "a/b/f", "c/f", "skipped/deep/f"), newCache(t, true)
	needWatches(t, cache, root)
	for _, step := range []struct {
		change  func()
		watches int
	}{
		{func() {}, 4},
		{func() { must.OK(t, os.Rename(root+"/a", root+"/c/a")) }, 4},
		{func() { must.OK(t, os.Rename(root+"/c/a", tempDir(t)+"/a")) }, 2},
		{func() { write(t, root, ".ignore", "") }, 4},
		{func() { write(t, root, ".ignore", "*") }, 1},
	} {
		step.change()
		wantFresh(t, cache, root)
		if got := kernelWatches(t, cache.watcher); got != step.watches {
			t.Fatalf("%d watches, want %d, for %s", got, step.watches, outline(snap(t, cache, root)))
		}
	}
}

func TestEvictionFreesWatches(t *testing.T) {
	cache := newCache(t, true)
	for range maxTrees + 4 {
		needWatches(t, cache, makeTree(t, "a/f"))
	}
	if got := kernelWatches(t, cache.watcher); got != 2*maxTrees || len(cache.watcher.inboxes) != maxTrees {
		t.Fatalf("%d watches and %d inboxes for %d trees", got, len(cache.watcher.inboxes), maxTrees)
	}
}

func TestCloseFreesEverything(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a finalizer would hide a leak
	root := makeTree(t, ".git/info/exclude=x", ".gitignore=y", "a/b/f", "c/f", "d/f", "e/f")
	before := openDescriptors(t)
	cache := NewCache(true)
	for looks := range 8 {
		_, _ = cache.Snapshot(cancelAfter(looks), nil, root, Options{})
	}
	snap(t, cache, root+"/a")
	cache.Close()
	wantFresh(t, cache, root) // it still answers, and keeps nothing
	opener, err := NewOpener(nil, root)
	must.OK(t, err)
	for _, dir := range []string{"a", "a/b", "missing", "c"} {
		if file, err := opener.Open(dir, "f"); err == nil {
			must.OK(t, file.Close())
		}
	}
	opener.Close()
	if after := openDescriptors(t); after > before || cache.watcher != nil {
		t.Fatalf("%d descriptors, up from %d; watcher %v", after, before, cache.watcher)
	}
}

func TestRecoveryFromRunningOutOfDescriptors(t *testing.T) {
	var limit syscall.Rlimit
	must.OK(t, syscall.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	root, cache := makeTree(t, "a/.ignore=f", "a/f", "a/g"), newCache(t, true)
	snap(t, cache, root)
	for spare := range 4 {
		write(t, root, "a/.ignore", []string{"g", "f"}[spare%2])
		lowest, err := unix.Open("/", unix.O_RDONLY, 0)
		must.OK(t, err)
		must.OK(t, unix.Close(lowest))
		must.OK(t, syscall.Setrlimit(unix.RLIMIT_NOFILE, &syscall.Rlimit{Cur: uint64(lowest + spare), Max: limit.Max}))
		_, _ = cache.Snapshot(t.Context(), nil, root, Options{})
		must.OK(t, syscall.Setrlimit(unix.RLIMIT_NOFILE, &limit))
		wantFresh(t, cache, root)
	}
}

// TestMounts runs itself again in a mount namespace of its own, so that it leaves none behind.
func TestMounts(t *testing.T) {
	root := os.Getenv("RR_TEST_MOUNT_IN")
	if root == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^TestMounts$")
		cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "RR_TEST_MOUNT_IN="+makeTree(t, "tree/a/f", "tree/loop/f", "tree/bound", "source"))
		cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS}
		if out, err := cmd.CombinedOutput(); cmd.Process == nil {
			t.Skip("cannot mount here:", err)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	source, cache := root+"/source", newCache(t, true)
	root += "/tree"
	snap(t, cache, root)
	must.OK(t, unix.Mount("none", root+"/a", "tmpfs", 0, ""))
	write(t, root, "a/g", "")
	wantOutline(t, snap(t, cache, root), "a/ a/g bound loop/ loop/f")

	// A file mounted from the same disk, as into a container, is edited where no watch sees it.
	must.OK(t, unix.Mount(source, root+"/bound", "", unix.MS_BIND, ""))
	wantFresh(t, cache, root)
	must.OK(t, os.WriteFile(source, []byte("edited"), 0o644))
	wantFresh(t, cache, root)

	must.OK(t, unix.Mount(root, root+"/loop", "", unix.MS_BIND, ""))
	must.OK(t, unix.Unmount(root+"/a", 0))
	wantOutline(t, snap(t, cache, root), "a/ a/f bound loop/?")
}
