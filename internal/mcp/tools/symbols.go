package tools

import (
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/mcp/render"
)

var symbolsTool = declare("rr.symbols",
	"Find the definition of a function, type or constant. Without name, outline path.",
	(*call).symbols)

type symbolsArgs struct {
	Name       string `arg:"name" doc:"Exact, or Type.method; * is a wildcard"`
	Kind       string `arg:"kind" enum:"function|method|type|constant|variable|macro|heading"`
	Body       bool   `arg:"body" doc:"Add its lines"`
	fileArgs   `doc:"-"`
	MaxSymbols int    `arg:"max_symbols" default:"50" max:"1000"`
	Cursor     string `arg:"cursor"`
	timeoutArg
}

type symbolsResult struct {
	Path string `json:"path,omitempty"`
	*render.SymbolList
}

// symbolBytes stands for the size of a symbol and of each line of its body, when setting memory aside.
const symbolBytes = 500

func (c *call) symbols(a *symbolsArgs) (symbolsResult, error) {
	rows := a.MaxSymbols
	if a.Body {
		rows *= recordLines
	}
	if err := c.admit(scanning, c.resultBytes(rows, symbolBytes)); err != nil {
		return symbolsResult{}, err
	}
	r := api.Request{
		Cursor: a.Cursor, MaxMatches: a.MaxSymbols, Budget: render.SearchBudget(c.room(pathField, a.Path)),
		Timeout: a.timeout(), Workspace: c.files,
	}
	r.Name, r.Kind, r.Body = a.Name, a.Kind, a.Body
	a.choose(&r)
	found, err := c.engine.Symbols(c.ctx, r)
	if err != nil {
		return symbolsResult{}, err
	}
	return symbolsResult{echoed(a.Path, a.Cursor), render.NewSymbolList(found)}, nil
}
