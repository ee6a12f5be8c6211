// Package engine answers searches from local files, as they are now.
//
// Each call takes the same path: its cursor is read (cursor.go), its request is compiled, a
// pipeline.Scope is opened on its path, and one collector of package collect is run over that.
// Package api has the requests and results.
package engine

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/store"
)

// Options configure an Engine.
type Options struct {
	// Index makes searches faster. It may be nil.
	Index *store.Store
	// Pager, if set, shares what it knows of line offsets.
	Pager *read.Pager
	// Watch learns of changes in trees from notifications, where they can be relied on, instead of
	// examining each file for each search. It pays off from the second search of a tree on.
	Watch bool
}

// An Engine is the api.Searcher of local files. It remembers the trees that it has seen, and is
// safe for concurrent use.
type Engine struct {
	caches     pipeline.Caches
	ownsPager  bool
	readAheads readAheads
}

var _ api.Searcher = (*Engine)(nil)

// New returns an Engine, which must be closed.
func New(opt Options) (_ *Engine, err error) {
	e := &Engine{caches: pipeline.Caches{Index: opt.Index, Lines: opt.Pager}, ownsPager: opt.Pager == nil}
	if e.ownsPager {
		var options read.Options
		if opt.Index != nil {
			options.Index = opt.Index
		}
		e.caches.Lines, err = read.New(options)
		if err != nil {
			return nil, err
		}
	}
	e.caches.Trees = fileset.NewLister(opt.Watch)
	e.caches.Trees.Archives = pipeline.Archives{Index: opt.Index}
	return e, nil
}

// Close frees the watches. The Index and Pager of its Options stay open.
func (e *Engine) Close() {
	e.caches.Trees.Close()
	if e.ownsPager {
		e.caches.Lines.Close()
	}
}

// Stream gives emit every selected line and its context, in path order.
func (e *Engine) Stream(ctx context.Context, req api.Request, emit func(api.Line) bool) (*api.Report, error) {
	scope, err := e.openUnpaged(ctx, req)
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	empty := true
	err = collect.Stream(scope, func(line api.Line) bool {
		empty = false
		return emit(line)
	})
	if err != nil {
		return nil, err
	}
	if empty {
		scope.ExplainEncoding()
	}
	if !scope.TimedOut() {
		e.explainConditions(ctx, req, empty, scope.Report())
	}
	return new(scope.FinalReport()), nil
}

// openUnpaged opens the scope of a call that covers all of it at once.
func (e *Engine) openUnpaged(ctx context.Context, req api.Request) (*pipeline.Scope, error) {
	return e.openUnpagedAt(ctx, req, time.Now())
}

// openUnpagedAt is openUnpaged for a call of several scans, whose ages all count back from one time.
func (e *Engine) openUnpagedAt(ctx context.Context, req api.Request, now time.Time) (*pipeline.Scope, error) {
	if req.Cursor != "" || req.Mode != "" && req.Mode != api.ModeLines || req.Order != "" && req.Order != api.OrderPath || req.Reverse || req.Records {
		return nil, fault.New(fault.Argument, "Cursor, Mode, Order, Reverse and Records are for Search alone; leave them unset")
	}
	q, err := pipeline.Compile(req, now)
	if err != nil {
		return nil, err
	}
	return pipeline.Open(ctx, e.caches, q)
}
