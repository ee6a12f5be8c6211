package transport

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
)

func helloLine(version, client string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":%q,"version":"1"}}}`, version, client)
}

const listLine = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

func TestRealToolsOverEveryTransport(t *testing.T) {
	dir := t.TempDir()
	writeFile(dir, "a.log", []byte("one\n<two> \"界\"\\\t\n"))
	s := realServer(t, dir)
	overEveryTransport(t, func(t *testing.T, serve func(*Server) dialer) {
		c := serve(s)("test")
		for _, tool := range []string{"rr.read_tail", "rr_read_tail"} {
			text, err := callText(t.Context(), c, tool, `{"path":"a.log","max_lines":"1"}`)
			if got := gjson.Get(text, "content").Str; err != nil || got != "2|<two> \"界\"\\\t" {
				t.Errorf("%s: %s, %v", tool, text, err)
			}
		}
		text, err := callText(t.Context(), c, "rr.stat", `{"path":"../outside"}`)
		if err == nil || gjson.Get(text, "reason_hint").Str != "outside_workspace" {
			t.Errorf("got %s, %v", text, err)
		}
	})
}

func TestToolNamesFollowTheClient(t *testing.T) {
	overEveryTransport(t, func(t *testing.T, serve func(*Server) dialer) {
		dial := serve(New(newFakeTools(), NamesAuto, quiet))
		for _, c := range [][2]string{{"cursor-vscode", "rr_echo"}, {"claude-code", "rr.echo"}, {"claude-ai", "rr_echo"}, {"Visual Studio Code", "rr_echo"}} {
			list, err := dial(c[0]).ListTools(t.Context(), mcp.ListToolsRequest{})
			if err != nil || list.Tools[0].Name != c[1] || list.Tools[0].Description != "Unlike "+c[1] {
				t.Errorf("%s got %+v, %v", c[0], list, err)
			}
		}
	})
}

func TestNamingOverridesTheClient(t *testing.T) {
	for _, c := range []struct {
		naming         Naming
		client, prefix string
	}{{NamesDotted, "claude-ai", "rr."}, {NamesUnderscore, "other", "rr_"}, {NamesAuto, "Codex CLI", "rr_"}} {
		w := startStdio(t, New(newFakeTools(), c.naming, quiet))
		instructions := w.ask(helloLine("2025-06-18", c.client)).Get("result.instructions").Str
		if name := w.ask(listLine).Get("result.tools.0.name").Str; name != c.prefix+"echo" || !strings.Contains(instructions, c.prefix+"search") {
			t.Errorf("%+v: %s; %s", c, name, instructions)
		}
	}
}

func TestEveryHandshakeVersion(t *testing.T) {
	for _, version := range mcp.ValidProtocolVersions {
		if mcp.IsModernProtocol(version) {
			continue
		}
		_, w := startFake(t)
		if got := w.ask(helloLine(version, "test")); got.Get("result.protocolVersion").Str != version {
			t.Errorf("%s got %s", version, got)
		}
		w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		if got := w.ask(callLine(1, "rr.echo", `{"a":1}`)); got.Get("result.content.0.text").Str != `{"a":1}` {
			t.Errorf("%s got %s", version, got)
		}
	}
}

func TestToolListIsSmallPlainAndReadOnly(t *testing.T) {
	list := startStdio(t, realServer(t, t.TempDir())).ask(listLine)
	t.Log(len(list.Raw), "bytes")
	if len(list.Raw) >= 16000 || list.Get("result.tools.#").Int() != 15 {
		t.Errorf("%d tools in %d bytes", list.Get("result.tools.#").Int(), len(list.Raw))
	}
	for _, banned := range []string{`"oneOf"`, `"anyOf"`, `"allOf"`, `"$ref"`, `"type":[`} {
		if strings.Contains(list.Raw, banned) {
			t.Errorf("a schema has %s", banned)
		}
	}
	manual, err := os.ReadFile("../../../docs/tools.md")
	check(err)
	for _, tool := range list.Get("result.tools").Array() {
		name := tool.Get("name").Str
		if !tool.Get("annotations.readOnlyHint").Bool() || tool.Get("annotations.openWorldHint").Raw != "false" {
			t.Errorf("%s is annotated %s", name, tool.Get("annotations"))
		}
		if !strings.Contains(string(manual), `"name":"`+name+`"`) {
			t.Errorf("the manual has no example of %s", name)
		}
		for argument := range tool.Get("inputSchema.properties").Map() {
			if !strings.Contains(string(manual), "`"+argument+"`") {
				t.Errorf("the manual lacks %s of %s", argument, name)
			}
		}
	}
}

func TestProgressReachesEveryClient(t *testing.T) {
	overEveryTransport(t, func(t *testing.T, serve func(*Server) dialer) {
		p := newFakeTools()
		c := serve(New(p, NamesAuto, quiet))("test")
		notified := make(chan string, 100)
		c.OnNotification(func(n mcp.JSONRPCNotification) { notified <- fmt.Sprint(n.Method, n.Params.AdditionalFields) })
		request := toolRequest("rr.hold", "{}")
		request.Params.Meta = &mcp.Meta{ProgressToken: "t"}
		answered := make(chan error, 1)
		go func() {
			_, err := c.CallTool(t.Context(), request)
			answered <- err
		}()
		if got := await(t, "progress", notified); got != "notifications/progressmap[progress:5 progressToken:t total:10]" {
			t.Errorf("got %s", got)
		}
		close(p.proceed)
		if err := await(t, "the result", answered); err != nil {
			t.Error(err)
		}
	})
}

func TestEveryClientCanCancelAndSurviveAPanic(t *testing.T) {
	overEveryTransport(t, func(t *testing.T, serve func(*Server) dialer) {
		p := newFakeTools()
		c := serve(New(p, NamesAuto, quiet))("test")
		if _, err := callText(t.Context(), c, "rr.panic", "{}"); err == nil {
			t.Error("a panic was not reported")
		}
		ctx, cancel := context.WithCancel(t.Context())
		go func() { _, _ = callText(ctx, c, "rr.hold", "{}") }()
		await(t, "the call", p.started)
		cancel()
		if strings.Contains(t.Name(), "/sse") {
			c.Close() // over SSE, this client says nothing of a call that it gives up
		}
		await(t, "the cancellation", p.cancelled)
	})
}
