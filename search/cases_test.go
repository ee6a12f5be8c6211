package search_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
	"github.com/rapidread/rapidread/search"
)

func TestAwkwardMatches(t *testing.T) {
	w := newWorld(t, 0, 0)
	cases := []struct {
		query, text string
		line        int64
	}{
		{`foo_(bar_)?`, "foo_x\n", 1},
		{`(?i)e.x|ex`, "e-x\n", 1},
		{`a(.*c)`, "abc\n", 1},
		{`(GET|PUT|DEL|POST) /a+`, "x\nPUT /a\n", 2},
		{`status=(50[023]|timeout)+`, "status=timeout", 1},
		{`^one$`, "zero\r\none\r\n", 2},
		{`^one$`, "\uFEFFone\n", 1},
		{`a\x{FFFD}bc`, "é é é é\na\xE4bc\n", 2},
		{`BESTÄTIGT`, "bestätigt\n", 1},
		{`kelvins`, "\u212Aelvin\u017F\n", 1},
		{`needle`, strings.Repeat("x", 3000) + "\nneedle\n", 2},
		{`needle`, "\xE4\nneedle\n", 2},
		{`needle`, strings.Repeat("QUJD", 5<<18) + "\nneedle\n", 2},
		{`needle`, "a\x00b\nneedle\n", 2},
		{`错误`, string(texttest.Encode([]byte("服务器已经启动\n连接数据库时发生错误\n"), "gb18030")), 2},
	}
	for i, c := range cases {
		w.write(filepath.Join(string(rune('a'+i)), "f"), c.text)
	}
	w.build(".")
	for i, c := range cases {
		for name, e := range w.engines() {
			got := w.find(e, search.Request{Path: string(rune('a' + i)), Terms: []string{c.query}, Regex: true})
			if len(got.Matches) != 1 || got.Matches[0].Line != c.line || (got.Stats.Index == "full") != (e == w.indexed) {
				t.Errorf("%s: %s: %.300v", name, c.query, got)
			}
		}
	}
}

func TestLongLineShowsItsMatch(t *testing.T) {
	w := newWorld(t, 0, 0)
	half := strings.Repeat("x", 750_000)
	w.write("a.log", "first\n"+half+"needle"+half+"\nlast\n")
	w.build("a.log")
	for name, e := range w.engines() {
		m := w.find(e, search.Request{Path: "a.log", Terms: []string{"NEEDLE"}, ContextAfter: 1}).Matches[0]
		if m.Line != 2 || m.Offset != 6 || len(m.Text) > 2200 || !strings.Contains(m.Text, "xneedlex") ||
			!strings.Contains(m.Text, "1500006 bytes") || !strings.HasSuffix(m.Excerpt, "\n3|last") {
			t.Errorf("%s: %+v", name, m)
		}
	}
}

func TestEveryWayToSaveALog(t *testing.T) {
	w := newWorld(t, 0, 512)
	clean := texttest.Sample(300)
	w.write("clean", string(clean))
	forms := texttest.Forms()
	for _, form := range forms {
		w.write(filepath.Join("logs", form.Name), string(form.Save(clean)))
	}
	w.build("logs")
	for _, req := range []search.Request{
		{Terms: []string{"25°c"}, MaxMatches: 70},
		{Terms: []string{`request 3\d\d failed$`}, Regex: true, ContextBefore: 1},
		{Since: "2026-03-01 00:04:50", Reverse: true, MaxMatches: 7},
	} {
		essence := func(e *search.Engine, path string) (all []string) {
			req.Path = path
			for _, m := range w.all(e, req).Matches {
				all = append(all, spots([]search.Match{{Line: m.Line}})[0]+m.Text+m.Excerpt)
			}
			return all
		}
		want := essence(w.plain, "clean")
		for name, e := range w.engines() {
			for _, form := range forms {
				w.equal(name+" "+form.Name, essence(e, filepath.Join("logs", form.Name)), want)
			}
			if got := len(essence(e, "logs")); got != len(want)*len(forms) || got == 0 {
				t.Errorf("%s: %d matches in the directory, want %d", name, got, len(want)*len(forms))
			}
		}
	}
}

func TestCutArchiveGivesWhatCanBeRead(t *testing.T) {
	w := newWorld(t, 0, 0)
	packed := texttest.Gzip(texttest.Sample(5000))
	w.write("logs/a.gz", string(packed[:len(packed)/2]))
	w.build("logs")
	for name, e := range w.engines() {
		for _, path := range []string{"logs", "logs/a.gz"} {
			for query, want := range map[string]int{"request 3 failed": 1, "request 4998 failed": 0} {
				got := w.find(e, search.Request{Path: path, Terms: []string{query}})
				if len(got.Matches) != want || got.Complete || got.HasMore || !strings.Contains(got.Notice, "a.gz") {
					t.Errorf("%s: %s in %s: %+v", name, query, path, got)
				}
			}
		}
	}
}

func TestSelection(t *testing.T) {
	w := newWorld(t, 0, 0)
	for _, path := range []string{".git/HEAD", ".hidden", "app.log", "src/a.py", "src/b.a", "dir/c.yml", "dir/sub/d.yml", "vendor/e.py", "out/f.log"} {
		w.write(path, "needle\n")
	}
	w.write(".gitignore", "*.log\nvendor/\n")
	w.write("out/.gitignore", "*\n!.gitignore\n")
	w.build(".")
	for _, c := range []struct {
		search.Request
		want, notice string
	}{
		{search.Request{}, ".hidden dir/c.yml dir/sub/d.yml src/a.py src/b.a", ""},
		{search.Request{Patterns: []string{"*.py"}}, "src/a.py", ""},
		{search.Request{Patterns: []string{"**/*.{a,b}", "dir/*.yml"}}, "dir/c.yml src/b.a", ""},
		{search.Request{Patterns: []string{"*.log"}}, "app.log out/f.log", ""},
		{search.Request{Patterns: []string{"*.log"}, ObeyIgnored: true}, "", "No file"},
		{search.Request{Patterns: []string{"*.rs"}}, "", "No file"},
		{search.Request{Excludes: []string{"dir", ".*"}}, "src/a.py src/b.a", ""},
		{search.Request{IncludeIgnored: true, Patterns: []string{"*.py"}}, "src/a.py vendor/e.py", ""},
		{search.Request{Path: "app.log"}, "app.log", ""},
		{search.Request{Path: "vendor"}, "vendor/e.py", "Ignore rules"},
		{search.Request{Path: "out"}, "out/f.log", "Ignore rules"},
	} {
		c.Terms = []string{"needle"}
		for name, e := range w.engines() {
			got := w.find(e, c.Request)
			paths := strings.ReplaceAll(strings.Join(spots(got.Matches), " "), ":1", "")
			if paths != c.want || !strings.HasPrefix(got.Notice, c.notice) || c.notice == "" && got.Notice != "" {
				t.Errorf("%s: %+v: got %q and %q", name, c, paths, got.Notice)
			}
		}
	}
	w.write(".gitignore", "src/\ndir/\n")
	for name, e := range w.engines() {
		w.equal(name, spots(w.find(e, search.Request{Terms: []string{"needle"}}).Matches), []string{".hidden:1", "app.log:1", "vendor/e.py:1"})
	}
}

func TestSkipsAreTheSameWithAnIndex(t *testing.T) {
	w := newWorld(t, 0, 0)
	for _, dir := range []string{"a", "b", "c", "d/e", "f"} {
		w.write(dir+"/kept.txt", "text in "+dir+"\n")
		w.write(dir+"/built.o", "needle\n")
	}
	w.write(".ignore", "*.o\n")
	w.write("f/image", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR needle")
	w.build(".")
	w.agrees(search.Request{Terms: []string{"needle"}}, nil)
	if got := w.find(w.indexed, search.Request{Terms: []string{"needle"}}); got.Skipped["ignored"].Count != 5 || got.Skipped["binary"].Count != 1 || got.Stats.FilesSelected != 7 {
		t.Errorf("%+v", got)
	}
}

func TestUnreadableDirectoryIsReported(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.write("locked/a", "needle\n")
	w.write("open/a", "needle\n")
	check(os.Chmod("locked", 0))
	defer func() { check(os.Chmod("locked", 0o755)) }()
	if _, err := os.ReadDir("locked"); err == nil {
		t.Skip("this user can read anything")
	}
	got := w.find(w.plain, search.Request{Terms: []string{"needle"}})
	if len(got.Matches) != 1 || got.Complete || got.Skipped["unreadable"].Count != 1 {
		t.Errorf("%+v", got)
	}
}

func TestChangeInMidSearch(t *testing.T) {
	text := numbered("hit %d", 2000)
	for name, change := range map[string]func(*world){
		"truncated": func(*world) { check(os.Truncate("a.log", 10)) },
		"rewritten": func(w *world) {
			w.write("a.log", strings.ToUpper(text))
			check(os.Chtimes("a.log", time.Time{}, dawn))
		},
		"appended": func(w *world) { w.append("a.log", "hit again\n") },
		"replaced": func(w *world) {
			w.write("new", "other\n")
			_ = os.Rename("new", "a.log") // Windows may refuse
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0, 64)
			for _, e := range w.engines() {
				w.write("a.log", text)
				w.build("a.log")
				hits := 0
				_, err := e.Stream(t.Context(), search.Request{Path: "a.log", Terms: []string{"hit"}}, func(search.Line) bool {
					if hits++; hits == 1 {
						change(w)
					}
					return true
				})
				if harmless := name == "appended" || name == "replaced"; harmless && (err != nil || hits != 2000) ||
					!harmless && fault.HintOf(err) != fault.FileChanged {
					t.Errorf("%d hits, %v", hits, err)
				}
			}
		})
	}
}

func TestCancelledSearchStops(t *testing.T) {
	w := newWorld(t, 0, 64)
	w.write("a.log", numbered("hit %d", 5000))
	for _, path := range []string{".", "a.log"} {
		ctx, cancel := context.WithCancel(t.Context())
		hits := 0
		_, err := w.plain.Stream(ctx, search.Request{Path: path, Timeout: time.Hour}, func(search.Line) bool {
			hits++
			cancel()
			return true
		})
		if !errors.Is(err, context.Canceled) || hits > 100 {
			t.Errorf("%s: %d hits, %v", path, hits, err)
		}
	}
}

func TestFromLineAdvancesUnderAnyTimeout(t *testing.T) {
	w := newWorld(t, 0, 64)
	w.write("a.log", numbered("line %d", 500))
	var got []search.Match
	calls := 0
	for from, more := int64(40), true; more; calls++ {
		page := w.find(w.plain, search.Request{Path: "a.log", Terms: []string{"77"}, FromLine: from, MaxMatches: 1, Timeout: 1})
		if more = page.HasMore; more && page.NextLine <= from {
			t.Fatalf("stuck at line %d", from)
		}
		got, from = append(got, page.Matches...), page.NextLine
	}
	if w.equal("matches", spots(got), []string{"a.log:77", "a.log:177", "a.log:277", "a.log:377", "a.log:477"}); calls < 10 {
		t.Errorf("only %d calls: the timeout had no effect", calls)
	}
}

func TestPagesFitTheirLimit(t *testing.T) {
	w := newWorld(t, 0, 0)
	for i := range 30 {
		w.write(filepath.Join("logs", strings.Repeat("n", i+1)), strings.ReplaceAll(string(texttest.Sample(6)), "request", "\x01\"request\xff"+strings.Repeat("é", 30*i)))
	}
	for _, req := range []search.Request{{}, {ContextBefore: 3, ContextAfter: 3}, {Mode: search.ModeFiles}, {Order: search.OrderTime, Records: true}} {
		req.Path, req.Terms, req.MaxResultBytes = "logs", []string{"failed"}, 1500
		items := 0
		for more := true; more; {
			page := w.find(w.plain, req)
			if size := len(must.Get(json.Marshal(page))); size > req.MaxResultBytes {
				t.Fatalf("%+v: a page of %d bytes", req, size)
			}
			items, more, req.Cursor = items+len(page.Matches)+2*len(page.Files), page.HasMore, page.Cursor
		}
		if items != 60 {
			t.Errorf("%+v: %d matches, want 60", req, items)
		}
	}
}

func TestBadRequests(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.write("a.log", "x\n")
	for want, requests := range map[fault.Hint][]search.Request{
		fault.Missing:      {{Path: "absent"}},
		fault.NotFile:      {{FromLine: 1}},
		fault.Argument:     {{Mode: "words"}, {Order: "size"}, {Path: "a.log", FromLine: 1, Reverse: true}},
		fault.Range:        {{MaxMatches: -1}, {ContextAfter: -1}},
		fault.Regex:        {{Terms: []string{"("}, Regex: true}},
		fault.Glob:         {{Patterns: []string{"[a"}}},
		fault.Encoding:     {{Encoding: "klingon"}},
		fault.Time:         {{Since: "teatime"}},
		fault.CursorDecode: {{Cursor: "nonsense"}},
		fault.TooLarge:     {{ContextBefore: 1001}, {Terms: []string{strings.Repeat("x", 16<<10+1)}}, {Also: strings.Split(strings.Repeat("x", 101), "")}},
	} {
		for _, req := range requests {
			_, err := w.plain.Search(t.Context(), req)
			if fault.HintOf(err) != want || !errors.Is(err, fs.ErrInvalid) && !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%.200v: got %v, want %s", req, err, want)
			}
		}
	}
}
