// Package engine finds lines in a file of any size, or in a whole tree, as they are now.
//
// A search goes through four stages. Selection (selection.go) picks the files, and lets the index
// rule out what it can. Screening (screen.go) reads the small ones, many at a time, to learn
// which have a match at all. Each of those, and each large file, is then cut into ranges
// (ranges.go) that are scanned on all cores (file.go). A sink takes the results in order and stops
// the search when it has enough: a page, a tally, a timeline, a stream or a summary.
//
// An Engine is safe for concurrent use. Failures match fs.ErrNotExist, fs.ErrPermission or
// fs.ErrInvalid where one of those applies.
package engine

import (
	"context"

	"github.com/rapidread/rapidread/internal/files/tree"
	pager "github.com/rapidread/rapidread/internal/read"
	index "github.com/rapidread/rapidread/internal/store"
)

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
type Engine struct {
	index     *index.Store
	pager     *pager.Pager
	ownsPager bool
	trees     *tree.Cache
}

// New returns an Engine, which must be closed.
func New(opt Options) (*Engine, error) {
	e := &Engine{index: opt.Index, pager: opt.Pager, ownsPager: opt.Pager == nil}
	if e.ownsPager {
		var (
			options pager.Options
			err     error
		)
		if opt.Index != nil {
			options.Index = opt.Index
		}
		if e.pager, err = pager.New(options); err != nil {
			return nil, err
		}
	}
	e.trees = tree.NewCache(opt.Watch)
	return e, nil
}

// Close frees the watches. The Index and Pager of its Options stay open.
func (e *Engine) Close() {
	e.trees.Close()
	if e.ownsPager {
		e.pager.Close()
	}
}

// Search returns one page of results.
func (e *Engine) Search(ctx context.Context, req Request) (*Result, error) {
	r, err := e.begin(ctx, req)
	if err != nil {
		return nil, err
	}
	defer r.close()
	result := new(Result)
	switch {
	case r.Mode != ModeLines:
		err = r.tally(result)
	case r.Order == OrderTime:
		err = r.timeline(result)
	default:
		err = r.page(result)
	}
	if err != nil {
		return nil, err
	}
	r.conclude(result)
	return result, nil
}
