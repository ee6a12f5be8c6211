package engine

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/code"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
)

const defaultSymbols = 50

// Symbols returns one page of the declarations that req.Name and req.Kind select, best first.
// Of the rest of req it takes the choice of files, the cursor and the limits.
func (e *Engine) Symbols(ctx context.Context, req api.Request) (*api.SymbolList, error) {
	req.Name, req.Kind = strings.TrimSpace(req.Name), strings.ToLower(req.Kind)
	switch {
	case req.Kind != "" && code.KindNamed(req.Kind) == 0:
		return nil, fault.New(fault.Argument, "kind is %q; use one of %s", req.Kind, strings.Join(code.KindNames, ", "))
	case req.Pipe != nil:
		return nil, fault.New(fault.Argument, "declarations are found in files, whose names tell their language; give a path")
	}
	req.MaxMatches = cmp.Or(req.MaxMatches, defaultSymbols)
	state, scope, err := e.openPaged(ctx, symbolSearch(req))
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	list := new(api.SymbolList)
	room := &collect.Room{Budget: req.Budget, Report: scope.Report(), CursorBytes: state.cursorBytes}
	if err := collect.Symbols(scope, room, &state.ranking, list); err != nil {
		return nil, err
	}
	if scope.TimedOut() {
		scope.Report().Notify("The time ran out; go on with the cursor.")
	} else if req.Cursor == "" && len(list.Symbols) == 0 {
		explainNoSymbol(scope)
	}
	if list.HasMore {
		state.checkpoint = scope.Checkpoint()
		list.Cursor = state.cursor()
	}
	list.Report = scope.FinalReport()
	return list, nil
}

// symbolSearch makes req the search for the lines that may hold its symbols.
func symbolSearch(req api.Request) api.Request {
	clue := code.ParseName(req.Name).Clue()
	req.Mode, req.Terms, req.WholeWord, req.CaseSensitive = api.ModeSymbols, nil, clue.WholeWord, true
	if clue.Text != "" {
		req.Terms = []string{clue.Text}
	}
	return req
}

func explainNoSymbol(scope *pipeline.Scope) {
	q, report := scope.Query(), scope.Report()
	switch sources, _ := scope.SourceCandidates(0, 0); {
	case sources == 0 && (q.Name == "" || scope.Files() == nil):
		report.Notify("No file is in a language whose declarations are known: %s.", code.LanguageNames())
	case q.Name != "":
		report.Notify("A name is exact and minds case; * stands for any text. What a macro declares is found only by a search of the text.")
	}
}

// The definitions of a query cost a scan of the source files that may hold it, while its page may
// have ended in the first. So they are looked for in these cases only.
const (
	maxDefinitions = 5
	// Any identifier is looked up if that reads at most cheapBytes, or pageFactor times what the page did.
	cheapBytes = 4 << 20
	pageFactor = 2
	// Up to these limits, one is looked up that the page shows being used as a symbol.
	costlyFiles = 8000
	costlyBytes = 512 << 20
)

// definitions returns the best symbols that are named as the query of a search's first page.
func definitions(scope *pipeline.Scope, page []api.Match) ([]api.Symbol, error) {
	q := scope.Query()
	if len(q.Terms) != 1 || !code.IsIdentifier(q.Terms[0]) || q.Terms[0][0] <= '9' || !worthLookingUp(scope, page) {
		return nil, nil
	}
	req := api.Request{Path: scope.Path(), Encoding: q.Encoding, MaxMatches: maxDefinitions, Workspace: q.Workspace, IncludeIgnored: q.IncludeIgnored}
	req.Name = q.Terms[0]
	if q.Timeout > 0 {
		req.Timeout = max(q.Timeout-scope.Elapsed(), 1)
	}
	lookup, err := pipeline.Compile(symbolSearch(req), time.Now())
	if err != nil {
		return nil, err
	}
	again, err := scope.Again(lookup)
	if err != nil {
		return nil, err
	}
	defer again.Close()
	var list api.SymbolList
	if err := collect.Symbols(again, &collect.Room{Report: again.Report()}, new(collect.RankState), &list); err != nil || again.TimedOut() {
		return nil, err
	}
	return list.Symbols, nil
}

func worthLookingUp(scope *pipeline.Scope, page []api.Match) bool {
	name := scope.Query().Terms[0]
	maxBytes := max(cheapBytes, pageFactor*scope.Report().Stats.BytesScanned)
	if slices.ContainsFunc(page, func(m api.Match) bool {
		return code.LooksLikeSymbol(code.Detect(path.Base(m.Path), func() []byte { return nil }), m.Line.Text, name)
	}) {
		maxBytes = max(maxBytes, costlyBytes)
	}
	files, bytes := scope.SourceCandidates(costlyFiles, maxBytes)
	return files > 0 && files <= costlyFiles && bytes <= maxBytes
}

// withDefinitions adds them to the first page of a search, for which it may have to make room.
func (e *Engine) withDefinitions(scope *pipeline.Scope, req api.Request, room *collect.Room, result *api.Result) (*api.Result, error) {
	symbols, err := definitions(scope, result.Matches)
	if err != nil {
		return result, scope.Context().Err() // the page stands without them
	}
	size := 0
	for i := range symbols {
		more := req.Budget.Sizes().Symbol(&symbols[i], false)
		if req.Budget.Bytes > 0 && size+more > req.Budget.Bytes/3 {
			symbols = symbols[:i]
			break
		}
		size += more
	}
	if len(symbols) > 0 && size > room.Left("")-len(result.Cursor) {
		req.Definitions, req.Budget.Bytes = false, req.Budget.Bytes-size
		result, err = e.Search(scope.Context(), req)
		if err != nil {
			return nil, err
		}
	}
	if len(symbols) > 0 {
		result.Definitions, result.Stats.Elapsed = symbols, scope.Elapsed()
	}
	return result, nil
}
