package tree

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/base/memory"
	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// pollEvery is how many names are examined between checks of the context: a millisecond's worth.
const pollEvery = 512

// largeDirectory is the number of entries past which a visitor's scratch space matters.
const largeDirectory = 16 << 10

// A visitor brings nodes up to date, one at a time. It finds out all it needs before it changes a
// node, so a visit that is cancelled leaves no trace.
type visitor struct {
	ctx       context.Context
	dirCursor dirCursor
	buffer    []byte // for the system's directory records

	// What the visit under way has found.
	listing             // the names to examine
	found       []Entry // those of them that exist
	unwatchable []string
	repository  bool
	merged      []Entry
}

// A listing holds names in one directory.
type listing struct{ names []listed }

// A listed is a name, with what the directory itself tells of it.
type listed struct {
	name  string
	inode uint64 // set only for a regular file
	isDir bool   // so there is no more to find out
}

func (l *listing) reset() { l.names = l.names[:0] }

func (l *listing) addNames(names []string) {
	for _, name := range names {
		l.names = append(l.names, listed{name: name})
	}
}

// sort also drops repeats: a name may be marked twice, or listed twice while it is being renamed.
func (l *listing) sort() {
	slices.SortFunc(l.names, func(a, b listed) int { return strings.Compare(a.name, b.name) })
	l.names = slices.CompactFunc(l.names, func(a, b listed) bool { return a.name == b.name })
}

func (l *listing) has(name string) bool {
	_, found := slices.BinarySearchFunc(l.names, name, func(a listed, name string) int { return strings.Compare(a.name, name) })
	return found
}

var visitors = sync.Pool{New: func() any { return &visitor{buffer: make([]byte, 32<<10)} }}

func newVisitor(ctx context.Context, base dirHandle) *visitor {
	v := visitors.Get().(*visitor)
	v.ctx, v.dirCursor = ctx, dirCursor{base: base}
	return v
}

func (v *visitor) release() {
	v.dirCursor.leave()
	v.ctx = nil
	if cap(v.names) <= largeDirectory && cap(v.merged) <= largeDirectory {
		visitors.Put(v)
	}
}

// visit clears n's marks and marks its children as need be. It fails only if the context ended.
func (v *visitor) visit(n *node) error {
	if err := v.ctx.Err(); err != nil || !n.marked() {
		return err
	}
	dir, err := v.dirCursor.moveTo(n.rel())
	if err == nil && !n.stale {
		err = v.visitTouched(n, dir)
	}
	if err == nil && n.stale {
		err = v.visitAll(n, dir)
	}
	if err != nil {
		if v.ctx.Err() != nil {
			return v.ctx.Err()
		}
		v.markUnreadable(n, err)
	}
	return nil
}

// visitTouched examines the names that were marked. If the rules have changed, n becomes stale.
func (v *visitor) visitTouched(n *node, dir dirHandle) error {
	v.reset()
	v.addNames(n.touched)
	v.repository = n.repository
	v.sort()
	if err := v.examine(n, dir); err != nil {
		return err
	}
	n.settled = false
	if v.repository != n.repository || v.readLevel(n, dir, n.level) != n.level {
		n.stale = true
		return nil
	}
	v.commit(n)
	return nil
}

// errCycle is the reason not to enter a directory for the second time on one path.
var errCycle = errors.New("the directory is its own ancestor")

func (v *visitor) visitAll(n *node, dir dirHandle) error {
	stamp, err := dir.stamp()
	if err != nil {
		return err
	}
	if n.repeatsAncestor(stamp.ID) {
		return errCycle
	}
	if n.parent != nil && n.parent.stamp.Dev == stamp.Dev {
		n.fs = n.parent.fs
	} else {
		n.fs = dir.fileSystem()
	}
	if n.fs == foreign {
		n.mirror.watcher.remove(n)
	} else if n.mirror.watcher.add(n, dir) {
		// Take the stamp again, so that no change falls between it and the start of the watch.
		stamp, err = dir.stamp()
		if err != nil {
			return err
		}
	}
	settled := n.fs != foreign && stamp.Unsettled(time.Now()) == 0
	n.settled = n.settled && stamp == n.stamp
	n.stamp = stamp
	if err := v.list(n, dir); err != nil {
		return err
	}
	if len(v.names) > largeDirectory {
		scratch := int64(len(v.names)) * entryBytes
		memory.Hold(scratch)
		defer memory.Hold(-scratch)
	}
	if err := v.examine(n, dir); err != nil {
		return err
	}
	n.level = v.readLevel(n, dir, ignore.Level{})
	n.scope = n.inherited().Enter(n.path, n.level)
	n.settled, n.unreadable = settled, false
	v.commit(n)
	return nil
}

// list sets v.names to all the names in dir, asking the system only if they may have changed.
func (v *visitor) list(n *node, dir dirHandle) error {
	v.reset()
	v.repository = n.settled && n.repository
	if n.settled {
		for i := range n.entries {
			v.names = append(v.names, listed{name: n.entries[i].Name, isDir: n.entries[i].Kind == Directory})
		}
		return nil
	}
	if err := dir.list(v.ctx, &v.listing, v.buffer); err != nil {
		return err
	}
	v.sort()
	return nil
}

// examine looks at each of v.names.
func (v *visitor) examine(n *node, dir dirHandle) error {
	v.found, v.unwatchable = slices.Grow(v.found[:0], len(v.names)), v.unwatchable[:0]
	var listedAt int64 // set if files need not be examined
	if n.mirror.opt.NoStamps && n.watch == 0 && n.fs == localDisk {
		listedAt = time.Now().UnixNano()
	}
	for i, known := range v.names {
		name := known.name
		if i%pollEvery == pollEvery-1 && v.ctx.Err() != nil {
			return v.ctx.Err()
		}
		info, err := entryInfo{kind: Directory}, error(nil)
		unstamped := listedAt != 0 && known.inode != 0
		switch {
		case unstamped:
			info = entryInfo{kind: File, stamp: osfile.Stamp{ID: osfile.ID{Dev: n.stamp.Dev, Ino: known.inode}, CtimeNS: listedAt}}
		case !known.isDir || n.fs == foreign: // a server's listing may be cached, and its types out of date
			info, err = dir.lstat(name)
		}
		missing := err != nil && errors.Is(err, fs.ErrNotExist)
		if name == ignore.GitDir {
			v.repository = !missing
			continue
		}
		if missing || info.kind == Directory && n.omits(name) {
			continue
		}
		v.found = append(v.found, Entry{Name: name, Kind: info.kind, Stamp: info.stamp, Unstamped: unstamped, Unreadable: err != nil})
		if n.watch != 0 && info.kind == File && (err != nil || info.hardLinked || n.mirror.watcher.mounted(dir, name)) {
			v.unwatchable = append(v.unwatchable, name)
		}
	}
	return nil
}

// omits reports whether the subdirectory name belongs to version control or to an index.
func (n *node) omits(name string) bool {
	switch name {
	case ".hg", ".svn", ".bzr", ".jj", ".sl", "_darcs":
		return true
	}
	return n.children[name] == nil && !n.mirror.ws.Contains(filepath.FromSlash(n.pathOf(name)))
}

// readLevel returns level with those of the directory's ignore files read that were examined.
func (v *visitor) readLevel(n *node, dir dirHandle, level ignore.Level) ignore.Level {
	if n.mirror.opt.IncludeIgnored {
		return level
	}
	read := func(name string, rules **ignore.Rules, previous *ignore.Rules) {
		if !v.has(name) {
			return
		}
		*rules = nil
		if i, ok := find(v.found, name); !ok || v.found[i].Kind != File {
			return
		}
		if file, err := dir.open(name, n.pathOf(name)); err == nil {
			*rules = ignore.Read(file, previous)
		} else if n.watch != 0 { // perhaps out of descriptors, the end of which no notification tells
			v.unwatchable = append(v.unwatchable, name)
		}
	}
	rules := n.mirror.opt.Rules
	if !rules.NoGit && (v.repository || n.inherited().InWorkTree()) {
		read(ignore.GitFile, &level.Git, n.level.Git)
	}
	if !rules.NoDot {
		read(ignore.PlainFile, &level.Plain, n.level.Plain)
		read(ignore.RipgrepFile, &level.Ripgrep, n.level.Ripgrep)
	}
	if v.repository && !level.Repository {
		level = rules.ReadRepository(filepath.FromSlash(n.path), level, n.level)
	}
	return level
}

// markUnreadable empties a directory that could not be read. Left unwatched, it is tried again each time.
func (v *visitor) markUnreadable(n *node, cause error) {
	n.mirror.watcher.remove(n)
	n.stale, n.settled, n.level = true, false, ignore.Level{}
	n.unreadable = !vanished(cause)
	v.found, v.unwatchable, v.repository = v.found[:0], v.unwatchable[:0], false
	v.commit(n)
}
