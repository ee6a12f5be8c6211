package tree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/memory"
	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// errNotMirrored means that a subdirectory is not part of a mirror: it is ignored, for instance.
var errNotMirrored = errors.New("not in this tree")

// A mirror is the state behind the snapshots of one tree. One snapshot is taken at a time.
type mirror struct {
	ws      *workspace.Workspace
	dir     string
	prefix  string // dir with forward slashes, ending in one
	opt     Options
	watcher *watcher // nil to sweep

	root        *node
	round       uint64 // counts snapshots begun
	ancestry    ignore.Ancestry
	inherited   ignore.Scope
	rootIgnored bool
	size        atomic.Int64 // in entries, with nodeEntries for each node below the root

	mu           sync.Mutex     // guards these during visits
	rechecked    map[*node]bool // nodes that each snapshot checks, as notifications don't cover them
	linked       map[*node]bool // nodes that hold symbolic links
	newHardLinks map[osfile.ID]bool
}

func newMirror(ws *workspace.Workspace, dir string, opt Options, w *watcher) *mirror {
	path := filepath.ToSlash(dir)
	m := &mirror{
		ws: ws, dir: dir, prefix: strings.TrimSuffix(path, "/") + "/", opt: opt, watcher: w,
		rechecked: map[*node]bool{}, linked: map[*node]bool{}, newHardLinks: map[osfile.ID]bool{},
	}
	m.root = &node{mirror: m, path: path, stale: true}
	if opt.lifted {
		m.inherited = ignore.Lifted()
	}
	return m
}

// entryBytes is the memory that one entry takes, with its name and what an index knows of it.
const entryBytes = 200

// resize records a change in the number of entries.
func (m *mirror) resize(entries int64) {
	m.size.Add(entries)
	memory.Hold(entries * entryBytes)
}

// snapshot updates the directory at subdir, a slash-separated path below the root, and no more of
// the rest than leads there.
func (m *mirror) snapshot(ctx context.Context, subdir string) (Snapshot, error) {
	base, err := openBase(m.ws, m.dir)
	if err != nil {
		return Snapshot{}, err
	}
	defer base.close()
	m.round++
	m.mark(base)
	top, ignored, err := m.descend(ctx, base, subdir)
	if err != nil {
		return Snapshot{}, err
	}
	for again := true; again; again = m.touchHardLinks() {
		if err := walk(ctx, base, top); err != nil {
			return Snapshot{}, err
		}
	}
	if err := m.followLinks(ctx, top); err != nil {
		return Snapshot{}, err
	}
	top.publish()
	root := filepath.FromSlash(top.path)
	if top.unreadable {
		return Snapshot{}, fault.New(fault.ReadFailed, "cannot list %s; check its permissions and its disk, then try again", root)
	}
	return Snapshot{Root: root, Dir: top.dir, rootIgnored: ignored && !top.repository}, nil
}

// mark notes all that may have changed since the last snapshot.
func (m *mirror) mark(base dirHandle) {
	m.watcher.deliver(m)
	// No watch tells of an ancestor's being moved or replaced.
	if stamp, err := base.stamp(); err != nil || stamp.ID != m.root.stamp.ID {
		m.root.markStale()
	}
	for n := range m.rechecked {
		switch {
		case n.watch == 0, n.level.Repository && m.opt.Rules.ReadRepository(filepath.FromSlash(n.path), n.level, n.level) != n.level:
			n.markStale()
		case len(n.unwatchable) > 0:
			n.touch(n.unwatchable...)
		}
	}
	if m.opt.IncludeIgnored {
		return
	}
	if ancestry := m.opt.Rules.ReadAncestry(m.dir, m.ancestry); m.ancestry == nil || !slices.Equal(ancestry, m.ancestry) {
		m.ancestry = ancestry
		m.inherited, m.rootIgnored = m.opt.Rules.Inherited(m.dir, ancestry)
		m.root.markStale()
	}
}

// descend visits the directories above subdir. It returns subdir's node, and whether that is in an
// ignored part of its parent's work tree.
func (m *mirror) descend(ctx context.Context, base dirHandle, subdir string) (n *node, ignored bool, err error) {
	n, ignored = m.root, m.rootIgnored
	if subdir == "" {
		return n, ignored, nil
	}
	v := newVisitor(ctx, base)
	defer v.release()
	for name := range strings.SplitSeq(subdir, "/") {
		if err := v.visit(n); err != nil {
			return nil, false, err
		}
		ignored = ignored && !n.repository
		// A directory that the rules match gets a tree of its own, in which they are lifted.
		child := n.children[name]
		if child == nil || n.scope.Matches(child.path) {
			return nil, false, errNotMirrored
		}
		n = child
	}
	return n, ignored, nil
}

// touchHardLinks marks the older names of files that have gained a hard link, of which their own
// directories are not notified. It reports whether there were any.
func (m *mirror) touchHardLinks() (found bool) {
	if len(m.newHardLinks) == 0 {
		return false
	}
	m.root.each(func(n *node) {
		for i := range n.entries {
			if entry := &n.entries[i]; m.newHardLinks[entry.Stamp.ID] && n.watch != 0 && !n.isUnwatchable(entry.Name) {
				n.touch(entry.Name)
				found = true
			}
		}
	})
	clear(m.newHardLinks)
	return found
}

func (n *node) isUnwatchable(name string) bool {
	_, found := slices.BinarySearch(n.unwatchable, name)
	return found
}

// register records what later snapshots must do for a node that was just visited.
func (m *mirror) register(n *node, newHardLinks []osfile.ID) {
	rechecked := len(n.unwatchable) > 0 || n.level.Repository
	if n.watch == 0 { // staleness is inherited, so the topmost unwatched node stands for the rest
		rechecked = n.parent == nil || n.parent.watch != 0
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	setMember(m.rechecked, n, rechecked)
	setMember(m.linked, n, len(n.links) > 0)
	for _, id := range newHardLinks {
		m.newHardLinks[id] = true
	}
}

func setMember(set map[*node]bool, n *node, member bool) {
	if member {
		set[n] = true
	} else {
		delete(set, n)
	}
}

// drop forgets a node and all below it.
func (m *mirror) drop(top *node) {
	m.mu.Lock()
	defer m.mu.Unlock()
	top.each(func(n *node) {
		n.dropped = true
		m.watcher.remove(n)
		m.resize(-int64(len(n.entries)))
		if n.parent != nil {
			m.resize(-nodeEntries)
		}
		delete(m.rechecked, n)
		delete(m.linked, n)
	})
}
