package remote_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

var (
	entriesEach = flag.Int("entries", 150, "how many entries each of the five logs has")
	queries     = flag.Int("queries", 120, "how many random searches and statistics are compared")
)

func randomRequest(random *rand.Rand) api.Request {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	sometimes := func() bool { return random.IntN(4) == 0 }
	req := api.Request{Timezone: "UTC", Regex: sometimes(), CaseSensitive: sometimes(), WholeWord: sometimes()}
	req.Scope, req.Plain = api.ScopeEntry, !sometimes()
	term := func() string {
		text := []rune(pick(awkward...))
		part := string(text[random.IntN(2):])
		if req.Regex {
			return pick(regexp.QuoteMeta(part), `^\tat `, `n\d\d$`, `disk.*n1`, `7\)\s+at`, `(?:héllo|결제) [^n]`, `\bfull\b`)
		}
		return pick(part, part, "<init>", "n12")
	}
	if !sometimes() {
		req.Terms = []string{term()}
	}
	if sometimes() {
		req.Also = []string{term()}
	}
	if sometimes() {
		req.Without = []string{term()}
	}
	if sometimes() {
		req.Level = pick("info", "warn", "error")
	}
	if sometimes() {
		req.Since, req.Until = dawn.Add(20*time.Minute).Format(time.RFC3339), pick("", "2026-03-01 06:40")
	}
	for range random.IntN(3) {
		req.Where = append(req.Where, pick("status>=500", "status!=200", "status=404", "route=/pay", "route~^/[ac]", "route!~a", "route>/a", "took<7.25", "took>=0.1",
			"wait>1s", "tags=b", "tags!=a", "note", "!note", "note=", "req.user name="+pick(awkward...), "msg~"+regexp.QuoteMeta(pick(awkward...)),
			"@level>=warn", "@message~^disk", `a"b|c=1`, "n>20", "version=1.10", "version!=1.1", "version~0$", "version<1.15", "batch=2_01", "batch>5"))
	}
	if slices.Contains(req.Where, "n>20") {
		req.Extract = ` n(?P<n>\d+)`
	}
	return req
}

func describeMatch(m api.Match) string {
	text := fmt.Sprintf("%s %s:%d %s %q", m.Entry.Time.UTC().Format(time.RFC3339Nano), path.Base(filepath.ToSlash(m.Path)), m.Line.Number, m.Entry.Level, m.Line.Text)
	for _, line := range m.After {
		text += fmt.Sprintf(" %d|%q", line.Number, line.Text)
	}
	return text
}

func TestClusterAnswersAsTheLocalEngineDoes(t *testing.T) {
	t.Parallel()
	c, dir := startCluster(t), t.TempDir()
	writeMixedLogs(t, dir, *entriesEach)
	if result := pushAll(t, c.URL, dir); result.Sent != int64(5**entriesEach) {
		t.Fatalf("%+v", result)
	}
	local, there := must.Get(engine.New(engine.Options{})), connect(t, c.URL)
	defer local.Close()
	for seed := range uint64(*queries) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		req := randomRequest(random)
		var answer func(s api.Searcher, req api.Request) []string
		if seed%2 == 0 {
			req.Order, req.Reverse, req.MaxMatches = api.OrderTime, random.IntN(2) == 0, 7+random.IntN(60)+*entriesEach/200
			answer = func(s api.Searcher, req api.Request) []string { return searchAnswer(t, s, req) }
		} else {
			opt := api.StatsOptions{Spec: aggregate.Spec{
				Metrics: []string{"count", pick("sum", "min", "max", "avg", "distinct") + "(" + pick("took", "status", "bytes", "wait", "version", "batch") + ")"},
				GroupBy: [][]string{nil, {"route"}, {"status", "@level"}, {"req.user name"}, {"note", "tags"}, {"version"}, {"batch"}}[random.IntN(7)],
				Every:   pick("", "", "10m", "7m"), Top: 1 + random.IntN(8),
			}}
			if req.Since != "" && req.Until != "" {
				opt.Baseline.Earlier = "previous"
			}
			answer = func(s api.Searcher, req api.Request) []string { return statsAnswer(t, s, req, opt) }
		}
		req.Path = dir
		want := answer(local, req)
		req.Path = "vl://logs"
		if got := answer(there, req); !slices.Equal(got, want) {
			i := 0
			for i < min(len(got), len(want)) && got[i] == want[i] {
				i++
			}
			t.Errorf("seed %d: %q %q %q %+v regex=%t case=%t word=%t\ngot  %d: %.300q\nwant %d: %.300q", seed, req.Terms, req.Also, req.Without, req.Extra,
				req.Regex, req.CaseSensitive, req.WholeWord, len(got), got[i:min(i+2, len(got))], len(want), want[i:min(i+2, len(want))])
		}
	}
}

// searchAnswer returns the count and the first pages. The order among the entries of one instant is each side's own.
func searchAnswer(t *testing.T, s api.Searcher, req api.Request) (answer []string) {
	most := 100 + *entriesEach/30
	matches := allPages(t, s, req, most)
	if !slices.IsSortedFunc(matches, func(a, b api.Match) int {
		return a.Entry.Time.Compare(b.Entry.Time) * map[bool]int{false: 1, true: -1}[req.Reverse]
	}) {
		t.Errorf("%+v: out of order", req)
	}
	if len(matches) >= most {
		cut := matches[most-1].Entry.Time
		matches = slices.DeleteFunc(matches[:most], func(m api.Match) bool { return m.Entry.Time.Equal(cut) })
	}
	for _, m := range matches {
		answer = append(answer, describeMatch(m))
	}
	slices.Sort(answer)
	req.Mode, req.Order = api.ModeCount, ""
	return append(answer, fmt.Sprint("count ", *must.Get(s.Search(t.Context(), req)).Total))
}

func statsAnswer(t *testing.T, s api.Searcher, req api.Request, opt api.StatsOptions) []string {
	table, err := s.Stats(t.Context(), req, opt)
	if err != nil {
		t.Fatalf("%+v %+v: %v", req, opt, err)
	}
	answer := []string{fmt.Sprint(table.Columns, opt.Every, table.Entries, table.Groups, table.Missing, table.Complete)}
	for _, row := range table.Rows {
		text := fmt.Sprint(table.Columns)
		for _, cell := range row {
			if cell.Kind == aggregate.Numeric {
				cell.Text = fmt.Sprintf("%.12g", cell.Float)
			}
			text += fmt.Sprintf(" %d:%s", cell.Kind, cell.Text)
		}
		answer = append(answer, text)
	}
	return answer
}
