package engine

import (
	"context"
	"errors"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

// A sink is what a search is for.
type sink interface {
	// gather scans a piece that has been read. It runs on any core.
	gather(ctx context.Context, f *file, p *piece)
	// take gets a file's pieces in the search's order, one at a time.
	take(f *file, p *piece) (step, error)
	// leave follows the last piece that a file yields.
	leave(f *file) (step, error)
}

// A step is what the search does next.
type step int

const (
	goOn step = iota
	nextFile
	stop
)

// A run is one call of an Engine.
type run struct {
	*Engine
	query
	ledger

	// ctx is the caller's. Scans use scanning, which also ends at the timeout.
	ctx, scanning context.Context
	endScanning   context.CancelFunc
	timer         *time.Timer
	advanced      bool
	began         time.Time

	sink      sink
	timeLines bool   // the sink wants the time of each line
	spelling  string // of the path, in the first call of the search
	target    workspace.Target
	only      *file  // what is searched, unless that is a tree
	grove     *grove // otherwise

	// state is where the search starts, and then where its next page does.
	state
	hasMore, timedOut bool
}

func (e *Engine) begin(ctx context.Context, req Request) (*run, error) {
	r := &run{Engine: e, ctx: ctx, began: time.Now()}
	r.Request, r.now, r.spelling = req, r.began, req.Path
	if req.Cursor != "" {
		if err := r.readCursor(); err != nil {
			return nil, err
		}
	}
	if err := r.compile(); err != nil {
		return nil, err
	}
	r.timeLines = r.needsTimes()
	r.scanning, r.endScanning = context.WithCancel(ctx)
	return r, nil
}

func (r *run) close() {
	if r.timer != nil {
		r.timer.Stop()
	}
	r.endScanning()
	if r.only != nil {
		r.only.close()
	}
	if r.grove != nil {
		r.grove.close()
	}
}

// advance records progress. Only then does the timeout take effect, so that every call advances.
func (r *run) advance() {
	if r.advanced || r.Timeout == 0 {
		return
	}
	r.advanced = true
	if left := r.Timeout - time.Since(r.began); left > 0 {
		r.timer = time.AfterFunc(left, r.endScanning)
	} else {
		r.endScanning()
	}
}

// interrupted takes the error of a scan, and keeps it unless it is just the timeout.
func (r *run) interrupted(err error) error {
	if !errors.Is(err, context.Canceled) || r.ctx.Err() != nil {
		return err
	}
	r.hasMore, r.timedOut = true, true
	return nil
}

// into runs the search.
func (r *run) into(s sink) error {
	r.sink = s
	if err := r.ctx.Err(); err != nil {
		return err
	}
	t, err := r.openTarget()
	if err != nil {
		return err
	}
	if t == nil {
		return r.searchTree()
	}
	return r.searchOnly(t)
}

func (r *run) sourceOptions() source.Options {
	opt := source.Options{Encoding: r.Encoding, Context: r.ctx}
	if r.index != nil {
		opt.Copies = r.index
	}
	return opt
}

// openTarget returns no text for a directory.
func (r *run) openTarget() (*source.Text, error) {
	if r.Cursor != "" && !r.inTree {
		return r.reopenOnly()
	}
	f, target, err := r.Workspace.OpenPath(r.Path)
	r.target = target
	if err == nil && r.inTree {
		err = errors.Join(f.Close(), fault.New(fault.CursorDecode, "%s is no longer a directory; search again without the cursor", r.Path))
	}
	switch {
	case err == nil:
		return source.New(f, r.sourceOptions())
	case fault.HintOf(err) != fault.NotFile || r.FromLine > 0:
		return nil, err
	}
	if target, failure := r.Workspace.Resolve(r.Path); failure == nil && target.IsDir {
		r.target, r.inTree = target, true
		return nil, nil
	}
	return nil, err
}
