package ignore

import "strings"

// A Level is what one directory adds to the rules. Levels are comparable.
type Level struct {
	Repository bool // the directory is the top of a git work tree
	Exclude    *Rules
	Git        *Rules // from .gitignore
	Plain      *Rules // from .ignore
}

// A Scope is the rules in force in a directory. The zero Scope has none, and is outside any work
// tree. Directories are given as slash-separated paths from any one common ancestor.
type Scope struct {
	plain, git *layer
	inWorkTree bool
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

// Enter returns the scope in dir, given that s is the scope in its parent.
func (s Scope) Enter(dir string, level Level) Scope {
	if level.Repository { // an outer repository has no say in an inner one
		s.git, s.inWorkTree = (*layer)(nil).with(level.Exclude, dir), true
	}
	if s.inWorkTree {
		s.git = s.git.with(level.Git, dir)
	}
	s.plain = s.plain.with(level.Plain, dir)
	return s
}

// InWorkTree reports whether a .gitignore counts here.
func (s Scope) InWorkTree() bool { return s.inWorkTree }

// Ignored reports whether the rules hide name in dir, the scope's directory. That dir itself may
// be hidden is not considered.
func (s Scope) Ignored(dir, name string, isDir bool) bool {
	for _, l := range [...]*layer{s.plain, s.git} {
		for ; l != nil; l = l.next {
			if ignored, decided := l.rules.decide(strings.TrimPrefix(dir[l.dirLen:], "/"), name, isDir); decided {
				return ignored
			}
		}
	}
	return false
}
