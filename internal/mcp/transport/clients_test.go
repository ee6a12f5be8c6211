package transport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// largeProject writes a log and a directory of which every default page is over each client's limit.
func largeProject(t *testing.T) (dir string, log []byte) {
	dir = t.TempDir()
	for n := range 1200 {
		word := strings.Map(func(r rune) rune { return r - '0' + 'g' }, fmt.Sprint(n))
		log = fmt.Appendf(log, "2026-03-01 14:%02d:%02d ERROR %s failed user=%s note=%q\n", n/60, n%60, word, strings.Repeat(word, 1000/len(word)), strings.Repeat(`"界" `, 120))
	}
	writeFile(dir, "app.log", log)
	check(os.Mkdir(filepath.Join(dir, "src"), 0o700))
	for n := range 400 {
		name := fmt.Sprintf("%s%d", strings.Repeat("Name", 40), n)
		writeFile(dir, "src/"+name+".go", fmt.Appendf(nil, "package src\n\nfunc %s() {}\n", name))
	}
	return dir, log
}

func TestEveryToolFitsEachKnownClient(t *testing.T) {
	dir, log := largeProject(t)
	s := realServer(t, dir)
	for client, shows := range map[string]int{
		"claude-code": 50_000, "gemini-cli-mcp-client": 40_000, "codex-mcp-client": 25_000, "Visual Studio Code": 8 << 10,
	} {
		t.Run(client, func(t *testing.T) {
			w := startStdio(t, s)
			w.ask(helloLine("2025-06-18", client))
			writeFile(dir, "followed.log", nil)
			followed := w.result("rr.follow", `{"path":"followed.log"}`).Get("cursor").Raw
			writeFile(dir, "followed.log", log)
			writeFile(dir, "many.go", []byte(strings.Repeat("func f() {}\n", 1000)))
			called := map[string]bool{}
			for _, c := range []struct {
				tool, arguments string
				goOn            string // the member that says how to go on, or what was cut; "" if all of it fits
			}{
				{"rr.stat", `{"path":"app.log"}`, ""},
				{"rr.index", `{"path":"app.log"}`, ""},
				{"rr.make_cursor", `{"path":"app.log"}`, "cursor"},
				{"rr.read_next", `{"cursor":` + w.result("rr.make_cursor", `{"path":"app.log"}`).Get("cursor").Raw + `}`, "cursor"},
				{"rr.read_bytes", `{"path":"app.log"}`, "next_offset"},
				{"rr.read_lines", `{"path":"app.log"}`, "notice"},
				{"rr.read_tail", `{"path":"app.log"}`, "notice"},
				{"rr.follow", `{"cursor":` + followed + `}`, "has_more"},
				{"rr.search_then_page", `{"path":"app.log","query":"failed"}`, "has_more"},
				{"rr.search", `{"path":"app.log","query":"failed"}`, "cursor"},
				{"rr.files", `{"max_files":10000}`, "cursor"},
				{"rr.symbols", `{"path":"many.go","max_symbols":1000,"body":true}`, "cursor"},
				{"rr.summarize", `{"path":"app.log"}`, "patterns.0"},
				{"rr.stats", `{"path":"app.log","group_by":["@message","@time"],"top":1000}`, "rows.0"},
				{"read", `{"path":"app.log"}`, "notice"},
				{"read", `{"path":"app.log","query":"failed"}`, "cursor"},
				{"read", `{"path":"src"}`, "cursor"},
			} {
				called[c.tool] = true
				result := w.result(c.tool, "%s", c.arguments)
				if len(result.Raw) > shows {
					t.Errorf("%s %s took %d bytes", c.tool, c.arguments, len(result.Raw))
				}
				if member := result.Get(c.goOn); c.goOn != "" && (member.String() == "" || member.Type == gjson.False) {
					t.Errorf("%s %s has no %s: %.300s", c.tool, c.arguments, c.goOn, result)
				}
			}
			for _, tool := range s.toolbox.List() {
				if !called[tool.Name] {
					t.Errorf("%s was not called; add it to this test's table", tool.Name)
				}
			}
		})
	}
}

func TestBudgetFollowsTheClientOnEveryTransport(t *testing.T) {
	dir := t.TempDir()
	writeFile(dir, "a.log", []byte(strings.Repeat("0123456789\n", 10_000)))
	s := realServer(t, dir)
	overEveryTransport(t, func(t *testing.T, serve func(*Server) dialer) {
		dial := serve(s)
		for client, want := range map[string][2]int{"Visual Studio Code - Insiders": {7000, 8000}, "cursor-vscode": {65536, 1 << 20}} {
			text, err := callText(t.Context(), dial(client), "rr.read_bytes", `{"path":"a.log"}`)
			if err != nil || len(text) < want[0] || len(text) > want[1] {
				t.Errorf("%s got %d bytes, %v", client, len(text), err)
			}
		}
	})
}
