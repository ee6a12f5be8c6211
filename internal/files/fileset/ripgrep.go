package fileset

import (
	"strings"

	"github.com/rapidread/rapidread/internal/files/glob"
	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/tree"
)

// Ripgrep holds the ways in which ripgrep's flags choose files.
type Ripgrep struct {
	// Globs are those of --glob, then those of --iglob. The last one that matches decides, and
	// outranks ignore rules, types and SkipHidden.
	Globs []Glob
	// GlobPrefix is the searched directory's slash-separated path from the current directory, to
	// which ripgrep's globs are relative; "" for the current directory itself.
	GlobPrefix string

	SkipHidden   bool  // leave out names that start with a dot
	MaxDepth     int   // if set, 1 is the searched directory's own files
	MaxFileBytes int64 // if set, larger files are left out

	// NoSizes says that the caller shows no sizes, times or statistics, so Request.NoStamps may be set.
	NoSizes bool

	// Rules turns sources of ignore rules off. Its own Strict is taken from the one below.
	Rules ignore.Options
	// EveryLink makes FollowLinks follow a link even if its target is searched under another name.
	EveryLink bool
	// Strict does without what ripgrep lacks. Rules hide tracked files and are never lifted, types
	// mind case, and no link is followed unasked.
	Strict bool
}

// A Glob is written as a line of .gitignore is, and may hold {a,b}. It selects what it matches or,
// after a !, leaves it out.
type Glob struct {
	Pattern    string
	IgnoreCase bool
}

// narrowsWalk reports whether the walk may stay out of some directories, or must enter ignored ones.
func (r *Ripgrep) narrowsWalk() bool { return len(r.Globs) > 0 || r.SkipHidden || r.MaxDepth > 0 }

// tooDeep also leaves out a directory whose files would all be too deep.
func (r *Ripgrep) tooDeep(dir string, isDir bool) bool {
	if r.MaxDepth == 0 {
		return false
	}
	depth := 1
	if dir != "" {
		depth += 1 + strings.Count(dir, "/")
	}
	return depth > r.MaxDepth || isDir && depth == r.MaxDepth
}

// overrides are compiled Globs.
type overrides struct {
	groups    []overrideGroup
	prefix    string
	selecting bool // some glob has no !, so a file that matches none is left out
}

// An overrideGroup is a run of Globs that treat case alike, as rules that ignore what they select.
type overrideGroup struct {
	rules      *ignore.Rules
	ignoreCase bool
}

func compileOverrides(globs []Glob, prefix string) (*overrides, error) {
	if len(globs) == 0 {
		return nil, nil
	}
	o := &overrides{prefix: prefix}
	var lines []string
	for i, g := range globs {
		expansions, err := glob.Expand(g.Pattern)
		if err != nil {
			return nil, err
		}
		lines = append(lines, expansions...)
		o.selecting = o.selecting || g.Pattern != "" && g.Pattern[0] != '!'
		if i+1 < len(globs) && globs[i+1].IgnoreCase == g.IgnoreCase {
			continue
		}
		text := strings.Join(lines, "\n")
		if g.IgnoreCase {
			text = strings.ToLower(text)
		}
		o.groups, lines = append(o.groups, overrideGroup{ignore.Parse([]byte(text), nil), g.IgnoreCase}), nil
	}
	return o, nil
}

// decide returns Reincluded for what the globs select, and Ignored for what they leave out.
func (o *overrides) decide(dir, name string, isDir bool) ignore.Verdict {
	if o == nil {
		return ignore.Unmatched
	}
	dir = join(o.prefix, dir)
	for i := len(o.groups) - 1; i >= 0; i-- {
		dir, name := dir, name
		if o.groups[i].ignoreCase {
			dir, name = strings.ToLower(dir), strings.ToLower(name)
		}
		switch o.groups[i].rules.Decide(dir, name, isDir) {
		case ignore.Ignored:
			return ignore.Reincluded
		case ignore.Reincluded:
			return ignore.Ignored
		}
	}
	if o.selecting && !isDir {
		return ignore.Ignored
	}
	return ignore.Unmatched
}

// A walkFilter applies a filter to the directories of a walk that starts at rel.
type walkFilter struct {
	filter *filter
	rel    string
}

func (w walkFilter) Enters(dir string, e *tree.Entry) bool {
	return w.filter.judge(join(w.rel, dir), e) == Selected
}
