package ignore

import (
	"path"
	"strings"

	"github.com/rapidread/rapidread/internal/files/gitrepo"
)

// A Level is what one directory adds to the rules. Levels are comparable.
type Level struct {
	Git     *Rules // from .gitignore
	Plain   *Rules // from .ignore
	Ripgrep *Rules // from .rgignore

	// Repository is set if the directory is the top of a git work tree, and only then is the rest.
	Repository bool
	Exclude    *Rules // from info/exclude
	Global     *Rules // from core.excludesFile
	Tracked    *gitrepo.Index
}

// A Scope is the rules in force in a directory. The zero Scope has none, and is outside any work
// tree. Directories are given as slash-separated paths from any one common ancestor.
type Scope struct {
	ripgrep, plain, git, extra *layer
	inWorkTree                 bool

	tracked     *gitrepo.Index // nil if tracking makes no difference
	workTreeLen int            // the length of the work tree's path
	// onlyTracked is set in and below a directory that git's rules hide, but that holds tracked files.
	onlyTracked bool
	// lifted is set where rules that hid everything were set aside. Hidden files stay ignored there.
	lifted   bool
	liftedAt int // the length of the searched directory's path; it may be hidden itself
}

// Lifted returns the scope of a directory that is searched although all its files are ignored. It
// ignores only hidden names, because those are where secrets are kept, such as .env and .ssh.
func Lifted() Scope { return Scope{lifted: true} }

// StaysIgnored reports whether name is ignored even where the rules are lifted.
func StaysIgnored(name string) bool { return name[0] == '.' && !Placeholder(name) }

// Placeholder reports whether name is that of a file which holds rules, or keeps a directory in git.
func Placeholder(name string) bool {
	return name == GitFile || name == PlainFile || name == RipgrepFile || name == ".gitkeep" || name == ".keep"
}

// A layer is one file's rules, above those that it outranks.
type layer struct {
	rules  *Rules
	dirLen int
	next   *layer
}

func (l *layer) with(rules *Rules, dir string) *layer {
	if rules == nil {
		return l
	}
	return &layer{rules, len(dir), l}
}

func (l *layer) decide(dir, name string, isDir bool) Verdict {
	for ; l != nil; l = l.next {
		if verdict := l.rules.Decide(strings.TrimPrefix(dir[l.dirLen:], "/"), name, isDir); verdict != Unmatched {
			return verdict
		}
	}
	return Unmatched
}

// Enter returns the scope in dir, given that s is the scope in its parent.
func (s Scope) Enter(dir string, level Level) Scope {
	if level.Repository { // an outer repository has no say in an inner one
		s.git = (*layer)(nil).with(level.Global, dir).with(level.Exclude, dir)
		s.tracked, s.workTreeLen = level.Tracked, len(dir)
		s.inWorkTree, s.onlyTracked, s.lifted = true, false, false
	} else if s.tracked != nil && len(dir) > s.liftedAt {
		s.onlyTracked = s.Matches(dir)
	}
	if s.inWorkTree {
		s.git = s.git.with(level.Git, dir)
	}
	s.plain, s.ripgrep = s.plain.with(level.Plain, dir), s.ripgrep.with(level.Ripgrep, dir)
	return s
}

// Matches reports whether the rules of s, the scope in dir's parent, match dir, tracked or not.
func (s Scope) Matches(dir string) bool {
	parent, name := path.Split(dir)
	if len(parent) > 1 {
		parent = parent[:len(parent)-1]
	}
	s.tracked = nil
	return s.Ignored(parent, name, true)
}

// InWorkTree reports whether a .gitignore counts here.
func (s Scope) InWorkTree() bool { return s.inWorkTree }

// Ignored reports whether the rules hide name in dir, the scope's directory.
func (s Scope) Ignored(dir, name string, isDir bool) bool {
	return s.Decide(dir, name, isDir) == Ignored
}

// Decide returns the verdict on name in dir, the scope's directory.
func (s Scope) Decide(dir, name string, isDir bool) Verdict {
	if verdict := s.ripgrep.decide(dir, name, isDir); verdict != Unmatched {
		return verdict
	}
	if verdict := s.plain.decide(dir, name, isDir); verdict != Unmatched {
		return verdict
	}
	verdict := Ignored
	if !s.onlyTracked && (!s.lifted || !StaysIgnored(name)) {
		verdict = s.git.decide(dir, name, isDir)
	}
	switch {
	case verdict == Unmatched:
		return s.extra.decide(dir, name, isDir)
	case verdict == Ignored && s.tracked != nil && s.tracked.Holds(strings.TrimPrefix(dir[s.workTreeLen:]+"/"+name, "/"), isDir):
		return Unmatched
	}
	return verdict
}
