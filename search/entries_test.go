package search_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

func (w *world) total(req search.Request) int64 {
	w.Helper()
	req.Mode = search.ModeCount
	indexed, plain := *w.find(w.indexed, req).Total, *w.find(w.plain, req).Total
	if indexed != plain {
		w.Fatalf("%+v: %d with an index, %d without", req, indexed, plain)
	}
	return plain
}

func TestTheSampleLogs(t *testing.T) {
	samples := must.Get(filepath.Abs("../internal/logs/entry/testdata"))
	w := newWorld(t, 1, 0)
	check(os.CopyFS(".", os.DirFS(samples)))
	w.build(".")
	for _, path := range must.Get(filepath.Glob("*")) {
		if slices.Contains([]string{"mysql-slow.log", "iis.log", "redis.log", "clock-only.log"}, path) {
			continue
		}
		for _, req := range []search.Request{
			{Since: "2026-03-01 14:05", Until: "2026-03-01 14:06"}, {Terms: []string{"<init>"}}, {Terms: []string{"cannot charge"}}, {Level: "error"},
		} {
			req.Path, req.Scope, req.Plain, req.Timezone = path, search.ScopeEntry, true, "UTC"
			found := w.find(w.indexed, req).Matches
			if len(found) != 1 {
				t.Errorf("%+v finds %+v", req, found)
				continue
			}
			m := found[0]
			if text := m.Text + m.Excerpt; m.Level != "ERROR" || !strings.HasPrefix(m.Time, "2026-03-01T14:05:02") ||
				!strings.Contains(text, "1002") || !strings.Contains(text, "Pay.java") || strings.Contains(text, "1001") || strings.Contains(text, "1003") {
				t.Errorf("%+v finds %+v", req, m)
			}
		}
	}

	slow := w.find(w.plain, search.Request{Path: "mysql-slow.log", Terms: []string{"SELECT"}, Records: true}).Matches
	if got := fmt.Sprint(slow[0].StartLine, slow[0].EndLine, slow[1].StartLine, slow[1].EndLine); got != "1 5 6 11" {
		t.Errorf("the slow queries are lines %s", got)
	}
	if n := w.total(search.Request{Path: "iis.log", Since: "2026-03-01T14:05:02Z", Until: "2026-03-01T14:05:03Z", Timezone: "+05:00"}); n != 1 {
		t.Errorf("iis.log has %d lines in its second", n)
	}
	modified := time.Date(2026, 3, 2, 0, 1, 0, 0, time.UTC)
	check(os.Chtimes("clock-only.log", modified, modified))
	found := w.find(w.indexed, search.Request{Path: "clock-only.log", Until: "2026-03-02", Timezone: "UTC"})
	if len(found.Matches) != 1 || found.Matches[0].Line != 1 || !strings.Contains(found.Notice, "modification time") {
		t.Errorf("before midnight: %+v", found)
	}
	if n := w.total(search.Request{Path: "colour.log", Terms: []string{"cannot charge"}}); n != 0 {
		t.Errorf("the stored text has %d matches", n)
	}
}

func TestALogMayChangeHowItWritesTimes(t *testing.T) {
	w := newWorld(t, 1, 0)
	heads := []string{"[2026-03-01 14:00:00 +0000] [7] [INFO] booting\n", "{\"ts\":1772373600,\"msg\":\"booting\"}\n", "a banner without any time in it\n"}
	tails := []string{
		`10.0.0.1 - - [01/Mar/2026:14:30:00 +0000] "GET / HTTP/1.1" 200 1`, "1772375400.049 5006 10.0.0.1 TCP_MISS/200",
		"01.03.2026 14:30:00 bereit", "web-1  | 2026-03-01 14:30:00 ready", "INFO 2026-03-01 14:30:00 ready",
		`{"time":"2026-03-01T14:30:00Z","status":200,"path":"/"}`, "level=info ts=2026-03-01T14:30:00Z", "260301 143000 148 INFO ready",
	}
	for i, tail := range tails {
		for _, lines := range []int{100, 2500} { // within the sample of the head, and past it
			w.write("app.log", strings.Repeat(heads[i%len(heads)], lines)+strings.Repeat(tail+"\n", 300))
			w.build(".")
			if n := w.total(search.Request{Path: "app.log", Since: "2026-03-01 14:10", Timezone: "UTC"}); n != 300 {
				t.Errorf("%q after %d lines: %d since 14:10", tail, lines, n)
			}
		}
	}
}

func TestFileScope(t *testing.T) {
	w := newWorld(t, 1, 64)
	filler := numbered("filler %d", 200)
	w.write("a", "needle\n"+filler+"wanted\nneedle\n")
	w.write("b", "needle\n"+filler)
	w.write("c", "needle wanted\n"+filler+"banned\n")
	w.write("d", "wanted\nneedle\n")
	w.build(".")
	req := search.Request{Terms: []string{"needle"}, Also: []string{"wanted"}, Without: []string{"banned"}, Scope: search.ScopeFile, MaxMatches: 1}
	for name, engine := range w.engines() {
		var got []string
		for _, m := range w.all(engine, req).Matches {
			got = append(got, fmt.Sprint(m.Path, m.Line))
		}
		w.equal(name, got, []string{"a1", "a203", "d2"})
	}
	if n := w.total(req); n != 3 {
		t.Errorf("the count is %d", n)
	}
}

func TestPlainTextIsMatchedLineByLine(t *testing.T) {
	w := newWorld(t, 1, 0)
	long := strings.Repeat("x ", 1<<20)
	w.write("app.log", `{"m":"a \u003cb\u003e"}`+"\n\x1b[1ma\x1b[0m <b> c\n"+`{"m":"`+long+`a \u003cb\u003e`+long+"\"}\n")
	w.write("app.go", `{"m": "a \u003cb\u003e"},`+"\n")
	w.build(".")
	for _, c := range []struct {
		search.Request
		want int64
	}{
		{search.Request{Terms: []string{"a <b>"}}, 3},
		{search.Request{Terms: []string{`a\s<.>`}, Regex: true}, 3},
		{search.Request{Terms: []string{`\u003cb`}, Also: []string{"<b>"}}, 2},
		{search.Request{Terms: []string{"m"}, Without: []string{"a <b>"}}, 1},
	} {
		c.Plain = true
		if n := w.total(c.Request); n != c.want {
			t.Errorf("%+v: %d, want %d", c.Request, n, c.want)
		}
	}
}

func TestNoticesAboutEntries(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.write("app.log", "2026-03-01 14:05:06 ready\n"+strings.Repeat("  detail\n", 1500))
	for want, req := range map[string]search.Request{
		"has a level, so": {Level: "warn"},
		`the field "sev"`: {Level: "warn", LevelField: "sev"},
		`the field "at"`:  {Scope: search.ScopeEntry, TimeField: "at"},
	} {
		if notice := w.find(w.plain, req).Notice; !strings.Contains(notice, want) {
			t.Errorf("%+v: notice %q", req, notice)
		}
	}
	for _, budget := range []int{0, 2000} {
		m := w.find(w.plain, search.Request{Scope: search.ScopeEntry, MaxResultBytes: budget}).Matches[0]
		if !strings.HasSuffix(m.Excerpt, fmt.Sprintf("[clipped: entry has 1501 lines, %d shown]", m.EndLine)) {
			t.Errorf("the excerpt ends %q", m.Excerpt[len(m.Excerpt)-80:])
		}
	}
	for want, req := range map[string]search.Request{"not a level": {Level: "loud"}, "use line, entry": {Scope: "page"}, "strftime": {TimeFormat: "%Q"}} {
		if _, err := w.plain.Search(t.Context(), req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", req, err)
		}
	}
}

func TestAnOverlongEntryIsCutWhereverItIsReadFrom(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.write("app.log", "2026-03-01 14:05:06 ERROR dump\n"+strings.Repeat("  "+strings.Repeat("x", 1000)+"\n", 5000)+"  needle\n")
	w.build("app.log")
	req := search.Request{Path: "app.log", Scope: search.ScopeEntry, Since: "2026-03-01"}
	if n := w.total(req); n != 2 {
		t.Errorf("%d entries", n)
	}
	req.Terms = []string{"needle"}
	if n := w.total(req); n != 1 {
		t.Errorf("%d entries hold the last line", n)
	}
}
