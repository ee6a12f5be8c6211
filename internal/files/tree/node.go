package tree

import (
	"slices"

	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// A node is what a mirror knows of one directory.
type node struct {
	mirror   *mirror
	parent   *node
	children map[string]*node
	name     string
	path     string // absolute, with forward slashes
	dropped  bool

	dir        *Dir    // as last published
	entries    []Entry // dir's own slice, unless edited
	edited     bool
	unreadable bool

	stamp   osfile.Stamp // of the directory when it was listed
	fs      fileSystem
	settled bool // stamp was old enough that any change of names since must have changed it

	repository bool // it holds a .git
	level      ignore.Level
	scope      ignore.Scope

	watch        int32    // 0 if none; see watcher for its locking
	unwatchable  []string // sorted names of files that can change without a notification here
	links        map[string]*link
	namesChanged uint64 // the last round in which a name here came, went or changed its kind

	closed  []string // sorted; see touchClosed
	stale   bool     // everything here and below must be examined
	touched []string // these names must be
	queued  bool     // it is in parent.waiting
	waiting []*node  // children with something to visit or publish
}

// A fileSystem says how far the one that holds a directory can be relied on.
type fileSystem uint8

const (
	// foreign is any that may change without this kernel's knowing: network, FUSE, guest and /proc-like ones.
	foreign fileSystem = iota
	// local is one on which every change shows in the directory's stamp and in notifications.
	local
	// localDisk is a local one whose listings also give each file's true inode number.
	localDisk
)

// rel is the node's path below the mirror's root.
func (n *node) rel() string {
	if n.parent == nil {
		return ""
	}
	return n.path[len(n.mirror.prefix):]
}

func (n *node) pathOf(name string) string {
	if n.parent == nil {
		return n.mirror.prefix + name
	}
	return n.path + "/" + name
}

// inherited returns the rules in force in the directory above.
func (n *node) inherited() ignore.Scope {
	if n.parent == nil {
		return n.mirror.inherited
	}
	return n.parent.scope
}

// enqueue makes the node reachable from the root through waiting lists.
func (n *node) enqueue() {
	for ; n.parent != nil && !n.queued; n = n.parent {
		n.queued = true
		n.parent.waiting = append(n.parent.waiting, n)
	}
}

func (n *node) markStale() {
	n.stale, n.touched = true, nil
	n.enqueue()
}

func (n *node) touch(names ...string) {
	// Marks pile up while only another part of the tree is asked for.
	if len(n.touched) > len(n.entries)+maxChanges {
		n.markStale()
	}
	if !n.stale {
		n.touched = append(n.touched, names...)
	}
	n.enqueue()
}

// touchClosed marks a file that was open for writing and is now closed, though no write was
// announced. Writes through a memory mapping never are.
func (n *node) touchClosed(name string) {
	if i, known := slices.BinarySearch(n.closed, name); !known {
		n.closed = slices.Insert(n.closed, i, name)
	}
	n.touch(name)
}

func (n *node) marked() bool { return n.stale || len(n.touched) > 0 }

// edit returns entry i, in a slice that no snapshot shares.
func (n *node) edit(i int) *Entry {
	if !n.edited {
		n.entries, n.edited = slices.Clone(n.entries), true
	}
	return &n.entries[i]
}

// publish brings n.dir up to date, once all that was marked in and below n has been visited.
func (n *node) publish() {
	for _, child := range n.waiting {
		child.publish()
		child.queued = false
		if i, _ := find(n.entries, child.name); n.entries[i].Dir != child.dir {
			entry := n.edit(i)
			entry.Dir, entry.Unreadable = child.dir, child.unreadable
		}
	}
	clear(n.waiting)
	n.waiting = n.waiting[:0]
	if n.dir == nil || n.dir.Unreadable != n.unreadable || n.edited && !slices.Equal(n.entries, n.dir.Entries) {
		n.dir = NewDir(n.entries, n.unreadable)
	}
	n.entries, n.edited = n.dir.Entries, false
}

// each calls do for n and every node below it.
func (n *node) each(do func(*node)) {
	do(n)
	for _, child := range n.children {
		child.each(do)
	}
}

// repeatsAncestor detects the cycle that a bind mount can make.
func (n *node) repeatsAncestor(id osfile.ID) bool {
	for above := n.parent; above != nil && id.Ino != 0; above = above.parent {
		if above.stamp.ID == id {
			return true
		}
	}
	return false
}
