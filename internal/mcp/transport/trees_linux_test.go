package transport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestEveryToolOpensANameThatIsNotUTF8(t *testing.T) {
	dir := t.TempDir()
	writeFile(dir, "caf\xe9.log", []byte("2026-03-01 14:00:00 INFO needle 1\n2026-03-01 14:00:01 INFO needle 2\n"))
	w := startStdio(t, realServer(t, dir))
	found := w.result("rr.search", `{"query":"needle","max_matches":1}`)
	for _, path := range []gjson.Result{
		found.Get("matches.0.path"),
		w.result("rr.search", `{"cursor":%s}`, found.Get("cursor").Raw).Get("matches.0.path"),
		w.result("rr.files", `{}`).Get("paths.0"),
		w.result("read", `{"pattern":"*.log"}`).Get("entries.0.name"),
		w.result("rr.stat", `{"path":"caf%%E9.log"}`).Get("abs_path"),
	} {
		if filepath.Base(path.Str) != "caf%E9.log" {
			t.Errorf("the name is spelled %q", path.Str)
		}
		for tool, more := range map[string]string{
			"rr.stat": "", "rr.read_bytes": "", "rr.make_cursor": "", "rr.read_lines": "", "rr.read_tail": "", "rr.follow": "",
			"rr.summarize": "", "rr.files": "", "read": "", "rr.index": `,"action":"build","wait":true`,
			"rr.search": `,"query":"needle"`, "rr.search_then_page": `,"query":"needle"`,
		} {
			if got := w.result(tool, `{"path":%s%s}`, path.Raw, more); !got.Get("ok").Bool() || strings.Contains(strings.ToLower(got.Raw), `\ufffd`) {
				t.Errorf("%s of %s gave %s", tool, path.Raw, got)
			}
		}
	}
}

func TestADirectoryOfLinksNeverLeadsOutsideTheRoots(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	writeFile(dir, "inside.log", []byte("needle inside\n"))
	writeFile(outside, "secret.log", []byte("needle secret\n"))
	check(os.Mkdir(dir+"/links", 0o755))
	check(os.Mkdir(outside+"/sub", 0o755))
	writeFile(outside, "sub/secret.log", []byte("needle secret\n"))
	for link, target := range map[string]string{"a.log": dir + "/inside.log", "b.log": outside + "/secret.log", "c": outside + "/sub"} {
		check(os.Symlink(target, dir+"/links/"+link))
	}
	w := startStdio(t, realServer(t, dir))
	for _, more := range []string{"", `,"follow_links":true`, `,"pattern":["*.log","c/**"]`} {
		got := w.result("rr.search", `{"path":"links","query":"needle"%s}`, more)
		if got.Get("matches.#.path").Raw != `["links/a.log"]` || !got.Get("skipped.outside_workspace").Exists() || !strings.Contains(got.Get("notice").Str, "-w "+outside) {
			t.Errorf("with %s: %s", more, got)
		}
	}
}

func TestAListHonoursItsPatternOnEveryPage(t *testing.T) {
	dir := t.TempDir()
	for i := range 1002 {
		writeFile(dir, fmt.Sprintf("%04d.md", i), nil)
	}
	writeFile(dir, "last.txt", nil)
	w := startStdio(t, realServer(t, dir))
	page := w.result("read", `{"operation":"list","pattern":"*.md"}`)
	names := page.Get("entries.#").Int()
	for page.Get("has_more").Bool() {
		page = w.result("read", `{"cursor":%s}`, page.Get("cursor").Raw)
		names += page.Get("entries.#").Int()
	}
	if none := w.result("read", `{"pattern":"*.go"}`); names != 1002 || none.Get("entries").Raw != "[]" || !none.Get("notice").Exists() {
		t.Errorf("got %d names, and for a pattern that matches none %s", names, none)
	}
}
