package fileset

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/glob"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// maxKept is how many trees one Set may add to the cache. More would evict everybody else's.
const maxKept = 8

// A builder makes one Set.
type builder struct {
	ctx   context.Context
	trees *tree.Cache
	req   Request
	set   *Set
	kept  int

	archives Archives
	listed   map[string]tree.Snapshot // the archives among the targets, by their roots
}

func (l *Lister) build(ctx context.Context, ws *workspace.Workspace, req Request) (*Set, error) {
	b := &builder{ctx: ctx, trees: l.trees, req: req, set: &Set{ws: ws, display: sync.OnceValue(ws.Displayer)}}
	b.archives, b.listed = l.Archives, map[string]tree.Snapshot{}
	if b.archives != nil {
		if err := b.listNamedArchives(); err != nil {
			return nil, err
		}
	}
	b.resolveAbsoluteGlobs()
	if err := b.addTargets(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(b.set.Parts, func(p *Part) bool { return p.Lifted }) {
		b.notify("Ignore rules hide this path or all in it, so they were set aside for it.")
	}
	if err := b.followLinks(); err != nil {
		return nil, err
	}
	if !req.Archives || b.archives == nil {
		return b.set, nil
	}
	top, err := b.expandArchives(b.set.Dir, "")
	if err != nil {
		return nil, err
	}
	b.set.Dir = top
	return b.set, nil
}

func (b *builder) notify(format string, args ...any) {
	b.set.Notices = append(b.set.Notices, fmt.Sprintf(format, args...))
}

// options returns how to walk the directory at rel, below the named one that f is for.
func (b *builder) options(f *filter, rel string) tree.Options {
	opt := tree.Options{IncludeIgnored: b.req.IncludeIgnored, Rules: f.Rules}
	opt.Rules.Strict, opt.NoStamps = f.Strict, b.req.NoStamps && f.MaxFileBytes == 0
	if f.narrowsWalk() {
		opt.Filter = walkFilter{f, rel}
	}
	return opt
}

func (b *builder) take(ctx context.Context, root string, opt tree.Options) (tree.Snapshot, error) {
	if snapshot, ok := b.listed[root]; ok {
		return snapshot, nil
	}
	// No later call has the same Filter, so its tree would never be used again.
	if opt.Filter != nil || b.kept == maxKept {
		return b.trees.Borrow(ctx, b.set.ws, root, opt)
	}
	b.kept++
	return b.trees.Snapshot(ctx, b.set.ws, root, opt)
}

// resolveAbsoluteGlobs deals with the absolute globs that do not spell a target as it was named.
// One that reaches a target through a link is respelled. The directory of one that lies elsewhere
// becomes a target too, if the caller named none.
func (b *builder) resolveAbsoluteGlobs() {
	b.req.Patterns = b.resolveAbsolute(b.req.Patterns, true)
	b.req.Excludes = b.resolveAbsolute(b.req.Excludes, false)
}

func (b *builder) resolveAbsolute(globs []string, selecting bool) []string {
	named, elsewhere := b.req.Targets, 0
	for i, pattern := range globs {
		fixed, rest := glob.SplitFixed(filepath.ToSlash(pattern))
		fixed = filepath.FromSlash(fixed)
		// /*.go and /src/*.go may be meant from the searched directory, as in .gitignore.
		if !filepath.IsAbs(fixed) || slices.ContainsFunc(named, func(t workspace.Target) bool {
			return overlap(t.Abs, fixed) || overlap(t.Real, fixed) || workspace.IsDir(filepath.Join(t.Real, fixed))
		}) {
			continue
		}
		dir, err := b.set.ws.Resolve(fixed)
		switch {
		case err == nil && slices.ContainsFunc(named, func(t workspace.Target) bool { return overlap(t.Real, dir.Real) }):
		case !selecting:
			continue
		case err == nil && b.req.Implied:
			b.req.Targets = append(slices.Clip(b.req.Targets), dir)
			elsewhere++
		default:
			b.notify("The glob %s lies outside the searched path; name its directory as the path.", pattern)
			continue
		}
		globs = slices.Clone(globs)
		globs[i] = filepath.ToSlash(dir.Real) + "/" + rest
	}
	if elsewhere > 0 && elsewhere == len(globs) {
		b.req.Targets = b.req.Targets[len(named):]
	}
	return globs
}

func overlap(a, b string) bool {
	a, b = filepath.Clean(a), filepath.Clean(b)
	return workspace.Within(a, b) || workspace.Within(b, a)
}

func (b *builder) addTargets() (err error) {
	s, targets := b.set, b.req.Targets
	if len(targets) == 1 && targets[0].IsDir {
		s.Root = targets[0].Real
		s.Dir, err = b.addPart(targets[0], "")
		return err
	}
	targets = slices.Clone(targets)
	slices.SortStableFunc(targets, func(a, b workspace.Target) int { return strings.Compare(a.Real, b.Real) })
	targets = slices.CompactFunc(targets, func(a, b workspace.Target) bool { return a.Real == b.Real })
	var dirs []string
	for _, t := range targets {
		if t.IsDir {
			dirs = append(dirs, t.Real)
		} else {
			dirs = append(dirs, filepath.Dir(t.Real))
		}
	}
	s.Root = commonDir(dirs)
	if s.Root == "" {
		return fault.New(fault.Argument, "the paths lie on different drives; search each drive in a call of its own")
	}
	s.Dir, s.parts, s.named = &tree.Dir{}, map[string]*Part{}, map[string]bool{}
	for _, t := range targets { // a directory comes before what lies in it
		if err := b.addTarget(t); err != nil {
			return err
		}
	}
	return nil
}

// commonDir returns the deepest directory that is or holds each of dirs, or "" if there is none.
func commonDir(dirs []string) string {
	common := dirs[0]
	for _, dir := range dirs {
		for !workspace.Within(common, dir) {
			if filepath.Dir(common) == common {
				return ""
			}
			common = filepath.Dir(common)
		}
	}
	return common
}

// addTarget puts one of several targets into the Set's tree, in place of what was there.
func (b *builder) addTarget(t workspace.Target) (err error) {
	s := b.set
	rel := filepath.ToSlash(strings.TrimLeft(t.Real[len(s.Root):], string(filepath.Separator)))
	entry := tree.Entry{Kind: tree.Directory}
	if t.IsDir {
		entry.Dir, err = b.addPart(t, rel)
	} else {
		entry, err = b.namedEntry(t.Real)
	}
	switch {
	case err != nil:
		return err
	case rel == "":
		s.Dir = entry.Dir
	default:
		s.Dir = s.insert(s.Dir, "", rel, entry)
	}
	return nil
}

func (b *builder) addPart(t workspace.Target, rel string) (*tree.Dir, error) {
	f, err := newFilter(&b.req, t)
	if err != nil {
		return nil, err
	}
	snapshot, lifted, err := tree.Taker(b.take).Scope(b.ctx, t.Real, b.options(f, ""))
	if err != nil {
		return nil, err
	}
	part := &Part{Root: t.Real, Lifted: lifted, rel: rel, filter: f}
	b.set.Parts = append(b.set.Parts, part)
	if !b.set.single() {
		b.set.parts[rel] = part
	}
	return snapshot.Dir, nil
}

// insert returns a copy of dir, which is at the path at, that has entry at rest below it.
func (s *Set) insert(dir *tree.Dir, at, rest string, entry tree.Entry) *tree.Dir {
	name, rest, deeper := strings.Cut(rest, "/")
	i, found := dir.Find(name)
	if deeper {
		next := &tree.Dir{} // of a directory that is not selected, only what was named counts
		if found && dir.Entries[i].Dir != nil && s.In(at).Judge(&dir.Entries[i]) == Selected {
			next = dir.Entries[i].Dir
		}
		entry = tree.Entry{Kind: tree.Directory, Dir: s.insert(next, join(at, name), rest, entry)}
	}
	entry.Name, s.named[join(at, name)] = name, true
	end := i
	if found {
		end++
	}
	return tree.NewDir(slices.Concat(dir.Entries[:i], []tree.Entry{entry}, dir.Entries[end:]), dir.Unreadable)
}

// namedEntry is fileEntry for a target, which may be a member of an archive.
func (b *builder) namedEntry(path string) (tree.Entry, error) {
	if b.archives == nil {
		return fileEntry(b.set.ws, path)
	}
	return entryOf(b.archives.Open(b.ctx, b.set.ws, path))
}

// fileEntry returns a nameless entry for the regular file at an absolute path.
func fileEntry(ws *workspace.Workspace, path string) (tree.Entry, error) {
	file, _, err := ws.OpenPath(path)
	return entryOf(file, err)
}

func entryOf(file *osfile.File, err error) (tree.Entry, error) {
	if fault.HintOf(err) == fault.OSPermission {
		return tree.Entry{Kind: tree.File, Unreadable: true}, nil
	}
	if err != nil {
		return tree.Entry{}, err
	}
	defer file.Close()
	return tree.Entry{Kind: tree.File, Stamp: file.Stamp()}, nil
}
