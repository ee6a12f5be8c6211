// Package search finds lines in a file of any size, or in a whole tree, as they are now.
//
// An Engine is safe for concurrent use. Its failures can be tested with errors.Is against
// fs.ErrNotExist, fs.ErrPermission, fs.ErrInvalid (a bad request) and ErrChanged.
package search

import (
	"context"

	"github.com/rapidread/rapidread/index"
	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/read"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/pager"
)

// ErrChanged is matched by the failure of a search whose file was truncated, rewritten or removed
// under it, or since its cursor was made. Searching anew is the remedy.
var ErrChanged = fault.ErrChanged

// Options configure an Engine.
type Options struct {
	// Index makes searches faster. It may be nil.
	Index *index.Store
	// Pager, if set, shares what it knows of line offsets.
	Pager *pager.Pager
	// Watch learns of changes in trees from notifications, where they can be relied on, instead of
	// examining each file for each search. It pays off from the second search of a tree on.
	Watch bool
}

// An Engine runs searches, and remembers the trees that it has seen.
type Engine struct{ engine *engine.Engine }

// New returns an Engine, which must be closed.
func New(opt Options) (*Engine, error) {
	e, err := engine.New(engine.Options{Index: store.Unwrap(opt.Index), Pager: read.Unwrap(opt.Pager), Watch: opt.Watch})
	if err != nil {
		return nil, err
	}
	return &Engine{e}, nil
}

// Close frees the watches. The Index and Pager of its Options stay open.
func (e *Engine) Close() { e.engine.Close() }

// Search returns one page of results.
func (e *Engine) Search(ctx context.Context, req Request) (*Result, error) {
	request := req.internal()
	result, err := e.engine.Search(ctx, request)
	if err != nil {
		return nil, err
	}
	return newResult(result, request.Budget), nil
}

// Stream gives emit every selected line and its context, each once and whole, in path order, until
// it returns false. Its calls do not overlap, but may come from any goroutine. A stream has no
// pages, so it takes no Cursor, Mode, Order, Reverse or Records, and no limit but MaxPerFile.
func (e *Engine) Stream(ctx context.Context, req Request, emit func(Line) bool) (*Report, error) {
	report, err := e.engine.Stream(ctx, req.internal(), func(l api.Line) bool {
		return emit(Line{Path: l.Path, Number: l.Number, Offset: l.Offset, Text: l.Text, Context: l.Context, Partial: l.Partial})
	})
	if err != nil {
		return nil, err
	}
	return new(newReport(report)), nil
}
