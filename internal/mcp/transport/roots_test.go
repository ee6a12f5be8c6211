package transport

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/mcp/tools"
)

const rootsChanged = `{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`

// startWithRoots shakes hands as a client that has roots, with a server that was given none.
func startWithRoots(t *testing.T) *wire {
	t.Chdir(t.TempDir())
	writeFile(".", "own.log", []byte("own\n"))
	s := realServer(t, "")
	s.UseClientRoots(s.toolbox.(*tools.Set).SetClientRoots)
	w := startStdio(t, s)
	w.ask(strings.Replace(helloLine("2025-06-18", "test"), `"capabilities":{}`, `"capabilities":{"roots":{"listChanged":true}}`, 1))
	w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

// nextRootsRequest returns the id of the server's next message, which must ask for the roots.
func (w *wire) nextRootsRequest() string {
	w.t.Helper()
	request := w.next()
	if request.Get("method").Str != "roots/list" {
		w.t.Fatalf("got %s", request)
	}
	return request.Get("id").Raw
}

func (w *wire) listRoots(id string, dirs ...string) {
	var roots []string
	for _, dir := range dirs {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}
		roots = append(roots, fmt.Sprintf(`{"uri":%q}`, uri.String()))
	}
	w.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"roots":[%s]}}`, id, strings.Join(roots, ",")))
}

func (w *wire) wantHint(what string, answer gjson.Result, want string) {
	w.t.Helper()
	result := gjson.Parse(answer.Get("result.content.0.text").Str)
	if result.Get("reason_hint").Str != want || result.Get("ok").Bool() != (want == "") {
		w.t.Errorf("%s: got %s, want the hint %q", what, answer, want)
	}
}

func statLine(path string) string { return callLine(1, "rr.stat", fmt.Sprintf(`{"path":%q}`, path)) }

func projectDir(t *testing.T) (dir, log string) {
	dir = filepath.Join(t.TempDir(), "my project")
	check(os.Mkdir(dir, 0o700))
	writeFile(dir, "a.log", []byte("hit 1\nhit 2\n"))
	return dir, filepath.Join(dir, "a.log")
}

func TestClientRootsAreAddedCheckedAndWithdrawn(t *testing.T) {
	dir, log := projectDir(t)
	other, otherLog := projectDir(t)
	w := startWithRoots(t)
	id := w.nextRootsRequest()
	w.send(statLine(log)) // it must wait for the list
	w.listRoots(id, filepath.Join(dir, "missing"), filepath.VolumeName(dir)+"/", otherLog, dir)
	w.wantHint("a listed root", w.next(), "")
	w.wantHint("the current directory", w.ask(statLine("own.log")), "")
	w.wantHint("below the system's root", w.ask(statLine(otherLog)), "outside_workspace")

	cursors := map[string]string{
		"rr.search":    w.result("rr.search", `{"path":%q,"query":"hit","max_matches":1}`, dir).Get("cursor").Raw,
		"rr.read_next": w.result("rr.make_cursor", `{"path":%q}`, log).Get("cursor").Raw,
		"rr.follow":    w.result("rr.follow", `{"path":%q}`, log).Get("cursor").Raw,
	}
	w.send(rootsChanged)
	stale := w.nextRootsRequest()
	w.send(rootsChanged)
	id = w.nextRootsRequest()
	w.send(statLine(log))
	w.listRoots(stale, dir)
	w.listRoots(id, other)
	w.wantHint("a withdrawn root", w.next(), "outside_workspace")
	for tool, cursor := range cursors {
		w.wantHint(tool, w.ask(callLine(1, tool, `{"cursor":`+cursor+`}`)), "outside_workspace")
	}
	w.wantHint("the new root", w.ask(statLine(otherLog)), "")
}

func TestWithdrawalReachesACallThatWaits(t *testing.T) {
	dir, log := projectDir(t)
	w := startWithRoots(t)
	w.listRoots(w.nextRootsRequest(), dir)
	w.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"rr.follow","arguments":{"cursor":%s,"wait_ms":30000}}}`,
		w.result("rr.follow", `{"path":%q}`, log).Get("cursor").Raw))
	w.wantHint("meanwhile", w.ask(statLine(log)), "")
	w.send(rootsChanged)
	w.listRoots(w.nextRootsRequest())
	w.wantHint("afterwards", w.ask(statLine(log)), "outside_workspace")
	writeFile(dir, "a.log", []byte("hit 1\nhit 2\nprivate\n"))
	w.wantHint("the call that waited", w.next(), "outside_workspace")
}

func TestSilentClientLosesItsRootsButHoldsUpNoCallForLong(t *testing.T) {
	dir, log := projectDir(t)
	w := startWithRoots(t)
	w.listRoots(w.nextRootsRequest(), dir)
	w.send(rootsChanged)
	late := w.nextRootsRequest()
	w.wantHint("with no list", w.ask(statLine(log)), "outside_workspace")
	w.listRoots(late, dir)
	w.wantHint("with a late list", w.ask(statLine(log)), "")
}

func TestLocalPath(t *testing.T) {
	for _, c := range []struct{ uri, unix, windows string }{
		{"file:///srv/my%20app", "/srv/my app", ""},
		{"file://localhost/srv/a b", "/srv/a b", ""},
		{"file:///c%3A/logs", "/c:/logs", "c:/logs"},
		{"file://C:/logs", "", "C:/logs"},
		{"file://files.test/share/logs", "", "//files.test/share/logs"},
		{"file:///srv/c#/app", "", ""},
		{"https://files.test/srv", "", ""},
		{"file:relative", "", ""},
		{"/srv", "", ""},
	} {
		for windows, want := range map[bool]string{false: c.unix, true: c.windows} {
			if got, ok := localPath(c.uri, windows); ok != (want != "") || ok && got != want {
				t.Errorf("%s, windows %v: got %q, %v", c.uri, windows, got, ok)
			}
		}
	}
}
