// Package fileset finds the files that a call is about: those below one or more paths, less what
// ignore rules, globs and types leave out, plus what links that are to be followed lead to.
//
// The answer, a Set, is one immutable tree with a Selector for its entries. For a single directory
// without links to follow, that tree is the cached snapshot itself. Otherwise it is a copy of the
// few directories that differ, which shares all the rest. A Set is safe for concurrent use.
package fileset

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A Request says which files are wanted.
type Request struct {
	// Targets are the paths that the caller named, at least one. A file among them is always selected.
	Targets []workspace.Target
	// Implied says that the caller named no path, so that an absolute pattern may lead elsewhere.
	Implied bool

	// Patterns and Excludes are globs, relative to each directory of Targets. A file that matches
	// one of Patterns is selected even if it is ignored, unless ObeyIgnored is set.
	Patterns, Excludes []string
	ObeyIgnored        bool
	// Types and NotTypes are the globs of file types. Unlike Patterns, they select no ignored file.
	Types, NotTypes []string

	IncludeIgnored bool
	// FollowLinks follows the links that stay inside the workspace, each target once.
	FollowLinks bool
	// Archives looks into the archives below a directory. One among Targets always is looked into.
	Archives bool

	// NoStamps allows tree.Options.NoStamps, where nothing above needs a size.
	NoStamps bool

	// Ripgrep holds what only rr-grep asks for. It may be nil.
	Ripgrep *Ripgrep
}

// Check reports a malformed glob, without looking at any file.
func (r *Request) Check() error {
	_, err := newFilter(r, workspace.Target{})
	return err
}

// A Set is the tree in which a Request's files lie.
type Set struct {
	// Root is the one directory that was named, or else the nearest above all that was. Paths in
	// the Set are slash-separated below it, and "" is Root itself.
	Root string
	Dir  *tree.Dir
	// Parts are the named directories, outermost first.
	Parts []*Part
	// Notices tell the caller what was done that it did not ask for.
	Notices []string
	// Problems are the archives that could not be listed in full.
	Problems []Problem

	ws      *workspace.Workspace
	display func() func(string) string // finds the current directory once, when first asked
	parts   map[string]*Part           // by their paths
	named   map[string]bool            // the paths of Targets, and of the directories above them
	links   map[string]string          // where each link that was followed leads
}

// A Part is one named directory of a Set.
type Part struct {
	Root   string // absolute, without links
	Lifted bool   // ignore rules were set aside, as they hid it or all in it

	rel    string
	filter *filter
}

// single reports whether the Set is one directory.
func (s *Set) single() bool { return s.named == nil }

// Unfiltered reports whether every regular file that is not ignored is selected. A caller may then
// account for whole directories, and needs a Selector only for other entries.
func (s *Set) Unfiltered() bool { return s.single() && s.Parts[0].filter.empty() }

// Named reports whether the file at rel was named by the caller.
func (s *Set) Named(rel string) bool { return s.named[rel] }

// Real returns the absolute path without links of the entry at rel, and whether a link leads there.
func (s *Set) Real(rel string) (resolved string, linked bool) {
	for link := rel; len(s.links) > 0 && link != ""; link = parentOf(link) {
		if target, ok := s.links[link]; ok {
			return filepath.Join(target, rel[len(link):]), true
		}
	}
	return filepath.Join(s.Root, rel), false
}

// IsLink reports whether the entry at rel stands for a link that was followed.
func (s *Set) IsLink(rel string) bool { return s.links[rel] != "" }

// Added reports whether a file is in the Set only because it was named, or a link was followed.
func (s *Set) Added(dir, name string) bool {
	if s.single() && len(s.links) == 0 {
		return false
	}
	_, linked := s.Real(join(dir, name))
	return linked || s.named[join(dir, name)]
}

// Display spells the path of the entry at rel for a result. A link keeps its own name.
func (s *Set) Display(rel string) string {
	if rel == "" || rel == "." || os.IsPathSeparator(s.Root[len(s.Root)-1]) {
		return s.display()(filepath.Join(s.Root, rel))
	}
	return s.display()(s.Root + string(filepath.Separator) + filepath.FromSlash(rel)) // which is clean as it is
}

// All yields each entry with the path of its directory and its verdict, in the order of the paths.
// It enters the directories that are Selected.
func (s *Set) All() iter.Seq[Item] {
	return func(yield func(Item) bool) { s.each("", s.Dir, yield) }
}

// An Item is an entry of a Set.
type Item struct {
	*tree.Entry
	Parent  string // the path of its directory
	Verdict Verdict
}

// Path returns the item's path in its Set.
func (it Item) Path() string { return join(it.Parent, it.Name) }

func (s *Set) each(rel string, dir *tree.Dir, yield func(Item) bool) bool {
	selector := s.In(rel)
	for i := range dir.Entries {
		it := Item{Entry: &dir.Entries[i], Parent: rel}
		it.Verdict = selector.Judge(it.Entry)
		if !yield(it) || it.Verdict == Selected && it.Dir != nil && !s.each(it.Path(), it.Dir, yield) {
			return false
		}
	}
	return true
}

func join(dir, name string) string {
	if dir == "" || name == "" {
		return dir + name
	}
	return dir + "/" + name
}

func parentOf(rel string) string {
	dir, _ := path.Split(rel)
	return strings.TrimSuffix(dir, "/")
}
