package search_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

// allSymbols joins the pages of a list.
func (w *world) allSymbols(e *search.Engine, req search.SymbolsRequest) (all []search.Symbol) {
	w.Helper()
	for range 10_000 {
		page := must.Get(e.Symbols(w.Context(), req))
		if size := len(must.Get(json.Marshal(page))); req.MaxResultBytes > 0 && size > req.MaxResultBytes {
			w.Fatalf("%+v: the page has %d bytes", req, size)
		}
		all = append(all, page.Symbols...)
		if !page.HasMore {
			return all
		}
		req = search.SymbolsRequest{Cursor: page.Cursor, MaxSymbols: req.MaxSymbols, MaxResultBytes: req.MaxResultBytes, Timeout: req.Timeout}
	}
	w.Fatalf("%+v: the pages never end", req)
	return nil
}

func symbolPlaces(symbols []search.Symbol) (places []string) {
	for _, s := range symbols {
		places = append(places, fmt.Sprintf("%s:%d", s.Path, s.Line))
	}
	return places
}

func matchPlaces(matches []search.Match) (places []string) {
	for _, m := range matches {
		places = append(places, fmt.Sprintf("%s:%d", m.Path, m.Line))
	}
	return places
}

func (w *world) wantPlaces(what string, got []string, want string) {
	w.Helper()
	if strings.Join(got, " ") != want {
		w.Errorf("%s: got %q, want %s", what, got, want)
	}
}

// writeKernel writes a tree in which the definition of kmalloc comes after many of its uses.
func (w *world) writeKernel() {
	w.write("Documentation/slab.md", "# kmalloc\nCall kmalloc().\n")
	w.write("drivers/a.c", "void f(void)\n{\n\tkmalloc_array(1);\n"+strings.Repeat("\tp = kmalloc(1);\n", 40)+"}\n/* void *kmalloc(int n) { */\n")
	w.write("drivers/tests/stub.c", "#define kmalloc(n) 0\n")
	w.write("include/api.h", "void *kmalloc(size_t size);\n#define KMALLOC 1\n")
	w.write("mm/slab.c", "static void *\nkmalloc(size_t size)\n{\n\treturn 0;\n}\n")
}

func TestDefinitionComesFirst(t *testing.T) {
	w := newWorld(t, 1, 128)
	w.writeKernel()
	w.build(".")
	const declarations = "mm/slab.c:2 include/api.h:1 Documentation/slab.md:1 drivers/tests/stub.c:1"
	for name, e := range w.engines() {
		w.wantPlaces(name+" symbols", symbolPlaces(w.allSymbols(e, search.SymbolsRequest{Name: "kmalloc", MaxSymbols: 1})), declarations)

		ranked := matchPlaces(w.all(e, search.Request{Terms: []string{"kmalloc"}, Order: search.OrderRelevance, MaxMatches: 3}).Matches)
		w.wantPlaces(name+" relevance", ranked[:7], declarations+" include/api.h:2 Documentation/slab.md:2 drivers/a.c:4")
		w.wantPlaces(name+" last by relevance", ranked[len(ranked)-2:], "drivers/a.c:45 drivers/a.c:3")

		req := search.Request{Terms: []string{"kmalloc"}, Definitions: true, MaxResultBytes: 3000}
		first := w.find(e, req)
		w.wantPlaces(name+" definitions", symbolPlaces(first.Definitions), declarations)
		if size := len(must.Get(json.Marshal(first))); size > req.MaxResultBytes {
			t.Errorf("%s: the page with definitions has %d bytes", name, size)
		}
		if got := len(w.all(e, req).Matches); got != len(ranked) {
			t.Errorf("%s: %d matches by path, and %d by relevance", name, got, len(ranked))
		}
		if next := w.find(e, search.Request{Cursor: first.Cursor, Definitions: true, MaxMatches: 1}); next.Definitions != nil {
			t.Errorf("%s: a later page has definitions", name)
		}
	}
	w.append("mm/slab.c", "int added(void) { return 1; }\n")
	w.wantPlaces("after an edit", symbolPlaces(w.allSymbols(w.indexed, search.SymbolsRequest{Name: "added"})), "mm/slab.c:6")
}

func TestRecordsOnSourceCode(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.write("a.go", "package a\n\nfunc (b *Box) Fill() {\n"+strings.Repeat("\tb.add()\n\n", 600)+"\tneedle()\nout:\n}\n\n// needle\n")
	for _, req := range []search.Request{{Records: true}, {Block: true}} {
		req.Terms, req.Enclosing = []string{"needle"}, true
		found := w.find(w.plain, req).Matches
		m := found[0]
		if m.StartLine != 3 || m.EndLine != 1206 || strings.Contains(m.Excerpt, "clipped") || m.In != (search.Enclosing{Name: "Fill", Kind: "method", Line: 3}) {
			t.Errorf("%+v: lines %d-%d in %+v", req, m.StartLine, m.EndLine, m.In)
		}
		if found[1].In != (search.Enclosing{}) {
			t.Errorf("the comment after the method is in %+v", found[1].In)
		}
		req.MaxResultBytes = 1500
		cut := w.find(w.plain, req)
		if excerpt := cut.Matches[0].Excerpt; !strings.HasSuffix(excerpt, "[clipped: the declaration is lines 3-1206]") || len(must.Get(json.Marshal(cut))) > 1500 {
			t.Errorf("%+v: cut to %q", req, excerpt)
		}
	}
	body := w.allSymbols(w.plain, search.SymbolsRequest{Name: "Box.Fill", Body: true, MaxResultBytes: 1500})[0].Content
	if !strings.HasPrefix(body, "3|func (b *Box) Fill() {\n4|\tb.add()") || !strings.HasSuffix(body, "lines 3-1206]") {
		t.Errorf("the body is %q", body)
	}
}

// Whatever the chunks, the pages and the timeout, a list holds what filtering the outline gives, and
// a search by relevance holds the matches of one by path.
func TestRankedPagesLoseNothing(t *testing.T) {
	w := newWorld(t, 2, 64)
	for _, path := range []string{"a/x.go", "a/x_test.go", "a.go", "b/y.go", "vendor/z.go"} {
		var text strings.Builder
		for range 25 {
			form := []string{"func %s() {}\n", "func (T) %s() {}\n", "func (U) %s()\n", "// %s\n", "var v = %s()\n"}[w.rng.IntN(5)]
			fmt.Fprintf(&text, form, []string{"get", "getAll", "forget", "put"}[w.rng.IntN(4)])
		}
		w.write(path, text.String())
	}
	w.build(".")
	outline := w.allSymbols(w.plain, search.SymbolsRequest{MaxSymbols: 1000})
	patterns := map[string]func(search.Symbol) bool{
		"":      func(search.Symbol) bool { return true },
		"get":   func(s search.Symbol) bool { return s.Name == "get" },
		"*get*": func(s search.Symbol) bool { return strings.Contains(s.Name, "get") },
		"T.*":   func(s search.Symbol) bool { return s.Parent == "T" },
		"U.*t":  func(s search.Symbol) bool { return s.Parent == "U" && strings.HasSuffix(s.Name, "t") },
	}
	same := func(what string, got, want []string, inOrder bool) {
		if !inOrder {
			got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
		}
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
	for _, path := range []string{".", "b/y.go"} {
		for _, timeout := range []time.Duration{0, time.Nanosecond} {
			for name, selects := range patterns {
				want := slices.DeleteFunc(slices.Clone(outline), func(s search.Symbol) bool { return !selects(s) || path != "." && s.Path != path })
				whole := symbolPlaces(w.allSymbols(w.plain, search.SymbolsRequest{Path: path, Name: name, MaxSymbols: 1000}))
				same(name+" in "+path, whole, symbolPlaces(want), name == "")
				paged := w.allSymbols(w.indexed, search.SymbolsRequest{Path: path, Name: name, Body: true, MaxResultBytes: 2000, Timeout: timeout})
				same(name+" paged in "+path, symbolPlaces(paged), whole, timeout == 0)
			}
			req := search.Request{Path: path, Terms: []string{"get"}, MaxMatches: 1000}
			byPath := matchPlaces(w.all(w.plain, req).Matches)
			req.Order = search.OrderRelevance
			whole := matchPlaces(w.all(w.plain, req).Matches)
			same("relevance in "+path, whole, byPath, false)
			req.MaxMatches, req.Timeout = 4, timeout
			same("relevance paged in "+path, matchPlaces(w.all(w.indexed, req).Matches), whole, timeout == 0)
		}
	}
}

func TestSymbolsRefuseAndExplain(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.writeKernel()
	w.write("notes.txt", "int f(void) {}\n")
	ofSymbols := must.Get(w.plain.Symbols(t.Context(), search.SymbolsRequest{MaxSymbols: 1})).Cursor
	ofSearch := w.find(w.plain, search.Request{Terms: []string{"kmalloc"}}).Cursor
	for _, req := range []search.SymbolsRequest{{Kind: "class"}, {Cursor: ofSearch}, {Cursor: ofSymbols, Name: "other"}} {
		if _, err := w.plain.Symbols(t.Context(), req); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%+v: got %v", req, err)
		}
	}
	for _, req := range []search.Request{{Cursor: ofSymbols}, {Order: search.OrderRelevance, Reverse: true}} {
		if _, err := w.plain.Search(t.Context(), req); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%+v: got %v", req, err)
		}
	}
	for want, req := range map[string]search.SymbolsRequest{"Kotlin": {Path: "notes.txt"}, "minds case": {Name: "Kmalloc"}} {
		if list := must.Get(w.plain.Symbols(t.Context(), req)); len(list.Symbols) > 0 || !strings.Contains(list.Notice, want) {
			t.Errorf("%+v: got %+v", req, list)
		}
	}
}
