package search_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

// writeShop writes the same kind of request in several formats.
func (w *world) writeShop() {
	var old bytes.Buffer
	z := gzip.NewWriter(&old)
	fmt.Fprint(z, `{"ts":"2026-03-01T13:58:00Z","level":"info","msg":"served order 17","path":"/pay","status":200,"took":10}`+"\n")
	check(z.Close())
	w.write("logs/app.log.1.gz", old.String())
	w.write("logs/app.log", `{"ts":"2026-03-01T14:00:00Z","level":"info","msg":"served order 18","path":"/cart","status":200,"took":20}
{"ts":"2026-03-01T14:03:00Z","level":"error","msg":"served order 19","path":"/pay","status":"503","took":"1.5s"}
{"ts":"2026-03-01T14:04:00Z","level":"info","msg":"cut off
`)
	w.write("logs/access.log", `10.0.0.1 - ann [01/Mar/2026:14:06:00 +0000] "GET /cart?x=1 HTTP/1.1" 500 12 "-" "curl/8" took=30`+"\n")
	w.write("logs/docker.log", `{"log":"level=warn path=/pay status=429 took=40ms stream=inner\n","stream":"stderr","time":"2026-03-01T14:07:00Z"}`+"\n")
	w.write("logs/plain.log", "2026-03-01T14:08:00Z \x1b[31mERROR\x1b[0m gave up after \x1b[1m3\x1b[0m tries (path=/pay)\n\tat Pay.charge status=502\n")
	w.write("logs/table.csv", "time,path,status\n2026-03-01T14:09:00Z,\"/a,b\",200\n")
	w.build("logs")
}

func TestStatsOverMixedLogs(t *testing.T) {
	w := newWorld(t, 1, 64)
	w.writeShop()
	list := strings.Fields
	for _, c := range []struct {
		req          search.Request
		opt          search.StatsOptions
		rows, notice string
	}{
		{opt: search.StatsOptions{GroupBy: list("path"), Metrics: list("count sum(took)")}, rows: `["/pay",4,1550] ["/cart",2,50] ["/a,b",1,null] [null,1,null]`},
		{req: search.Request{Where: list("status>=500")}, opt: search.StatsOptions{GroupBy: list("@file @level")},
			rows: `["logs/access.log",null,1] ["logs/app.log","ERROR",1] ["logs/plain.log","ERROR",1]`},
		{req: search.Request{Terms: list("Pay.charge"), Also: list("tries"), Extract: `after (?P<n>\d+) tries`}, opt: search.StatsOptions{Metrics: list("max(n)")}, rows: `[3]`},
		{req: search.Request{Where: list("stream=INNER")}, rows: `[1]`},
		{req: search.Request{Where: list("@message~^served")}, opt: search.StatsOptions{GroupBy: list("@template")}, rows: `["served order \u003c*\u003e",3]`},
		{req: search.Request{Timezone: "+05:30", Where: list("status")}, opt: search.StatsOptions{Every: "30m"},
			rows: `["2026-03-01T19:00:00+05:30",1] ["2026-03-01T19:30:00+05:30",6]`},
		{req: search.Request{Since: "2026-03-01 14:05", Until: "2026-03-01 14:10", Timezone: "UTC", Where: list("took")},
			opt:  search.StatsOptions{Every: "5m", Metrics: list("max(took)"), Baseline: search.Baseline{Earlier: "previous"}},
			rows: `["2026-03-01T14:05:00Z",40,1500,0.02666666666666667]`},
		{req: search.Request{Path: "logs/access.log"}, opt: search.StatsOptions{GroupBy: list("path"), Baseline: search.Baseline{Path: "logs/app.log.1.gz"}},
			rows: `["/cart",1,0,null] ["/pay",0,1,0]`},

		{opt: search.StatsOptions{GroupBy: list("Status")}, rows: `[null,8]`, notice: `No selected entry has the field "Status". The nearest names are status,`},
		{opt: search.StatsOptions{Metrics: list("avg(path)")}, rows: `[null]`, notice: `"path" is never a number; one value is "/cart"`},
		{req: search.Request{Where: list("tok>5")}, rows: `[0]`, notice: `No entry has the field "tok". The nearest names are took,`},
		{req: search.Request{Where: list("!tok")}, rows: `[8]`, notice: `No entry has the field "tok"`},
		{req: search.Request{Where: list("path>5")}, rows: `[0]`, notice: `"path" is never a number`},
		{req: search.Request{Where: list("status==200")}, rows: `[0]`, notice: `the operators are`},
		{req: search.Request{Where: list("status=418")}, rows: `[0]`, notice: `No entry was selected.`},
		{req: search.Request{Extract: `AFTER (?P<n>\d+)`}, opt: search.StatsOptions{Metrics: list("max(n)")}, rows: `[null]`, notice: `The extract did not match`},
	} {
		if c.req.Path == "" {
			c.req.Path = "logs"
		}
		for name, e := range w.engines() {
			table := must.Get(e.Stats(t.Context(), c.req, c.opt))
			rows := strings.ReplaceAll(strings.Join(rowsOf(table), " "), `logs\\`, "logs/")
			if rows != c.rows || !strings.Contains(table.Notice, c.notice) || c.notice == "" && table.Notice != "" {
				t.Errorf("%s: %q %+v:\ngot  %s %s\nwant %s %s", name, c.req.Where, c.opt, rows, table.Notice, c.rows, c.notice)
			}
		}
	}
	table := must.Get(w.plain.Stats(t.Context(), search.Request{Path: "logs"}, search.StatsOptions{GroupBy: list("path"), Metrics: list("max(took)")}))
	if table.Entries != 8 || table.Malformed != 1 || !maps.Equal(table.Missing, map[string]int64{"path": 1, "took": 3}) {
		t.Errorf("got %+v", table)
	}
}

func TestSearchShowsFields(t *testing.T) {
	w := newWorld(t, 1, 64)
	w.writeShop()
	for name, e := range w.engines() {
		for _, order := range []search.Order{search.OrderPath, search.OrderTime} {
			req := search.Request{Path: "logs", Where: []string{"path=/pay", "status>=500"}, Fields: []string{"took", "status"}, MaxMatches: 1, Order: order}
			first := w.find(e, req)
			second := w.find(e, search.Request{Cursor: first.Cursor})
			got := fmt.Sprint(first.Hits[0].Fields, second.Hits[0].Fields, second.HasMore)
			if want := "map[status:503 took:1.5s] map[status:502] false"; got != want {
				t.Errorf("%s, by %s: got %s, want %s", name, order, got, want)
			}
		}
		if notice := w.find(e, search.Request{Path: "logs", Where: []string{"pth=/pay"}}).Notice; !strings.Contains(notice, "names are path") {
			t.Errorf("%s: the notice is %q", name, notice)
		}
	}
}

func TestNumberWithACommaIsNamed(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.write("a.csv", "Time;Took\n2026-03-01 14:00:00;1,5\n2026-03-01 14:00:01;2\n")
	table := must.Get(w.plain.Stats(t.Context(), search.Request{Path: "a.csv"}, search.StatsOptions{Metrics: []string{"sum(Took)"}}))
	if table.Missing["Took"] != 1 || !strings.Contains(table.Notice, `"Took" with a comma`) {
		t.Errorf("got %+v", table)
	}
}

func TestRareFieldIsNotCalledUnknown(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.write("a.log", numbered(`{"n":%d,"v":"-"}`, 1000)+`{"rare":1,"v":5}`+"\n")
	if notice := w.find(w.plain, search.Request{Path: "a.log", Where: []string{"rare=2", "v>9"}}).Notice; notice != "" {
		t.Error(notice)
	}
}

func TestStatsOfTooManyGroups(t *testing.T) {
	defer func(was int) { aggregate.TableBytes = was }(aggregate.TableBytes)
	aggregate.TableBytes = 16 << 10
	w := newWorld(t, 1, 1024)
	w.write("a.log", numbered("id=u%[1]d v=1", 1500)+numbered("id=x%[1]d v=1\nid=heavy v=%[1]d", 100)+"id=u900 v=1\n")
	w.build("a.log")
	for name, e := range w.engines() {
		table := must.Get(e.Stats(t.Context(), search.Request{Path: "a.log"}, search.StatsOptions{GroupBy: []string{"id"}, Metrics: []string{"count", "sum(v)"}, Top: 1}))
		if rows := rowsOf(table); rows[0] != `["heavy",100,5050]` || !table.Approximate || table.Entries != 1701 || table.Groups != 1601 {
			t.Errorf("%s: %s, %+v", name, rows, table)
		}
	}
}

func TestStatsBoundTheirResult(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.write("a.log", numbered(`{"ts":177237%04[1]d,"id":"\u0001%[1]d"}`, 1001))
	table := must.Get(w.plain.Stats(t.Context(), search.Request{Path: "a.log", MaxResultBytes: 2000}, search.StatsOptions{GroupBy: []string{"id"}, Top: 1000}))
	if size := len(naiveText(table)); size > 2000 || size < 1800 || !strings.Contains(table.Notice, "lower top") || table.Groups != 1001 {
		t.Errorf("%d bytes: %s", size, table.Notice)
	}
	for _, opt := range []search.StatsOptions{{Every: "1s"}, {Baseline: search.Baseline{Earlier: "1d"}}} {
		if _, err := w.plain.Stats(t.Context(), search.Request{Path: "a.log"}, opt); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%+v: %v", opt, err)
		}
	}
}
