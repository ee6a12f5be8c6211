package push

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	vl "github.com/rapidread/rapidread/internal/remote/victoria"
	"github.com/rapidread/rapidread/internal/testutil/cluster"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func TestMain(m *testing.M) {
	passInterval, firstBackOff, quietTime = 50*time.Millisecond, 10*time.Millisecond, 200*time.Millisecond
	must.RunIsolated(m)
}

// A site is a cluster and a directory of logs.
type site struct {
	*testing.T
	url, dir string
	written  int
	warnings []string
}

func newSite(t *testing.T, retention string) *site {
	t.Parallel()
	c, err := cluster.Start(t.Context(), t.TempDir(), retention)
	if errors.Is(err, cluster.ErrNotInstalled) {
		t.Skip(err)
	}
	must.OK(t, err)
	t.Cleanup(c.Stop)
	return &site{T: t, url: c.URL, dir: t.TempDir()}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) append(name, text string) {
	f := must.Get(os.OpenFile(s.path(name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	must.Get(f.WriteString(text))
	must.OK(s, f.Close())
}

func (s *site) log(entries int) {
	var text strings.Builder
	for range entries {
		s.written++
		fmt.Fprintf(&text, "2026-03-01T06:00:%02dZ INFO served n=%d\n\tat shop\n", s.written/1000%60, s.written)
	}
	s.append("app.log", text.String())
}

func (s *site) rotateAndCompress(name, to string) {
	must.OK(s, os.WriteFile(s.path(to), texttest.Gzip(must.Get(os.ReadFile(s.path(name)))), 0o600))
	must.OK(s, os.Remove(s.path(name)))
}

func (s *site) push(ctx context.Context, url, name string, follow bool) (Result, error) {
	client := must.Get(vl.NewClient(vl.Config{URL: url}))
	defer client.Close()
	return Run(ctx, client, Options{Paths: []string{s.path(name)}, Follow: follow, Warn: func(m string) { s.warnings = append(s.warnings, m) }})
}

// holdsEachOnce reports whether the cluster has every entry that was logged, whole, and no other.
func (s *site) holdsEachOnce() (got string, ok bool) {
	client := must.Get(vl.NewClient(vl.Config{URL: s.url}))
	defer client.Close()
	must.OK(s, client.Query(s.Context(), `* | stats count() as all, count_uniq(n) if (_msg:~"at shop$") as whole`, func(row vl.Row) bool {
		got = fmt.Sprint(row.Int("all"), row.Int("whole"))
		return true
	}))
	return got, got == fmt.Sprint(s.written, s.written)
}

func (s *site) expectEachOnce() {
	s.Helper()
	if got, ok := s.holdsEachOnce(); !ok {
		s.Errorf("the cluster holds %s entries, and different ones; want %d (%q)", got, s.written, s.warnings)
	}
}

func TestPushAgainAfterRotationFillsOnlyTheGaps(t *testing.T) {
	s := newSite(t, "100y")
	s.log(100)
	must.Get(s.push(t.Context(), s.url, "app.log", false))
	s.log(20)
	s.rotateAndCompress("app.log", "app.log.1.gz")
	s.log(5)
	if result := must.Get(s.push(t.Context(), s.url, "app.log", false)); result != (Result{Files: 2, Sent: 25, Present: 100}) {
		t.Errorf("%+v", result)
	}
	s.expectEachOnce()
}

func TestFailedRequestsLoseAndDoubleNothing(t *testing.T) {
	s := newSite(t, "100y")
	s.log(30_000)
	var inserts atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(s.url)))
	proxy.Transport, proxy.ErrorLog = &http.Transport{DisableKeepAlives: true}, log.New(io.Discard, "", 0)
	flaky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/insert") || inserts.Add(1) > 1 {
			proxy.ServeHTTP(w, r)
			return
		}
		// Some of the request is stored, and all of it is reported as refused.
		r.ContentLength = rand.New(rand.NewPCG(1, 2)).Int64N(r.ContentLength)
		r.Body = io.NopCloser(io.LimitReader(r.Body, r.ContentLength))
		proxy.ServeHTTP(httptest.NewRecorder(), r)
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer flaky.Close()
	if result := must.Get(s.push(t.Context(), flaky.URL, "", false)); result.Present == 0 || len(s.warnings) != 1 {
		t.Errorf("%+v, %q", result, s.warnings)
	}
	s.expectEachOnce()
}

func TestFollowGoesOnThroughRotation(t *testing.T) {
	s := newSite(t, "100y")
	s.log(10)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := s.push(ctx, s.url, "app.log", true)
		ended <- err
	}()
	await := func() {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
			if _, ok := s.holdsEachOnce(); ok {
				return
			}
		}
	}
	await()
	s.log(7)
	s.rotateAndCompress("app.log", "app.log.1.gz")
	s.log(3)
	await()
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	s.expectEachOnce()
}

func TestWhatIsNotSentIsReported(t *testing.T) {
	s := newSite(t, "100y")
	s.log(2)
	s.append("app.log", "2026-03-01T06:00:00Z INFO "+strings.Repeat("x", 300<<10)+"\n")
	s.log(2)
	s.append(".env", "2026-03-01T06:00:00Z secret\n")
	s.append("notes.txt", "no times\n")
	s.append("old.log", "2026-03-01T06:00:00Z old\n")
	s.append(".ignore", "old.log\n")
	result := must.Get(s.push(t.Context(), s.url, "", false))
	for _, want := range []string{"app.log:5: not sent", ".env: not sent", "notes.txt: not sent", "old.log"} {
		if !strings.Contains(strings.Join(s.warnings, "\n"), want) || result.Failed != 1 {
			t.Errorf("%+v, and no word of %s in %q", result, want, s.warnings)
		}
	}
	s.expectEachOnce()
}

func TestEntriesThatTheServerDropsFailThePush(t *testing.T) {
	s := newSite(t, "7d")
	s.append("app.log", "2001-03-01T06:00:00Z INFO ancient\n")
	if _, err := s.push(t.Context(), s.url, "", false); err == nil || !strings.Contains(err.Error(), "-retentionPeriod") {
		t.Errorf("%v", err)
	}
}
