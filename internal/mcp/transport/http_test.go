package transport

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/base/limits"
)

// web uses no proxy, whatever the environment says.
var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

func newRequest(ctx context.Context, method, url string, body io.Reader, headers ...string) *http.Request {
	r, err := http.NewRequestWithContext(ctx, method, url, body)
	check(err)
	r.Header.Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if r.Header.Set(name, value); name == "Host" {
			r.Host = value
		}
	}
	return r
}

// post returns status 0 if there was no response.
func post(ctx context.Context, url, body string, headers ...string) (int, http.Header) {
	return do(newRequest(ctx, http.MethodPost, url, strings.NewReader(body), headers...))
}

func do(r *http.Request) (int, http.Header) {
	response, err := web.Do(r)
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	return response.StatusCode, response.Header
}

// A webSession is where a client of either transport posts its requests.
type webSession struct {
	url, header string
	events      *bufio.Reader // SSE only
}

// opening returns the request that starts a session.
func opening(ctx context.Context, url string, sse bool, headers ...string) *http.Request {
	if sse {
		return newRequest(ctx, http.MethodGet, url+ssePath, nil, headers...)
	}
	return newRequest(ctx, http.MethodPost, url+streamablePath, strings.NewReader(helloLine("2025-06-18", "test")), headers...)
}

// openSession's connections last as long as ctx.
func openSession(ctx context.Context, t *testing.T, url string, sse bool) webSession {
	if !sse {
		_, header := do(opening(ctx, url, sse))
		return webSession{url: url + streamablePath, header: "Mcp-Session-Id: " + header.Get("Mcp-Session-Id")}
	}
	response, err := web.Do(opening(ctx, url, sse)) //nolint:bodyclose // by the cleanup
	check(err)
	t.Cleanup(func() { response.Body.Close() })
	s := webSession{header: "Accept: */*", events: bufio.NewReader(response.Body)}
	s.url = url + s.nextData()
	return s
}

func (s webSession) nextData() string {
	for {
		line, err := s.events.ReadString('\n')
		if data, ok := strings.CutPrefix(line, "data: "); ok || err != nil {
			return strings.TrimSpace(data)
		}
	}
}

func bothTransports(t *testing.T, test func(t *testing.T, sse bool)) {
	t.Run("http", func(t *testing.T) { test(t, false) })
	t.Run("sse", func(t *testing.T) { test(t, true) })
}

func TestGuards(t *testing.T) {
	bothTransports(t, func(t *testing.T, sse bool) {
		url, _ := startHTTP(t, New(newFakeTools(), NamesAuto, quiet), HTTPOptions{SSE: sse, Token: "secret", AllowedHosts: []string{"logs.test"}})
		const token = "Authorization: Bearer secret"
		for _, c := range []struct {
			headers []string
			want    int
		}{
			{[]string{token}, 200},
			{[]string{"Authorization: bearer secret", "Origin: " + url}, 200},
			{[]string{token, "Host: localhost:1"}, 200},
			{[]string{token, "Host: [::1]:1"}, 200},
			{[]string{token, "Host: LOGS.test"}, 200},
			{nil, 401},
			{[]string{"Authorization: Bearer secre"}, 401},
			{[]string{"Authorization: Basic secret"}, 401},
			{[]string{token, "Host: other.test"}, 403},
			{[]string{token, "Host: localhost.other.test"}, 403},
			{[]string{token, "Host: 192.0.2.1"}, 403},
			{[]string{token, "Origin: http://other.test"}, 403},
			{[]string{token, "Origin: http://127.0.0.1:1"}, 403},
			{[]string{token, "Origin: null"}, 403},
		} {
			if status, header := do(opening(t.Context(), url, sse, c.headers...)); status != c.want || header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%q: status %d, want %d; headers %v", c.headers, status, c.want, header)
			}
		}
		if status, _ := post(t.Context(), url+sseMessagePath, listLine); status != 401 {
			t.Errorf("a message with no token got %d", status)
		}
	})
}

func TestOffLoopback(t *testing.T) {
	for _, host := range []string{"0.0.0.0", "::", "", "logs.test"} {
		if _, err := (HTTPOptions{Host: host}).Listen(); err == nil || !strings.Contains(err.Error(), "set RR_TOKEN") {
			t.Errorf("%q with no token: %v", host, err)
		}
	}
	for header, want := range map[string]bool{"192.0.2.1:8000": true, "localhost": true, "other.test": false, "": false} {
		if got := (HTTPOptions{Host: "0.0.0.0"}).knowsHost(header); got != want {
			t.Errorf("Host %q: %v", header, got)
		}
	}
}

func TestBodyLimit(t *testing.T) {
	bothTransports(t, func(t *testing.T, sse bool) {
		s := New(newFakeTools(), NamesAuto, quiet)
		url, _ := startHTTP(t, s, HTTPOptions{SSE: sse})
		session := openSession(t.Context(), t, url, sse)
		body := listLine + strings.Repeat(" ", limits.RequestBytes-len(listLine))
		if status, _ := post(t.Context(), session.url, body, session.header); status/100 != 2 {
			t.Errorf("exactly the limit got %d", status)
		}
		for name, reader := range map[string]io.Reader{"declared": strings.NewReader(body + " "), "chunked": io.MultiReader(strings.NewReader(body + " "))} {
			if status, _ := do(newRequest(t.Context(), http.MethodPost, session.url, reader, session.header)); status != 413 {
				t.Errorf("%s: one byte more got %d", name, status)
			}
		}
	})
}

func TestDisconnectCancelsCalls(t *testing.T) {
	bothTransports(t, func(t *testing.T, sse bool) {
		p := newFakeTools()
		url, _ := startHTTP(t, New(p, NamesAuto, quiet), HTTPOptions{SSE: sse})
		ctx, disconnect := context.WithCancel(t.Context())
		session := openSession(ctx, t, url, sse)
		go post(ctx, session.url, callLine(1, "rr.hold", "{}"), session.header)
		await(t, "the call", p.started)
		disconnect()
		await(t, "the cancellation", p.cancelled)
	})
}

func TestCancellationReachesOnlyItsOwnSession(t *testing.T) {
	bothTransports(t, func(t *testing.T, sse bool) {
		p := newFakeTools()
		url, _ := startHTTP(t, New(p, NamesAuto, quiet), HTTPOptions{SSE: sse})
		sessions := []webSession{openSession(t.Context(), t, url, sse), openSession(t.Context(), t, url, sse)}
		for _, session := range sessions {
			go post(t.Context(), session.url, callLine(1, "rr.hold", "{}"), session.header)
			await(t, "the call", p.started)
		}
		for _, session := range sessions {
			if len(p.cancelled) > 0 {
				t.Error("another session's call was cancelled too")
			}
			post(t.Context(), session.url, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, session.header)
			await(t, "the cancellation", p.cancelled)
		}
	})
}

func TestClientThatSendsNothingIsDropped(t *testing.T) {
	url, _ := startHTTP(t, New(newFakeTools(), NamesAuto, quiet), HTTPOptions{bounds: bounds{header: 250 * time.Millisecond}})
	silent, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	check(err)
	defer silent.Close()
	check(silent.SetDeadline(time.Now().Add(patience)))
	if _, err := io.ReadAll(silent); err != nil {
		t.Error(err)
	}
}

func TestIdleSessionsExpire(t *testing.T) {
	bothTransports(t, func(t *testing.T, sse bool) {
		t.Parallel()
		const ttl = 100 * time.Millisecond
		url, _ := startHTTP(t, New(newFakeTools(), NamesAuto, quiet), HTTPOptions{SSE: sse, bounds: bounds{sessionTTL: ttl}})
		session := openSession(t.Context(), t, url, sse)
		eventually(t, "the session to expire", func() bool {
			time.Sleep(4 * ttl) // asking counts as use
			status, _ := post(t.Context(), session.url, listLine, session.header)
			return status == http.StatusNotFound
		})
	})
}

func TestSessionsAreLimited(t *testing.T) {
	bothTransports(t, func(t *testing.T, sse bool) {
		url, _ := startHTTP(t, New(newFakeTools(), NamesAuto, quiet), HTTPOptions{SSE: sse, bounds: bounds{sessions: 2}})
		openSession(t.Context(), t, url, sse)
		ctx, leave := context.WithCancel(t.Context())
		last := openSession(ctx, t, url, sse)
		if status, _ := do(opening(t.Context(), url, sse)); status != 503 {
			t.Errorf("one more got %d", status)
		}
		leave()
		do(newRequest(t.Context(), http.MethodDelete, last.url, nil, last.header))
		eventually(t, "room for another", func() bool {
			status, _ := do(opening(t.Context(), url, sse))
			return status == 200
		})
	})
}

func TestShutdownAnswersCallsInFlight(t *testing.T) {
	bothTransports(t, func(t *testing.T, sse bool) {
		p := newFakeTools()
		url, stop := startHTTP(t, New(p, NamesAuto, quiet), HTTPOptions{SSE: sse})
		session := openSession(t.Context(), t, url, sse)
		answered := make(chan bool, 1)
		go func() {
			status, _ := post(t.Context(), session.url, callLine(1, "rr.hold", "{}"), session.header)
			answered <- status == 200 || sse && gjson.Get(session.nextData(), "result").Exists()
		}()
		await(t, "the call", p.started)
		go stop()
		eventually(t, "the port to close", func() bool {
			status, _ := do(newRequest(t.Context(), http.MethodGet, url+healthPath, nil))
			return status == 0
		})
		close(p.proceed)
		if !await(t, "the answer", answered) || len(p.cancelled) > 0 {
			t.Error("the call was lost")
		}
	})
}

func TestManyClientsGetRightAnswersAndLeaveNothingBehind(t *testing.T) {
	dir := t.TempDir()
	var log strings.Builder
	for line := 1; line <= 1000; line++ {
		fmt.Fprintf(&log, "request <%d> done\n", line)
	}
	writeFile(dir, "a.log", []byte(log.String()))
	s := realServer(t, dir)
	// The first search starts the caches, whose goroutines stay.
	startStdio(t, s).result("rr.search_then_page", `{"path":"a.log","query":"<","from_line":500}`)
	inUse := func() (goroutines, files int) {
		web.CloseIdleConnections()
		if runtime.GOOS == "windows" {
			return runtime.NumGoroutine(), 0
		}
		open, _ := os.ReadDir("/dev/fd")
		return runtime.NumGoroutine(), len(open)
	}
	for _, kind := range []string{"http", "http/legacy", "sse"} {
		t.Run(kind, func(t *testing.T) {
			dial := serveOver(t, s, kind)
			idleGoroutines, idleFiles := inUse()
			var group sync.WaitGroup
			for n := range 32 {
				c := dial("test")
				group.Go(func() {
					defer c.Close()
					for line := n*10 + 1; line <= n*10+4; line++ {
						text, err := callText(t.Context(), c, "rr.search_then_page", fmt.Sprintf(`{"path":"a.log","query":"<%d>"}`, line))
						if got := gjson.Get(text, "matches.#.match_line").Raw; err != nil || got != fmt.Sprintf("[%d]", line) {
							t.Errorf("line %d: %s, %v", line, text, err)
							return
						}
					}
				})
			}
			group.Wait()
			eventually(t, "the return to idle", func() bool {
				goroutines, files := inUse()
				return goroutines <= idleGoroutines && files <= idleFiles
			})
		})
	}
}
