package transport

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rapidread/rapidread/internal/base/limits"
)

func startFake(t *testing.T) (*fakeTools, *wire) {
	p := newFakeTools()
	return p, startStdio(t, New(p, NamesAuto, quiet))
}

func TestSlowCallsBlockNeitherQuickOnesNorCancellations(t *testing.T) {
	p, w := startFake(t)
	const slow = 200
	for id := range slow {
		w.send(callLine(id, "rr.hold", "{}"))
		await(t, "a slow call to start", p.started)
	}
	if got := w.ask(callLine(slow, "rr.echo", "{}")); got.Get("id").Int() != slow {
		t.Fatalf("got %s", got)
	}
	if got := w.ask(callLine(0, "rr.echo", "{}")); !strings.Contains(got.Get("error.message").Str, "already in use") {
		t.Fatalf("a doubled id got %s", got)
	}
	for id := range slow {
		w.send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
		await(t, "the cancellation", p.cancelled)
	}
	w.requests.Close()
	if rest, _ := io.ReadAll(w.lines); len(rest) > 0 {
		t.Errorf("cancelled calls were answered: %.200s", rest)
	}
}

func TestCancellationInTheSameWriteAsItsCall(t *testing.T) {
	p, w := startFake(t)
	w.send(`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"rr.hold"}}` + "\n" +
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"\u0061"}}`)
	await(t, "the cancellation", p.cancelled)
}

func TestCallsInFlightAreAnsweredAtEndOfInput(t *testing.T) {
	p, w := startFake(t)
	const calls = 3000 // more than the backlog holds
	go func() {
		fmt.Fprint(w.requests, "\ufeff"+callLine(0, "rr.hold", "{}"))
		for id := 1; id <= calls; id++ {
			fmt.Fprint(w.requests, "\r\n\n"+callLine(id, "rr.echo", "{}")) // the last has no newline
		}
		w.requests.Close()
	}()
	answered := map[int64]bool{}
	for range calls {
		answered[w.next().Get("id").Int()] = true
	}
	close(p.proceed)
	if last := w.next(); len(answered) != calls || last.Get("id").Raw != "0" || len(p.cancelled) > 0 {
		t.Errorf("%d answers, then %s; %d cancelled", len(answered), last, len(p.cancelled))
	}
	if err := await(t, "the exit", w.exited); err != nil {
		t.Error(err)
	}
}

func TestServerExitsWhenItsClientIsGone(t *testing.T) {
	for name, leave := range map[string]func(*wire){
		"both pipes closed": func(w *wire) { w.requests.Close() },
		"a write fails":     func(w *wire) { w.send(callLine(2, "rr.echo", "{}")) },
	} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" && name == "both pipes closed" {
				t.Skip("only a write can tell")
			}
			p, w := startFake(t)
			w.send(callLine(1, "rr.hold", "{}"))
			await(t, "the call", p.started)
			w.answers.Close()
			leave(w)
			await(t, "the cancellation", p.cancelled)
			if err := await(t, "the exit", w.exited); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestOversizedRequests(t *testing.T) {
	_, w := startFake(t)
	fits := callLine(1, "rr.echo", `{"a":"`+strings.Repeat("x", limits.RequestBytes-len(callLine(1, "rr.echo", `{"a":""}`)))+`"}`)
	if got := w.ask(fits + "\r"); !got.Get("result").Exists() {
		t.Errorf("a request of exactly the limit got %.200s", got)
	}
	padding := strings.Repeat("x", 1<<20)
	for _, c := range []struct{ head, tail, id string }{
		{`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"a":"`, `"}}`, "7"},
		{`{"method":"tools/call","params":{"id":1,"a":"`, `"},"jsonrpc":"2.0","id":"z"}`, `"z"`},
		{`{"params":{"a":"`, `"},"id":8,"method":"tools/call"}`, "8"},
		{`{"params":{"a":"`, `","id":9}}`, "null"},
		{``, ``, "null"},
	} {
		fmt.Fprint(w.requests, c.head)
		for range 5 {
			fmt.Fprint(w.requests, padding)
		}
		if got := w.ask(c.tail); got.Get("id").Raw != c.id || !strings.HasPrefix(got.Get("error.message").Str, "too_large") {
			t.Errorf("%s…%s got %s", c.head, c.tail, got)
		}
	}
	if got := w.ask(fits + " "); got.Get("id").Int() != 1 || !got.Get("error").Exists() {
		t.Errorf("one byte over the limit got %.200s", got)
	}
	if got := w.ask(callLine(2, "rr.echo", "{}")); !got.Get("result").Exists() {
		t.Errorf("afterwards got %s", got)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestOversizedRequestTakesBoundedMemory(t *testing.T) {
	var before, after runtime.MemStats
	var out strings.Builder
	runtime.ReadMemStats(&before)
	check(New(newFakeTools(), NamesAuto, quiet).ServeStdio(t.Context(), io.LimitReader(endless{}, 512<<20), &out))
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 64<<20 || !strings.Contains(out.String(), "too_large") {
		t.Errorf("allocated %d bytes and answered %s", spent, &out)
	}
}

func TestBadMessagesGetErrorsAndTheServerGoesOn(t *testing.T) {
	_, w := startFake(t)
	for line, code := range map[string]int64{
		`{"jsonrpc":`:                              -32700,
		strings.Repeat("[", 1<<20):                 -32700,
		`{"jsonrpc":"1.0","id":1,"method":"ping"}`: -32600,
		`{"jsonrpc":"2.0","id":1,"method":"nope"}`: -32601,
		callLine(1, "rr.nope", "{}"):               -32602,
		callLine(1, "rr.panic", "{}"):              -32603,
	} {
		if got := w.ask(line); got.Get("error.code").Int() != code {
			t.Errorf("%.60s got %s, want code %d", line, got, code)
		}
	}
}

func TestProgressRisesAndPrecedesTheResult(t *testing.T) {
	p, w := startFake(t)
	w.send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"rr.hold","_meta":{"progressToken":"t"}}}`)
	for _, want := range []string{"5", "6"} { // the tool's report, and then a heartbeat
		if got := w.next().Get("params").Raw; got != `{"progressToken":"t","progress":`+want+`,"total":10}` {
			t.Errorf("got %s, want progress %s", got, want)
		}
	}
	close(p.proceed)
	w.requests.Close()
	rest, _ := io.ReadAll(w.lines)
	if lines := strings.Fields(string(rest)); !gjson.Get(lines[len(lines)-1], "result").Exists() {
		t.Errorf("the result is not last in %s", rest)
	}
}

// FuzzShortcutAgreesWithTheLibrary checks our routing and encoding of calls against mcp-go's.
func FuzzShortcutAgreesWithTheLibrary(f *testing.F) {
	const modern = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}`
	for _, params := range []string{
		`{"name":"rr.echo","arguments":{"a":"<\"\\\n\u2028界>"}}`, `{"arguments":{"fail":true},"name":"rr_echo"}`,
		`{"name":"rr.echo","arguments":{},"_meta":{"progressToken":3,"x":[]}}`, `{"name":"rr.echo","arguments":{},"_meta":{` + modern + `}}`,
		`{"name":"rr.echo","_meta":{"io.modelcontextprotocol/protocolVersion":"2099-01-01"}}`,
		`{"name":"rr.echo","_meta":4}`, `{"Name":"rr.echo"}`, `{"name":5}`, `{}`, `[]`, `null`,
	} {
		f.Add(`{"jsonrpc":"2.0","id":"x","method":"tools/call","params":` + params + `}`)
	}
	f.Add(`{"jsonrpc":"2.0","id":9007199254740993,"Method":"ping","method":"tools/call","params":{"name":"rr.echo"}}`)
	f.Add(`{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"rr.echo"}}`)
	f.Add(`{"id":9e999,"method":"ping"}`)
	p := newFakeTools()
	close(p.proceed)
	s := New(p, NamesAuto, quiet)
	f.Fuzz(func(t *testing.T, raw string) {
		m := parseMessage([]byte(raw))
		// A tool's text is compact and valid UTF-8, but the fake's is whatever it was sent.
		if strings.ContainsAny(raw, "\t\r\n") || strings.Contains(raw, "rr.panic") || strings.Contains(raw, "hold") {
			return
		}
		c := s.newConn(t.Context(), func([]byte) error { return nil })
		defer c.disconnect()
		ours := c.respond(c.ctx, nil, &m, &exchange{notify: c.notifyProgress})
		ctx := s.protocol.WithContext(context.WithValue(c.ctx, exchangeKey{}, new(exchange)), c.session)
		theirs, err := json.Marshal(s.protocol.HandleMessage(ctx, []byte(raw)))
		check(err)
		var got, want any
		if len(ours) > 0 && json.Unmarshal(ours, &got) != nil {
			// An id too large for a float is echoed all the same.
			if !json.Valid(ours) {
				t.Errorf("%s\ngot %s", raw, ours)
			}
			return
		}
		if json.Unmarshal(theirs, &want) == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", raw, ours, theirs)
		}
	})
}

func BenchmarkStdioRoundTrip(b *testing.B) {
	w := startStdio(b, New(newFakeTools(), NamesAuto, quiet))
	line := []byte(callLine(1, "rr.echo", `{"a":"`+strings.Repeat("x", 1500)+`"}`) + "\n")
	b.ReportAllocs()
	for b.Loop() {
		_, err := w.requests.Write(line)
		check(err)
		_, err = w.lines.ReadSlice('\n')
		check(err)
	}
}
