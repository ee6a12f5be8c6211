package search_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/fault"
	"github.com/rapidread/rapidread/internal/text/texttest"
	"github.com/rapidread/rapidread/search"
)

func texts(matches []search.Match) (all []string) {
	for _, m := range matches {
		all = append(all, m.Text)
	}
	return all
}

func TestCursorGoesOnAcrossRotation(t *testing.T) {
	sample := slices.Collect(strings.Lines(string(texttest.Sample(300))))
	for name, req := range map[string]search.Request{
		"file":               {Path: "logs/app.log"},
		"file backwards":     {Path: "logs/app.log", Reverse: true},
		"file by time":       {Path: "logs/app.log", Order: search.OrderTime},
		"tree":               {Path: "logs"},
		"tree backwards":     {Path: "logs", Reverse: true},
		"timeline":           {Path: "logs", Order: search.OrderTime},
		"timeline backwards": {Path: "logs", Order: search.OrderTime, Reverse: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0, 128)
			w.write("logs/app.log.1", strings.Join(sample[:150], ""))
			w.write("logs/app.log", strings.Join(sample[150:], ""))
			w.build("logs")
			req.Terms, req.MaxMatches = []string{"failed"}, 20
			want, first := texts(w.all(w.plain, req).Matches), w.find(w.indexed, req)

			check(os.Rename("logs/app.log.1", "logs/app.log.2"))
			check(os.Rename("logs/app.log", "logs/app.log.1"))
			w.write("logs/app.log", "")
			for name, e := range w.engines() {
				rest := w.all(e, search.Request{Cursor: first.Cursor, MaxMatches: 20})
				w.equal(name, texts(slices.Concat(first.Matches, rest.Matches)), want)
			}
			if stats := w.find(w.indexed, search.Request{Path: "logs/app.log.2", Terms: []string{"no such text"}}).Stats; stats.Index != "full" || stats.BytesScanned > 1000 {
				t.Errorf("the renamed log lost its index: %+v", stats)
			}
		})
	}
}

func TestCursorAfterARewrite(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.write("a", "hit 1\nhit 2\n")
	w.write("b", "hit 3\n")
	inFile := w.find(w.plain, search.Request{Path: "a", Terms: []string{"hit"}, MaxMatches: 1})
	inTree := w.find(w.plain, search.Request{Terms: []string{"hit"}, MaxMatches: 1})
	w.write("a", "new\nhit 4\n")

	if _, err := w.plain.Search(t.Context(), search.Request{Cursor: inFile.Cursor}); fault.HintOf(err) != fault.FileChanged {
		t.Errorf("got %v, want file_changed", err)
	}
	rest := w.find(w.plain, search.Request{Cursor: inTree.Cursor})
	if w.equal("tree", texts(rest.Matches), []string{"hit 4", "hit 3"}); !strings.Contains(rest.Notice, "searched anew") {
		t.Errorf("notice %q", rest.Notice)
	}
	if _, err := w.plain.Search(t.Context(), search.Request{Cursor: inTree.Cursor, Terms: []string{"other"}}); fault.HintOf(err) != fault.CursorDecode {
		t.Errorf("got %v, want cursor_decode", err)
	}
}
