package search

import (
	"context"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

// A SymbolsRequest says which declarations to find.
type SymbolsRequest struct {
	// These choose files as they do in a Request.
	Path                        string
	Paths                       []string
	Patterns, Excludes          []string
	Types, NotTypes             []string
	IncludeIgnored, FollowLinks bool

	// Name is exact and minds case. "Type.method" also names the parent, and "*" stands for any text.
	// Without a Name, all declarations are listed, by path and line.
	Name string
	// Kind, if set, is "function", "method", "type", "constant", "variable", "macro" or "heading".
	Kind string
	// Body asks for the Content of each symbol.
	Body bool

	// Cursor continues the list that returned it, and holds all fields above, so they may be unset.
	Cursor string
	// MaxSymbols is the size of a page; 0 means 50.
	MaxSymbols int
	// MaxResultBytes and Timeout are as in a Request.
	MaxResultBytes int
	Timeout        time.Duration
}

// A SymbolList is one page of symbols.
type SymbolList struct {
	Symbols []Symbol `json:"symbols"`
	HasMore bool     `json:"has_more"`
	Cursor  string   `json:"cursor"`
	Report
}

// A Symbol is a declaration in a source file, or a heading of Markdown.
type Symbol struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Path string `json:"path"`
	// Line holds its name. StartLine is set if it starts before that, as with an attribute.
	Line      int64 `json:"line"`
	StartLine int64 `json:"start_line,omitempty"`
	EndLine   int64 `json:"end_line"`
	// Parent names the type, function or heading that it belongs to.
	Parent    string `json:"parent"`
	Signature string `json:"signature"`
	// Declaration says that it is defined elsewhere, as a prototype is.
	Declaration bool `json:"declaration,omitempty"`
	// Content holds its lines as NUMBER|text rows.
	Content string `json:"content,omitempty"`
}

// An Enclosing is the declaration around a match.
type Enclosing struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Line int64  `json:"line"`
}

// Symbols returns one page of declarations. Definitions come before declarations, and those in
// tests, vendored and generated files come last.
func (e *Engine) Symbols(ctx context.Context, req SymbolsRequest) (*SymbolList, error) {
	r := api.Request{
		Path: req.Path, Patterns: req.Patterns, Excludes: req.Excludes, IncludeIgnored: req.IncludeIgnored,
		Cursor: req.Cursor, MaxMatches: req.MaxSymbols, Budget: render.SearchBudget(req.MaxResultBytes), Timeout: req.Timeout,
	}
	r.Paths, r.Types, r.NotTypes, r.FollowLinks = req.Paths, req.Types, req.NotTypes, req.FollowLinks
	r.Name, r.Kind, r.Body = req.Name, req.Kind, req.Body
	found, err := e.engine.Symbols(ctx, r)
	if err != nil {
		return nil, err
	}
	symbols := convert(render.NewSymbolList(found).Symbols, newSymbol)
	return &SymbolList{Symbols: symbols, HasMore: found.HasMore, Cursor: found.Cursor, Report: newReport(&found.Report)}, nil
}

func newSymbol(s render.Symbol) Symbol { return Symbol(s) }
