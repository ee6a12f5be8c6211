package remote_test

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/remote"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

var everything = api.Request{Path: "vl://logs"}

func countOf(t *testing.T, s api.Searcher, req api.Request) int {
	t.Helper()
	req.Mode = api.ModeCount
	return int(*must.Get(s.Search(t.Context(), req)).Total)
}

func awaitCount(t *testing.T, s api.Searcher, req api.Request, atLeast int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		got := countOf(t, s, req)
		if got >= atLeast {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the cluster holds %d entries, want %d", got, atLeast)
		}
	}
}

func TestEntriesOfAnotherShipper(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	s, client := connect(t, c.URL), clientOf(t, c.URL)
	var body bytes.Buffer
	for i := range 90 { // three instants, and each entry three times
		fmt.Fprintf(&body, `{"_time":"2026-03-01T06:00:0%dZ","_msg":"paid","level":%q,"trace":"T-%d","took":"%dms"}`+"\n", i/30, []string{"INFO", "warning"}[i/3%2], i/3, i/3)
	}
	must.OK(t, client.Insert(t.Context(), body.Bytes()))
	awaitCount(t, s, everything, 90)
	for _, reverse := range []bool{false, true} {
		for _, pageSize := range []int{1, 4, 30, 100} {
			req := api.Request{Path: "vl://logs", Terms: []string{"t-"}, Reverse: reverse, MaxMatches: pageSize, Extra: api.Extra{Fields: []string{"trace"}}}
			seen := map[string]int{}
			for _, m := range allPages(t, s, req, 1000) {
				seen[fmt.Sprint(m.Entry.Time.Second(), m.Fields)]++
			}
			if len(seen) != 30 || slices.ContainsFunc(slices.Collect(maps.Values(seen)), func(n int) bool { return n != 3 }) {
				t.Errorf("reverse %t, pages of %d: %v", reverse, pageSize, seen)
			}
		}
	}
	spec := aggregate.Spec{GroupBy: []string{"@level"}, Metrics: []string{"count", "max(took)"}}
	table := must.Get(s.Stats(t.Context(), api.Request{Path: "vl://logs", Extra: api.Extra{Level: "warn"}}, api.StatsOptions{Spec: spec}))
	if got := fmt.Sprint(table.Rows[0][0].Text, table.Rows[0][1].Float, table.Rows[0][2].Float, len(table.Rows)); got != "WARN45 29 1" {
		t.Errorf("%+v", table)
	}

	follow := must.Get(s.Follow(t.Context(), api.Request{Path: "vl://logs"}, 0))
	must.OK(t, client.Insert(t.Context(), []byte(`{"_time":"2026-03-01T06:00:01Z","_msg":"late"}`+"\n"+`{"_time":"2026-03-01T06:01:00Z","_msg":"new"}`+"\n")))
	awaitCount(t, s, everything, 92)
	next := must.Get(s.Follow(t.Context(), api.Request{Cursor: follow.Cursor}, time.Second))
	if len(follow.Matches) != 0 || len(next.Matches) != 1 || string(next.Matches[0].Line.Text) != "new" || !strings.Contains(next.Notice, "1 entries arrived after") {
		t.Errorf("%+v, then %+v", follow, next)
	}
}

// A large request makes a node show a new stream's entries before it shows the stream's name.
func TestSearchFindsWhatWasJustCounted(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	s, client := connect(t, c.URL), clientOf(t, c.URL)
	for host := range 3 {
		entry := fmt.Sprintf(`{"_time":"2026-03-01T06:00:00Z","_msg":%q,"rr.host":"h%d"}`+"\n", strings.Repeat("x", 100<<10), host)
		must.OK(t, client.Insert(t.Context(), []byte(strings.Repeat(entry, 64))))
		req := api.Request{Path: "vl://logs", MaxMatches: 1, Extra: api.Extra{Where: []string{fmt.Sprint("rr.host=h", host)}}}
		awaitCount(t, s, req, 1)
		if len(allPages(t, s, req, 1)) == 0 {
			t.Errorf("the entries of host %d are counted, but not found", host)
		}
	}
}

func TestTermsAreNotSoughtInWhatTheServerAdds(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	s := connect(t, c.URL)
	var body strings.Builder
	for i, fields := range []string{`"_msg":"missing key"`, `"_msg":"paid"`, `"cause":"Missing"`, `"cause":"none"`} {
		for status := 511; status < 521; status++ { // enough values to be stored as numbers
			fmt.Fprintf(&body, `{"_time":"2026-03-01T06:00:0%dZ","rr.host":"web","status":%d,%s}`+"\n", i, status, fields)
		}
	}
	must.OK(t, clientOf(t, c.URL).Insert(t.Context(), []byte(body.String())))
	awaitCount(t, s, everything, 40)
	for _, test := range []struct {
		terms, without, where []string
		want                  int
	}{
		{terms: []string{"missing"}, want: 20},
		{terms: []string{"https"}, want: 0},
		{terms: []string{"https", "515", "2026"}, want: 4},
		{terms: []string{"missing"}, without: []string{"key"}, want: 10},
		{without: []string{"missing"}, want: 20},
		{without: []string{"https", "515"}, want: 36},
		{without: []string{"0000", "2026", "host"}, want: 40},
		{where: []string{"@message~missing"}, want: 10},
		{where: []string{"!@message"}, want: 20},
	} {
		req := api.Request{Path: "vl://logs", Terms: test.terms, Without: test.without, Extra: api.Extra{Where: test.where}}
		found := len(allPages(t, s, req, 1000))
		if counted := countOf(t, s, req); found != test.want || counted != test.want {
			t.Errorf("%+v: found %d, counted %d", test, found, counted)
		}
	}
	for _, name := range []string{"_time", "_stream", "_stream_id"} {
		_, err := s.Search(t.Context(), api.Request{Path: "vl://logs", Extra: api.Extra{Where: []string{name + "~1"}}})
		if fault.HintOf(err) != fault.Argument || !strings.Contains(err.Error(), "rr.own."+name) {
			t.Errorf("a condition on %s: %v", name, err)
		}
	}
}

func TestPushedValuesKeepTheirSpelling(t *testing.T) {
	t.Parallel()
	c, path := startCluster(t), filepath.Join(t.TempDir(), "app.log")
	var text strings.Builder
	for i := range 20 { // enough values to be stored as numbers, addresses and times
		fmt.Fprintf(&text, `2026-03-01 14:05:00 INFO ver=1.%d cost=0.%02[1]d batch=2026_%02[1]d host=10.0.0.%03[1]d due="2026-04-01 00:00:%02[1]d.000Z" n=-%[1]d`+"\n", i)
	}
	must.OK(t, os.WriteFile(path, []byte(text.String()), 0o600))
	pushAll(t, c.URL, path)
	s := connect(t, c.URL)
	for _, condition := range []string{"ver=1.10", "ver=1.1", "cost=0.07", "batch=2026_05", "host=10.0.0.007", "due=2026-04-01 00:00:07.000Z", "n=-0"} {
		name, value, _ := strings.Cut(condition, "=")
		req := api.Request{Path: "vl://logs", Extra: api.Extra{Where: []string{condition}, Fields: []string{name}}}
		if found := allPages(t, s, req, 100); len(found) != 1 || found[0].Fields[0].Value != value || countOf(t, s, req) != 1 {
			t.Errorf("%s: counted %d, found %+v", condition, countOf(t, s, req), found)
		}
	}
	extracted := api.Request{Path: "vl://logs", Extra: api.Extra{Extract: `batch=(?P<ver>\d+_1)`}}
	table := must.Get(s.Stats(t.Context(), extracted, api.StatsOptions{Spec: aggregate.Spec{GroupBy: []string{"ver"}}}))
	if row := table.Rows[0]; row[0].Text != "2026_1" || row[1].Float != 10 {
		t.Errorf("%+v", table.Rows)
	}
}

// The fixture holds the entries that a push in format 1 made of the log beside it.
func TestEntriesPushedInFormat1(t *testing.T) {
	t.Parallel()
	const dir = "../../testdata/push-v1/"
	c := startCluster(t)
	s := connect(t, c.URL)
	must.OK(t, clientOf(t, c.URL).Insert(t.Context(), must.Get(os.ReadFile(dir+"entries.jsonl"))))
	awaitCount(t, s, everything, 3)
	req := api.Request{Path: "vl://logs/var/log/app.log", Extra: api.Extra{Fields: []string{"version", "note", "rr.own._time"}}}
	var got []string
	for _, m := range allPages(t, s, req, 10) {
		got = append(got, fmt.Sprint(m.Line.Number, " ", m.Entry.Time.Format(time.RFC3339), " ", m.Entry.Level, " ", len(m.After), m.Fields))
	}
	want := []string{
		"1 2026-03-01T14:04:58+01:00 INFO 0 [{version 1.10 true} {note  true} {rr.own._time  false}]",
		"2 2026-03-01T14:05:02+01:00 ERROR 2 [{version  false} {note  false} {rr.own._time  false}]",
		"5 2026-03-01T14:06:10+01:00 WARN 0 [{version  false} {note  false} {rr.own._time soon true}]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if result := pushAll(t, c.URL, dir+"app.log"); result.Sent != 0 || result.Present != 3 {
		t.Errorf("pushed again: %+v", result)
	}
}

func TestPathOfAMatchReadsItsLines(t *testing.T) {
	t.Parallel()
	c, path := startCluster(t), filepath.Join(t.TempDir(), "app.log")
	must.OK(t, os.WriteFile(path, []byte("2026-03-01 14:04:58 INFO a\n2026-03-01 14:05:02 ERROR b\n\tat one\n\tat two\n2026-03-01 14:06:10 INFO c\n"), 0o600))
	pushAll(t, c.URL, path)
	s := connect(t, c.URL)
	found := must.Get(s.Search(t.Context(), api.Request{Path: "vl://logs", Terms: []string{"TWO"}})).Matches[0]
	page := must.Get(s.Search(t.Context(), api.Request{Path: found.Path, FromLine: 4, MaxMatches: 1}))
	if m := page.Matches[0]; found.Line.Number != 2 || string(m.Line.Text) != "\tat two" || !page.HasMore || page.NextLine != 5 {
		t.Errorf("%+v, then %+v", found, page)
	}
	files := must.Get(s.Search(t.Context(), api.Request{Path: "vl://logs", Mode: api.ModeFiles})).Files
	if len(files) != 1 || files[0].Count != 3 || len(allPages(t, s, api.Request{Path: files[0].Path}, 9)) != 3 {
		t.Errorf("%+v", files)
	}
	_, err := s.Search(t.Context(), api.Request{Path: "vl://logs", Terms: []string{"a"}, ContextAfter: 1})
	if fault.HintOf(err) != fault.Argument || !strings.Contains(err.Error(), "context_after") {
		t.Errorf("context: %v", err)
	}
}

func TestNoShortAnswerIsMarkedComplete(t *testing.T) {
	t.Parallel()
	c, dir := startCluster(t), t.TempDir()
	writeMixedLogs(t, dir, 20)
	pushAll(t, c.URL, dir)
	var keepLines atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(c.URL)))
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	proxy.ModifyResponse = func(r *http.Response) error { // the reply ends as if it were whole
		lines := bytes.SplitAfter(must.Get(io.ReadAll(r.Body)), []byte("\n"))
		kept := bytes.Join(lines[:min(int(keepLines.Load()), len(lines)-2)], nil)
		r.Body = io.NopCloser(bytes.NewReader(kept))
		r.Header.Set("Content-Length", strconv.Itoa(len(kept)))
		return nil
	}
	cutting := httptest.NewServer(proxy)
	defer cutting.Close()
	expectUnavailable := func(what string, s *remote.Searcher) {
		req := api.Request{Path: "vl://logs", MaxMatches: 1000}
		_, search := s.Search(t.Context(), req)
		_, stats := s.Stats(t.Context(), req, api.StatsOptions{Spec: aggregate.Spec{GroupBy: []string{"route"}}})
		_, summary := s.Summarize(t.Context(), req, api.SummaryOptions{})
		_, follow := s.Follow(t.Context(), req, 0)
		_, stream := s.Stream(t.Context(), req, func(api.Line) bool { return true })
		for i, err := range []error{search, stats, summary, follow, stream} {
			if fault.HintOf(err) != fault.Unavailable {
				t.Errorf("%s, call %d: %v", what, i, err)
			}
		}
	}
	for _, lines := range []int64{0, 3, 1000} {
		keepLines.Store(lines)
		expectUnavailable(fmt.Sprint("cut after ", lines), connect(t, strings.Replace(cutting.URL, "127.0.0.1", "user:pw@127.0.0.1", 1)))
	}
	c.StopNode()
	s := connect(t, c.URL)
	expectUnavailable("a node is down", s)
	long := everything
	long.Terms = []string{"a term whose query is longer than an error message"}
	if _, err := s.Search(t.Context(), long); err == nil || !strings.Contains(err.Error(), "cannot connect to storage node") {
		t.Errorf("the cause is not named: %v", err)
	}
}

func TestCredentialsReachTheServerAndNoMessage(t *testing.T) {
	var seen http.Header
	var form url.Values
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must.OK(t, r.ParseForm())
		seen, form = r.Header, r.PostForm
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, "who is "+r.Header.Get("Authorization")+" with s3cret?", http.StatusTemporaryRedirect)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	must.OK(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	ask := func(opt remote.Options) string {
		opt.Servers = []string{"eu-1=" + strings.Replace(server.URL, "://", "://me:s3cret@", 1)}
		s := must.Get(remote.New(opt))
		defer s.Close()
		_, err := s.Search(t.Context(), api.Request{Path: "vl://eu-1", Timeout: time.Minute})
		if fault.HintOf(err) != fault.Unavailable || strings.Contains(err.Error(), "s3cret") || strings.Contains(err.Error(), "t0ken") || strings.Contains(err.Error(), "bWU6") {
			t.Fatalf("%v", err)
		}
		return err.Error()
	}
	if message := ask(remote.Options{}); seen != nil || !strings.Contains(message, "certificate") {
		t.Errorf("without its CA: %s", message)
	}
	message := ask(remote.Options{CAFile: ca, Tenants: []string{"eu-1=12:3"}})
	if seen.Get("Authorization") != "Basic bWU6czNjcmV0" || seen.Get("AccountID") != "12" || seen.Get("ProjectID") != "3" || form.Get("timeout") == "" || !strings.Contains(message, "redirects") {
		t.Errorf("%v, %v: %s", seen, form, message)
	}
	t.Setenv("RR_VICTORIALOGS_TOKEN_EU_1", "t0ken")
	ask(remote.Options{CAFile: ca})
	if got := seen.Get("Authorization"); got != "Bearer t0ken" {
		t.Errorf("with a token: %q", got)
	}
}
