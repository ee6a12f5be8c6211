package engine

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/rotation"
	"github.com/rapidread/rapidread/internal/files/tree"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// walkGrace is the least time that listing a tree is given, since a page that has not got past
// that has nothing to show. The next call goes on with the listing.
const walkGrace = 5 * time.Second

// A grove is the tree of a run.
type grove struct {
	*run
	root        string
	top         *tree.Dir    // nil until it has been listed
	set         *segment.Set // nil without an index
	timesNeeded bool

	mu      sync.Mutex
	openers []*tree.Opener // the idle ones
}

func (g *grove) close() {
	for _, o := range g.openers {
		o.Close()
	}
}

// borrowOpener returns an opener for one goroutine.
func (g *grove) borrowOpener() (*tree.Opener, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if n := len(g.openers) - 1; n >= 0 {
		o := g.openers[n]
		g.openers = g.openers[:n]
		return o, nil
	}
	return tree.NewOpener(g.Workspace, g.root)
}

func (g *grove) returnOpener(o *tree.Opener) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.openers = append(g.openers, o)
}

func (g *grove) display(rel string) string { return g.Workspace.Display(filepath.Join(g.root, rel)) }

func (g *grove) skip(reason Reason, dir, name string) {
	g.ledger.skip(reason, func() string { return g.display(path.Join(dir, name)) })
}

// open reads a short file at once. cover, if set, is for the version that e describes.
func (g *grove) open(o *tree.Opener, dir string, e *tree.Entry, cover *segment.Cover) (*file, error) {
	f, opt := &file{run: g.run}, g.sourceOptions()
	stored, err := o.Open(dir, e.Name)
	if err == nil && stored.Stamp().ID != e.Stamp.ID || fault.HintOf(err) == fault.Missing {
		if stored, err = g.pursue(filepath.Join(g.root, dir, e.Name), e.Stamp, stored); err == nil {
			f.path = g.Workspace.Display(stored.Path())
		}
	}
	if err != nil {
		return nil, err
	}
	if stored.Stamp() == e.Stamp {
		f.cover = cover
	}
	if f.cover == nil && stored.Stamp().Size <= 2*int64(tuning.ChunkBytes) {
		f.buffer = chunk.NewBuffer()
		opt.Buffer = f.buffer.Bytes
	}
	if f.text, err = source.New(stored, opt); err != nil {
		return nil, err
	}
	return f, nil
}

// pursue opens a listed file that has since left its name, perhaps to successor, which it takes over.
func (g *grove) pursue(name string, listed osfile.Stamp, successor *osfile.File) (*osfile.File, error) {
	set, err := rotation.List(g.Workspace, name)
	if successor != nil {
		// With no rotated files about, it was just saved anew.
		if err == nil && len(slices.Collect(set.Candidates(listed.ID, listed.MtimeNS))) == 1 {
			return successor, nil
		}
		_ = successor.Close() // only read
	}
	if err == nil {
		if moved, ok := set.WithID(listed.ID); ok {
			return set.Open(moved)
		}
	}
	return nil, osfile.Changed(name, listed, osfile.Stamp{}, "it was removed or replaced during the search, so search again")
}

// openRel is open for a file that is not at hand as a candidate.
func (g *grove) openRel(rel string, e *tree.Entry, cover *segment.Cover) (*file, error) {
	o, err := g.borrowOpener()
	if err != nil {
		return nil, err
	}
	defer g.returnOpener(o)
	dir, _ := path.Split(rel)
	f, err := g.open(o, dir[:max(len(dir)-1, 0)], e, cover)
	if err == nil {
		f.rel = rel
	}
	return f, err
}

func (r *run) searchTree() error {
	g := &grove{run: r, root: r.target.Real, timesNeeded: r.needsTimes()}
	r.grove = g
	ws, trees := r.Workspace, r.trees // for a build, which outlives the run
	take := tree.Taker(func(ctx context.Context, root string, opt tree.Options) (tree.Snapshot, error) {
		return trees.Snapshot(ctx, ws, root, opt)
	})
	snapshot, lifted, err := g.list(take)
	if err != nil || r.timedOut {
		return err
	}
	g.top = snapshot.Dir
	s := g.selectFrom(snapshot, lifted)
	// Files that only this search includes would look unindexed after every build.
	if r.index != nil && r.Encoding == "" && (g.set == nil || !r.IncludeIgnored) {
		defer r.index.TouchedTree(ws.Whole(), take, g.root, lifted, s.unindexed)
	}
	if r.Reverse {
		slices.Reverse(s.candidates)
	}
	next, err := g.resume()
	if err == nil && next != stop {
		err = s.screen(s.following())
	}
	return r.interrupted(err)
}

func (g *grove) list(take tree.Taker) (snapshot tree.Snapshot, lifted bool, err error) {
	ctx := g.ctx
	if g.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(g.Timeout, walkGrace))
		defer cancel()
	}
	snapshot, lifted, err = take.Scope(ctx, g.root, tree.Options{IncludeIgnored: g.IncludeIgnored})
	if errors.Is(err, context.DeadlineExceeded) && g.ctx.Err() == nil {
		g.hasMore, g.timedOut, err = true, true, nil
		g.notify("The directory is still being listed.")
	}
	return snapshot, lifted, err
}

func (g *grove) selectFrom(snapshot tree.Snapshot, lifted bool) *selection {
	if g.index != nil && g.Encoding == "" {
		g.set = g.index.SetAbove(g.root)
	}
	s := &selection{grove: g, sieve: g.set.Sieve(g.filter)}
	if snapshot.Dir.Unreadable {
		g.skip(skipUnreadable, "", "")
	}
	s.visit(snapshot.Dir, new(trail))
	if lifted {
		g.notify("Ignore rules hide this path or all in it, so they were set aside for it.")
	}
	if g.report.Stats.FilesSelected == 0 && g.report.Unselected > 0 {
		g.notify("No file was searched, since the globs select none.")
	}
	return s
}

// searchMember takes over f. Only the end of the time, or of the call, fails it.
func (g *grove) searchMember(f *file, from position) (next step, err error) {
	defer f.close()
	if _, inMemory := f.text.Bytes(); f.cover == nil && !inMemory && g.index != nil {
		f.cover = g.index.Cover(g.ctx, f.text)
	}
	if f.text.Binary() {
		g.skip(skipBinary, "", f.rel)
	} else if err = f.readTimes(); err == nil {
		next, err = f.search(from)
	}
	if err != nil {
		next, err = goOn, g.leaveOut(f.rel, err)
	}
	if err == nil && next != stop {
		g.at = position{stage: after, rel: f.rel}
	}
	return next, err
}

// leaveOut accounts for a file's own failure, and returns any other.
func (g *grove) leaveOut(rel string, cause error) error {
	switch {
	case errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded):
		return cause
	case fault.HintOf(cause) == fault.Time:
		g.skip(skipNoTimestamps, "", rel)
	case fault.HintOf(cause) == fault.OSPermission:
		g.skip(skipUnreadable, "", rel)
	default:
		g.failed(rel, cause)
	}
	return nil
}
