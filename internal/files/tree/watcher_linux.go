package tree

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Without IN_MASK_ADD, the kernel may drop another mirror's events while it renews a shared watch.
const watchMask = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE |
	unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_EXCL_UNLINK | unix.IN_MASK_ADD

// idleDrain keeps busy writers from overflowing the kernel's queue between searches, at the cost
// of one system call. Freshness does not depend on it.
const idleDrain = time.Second

// A watcher is one inotify instance, shared by a cache's mirrors because a user gets only 128.
// The kernel queues an event before the call that caused it returns, so reading the queue empty
// learns of every finished write. A nil *watcher watches nothing.
type watcher struct {
	fd     int
	mounts *mountTable
	stop   chan struct{}
	idle   sync.WaitGroup

	// mu also guards node.watch against readers other than the node's own mirror.
	mu      sync.Mutex
	limit   int
	nodes   map[int32][]*node // mirrors may overlap, and a moved directory briefly has two nodes
	inboxes map[*mirror]*inbox
	buffer  []byte
}

// An inbox holds the events that a mirror has yet to act on, each once.
type inbox struct {
	changes map[change]uint32 // the union of the events' masks
	lost    bool
}

// A change is an event for a name in a directory or, with no name, for the directory itself.
type change struct {
	node *node
	name string
}

// newWatcher returns nil if the system has no instance to spare.
func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	mounts, err := openMountTable()
	if err != nil {
		_ = unix.Close(fd)
		return nil
	}
	w := &watcher{
		fd: fd, mounts: mounts, stop: make(chan struct{}), limit: watchLimit(),
		nodes: map[int32][]*node{}, inboxes: map[*mirror]*inbox{}, buffer: make([]byte, 64<<10),
	}
	w.idle.Go(w.drainWhileIdle)
	return w
}

// watchLimit leaves half of the user's watches to their editor and other tools.
func watchLimit() int {
	const oldDefault = 8192
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches") // if unreadable, it won't parse
	if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return n / 2
	}
	return oldDefault / 2
}

func (w *watcher) drainWhileIdle() {
	ticker := time.NewTicker(idleDrain)
	defer ticker.Stop()
	for {
		select {
		case <-w.stop:
			return
		case <-ticker.C:
			w.mu.Lock()
			w.drain()
			w.mu.Unlock()
		}
	}
}

// close frees all watches. No other method may be called during or after it.
func (w *watcher) close() {
	if w == nil {
		return
	}
	close(w.stop)
	w.idle.Wait()
	_ = unix.Close(w.fd)
	_ = unix.Close(w.mounts.fd)
}

// add watches dir for n, in place of whatever n watched. If it cannot, n is left unwatched. It
// reports whether n has a watch that it did not have before.
func (w *watcher) add(n *node, dir dirHandle) bool {
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	watch := 0
	if (n.watch != 0 || len(w.nodes) < w.limit) && !dir.foldsCase() {
		// Going by the descriptor watches the very directory that will be listed.
		watch, _ = unix.InotifyAddWatch(w.fd, "/proc/self/fd/"+strconv.Itoa(dir.fd), watchMask) // -1 on failure
	}
	if int32(watch) == n.watch {
		return false
	}
	w.detach(n)
	if watch > 0 {
		n.watch = int32(watch)
		w.nodes[n.watch] = append(w.nodes[n.watch], n)
		if w.inboxes[n.mirror] == nil {
			w.inboxes[n.mirror] = &inbox{}
		}
	}
	return watch > 0
}

func (w *watcher) remove(n *node) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.detach(n)
	if n.parent == nil && n.dropped {
		delete(w.inboxes, n.mirror)
	}
}

func (w *watcher) detach(n *node) {
	if n.watch == 0 {
		return
	}
	w.nodes[n.watch] = slices.DeleteFunc(w.nodes[n.watch], func(other *node) bool { return other == n })
	if len(w.nodes[n.watch]) == 0 {
		delete(w.nodes, n.watch)
		_, _ = unix.InotifyRmWatch(w.fd, uint32(n.watch)) // already gone if the directory is
	}
	n.watch = 0
}

// deliver marks m's nodes for every change made before the call.
func (w *watcher) deliver(m *mirror) {
	if w == nil {
		return
	}
	var box inbox
	w.mu.Lock()
	w.drain()
	if held := w.inboxes[m]; held != nil {
		box, *held = *held, inbox{}
	}
	w.mu.Unlock()
	if box.lost {
		m.root.markStale()
	}
	for c, mask := range box.changes {
		switch {
		case c.node.dropped:
		case c.name == "":
			c.node.markStale()
		case mask == unix.IN_CLOSE_WRITE:
			c.node.touchClosed(c.name)
		default:
			c.node.touch(c.name)
		}
	}
}

// drain reads what is queued now and no more, so that a busy writer cannot hold it up.
func (w *watcher) drain() {
	polled := []unix.PollFd{{Fd: int32(w.fd), Events: unix.POLLIN}, {Fd: int32(w.mounts.fd), Events: unix.POLLPRI}}
	if _, err := uninterrupted(func() (int, error) { return unix.Poll(polled, 0) }); err != nil || polled[1].Revents != 0 {
		w.mounts.read()
		w.loseAll()
	}
	if polled[0].Revents == 0 {
		return
	}
	queued, err := unix.IoctlGetUint32(w.fd, unix.TIOCINQ)
	for left := int(queued); err == nil && left > 0; {
		var n int
		n, err = uninterrupted(func() (int, error) { return unix.Read(w.fd, w.buffer) })
		if err == nil {
			w.dispatch(w.buffer[:n])
			left -= n
		}
	}
	if err != nil {
		w.loseAll()
	}
}

// dispatch puts events in the inboxes. Each is a watch, mask, cookie and name length, then the padded name.
func (w *watcher) dispatch(events []byte) {
	for len(events) > 0 {
		watch, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
		name := string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00"))
		events = events[end:]
		if mask&unix.IN_Q_OVERFLOW != 0 {
			w.loseAll()
		}
		for _, n := range w.nodes[watch] {
			w.inboxes[n.mirror].note(change{n, name}, mask)
		}
	}
}

func (w *watcher) loseAll() {
	for _, box := range w.inboxes {
		*box = inbox{lost: true}
	}
}

// note does nothing for the nil inbox of a mirror that is being dropped.
func (b *inbox) note(c change, mask uint32) {
	switch {
	case b == nil || b.lost:
	case len(b.changes) >= maxChanges:
		*b = inbox{lost: true}
	case b.changes == nil:
		b.changes = map[change]uint32{c: mask}
	default:
		b.changes[c] |= mask
	}
}
