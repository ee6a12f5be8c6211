package ignore

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rapidread/rapidread/internal/files/gitrepo"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// The names that give a directory its Level.
const (
	GitDir      = gitrepo.DirName
	GitFile     = ".gitignore"
	PlainFile   = ".ignore"
	RipgrepFile = ".rgignore"
)

// maxFileBytes is far more than any list of rules. A larger file hides nothing.
const maxFileBytes = gitrepo.MaxFileBytes

// Options turn sources of rules off. The zero Options apply them all. Options are comparable.
type Options struct {
	NoDot     bool // .ignore and .rgignore
	NoGit     bool // .gitignore, info/exclude and the global excludes
	NoExclude bool // info/exclude
	NoGlobal  bool // the global excludes
	NoParent  bool // the files above the searched directory
	// NoRequireGit applies .gitignore and the global excludes outside a work tree too.
	NoRequireGit bool
	// Strict applies the rules as ripgrep does: also to files that git tracks, and also where they
	// hide the searched directory or all that is in it.
	Strict bool
	// Extra are rules that rank below all others, relative to the searched directory.
	Extra *Rules
}

// Read parses and closes an ignore file, as Parse does. One that cannot be read hides nothing.
func Read(file *osfile.File, previous *Rules) *Rules {
	return Parse(gitrepo.Contents(file, maxFileBytes), previous)
}

// ReadRepository returns level with git's rules and index for the work tree whose top is dir. What
// has not changed since previous keeps its identity.
func (o Options) ReadRepository(dir string, level, previous Level) Level {
	level.Repository = true
	if o.NoGit {
		return level
	}
	repo := gitrepo.At(dir)
	if !o.NoExclude {
		level.Exclude = Parse(repo.Exclude(), previous.Exclude)
	}
	if !o.NoGlobal {
		level.Global = Parse(repo.GlobalExcludes(), previous.Global)
	}
	if !o.Strict {
		level.Tracked = repo.Index(previous.Tracked)
	}
	return level
}

// An Ancestry is the levels of a directory's ancestors, outermost first.
type Ancestry []Level

// ReadAncestry reads the rules above dir, an absolute path without links. The result equals
// previous if nothing has changed.
func (o Options) ReadAncestry(dir string, previous Ancestry) Ancestry {
	dirs := ancestors(dir)
	levels := make(Ancestry, len(dirs))
	copy(levels, previous)
	inWorkTree := o.NoRequireGit
	for i, dir := range dirs {
		old, level := levels[i], Level{}
		if _, err := os.Lstat(filepath.Join(dir, GitDir)); err == nil {
			level, inWorkTree = o.ReadRepository(dir, level, old), true
		}
		if !o.NoParent && !o.NoDot {
			level.Plain, level.Ripgrep = readIn(dir, PlainFile, old.Plain), readIn(dir, RipgrepFile, old.Ripgrep)
		}
		if !o.NoParent && !o.NoGit && inWorkTree {
			level.Git = readIn(dir, GitFile, old.Git)
		}
		if o.NoParent {
			level.Exclude = nil
		}
		levels[i] = level
	}
	return levels
}

// readIn does not follow a link, as git does not.
func readIn(dir, name string, previous *Rules) *Rules {
	path := filepath.Join(dir, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return Parse(gitrepo.ReadFile(path), previous)
}

func ancestors(dir string) []string {
	var dirs []string
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		dirs = append(dirs, parent)
	}
	slices.Reverse(dirs)
	return dirs
}

// Inherited returns the rules that dir inherits from its ancestry, in terms of absolute paths with
// forward slashes, and whether it is in an ignored part of its work tree. Whoever names such a
// directory wants to see inside it, so the rules from above the ignored part are lifted.
func (o Options) Inherited(dir string, ancestry Ancestry) (scope Scope, ignored bool) {
	dirs := append(ancestors(dir), dir)
	scope.inWorkTree = o.NoRequireGit
	for i, level := range ancestry {
		scope, ignored = scope.Enter(filepath.ToSlash(dirs[i]), level), ignored && !level.Repository
		if scope.Matches(filepath.ToSlash(dirs[i+1])) && !o.Strict {
			scope = Scope{inWorkTree: scope.inWorkTree, tracked: scope.tracked, workTreeLen: scope.workTreeLen}
			ignored = true
		}
	}
	scope.lifted, scope.liftedAt = ignored, len(dir)
	scope.extra = scope.extra.with(o.Extra, filepath.ToSlash(dir))
	if o.NoRequireGit && !o.NoGit && !o.NoGlobal && !slices.ContainsFunc(ancestry, func(l Level) bool { return l.Repository }) {
		global := Parse(gitrepo.Repo{}.GlobalExcludes(), nil)
		scope.extra = scope.extra.with(global, filepath.ToSlash(dir))
	}
	return scope, ignored
}
