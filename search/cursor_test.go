package search_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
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
}

func TestTreeCursorLosesNothingToAnyRotationScheme(t *testing.T) {
	rename := func(pairs ...string) func(*world) {
		return func(*world) {
			for i := 0; i < len(pairs); i += 2 {
				check(os.Rename(pairs[i], pairs[i+1]))
			}
		}
	}
	for name, c := range map[string]struct {
		files  []string
		rotate func(*world)
	}{
		"dated":    {[]string{"app.log", "app.log-27", "app.log-28"}, rename("app.log", "app.log-29")},
		"infix":    {[]string{"app-1.log", "app.log", "b.log"}, rename("app.log", "app-2.log")},
		"numbered": {[]string{"app.log", "app.log.1", "app.log.2"}, rename("app.log.2", "app.log.3", "app.log.1", "app.log.2", "app.log", "app.log.1")},
		"compressed": {[]string{"app.log", "app.log.1", "b.log"}, func(w *world) {
			w.write("app.log.2.gz", string(texttest.Gzip(must.Get(os.ReadFile("app.log.1")))))
			check(os.Rename("app.log", "app.log.1"))
		}},
	} {
		for _, req := range []search.Request{{MaxMatches: 1}, {MaxMatches: 4}, {MaxMatches: 5}, {MaxMatches: 1, Mode: search.ModeFiles}} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t, 0, 0)
				for i, file := range c.files {
					w.write(file, numbered(string(rune('a'+i))+" hit %d", 4+i))
				}
				essence := func(r *search.Result) (all []string) {
					for _, f := range r.Files {
						all = append(all, fmt.Sprint(f.Count))
					}
					return append(all, texts(r.Matches)...)
				}
				want, first := essence(new(w.all(w.plain, req))), w.find(w.plain, req)
				c.rotate(w)
				req.Cursor = first.Cursor
				notice := w.find(w.plain, req).Notice
				got := slices.Concat(essence(first), essence(new(w.all(w.plain, req))))
				// A file that was finished before it moved ahead comes again.
				if name == "dated" && req.MaxMatches != 1 || name == "dated" && req.Mode != "" {
					got = got[:len(want)]
				}
				if w.equal(fmt.Sprintf("%+v", req), got, want); !strings.Contains(notice, "renamed") {
					t.Errorf("notice %q", notice)
				}
			})
		}
	}
}

func TestRotationDuringASearch(t *testing.T) {
	w := newWorld(t, 0, 16)
	for _, name := range []string{"app.log", "app.log.1", "app.log.2"} {
		w.write(name, numbered(name+" hit %d", 40))
	}
	var got []string
	report := must.Get(w.plain.Stream(t.Context(), search.Request{Terms: []string{"hit 40"}}, func(l search.Line) bool {
		if got = append(got, l.Path+": "+string(l.Text)); len(got) == 1 {
			check(os.Rename("app.log.2", "app.log.3"))
			check(os.Rename("app.log.1", "app.log.2"))
			check(os.Rename("app.log", "app.log.1"))
		}
		return true
	}))
	if w.equal("lines", got, []string{"app.log: app.log hit 40", "app.log.2: app.log.1 hit 40", "app.log.3: app.log.2 hit 40"}); !report.Complete {
		t.Errorf("%+v", report)
	}
}

func TestCursorRefusesOtherArguments(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.write("dir/a", "hit 1\nhit 2\n")
	w.write("other/a", "hit 3\n")
	cursor := w.find(w.plain, search.Request{Path: "dir", Terms: []string{"hit"}, MaxMatches: 1}).Cursor
	for _, req := range []search.Request{{Path: "other"}, {Terms: []string{"miss"}}, {Without: []string{"2"}}, {Mode: search.ModeCount}, {Reverse: true}, {Since: "1h"}} {
		req.Cursor = cursor
		if _, err := w.plain.Search(t.Context(), req); fault.HintOf(err) != fault.CursorDecode {
			t.Errorf("%+v: got %v, want cursor_decode", req, err)
		}
	}
	same := search.Request{Cursor: cursor, Path: "./dir", Terms: []string{"hit"}, Mode: search.ModeLines, Order: search.OrderPath, Records: true}
	w.equal("the same search", texts(w.find(w.plain, same).Matches), []string{"hit 2"})
}
