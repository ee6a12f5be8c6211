package transport

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

type webAnswer struct {
	status int
	header http.Header
	body   string
}

func fetch(t *testing.T, url, body string, headers ...string) webAnswer {
	response, err := web.Do(newRequest(t.Context(), http.MethodPost, url, strings.NewReader(body), headers...))
	check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(err)
	return webAnswer{response.StatusCode, response.Header, string(text)}
}

// shakeHands returns the header of a new session.
func shakeHands(t *testing.T, url, version string) string {
	return "Mcp-Session-Id: " + fetch(t, url, helloLine(version, "test")).header.Get("Mcp-Session-Id")
}

func TestBatches(t *testing.T) {
	url, _ := startHTTP(t, New(newFakeTools(), NamesAuto, quiet), HTTPOptions{})
	url += streamablePath
	session := shakeHands(t, url, batchVersion)
	const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	batch := func(messages ...string) string { return " [" + strings.Join(messages, ",") + "]" }

	got := fetch(t, url, batch(notification, callLine(1, "rr.echo", `{"a":1}`), callLine(2, "rr.nope", "{}"), "5", helloLine(batchVersion, "test")), session)
	var responses []string
	for _, response := range gjson.Parse(got.body).Array() {
		responses = append(responses, response.Get("[id,result.content.0.text,error.code]").Raw)
	}
	slices.Sort(responses)
	if want := `[0,-32600] [1,"{\"a\":1}"] [2,-32602] [null,-32600]`; got.status != 200 || !gjson.Valid(got.body) || strings.Join(responses, " ") != want {
		t.Errorf("got %d, %s", got.status, got.body)
	}
	for _, c := range []struct {
		name, body, header string
		want               int
	}{
		{"only notifications", batch(notification, notification), session, 202},
		{"empty", batch(), session, 400},
		{"cut off", "[" + listLine, session, 400},
		{"too long", batch(slices.Repeat([]string{notification}, maxBatch+1)...), session, 400},
		{"a later version", batch(listLine), shakeHands(t, url, "2025-06-18"), 400},
		{"no session", batch(listLine), "Accept: */*", 400},
		{"an unknown session", batch(listLine), "Mcp-Session-Id: none", 404},
	} {
		if got := fetch(t, url, c.body, c.header); got.status != c.want {
			t.Errorf("%s: got %d, %s", c.name, got.status, got.body)
		}
	}
}

func TestBatchOfLargeCallsDoesNotWaitForItsOwnMemory(t *testing.T) {
	dir := t.TempDir()
	writeFile(dir, "a.log", []byte("one\n"))
	url, _ := startHTTP(t, realServer(t, dir), HTTPOptions{})
	var calls []string
	for id := range 20 {
		calls = append(calls, callLine(id, "rr.read_bytes", `{"path":"a.log","max_bytes":2097152}`))
	}
	got := fetch(t, url+streamablePath, "["+strings.Join(calls, ",")+"]", shakeHands(t, url+streamablePath, batchVersion))
	if n := strings.Count(got.body, `one\\n`); n != len(calls) {
		t.Errorf("%d answers in %.300s", n, got.body)
	}
}

func TestSessionIDIsRequiredUnderEitherPath(t *testing.T) {
	base, _ := startHTTP(t, New(newFakeTools(), NamesAuto, quiet), HTTPOptions{})
	for _, url := range []string{base + "/mcp", base + "/mcp/"} {
		session := shakeHands(t, url, "2025-06-18")
		for header, want := range map[string]int{session: 200, "Accept: */*": 400, "Mcp-Session-Id: none": 404} {
			if got := fetch(t, url, listLine, header); got.status != want {
				t.Errorf("%s with %s: got %d, %s", url, header, got.status, got.body)
			}
		}
		for header, want := range map[string]int{session: 200, "Accept: */*": 400} {
			if status, _ := do(newRequest(t.Context(), http.MethodDelete, url, nil, header)); status != want {
				t.Errorf("DELETE %s with %s: got %d", url, header, status)
			}
		}
	}
	if got := fetch(t, base+"/mcp/more", listLine); got.status != 404 {
		t.Errorf("a path below got %d", got.status)
	}
}

func TestCancelledCallGetsNoResponseOverHTTP(t *testing.T) {
	p := newFakeTools()
	url, _ := startHTTP(t, New(p, NamesAuto, quiet), HTTPOptions{})
	session := openSession(t.Context(), t, url, false)
	answered := make(chan webAnswer, 1)
	go func() { answered <- fetch(t, session.url, callLine(1, "rr.hold", "{}"), session.header) }()
	await(t, "the call", p.started)
	fetch(t, session.url, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, session.header)
	if got := await(t, "the stream's end", answered); got.status != 200 || got.body != "" || got.header.Get("Content-Type") != "text/event-stream" {
		t.Errorf("got %+v", got)
	}
}

func TestInstructionsAreRespelledWithoutAHandshake(t *testing.T) {
	for client, want := range map[string]string{"Visual Studio Code": "rr_search", "claude-code": "rr.search"} {
		_, w := startFake(t)
		got := w.ask(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",`+
			`"io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":%q,"version":"1"}}}}`, client))
		if !strings.Contains(got.Get("result.instructions").Str, want) {
			t.Errorf("%s got %s", client, got)
		}
	}
}
