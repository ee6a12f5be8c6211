package search_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/search"
)

func spans(r search.Result) (all []string) {
	for _, m := range r.Matches {
		all = append(all, fmt.Sprintf("%s:%d-%d", m.Path, m.Line, m.MatchEndLine))
	}
	return all
}

func TestMultilineMatchesCrossBlocksAndPages(t *testing.T) {
	w := newWorld(t, 0, 16)
	var want []string
	for i := range 40 {
		want = append(want, fmt.Sprintf("a.go:%d-%d", 5*i+1, 5*i+4))
	}
	w.write("a.go", strings.Repeat("begin one\r\nbegin two\nfiller filler filler\nend\nother\n", 40))
	w.write("b.go", "begin alone\n")
	w.build(".")
	for name, e := range w.engines() {
		req := search.Request{Terms: []string{`(?s)BEGIN.*?end`}, Regex: true, Multiline: true, MaxMatches: 7}
		w.equal(name, spans(w.all(e, req)), want)
		if got := w.find(e, req).Matches[0].Excerpt; got != "1|begin one\n2|begin two\n3|filler filler filler\n4|end" {
			t.Errorf("%s: the excerpt is %q", name, got)
		}
		req.MaxPerFile = 3
		w.equal(name, spans(w.all(e, req)), want[:3])
		req.MaxPerFile, req.Mode, req.Also = 0, search.ModeCount, []string{"filler"}
		if got := *w.all(e, req).Total; got != 40 {
			t.Errorf("%s: counted %d", name, got)
		}
		req.Without = []string{"two"}
		if got := *w.all(e, req).Total; got != 0 {
			t.Errorf("%s: counted %d without a term that each has", name, got)
		}
		w.equal(name, spans(w.all(e, search.Request{Terms: []string{"one\nbegin"}, Multiline: true, MaxPerFile: 1})), []string{"a.go:1-2"})
		w.equal(name, spans(w.all(e, search.Request{Terms: []string{"alone"}, Multiline: true})), []string{"b.go:1-1"})
	}
}
