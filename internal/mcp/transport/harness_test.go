package transport

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/mcp/tools"
	"github.com/rapidread/rapidread/internal/store"
)

// patience is how long a test waits for something that should be immediate.
const patience = 30 * time.Second

var quiet = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "rr-cache")
	check(err)
	for _, name := range []string{"XDG_CACHE_HOME", "LocalAppData", "HOME"} {
		check(os.Setenv(name, cache))
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		check(os.RemoveAll(cache))
		os.Exit(code)
	}))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func await[T any](t testing.TB, what string, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(patience):
		t.Fatalf("still waiting for %s", what)
	}
	return v
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// A fakeTools is a toolbox whose calls a test can hold up and watch.
type fakeTools struct{ started, cancelled, proceed chan struct{} }

func newFakeTools() *fakeTools {
	return &fakeTools{make(chan struct{}, 1000), make(chan struct{}, 1000), make(chan struct{})}
}

func (*fakeTools) Instructions() string { return "Find text with rr.search." }

func (*fakeTools) List() (list []tools.Tool) {
	for _, name := range []string{"rr.echo", "rr.hold", "rr.panic"} {
		list = append(list, tools.Tool{Name: name, Description: "Unlike rr.echo", Schema: `{"type":"object"}`})
	}
	return list
}

func (p *fakeTools) Call(ctx context.Context, call tools.Call) tools.Reply {
	switch call.Name {
	case "rr.panic":
		panic("as asked")
	case "rr.hold":
		if call.Progress != nil {
			call.Progress(5, 10)
		}
		p.started <- struct{}{}
		select {
		case <-p.proceed:
		case <-ctx.Done():
			p.cancelled <- struct{}{}
		}
		return tools.Reply{Text: `{"ok":true}`}
	}
	return tools.Reply{Text: call.Arguments, Failed: gjson.Get(call.Arguments, "fail").Bool()}
}

// realServer serves the real tools in dir.
func realServer(t testing.TB, dir string) *Server { return cappedServer(t, dir, 2<<20) }

func cappedServer(t testing.TB, dir string, maxResponseBytes int) *Server {
	t.Helper()
	set, err := tools.Open(tools.Options{
		Workspace: workspace.Config{WorkDir: dir}, Index: store.Options{StateDir: t.TempDir()}, Watch: true,
		MaxResponseBytes: maxResponseBytes, FitClients: true, MaxReadLines: 1000, MaxSearchResults: 30, DefaultPattern: "*.md", Log: quiet,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(set.Close)
	return New(set, NamesAuto, quiet)
}

// A wire is the client's end of stdio, over the system's pipes.
type wire struct {
	t        testing.TB
	requests *os.File
	answers  *os.File
	lines    *bufio.Reader
	exited   chan error
}

func startStdio(t testing.TB, s *Server) *wire {
	in, requests, err := os.Pipe()
	check(err)
	answers, out, err := os.Pipe()
	check(err)
	w := &wire{t, requests, answers, bufio.NewReader(answers), make(chan error, 1)}
	go func() {
		w.exited <- s.ServeStdio(t.Context(), in, out)
		in.Close()
		out.Close()
		close(w.exited)
	}()
	t.Cleanup(func() {
		requests.Close()
		answers.Close()
		if err := <-w.exited; err != nil {
			t.Error(err)
		}
	})
	return w
}

func (w *wire) send(line string) {
	w.t.Helper()
	if _, err := io.WriteString(w.requests, line+"\n"); err != nil {
		w.t.Fatal(err)
	}
}

func (w *wire) next() gjson.Result {
	w.t.Helper()
	_ = w.answers.SetReadDeadline(time.Now().Add(patience)) // not on every system
	line, err := w.lines.ReadString('\n')
	if err != nil || !gjson.Valid(line) {
		w.t.Fatalf("read %.200q, %v", line, err)
	}
	return gjson.Parse(line)
}

func (w *wire) ask(line string) gjson.Result {
	w.t.Helper()
	w.send(line)
	return w.next()
}

// result returns the object of a call that must succeed.
func (w *wire) result(tool, format string, values ...any) gjson.Result {
	w.t.Helper()
	arguments := fmt.Sprintf(format, values...)
	answer := w.ask(callLine(1, tool, arguments))
	result := gjson.Parse(answer.Get("result.content.0.text").Str)
	if !result.Get("ok").Bool() {
		w.t.Fatalf("%s %.300s: %.600s", tool, arguments, answer)
	}
	return result
}

func writeFile(dir, name string, content []byte) {
	check(os.WriteFile(filepath.Join(dir, name), content, 0o600))
}

func callLine(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

// startHTTP returns the server's address, and a function that stops it and waits.
func startHTTP(t *testing.T, s *Server, opt HTTPOptions) (url string, stop func()) {
	t.Helper()
	opt.Host = "127.0.0.1"
	listener, err := opt.Listen()
	check(err)
	ctx, cancel := context.WithCancel(context.Background())
	exited := make(chan error)
	go func() { exited <- s.Serve(ctx, listener, opt) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-exited; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	t.Cleanup(web.CloseIdleConnections)
	url = "http://" + listener.Addr().String()
	if status, _ := do(newRequest(ctx, http.MethodGet, url+healthPath, nil)); status != http.StatusOK {
		t.Fatalf("the health check got %d", status)
	}
	return url, stop
}

// A dialer connects mcp-go's client to one server.
type dialer func(name string) *client.Client

// overEveryTransport runs test on each transport, with and without the handshake.
func overEveryTransport(t *testing.T, test func(t *testing.T, serve func(*Server) dialer)) {
	for _, kind := range []string{"stdio", "sse", "http", "stdio/legacy", "sse/legacy", "http/legacy"} {
		t.Run(kind, func(t *testing.T) {
			test(t, func(s *Server) dialer { return serveOver(t, s, kind) })
		})
	}
}

func serveOver(t *testing.T, s *Server, kind string) dialer {
	kind, legacy := strings.CutSuffix(kind, "/legacy")
	var url string
	if kind != "stdio" {
		url, _ = startHTTP(t, s, HTTPOptions{SSE: kind == "sse"})
	}
	return func(name string) *client.Client {
		var over transport.Interface
		var err error
		switch kind {
		case "stdio":
			w := startStdio(t, s)
			over = transport.NewIO(w.answers, w.requests, io.NopCloser(strings.NewReader("")))
		case "sse":
			over, err = transport.NewSSE(url+ssePath, transport.WithHTTPClient(web))
		case "http":
			over, err = transport.NewStreamableHTTP(url+streamablePath, transport.WithHTTPBasicClient(web))
		}
		check(err)
		var options []client.ClientOption
		if legacy {
			options = append(options, client.WithLegacyProtocolOnly()) //nolint:staticcheck // most clients still shake hands
		}
		c := client.NewClient(over, options...)
		t.Cleanup(func() { c.Close() })
		check(c.Start(context.Background()))
		var hello mcp.InitializeRequest
		hello.Params.ClientInfo = mcp.Implementation{Name: name, Version: "1"}
		if _, err := c.Initialize(t.Context(), hello); err != nil {
			t.Fatal(err)
		}
		return c
	}
}

func toolRequest(tool, arguments string) (r mcp.CallToolRequest) {
	r.Params.Name, r.Params.Arguments = tool, gjson.Parse(arguments).Value()
	return r
}

// callText returns the one text block of a result.
func callText(ctx context.Context, c *client.Client, tool, arguments string) (string, error) {
	result, err := c.CallTool(ctx, toolRequest(tool, arguments))
	if err != nil {
		return "", err
	}
	if len(result.Content) != 1 || result.StructuredContent != nil {
		return "", fmt.Errorf("not one text block: %+v", result)
	}
	text := mcp.GetTextFromContent(result.Content[0])
	if result.IsError {
		return text, fmt.Errorf("isError: %s", text)
	}
	return text, nil
}
