//go:build unix

package search_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

// Each search is paged one match at a time, so that cursors lead through the links too.
func TestLinksGlobsAndPaths(t *testing.T) {
	w := newWorld(t, 1, 0)
	for _, path := range strings.Fields("pods/a/0.log pods/b/0.log lib/x.ts app/main.ts app/main.go app/app.log app/[id]/page.tsx bare/.env") {
		w.write(path, "2026-03-01 14:00:00 needle\n2026-03-01 14:00:01 needle\n")
	}
	w.write("app/data.bin", "\x00\x01\x02\x00needle\x00\x00\x03")
	w.write("app/.ignore", "*.log")
	w.write("bare/.ignore", ".env")
	check(os.Mkdir("containers", 0o755))
	for link, target := range map[string]string{"containers/a.log": "../pods/a/0.log", "containers/b.log": "../pods/b/0.log", "app/shared": "../lib"} {
		check(os.Symlink(target, link))
	}
	w.build(".")
	for _, c := range []struct {
		req          search.Request
		want, notice string
	}{
		{search.Request{Path: "containers"}, "containers/a.log containers/b.log", "2 link(s) to files were followed"},
		{search.Request{Path: "containers", Order: search.OrderTime, Since: "2026-03-01 14:00:01"}, "containers/a.log:2 containers/b.log:2", "followed"},
		{search.Request{Path: "app", Patterns: []string{"shared/**/*.ts"}}, "app/shared/x.ts", ""},
		{search.Request{Patterns: []string{"app/[id]/*.tsx"}}, "app/[id]/page.tsx", ""},
		{search.Request{Patterns: []string{must.Get(os.Getwd()) + "/lib/*.ts"}}, "lib/x.ts", ""},
		{search.Request{Path: "app", Types: []string{"ts"}, FollowLinks: true}, "app/[id]/page.tsx app/main.ts app/shared/x.ts", ""},
		{search.Request{Types: []string{"log"}, FollowLinks: true}, "pods/a/0.log pods/b/0.log", ""},
		{search.Request{Paths: []string{"pods/b", "lib", "app/app.log", "app/data.bin"}}, "app/app.log app/data.bin:1 lib/x.ts pods/b/0.log", ""},
		{search.Request{Paths: []string{"lib/x.ts"}}, "lib/x.ts", ""},
		{search.Request{Path: "bare"}, "", ""},
	} {
		var want []string
		for path := range strings.FieldsSeq(c.want) {
			if strings.Contains(path, ":") {
				want = append(want, path)
			} else {
				want = append(want, path+":1", path+":2")
			}
		}
		c.req.Terms, c.req.MaxMatches = []string{"needle"}, 1
		for name, e := range w.engines() {
			var got []string
			all := w.all(e, c.req)
			for _, m := range all.Matches {
				got = append(got, fmt.Sprint(m.Path, ":", m.Line))
			}
			w.equal(fmt.Sprintf("%s %+v", name, c.req), got, want)
			if !all.Complete || !strings.Contains(all.Notice, c.notice) || c.notice == "" && all.Notice != "" {
				t.Errorf("%s %+v: %+v", name, c.req, all.Report)
			}
		}
	}
	w.append("pods/a/0.log", "a new line\n")
	if got := w.find(w.indexed, search.Request{Path: "containers", Terms: []string{"a new line"}}); len(got.Matches) != 1 {
		t.Errorf("a line appended behind a link gave %+v", got)
	}
}
