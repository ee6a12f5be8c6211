package remote_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/remote"
	"github.com/rapidread/rapidread/internal/remote/push"
	"github.com/rapidread/rapidread/internal/remote/victoria"
	"github.com/rapidread/rapidread/internal/testutil/cluster"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestMain(m *testing.M) { must.RunIsolated(m) }

func startCluster(t *testing.T) *cluster.Cluster {
	t.Helper()
	c, err := cluster.Start(t.Context(), t.TempDir(), "100y")
	if errors.Is(err, cluster.ErrNotInstalled) {
		t.Skip(err)
	}
	must.OK(t, err)
	t.Cleanup(c.Stop)
	return c
}

func connect(t *testing.T, url string) *remote.Searcher {
	s := must.Get(remote.New(remote.Options{Servers: []string{"logs=" + url}}))
	t.Cleanup(s.Close)
	return s
}

func clientOf(t *testing.T, url string) *victoria.Client {
	client := must.Get(victoria.NewClient(victoria.Config{URL: url}))
	t.Cleanup(client.Close)
	return client
}

func pushAll(t *testing.T, url, path string) push.Result {
	t.Helper()
	result, err := push.Run(t.Context(), clientOf(t, url), push.Options{Paths: []string{path}, Timezone: "UTC", Warn: func(m string) { t.Error(m) }})
	must.OK(t, err)
	return result
}

var dawn = time.Date(2026, 3, 1, 6, 0, 0, 0, time.UTC)

// awkward is text that would be syntax in LogsQL, or in JSON, if it were not quoted.
var awkward = []string{
	"disk", "Disk full", `say "hi"`, `C:\temp\new`, "a|b", "x) OR (y", "héllo", "HÉLLO", "결제", "* | delete", "it's", "a.b", "a+b", "#note", "`tick`", "_time:5m", "straße",
	"Adiskⓐ", "—disk»",
}

// writeMixedLogs writes about count entries in each of five formats. Many share an instant.
func writeMixedLogs(t *testing.T, dir string, count int) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	level := func() string { return pick("info", "info", "debug", "warn", "error") }
	message := func() string {
		return pick(awkward...) + " " + pick(awkward...) + " n" + strconv.Itoa(random.IntN(count))
	}
	route, status := func() string { return pick("/cart", "/Pay", "/a|b", "/é") }, func() string { return pick("200", "200", "404", "500", "503") }
	formats := map[string]func(at time.Time) string{
		"app.json": func(at time.Time) string {
			return fmt.Sprintf(`{"time":%q,"level":%q,"msg":%q,"route":%q,"status":%s,"took":%s,"req":{"user name":%q}%s}`, at.Format(time.RFC3339Nano), level(), message(),
				route(), status(), pick("12", "7.25", "0.1", "300", "null"), pick(awkward...), pick("", "", `,"tags":["a","B"]`, `,"tags":"a"`, `,"note":""`, `,"note":"x"`))
		},
		"worker.log": func(at time.Time) string {
			return fmt.Sprintf(`ts=%s level=%s msg=%q route=%s status=%s wait=%s version=1.%d batch=%d_0%d`, at.Format(time.RFC3339), level(), message(), route(), status(), pick("250ms", "1.5s", "3", "soon"),
				random.IntN(21), 1+random.IntN(3), random.IntN(4))
		},
		"java.log": func(at time.Time) string {
			return at.Format("2006-01-02 15:04:05.000 ") + strings.ToUpper(level()) + " " + message() + pick("", "", "\n\tat shop.Pay.<init>(Pay.java:7)\n\tat "+pick(awkward...))
		},
		"access.log": func(at time.Time) string {
			return fmt.Sprintf(`10.0.0.%d - - [%s] "GET %s HTTP/1.1" %s %d "-" "curl"`, random.IntN(9), at.Format("02/Jan/2006:15:04:05 -0700"), route(), status(), random.IntN(900))
		},
		"docker.log": func(at time.Time) string {
			return fmt.Sprintf(`{"log":%s,"stream":"stdout","time":%q}`, strings.ReplaceAll(strconv.Quote(strings.ToUpper(level())+" \x1b[31m"+message()+"\x1b[0m done\n"), `\x1b`, `\u001b`), at.Format(time.RFC3339Nano))
		},
	}
	for _, name := range []string{"access.log", "app.json", "docker.log", "java.log", "worker.log"} {
		var text strings.Builder
		for i := range count {
			text.WriteString(formats[name](dawn.Add(time.Duration(i*3600/count/20*20)*time.Second)) + "\n")
		}
		must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text.String()), 0o600))
	}
}

// allPages returns the matches of a search, up to most.
func allPages(t *testing.T, s api.Searcher, req api.Request, most int) (matches []api.Match) {
	t.Helper()
	for {
		page, err := s.Search(t.Context(), req)
		if err != nil || !page.Complete {
			t.Fatalf("%+v: %+v, %v", req, page, err)
		}
		matches = append(matches, page.Matches...)
		if !page.HasMore || len(matches) >= most {
			return matches
		}
		req = api.Request{Cursor: page.Cursor, MaxMatches: req.MaxMatches}
	}
}
