// Package tree takes snapshots of directory trees, and keeps them up to date cheaply.
//
// A snapshot is immutable, so it may be used from any goroutine for any length of time. It is made
// from a mirror, which has one mutable node for each directory. Bringing a mirror up to date takes three
// steps, and a first walk, a sweep and a notified edit differ only in how much the first marks:
//
//  1. Mark what may have changed: single names, or a node as stale with all below it.
//  2. Visit the marked nodes, top down and in parallel. A mark is cleared only by a completed
//     visit, so a cancelled walk keeps its progress and the next one finishes it.
//  3. Publish, bottom up, a new Dir for each node that differs, and for its ancestors.
package tree

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A Kind is the type of a directory entry.
type Kind uint8

// Special covers pipes, sockets and devices.
const (
	File Kind = iota
	Directory
	Symlink
	Special
)

// An Entry is one name in a directory. Version-control and index directories have none.
type Entry struct {
	Name  string
	Stamp osfile.Stamp // of a File, even an ignored one
	Dir   *Dir         // of a Directory, unless it is ignored or pruned
	// Target is where a Symlink leads, or "" if it is broken or loops. One that leads out of the
	// workspace has a Target whether or not that exists.
	Target string
	Kind   Kind
	// Ignored is set if an ignore file hides the entry.
	Ignored bool
	// Reincluded is set if a rule that starts with ! matches it.
	Reincluded bool
	// Pruned marks a Directory that Options.Filter kept the walk out of.
	Pruned bool
	// Unverified marks a File that may have been written through a memory mapping, which can leave
	// its Stamp as it was. An index cannot answer for it.
	Unverified bool
	// Unstamped marks a File that was not examined; see Options.NoStamps. Its Stamp has only its ID
	// and, as its CtimeNS, the time of the listing.
	Unstamped bool
	// Unreadable marks a Directory that could not be listed or is its own ancestor, and, as a File,
	// a name that could not be examined.
	Unreadable bool
}

// A Dir is one version of a directory. A Cache returns the same *Dir for as long as nothing in or
// below it changes.
type Dir struct {
	Entries    []Entry // sorted by name, bytewise
	Unreadable bool
	// These say whether there is such an entry here or below, to save looking for one.
	HasLinks, HasUnverified bool

	Memo  atomic.Value // free for the index's use
	names atomic.Pointer[Names]
}

// NewDir returns a directory of entries, which are sorted by name.
func NewDir(entries []Entry, unreadable bool) *Dir {
	d := &Dir{Entries: entries, Unreadable: unreadable}
	for i := range entries {
		e := &entries[i]
		d.HasLinks = d.HasLinks || e.Kind == Symlink || e.Dir != nil && e.Dir.HasLinks
		d.HasUnverified = d.HasUnverified || e.Unverified || e.Dir != nil && e.Dir.HasUnverified
	}
	return d
}

// Find returns the position of name in d.Entries, or where it would be inserted.
func (d *Dir) Find(name string) (i int, found bool) { return find(d.Entries, name) }

// Options say what a snapshot holds.
type Options struct {
	IncludeIgnored bool // read no ignore files
	Rules          ignore.Options
	// NoStamps saves examining each file, where the listing tells its kind and identity. It is for a
	// caller that has no index and will open the files anyway, or wants only their names.
	NoStamps bool
	// Filter, if set, has the last word on which directories are entered. It must be comparable.
	Filter DirFilter

	lifted bool // with IncludeIgnored: hidden files stay ignored
}

// A DirFilter keeps a walk out of directories, or takes it into ignored ones. It is called concurrently.
type DirFilter interface {
	// Enters decides on e, an entry of dir, which is slash-separated below the root.
	Enters(dir string, e *Entry) bool
}

// A Snapshot is a directory and all that is below it.
type Snapshot struct {
	Root string
	Dir  *Dir
	// rootIgnored is set if rules above Root hide it. It was then walked without them.
	rootIgnored bool
}

// Walk takes one snapshot of root, a path without links.
func Walk(ctx context.Context, ws *workspace.Workspace, root string, opt Options) (Snapshot, error) {
	if err := checkInside(ws, root); err != nil {
		return Snapshot{}, err
	}
	m := newMirror(ws.Whole(), root, opt, nil)
	defer func() { m.resize(-m.size.Load()) }()
	return m.snapshot(ctx, "")
}

// checkInside refuses a root outside the caller's workspace, which may be a narrowed one. Mirrors
// work within the whole workspace, so that all tools share them.
func checkInside(ws *workspace.Workspace, root string) error {
	if ws.Contains(root) {
		return nil
	}
	_, refusal := ws.OpenDir(root)
	return refusal
}

func find(entries []Entry, name string) (int, bool) {
	return slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
}
