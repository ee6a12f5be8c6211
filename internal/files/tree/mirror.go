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

	mu          sync.Mutex     // guards these during visits
	volatile    map[*node]bool // nodes that notifications don't fully cover
	linked      map[*node]bool // nodes that hold symbolic links
	newlyShared map[osfile.ID]bool
}

func newMirror(ws *workspace.Workspace, dir string, opt Options, w *watcher) *mirror {
	path := filepath.ToSlash(dir)
	m := &mirror{
		ws: ws, dir: dir, prefix: strings.TrimSuffix(path, "/") + "/", opt: opt, watcher: w,
		volatile: map[*node]bool{}, linked: map[*node]bool{}, newlyShared: map[osfile.ID]bool{},
	}
	m.root = &node{mirror: m, path: path, stale: true}
	return m
}

// snapshot updates the directory at focus, a slash-separated path below the root, and no more of
// the rest than leads there.
func (m *mirror) snapshot(ctx context.Context, focus string) (Snapshot, error) {
	base, err := openBase(m.ws, m.dir)
	if err != nil {
		return Snapshot{}, err
	}
	defer base.close()
	m.round++
	m.mark(base)
	top, ignored, err := m.descend(ctx, base, focus)
	if err != nil {
		return Snapshot{}, err
	}
	for again := true; again; again = m.touchTwins() {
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
	for n := range m.volatile {
		switch {
		case n.watch == 0, n.level.Repository && ignore.ReadExclude(filepath.FromSlash(n.path), n.level.Exclude) != n.level.Exclude:
			n.markStale()
		case len(n.restless) > 0:
			n.touch(n.restless...)
		}
	}
	if m.opt.IncludeIgnored {
		return
	}
	if ancestry := ignore.ReadAncestry(m.dir, m.ancestry); !slices.Equal(ancestry, m.ancestry) {
		m.ancestry = ancestry
		m.inherited, m.rootIgnored = ancestry.Scope(m.dir)
		m.root.markStale()
	}
}

// descend visits the directories above focus. It returns focus's node, and whether that is in an
// ignored part of its parent's work tree.
func (m *mirror) descend(ctx context.Context, base dirHandle, focus string) (n *node, ignored bool, err error) {
	n, ignored = m.root, m.rootIgnored
	if focus == "" {
		return n, ignored, nil
	}
	v := newVisitor(ctx, base)
	defer v.release()
	for name := range strings.SplitSeq(focus, "/") {
		if err := v.visit(n); err != nil {
			return nil, false, err
		}
		ignored = ignored && !n.repository
		if n = n.children[name]; n == nil {
			return nil, false, errNotMirrored
		}
	}
	return n, ignored, nil
}

// touchTwins marks the older names of files that have gained a hard link, of which their own
// directories are not notified. It reports whether there were any.
func (m *mirror) touchTwins() (found bool) {
	if len(m.newlyShared) == 0 {
		return false
	}
	m.root.each(func(n *node) {
		for i := range n.entries {
			if entry := &n.entries[i]; m.newlyShared[entry.Stamp.ID] && n.watch != 0 && !n.isRestless(entry.Name) {
				n.touch(entry.Name)
				found = true
			}
		}
	})
	clear(m.newlyShared)
	return found
}

func (n *node) isRestless(name string) bool {
	_, found := slices.BinarySearch(n.restless, name)
	return found
}

// register records what later snapshots must do for a node that was just visited.
func (m *mirror) register(n *node, newlyShared []osfile.ID) {
	volatile := len(n.restless) > 0 || n.level.Repository
	if n.watch == 0 { // staleness is inherited, so the topmost unwatched node stands for the rest
		volatile = n.parent == nil || n.parent.watch != 0
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	setMember(m.volatile, n, volatile)
	setMember(m.linked, n, len(n.links) > 0)
	for _, id := range newlyShared {
		m.newlyShared[id] = true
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
		m.size.Add(-int64(len(n.entries) + nodeEntries))
		delete(m.volatile, n)
		delete(m.linked, n)
	})
}
