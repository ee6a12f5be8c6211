package fileset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/files/glob"
	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A Verdict says whether an entry is wanted, and if it is not, why.
type Verdict uint8

// The verdicts.
const (
	Selected   Verdict = iota // a file to read, or a directory to enter
	Unselected                // left out by a glob, a type or another filter of the caller's
	Ignored
	Unreadable
	Outside // a link that leads out of the workspace
	Special // any other link that is not followed, or a pipe, socket or device
)

// A Selector judges the entries of one directory.
type Selector struct {
	set    *Set
	dir    string  // in the Set
	filter *filter // nil above the named directories
	below  string  // dir, relative to the named directory that holds it
}

// In returns the Selector for the directory at dir.
func (s *Set) In(dir string) Selector {
	if s.single() {
		return Selector{set: s, dir: dir, filter: s.Parts[0].filter, below: dir}
	}
	if part := s.PartOf(dir); part != nil {
		return Selector{set: s, dir: dir, filter: part.filter, below: part.below(dir)}
	}
	return Selector{set: s, dir: dir}
}

// PartOf returns the nearest named directory that is, or holds, the entry at rel. It may be nil.
func (s *Set) PartOf(rel string) *Part {
	if s.single() {
		return s.Parts[0]
	}
	for rel != "" && s.parts[rel] == nil {
		rel = parentOf(rel)
	}
	return s.parts[rel]
}

// Depth returns how far below its named directory the entry at rel lies: 1 for a direct child, and
// 0 for that directory itself or one above it.
func (s *Set) Depth(rel string) int {
	part := s.PartOf(rel)
	if part == nil || part.rel == rel {
		return 0
	}
	return 1 + strings.Count(part.below(rel), "/")
}

func (p *Part) below(rel string) string { return strings.TrimPrefix(rel[len(p.rel):], "/") }

// Judge returns the verdict on an entry of the Selector's directory.
func (s Selector) Judge(e *tree.Entry) Verdict {
	if s.set.single() || !s.set.named[join(s.dir, e.Name)] {
		if verdict := s.filter.judge(s.below, e); verdict != Selected {
			return verdict
		}
	}
	switch {
	case e.Unreadable || e.Dir != nil && e.Dir.Unreadable:
		return Unreadable
	case e.Kind == tree.File || e.Dir != nil:
		return Selected
	case e.Kind == tree.Symlink && e.Target != "" && !s.set.ws.Contains(e.Target):
		return Outside
	}
	return Special
}

// A filter is a Request's conditions, compiled for one named directory.
type filter struct {
	patterns, excludes *glob.Set
	types, notTypes    *glob.Set
	obeyIgnored        bool

	// The rest is from Request.Ripgrep.
	Ripgrep
	overrides *overrides // nil without Ripgrep.Globs
}

func newFilter(req *Request, dir workspace.Target) (*filter, error) {
	f := &filter{obeyIgnored: req.ObeyIgnored}
	if req.Ripgrep != nil {
		f.Ripgrep = *req.Ripgrep
	}
	compileTypes := func(globs []string) (*glob.Set, error) { return glob.Compile(globs) }
	if f.Strict {
		compileTypes = glob.CompileExact
	}
	var errs [5]error
	roots := slices.Compact([]string{dir.Abs, dir.Real})
	f.patterns, errs[0] = glob.Compile(req.Patterns, roots...)
	f.excludes, errs[1] = glob.Compile(req.Excludes, roots...)
	f.types, errs[2] = compileTypes(req.Types)
	f.notTypes, errs[3] = compileTypes(req.NotTypes)
	f.overrides, errs[4] = compileOverrides(f.Globs, f.GlobPrefix)
	return f, cmp.Or(errs[:]...)
}

func (f *filter) empty() bool {
	return f.patterns == nil && f.excludes == nil && f.types == nil && f.notTypes == nil && !f.narrowsWalk() && f.MaxFileBytes == 0
}

func (f *filter) dependsOnPath() bool {
	return f.patterns.DependsOnPath() || f.excludes != nil || f.narrowsWalk()
}

// judge returns Selected, Unselected or Ignored for an entry of dir.
func (f *filter) judge(dir string, e *tree.Entry) Verdict {
	isDir := e.Kind == tree.Directory
	if f.tooDeep(dir, isDir) || f.MaxFileBytes > 0 && e.Stamp.Size > f.MaxFileBytes {
		return Unselected
	}
	switch f.overrides.decide(dir, e.Name, isDir) {
	case ignore.Ignored:
		return Unselected
	case ignore.Reincluded:
		return Selected
	}
	switch {
	case f.excludes.Match(dir, e.Name), !isDir && !f.admitsFile(dir, e.Name):
		return Unselected
	case e.Ignored && (isDir || f.patterns == nil || f.obeyIgnored):
		return Ignored
	// As in ripgrep, a hidden name is wanted after all if a type or a rule with ! asks for it.
	case f.SkipHidden && e.Name[0] == '.' && !e.Reincluded && (isDir || f.types == nil):
		return Unselected
	}
	return Selected
}

func (f *filter) admitsFile(dir, name string) bool {
	return (f.types == nil || f.types.Match("", name)) && !f.notTypes.Match("", name) && (f.patterns == nil || f.patterns.Match(dir, name) || f.inMatchingArchive(dir))
}
