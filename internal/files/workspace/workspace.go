// Package workspace decides which paths a caller may read, and opens them so that no spelling,
// link or concurrent rename leads outside.
//
// A Workspace is immutable and safe for concurrent use. It holds no open directory, so a root may
// be deleted and made again. A nil *Workspace is unconfined and anchored at the current directory.
package workspace

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// Config holds the settings from which the roots follow.
type Config struct {
	Roots   []string // from -w; if there are any, Env is not read
	Env     string   // RR_WORKSPACE: one path, a path list or a JSON array
	WorkDir string   // takes the current directory's place; "" or "." if unset
	Hidden  []string // index directories, never served; any named .rr-index is hidden anyway
	Redact  bool     // the caller may not see the secrets in the files
}

// A Workspace is a set of root directories and an anchor for relative paths.
type Workspace struct {
	anchor location
	roots  []location
	bases  []location // what a relative path is tried against, in order
	hidden []string
	redact bool
	read   *Workspace // the result of ForRead
	whole  *Workspace // what this one was narrowed from, or itself
}

// A location is a directory as it was spelled, and with its links resolved.
type location struct{ abs, real string }

// New fails if a named root is not a directory, or is a system directory. Having no root at all is
// not a failure: each later call then says how to set one.
func New(cfg Config) (*Workspace, error) {
	names, err := cfg.rootNames()
	if err != nil {
		return nil, err
	}
	w := &Workspace{redact: cfg.Redact}
	w.whole = w
	for _, name := range names {
		root, err := namedRoot("workspace root", name)
		if err != nil {
			return nil, err
		}
		w.roots = append(w.roots, w.respelled(root))
	}
	anchor, err := cfg.anchor()
	if err != nil {
		return nil, err
	}
	w.anchor = w.respelled(anchor)
	unaskedHome := !cfg.hasWorkDir() && len(names) > 0 && isHome(w.anchor.real)
	if w.anchor.real != "" && !w.inRoots(w.anchor.real) && !Protected(w.anchor.real) && !unaskedHome {
		w.roots = append(w.roots, w.anchor)
	}
	for _, name := range cfg.Hidden {
		if abs, err := filepath.Abs(name); err == nil && name != "" {
			w.hidden = append(w.hidden, w.respelled(location{real: (*Workspace)(nil).trace("", abs, nil).real}).real)
		}
	}
	w.bases = basesOf(w.anchor, w.roots)
	w.read = w.narrowed()
	return w, nil
}

// respelled gives a directory the letter case of the root that holds it, where the volume ignores case.
func (w *Workspace) respelled(dir location) location {
	if dir.real != "" {
		dir.real = w.trace("", dir.real, nil).real
	}
	return dir
}

func (c Config) rootNames() ([]string, error) {
	names := slices.Clone(c.Roots)
	switch env := strings.TrimSpace(c.Env); {
	case len(names) > 0:
	case IsDir(env): // one path, even if it holds a list's punctuation
		names = []string{env}
	case strings.HasPrefix(env, "["):
		if err := json.Unmarshal([]byte(env), &names); err != nil {
			return nil, fault.New(fault.Argument, `RR_WORKSPACE is not a JSON array of paths: %v; write it like ["/var/log","/srv/app"]`, err)
		}
	default:
		for _, name := range filepath.SplitList(env) {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil
}

func (c Config) hasWorkDir() bool { return filepath.Clean(c.WorkDir) != "." }

// anchor is the zero location if the current directory is gone: the roots still work.
func (c Config) anchor() (location, error) {
	if c.hasWorkDir() {
		return namedRoot("work directory", c.WorkDir)
	}
	current, _ := locate(".")
	return current, nil
}

func namedRoot(what, name string) (location, error) {
	root, err := locate(expandHome(name))
	if err != nil {
		return location{}, fault.New(fault.HintOf(fault.FromOS(name, err)), "cannot use %s as the %s: %v; name a directory that exists", name, what, err)
	}
	if !IsDir(root.real) {
		return location{}, fault.New(fault.Argument, "the %s %s is not a directory; name the directory that holds it", what, name)
	}
	if Protected(root.real) {
		return location{}, fault.New(fault.Argument, "the %s %s is a system directory; name a directory below it, such as /var/log", what, name)
	}
	return root, nil
}

// IsDir reports whether path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func locate(name string) (location, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return location{}, err
	}
	end := (*Workspace)(nil).trace("", abs, nil)
	if end.err != nil {
		return location{}, end.err
	}
	return location{abs, end.real}, nil
}

func basesOf(anchor location, roots []location) []location {
	var bases []location
	for _, base := range append([]location{anchor}, roots...) {
		if base.real != "" && !slices.ContainsFunc(bases, func(p location) bool { return p.real == base.real }) {
			bases = append(bases, base)
		}
	}
	return bases
}

func (w *Workspace) narrowed() *Workspace {
	n := &Workspace{anchor: w.anchor, hidden: w.hidden, whole: w}
	if w.inRoots(w.anchor.real) {
		n.roots = []location{w.anchor}
	} else if len(w.roots) > 0 {
		n.roots = w.roots[:1]
	}
	n.bases, n.read = basesOf(n.anchor, n.roots), n
	return n
}

// ForRead returns the narrower workspace of the read tool: the anchor alone, or the first root
// where the anchor is outside the roots.
func (w *Workspace) ForRead() *Workspace {
	if w == nil {
		return nil
	}
	return w.read
}

// Redacts reports whether the files' secrets must be masked when they are read for the caller.
func (w *Workspace) Redacts() bool { return w != nil && w.whole.redact }

// Whole undoes ForRead.
func (w *Workspace) Whole() *Workspace {
	if w == nil {
		return nil
	}
	return w.whole
}

// Contains reports whether a path without links may be served.
func (w *Workspace) Contains(resolved string) bool {
	return w.inRoots(resolved) && !w.hides(resolved)
}

func (w *Workspace) inRoots(resolved string) bool {
	return w == nil || slices.ContainsFunc(w.roots, func(root location) bool { return Within(root.real, resolved) })
}

func (w *Workspace) hides(resolved string) bool {
	for name := range strings.SplitSeq(resolved, separator) {
		if len(name) == len(IndexDirName) && strings.EqualFold(name, IndexDirName) {
			return true
		}
	}
	return w != nil && slices.ContainsFunc(w.hidden, func(dir string) bool { return Within(dir, resolved) })
}

// Display spells a path for a result: relative to the anchor if below it, else absolute. Names
// that are not UTF-8 are spelled as Escape does.
func (w *Workspace) Display(resolved string) string { return w.Displayer()(resolved) }

// Displayer returns Display for many paths. The nil Workspace then finds the current directory once.
func (w *Workspace) Displayer() func(resolved string) string {
	var anchor location
	if w != nil {
		anchor = w.anchor
	} else {
		anchor, _ = locate(".") // without one, paths are absolute
	}
	return func(resolved string) string { return w.display(anchor, resolved) }
}

func (w *Workspace) display(anchor location, resolved string) string {
	rel, ok := below(anchor.real, resolved)
	switch {
	case !ok:
		return w.Escape("", resolved)
	case rel == "":
		return "."
	case expandHome(rel) != rel:
		rel = "." + separator + rel
	}
	return w.Escape(anchor.real, rel)
}

// refusal depends only on the caller's spelling, never on what lies outside.
func (w *Workspace) refusal(path string) error {
	const remedy = "start the server with -w DIR or set RR_WORKSPACE"
	if w == nil {
		return fault.New(fault.OutsideWorkspace, "permission denied: %s is in an index directory; name the indexed file instead", path)
	}
	lead := "path outside workspace"
	if w.whole != w {
		lead = "path outside workdir"
	}
	if len(w.roots) == 0 {
		return fault.New(fault.OutsideWorkspace, "%s: no root is set, as the server was not started in a project directory; %s", lead, remedy)
	}
	roots := make([]string, len(w.roots))
	for i, root := range w.roots {
		roots[i] = root.abs
	}
	if w.whole != w {
		return fault.New(fault.OutsideWorkspace, "%s: %s; name a path below %s (index directories aside), or change --work-dir", lead, path, roots[0])
	}
	return fault.New(fault.OutsideWorkspace, "%s: %s; name a path below %s (index directories aside), or %s", lead, path, strings.Join(roots, " or "), remedy)
}
