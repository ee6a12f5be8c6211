package search_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
	"github.com/rapidread/rapidread/search"
)

var dawn = time.Date(2026, 3, 1, 6, 0, 0, 0, time.UTC)

// randomLog has entries in mixed zones, with ties, stragglers and stack traces.
func (w *world) randomLog(from int) string {
	var b strings.Builder
	b.WriteString(strings.Repeat("banner before any time, apple\n", w.rng.IntN(3)))
	shuffled := w.rng.IntN(2) == 0
	for i := range 40 + w.rng.IntN(60) {
		second := from + i/2
		if shuffled || w.rng.IntN(10) == 0 {
			second = w.rng.IntN(120)
		}
		zone := time.FixedZone("", []int{0, 3600, -5 * 3600, 19800}[w.rng.IntN(4)])
		fruit := func() string { return []string{"apple", "pear", "plum"}[w.rng.IntN(3)] }
		fmt.Fprintf(&b, "%s INFO %s %s\n", dawn.Add(time.Duration(second)*time.Second).In(zone).Format(time.RFC3339), fruit(),
			strings.Repeat("long ", w.rng.IntN(20)/19*200))
		for range w.rng.IntN(8) / 7 * w.rng.IntN(25) {
			fmt.Fprintf(&b, "\tat shop.%s(Shop.java)\n", fruit())
		}
	}
	return b.String()
}

// naiveTimes returns each line's time by its number; zero before the first.
func naiveTimes(d document) (times []time.Time, first time.Time) {
	times = make([]time.Time, len(d.lines)+1)
	for _, line := range d.lines {
		word, _, _ := strings.Cut(string(line.Text), " ")
		own, _ := time.Parse(time.RFC3339, word)
		times[line.Number], first = cmp.Or(own, times[line.Number-1]), cmp.Or(first, own)
	}
	return times, first
}

func (w *world) compareTimedSearch(path string) {
	w.Helper()
	req := w.randomPaging(search.Request{Path: path, Terms: [][]string{nil, {"apple"}, {"shop.plum"}}[w.rng.IntN(3)]})
	req.MaxMatches = max(req.MaxMatches, 7)
	since, until := dawn.Add(time.Duration(w.rng.IntN(100))*time.Second), dawn.Add(time.Hour)
	if w.rng.IntN(3) > 0 {
		until = since.Add(time.Duration(1+w.rng.IntN(30)) * time.Second)
		req.Until = until.In(time.FixedZone("", 7200)).Format(time.RFC3339)
	}
	if req.Mode == "" && w.rng.IntN(2) == 0 {
		req.Order = search.OrderTime
	}
	if w.rng.IntN(4) > 0 {
		req.Since = since.Format(time.RFC3339)
	}
	docs, times, first := documents(path), map[string][]time.Time{}, map[string]time.Time{}
	for _, d := range docs {
		times[d.path], first[d.path] = naiveTimes(d)
	}
	want := slices.DeleteFunc(naiveMatches(docs, req), func(m search.Match) bool {
		at := times[m.Path][m.Line]
		return req.Since+req.Until != "" && (at.IsZero() || req.Since != "" && at.Before(since) || !at.Before(until))
	})
	if req.Order == search.OrderTime {
		slices.SortStableFunc(want, func(a, b search.Match) int {
			if req.Reverse {
				a, b = b, a
			}
			return cmp.Or(cmp.Or(times[a.Path][a.Line], first[a.Path]).Compare(cmp.Or(times[b.Path][b.Line], first[b.Path])),
				first[a.Path].Compare(first[b.Path]))
		})
	}
	w.agrees(req, want)
	if req.Mode == search.ModeCount {
		req.Mode, req.Reverse, req.Timeout = "", false, 0
		for name, e := range w.engines() {
			if got := must.Get(e.Summarize(w.Context(), req, search.SummaryOptions{})).Lines; got != int64(len(want)) {
				w.Fatalf("%s: %+v: the summary has %d lines, want %d", name, req, got, len(want))
			}
		}
	}
}

func TestTimeFiltersAndOrderEqualTheOracle(t *testing.T) {
	forEachWorld(t, []int{100, 0}, func(w *world) {
		w.write("logs/app.log", w.randomLog(60))
		w.write("logs/app.log.1", w.randomLog(30))
		w.write("logs/app.log.2.gz", string(texttest.Gzip([]byte(w.randomLog(0)))))
		for round := range 3 {
			if w.build("logs"); round == 1 {
				w.append("logs/app.log", w.randomLog(90))
			}
			for range 6 {
				w.compareTimedSearch("logs")
				w.compareTimedSearch("logs" + string(os.PathSeparator) + "app.log")
			}
		}
	})
}

func TestTimeRangeReadsOnlyItsBlocks(t *testing.T) {
	w := newWorld(t, 0, 256)
	w.write("a.log", string(texttest.Sample(3000)))
	w.build("a.log")
	for _, req := range []search.Request{
		{Path: "a.log", Since: "2026-03-01 00:20:00", Until: "2026-03-01 00:20:10"},
		{Path: "a.log", Order: search.OrderTime, MaxMatches: 10},
		{Path: "a.log", Order: search.OrderTime, MaxMatches: 10, Reverse: true},
	} {
		if got := w.find(w.indexed, req); len(got.Matches) != 10 || got.Stats.BytesScanned > got.Stats.BytesTotal/3 {
			t.Errorf("%+v: %d matches, %+v", req, len(got.Matches), got.Stats)
		}
	}
}

func TestCountOfARangeReadsOnlyItsEnds(t *testing.T) {
	w := newWorld(t, 0, 256)
	w.write("a.log", "a banner\n"+string(texttest.Sample(3000)))
	w.build("a.log")
	for _, timeout := range []time.Duration{0, 1} {
		got := w.all(w.indexed, search.Request{Path: "a.log", Since: "2026-03-01", Until: "2026-03-01 00:40", Mode: search.ModeCount, Timeout: timeout})
		if *got.Total != 2400 || got.Stats.BytesScanned > 1000 {
			t.Errorf("%d lines, %+v", *got.Total, got.Stats)
		}
	}
}

func TestTimeRangeOpensNoSmallFileOutsideIt(t *testing.T) {
	w := newWorld(t, 0, 0)
	for minute := range 10 {
		w.write(fmt.Sprint("logs/", minute), numbered(fmt.Sprintf("2026-03-01 14:%02d:%%02d INFO ok", minute), 9))
	}
	w.build("logs")
	got := w.find(w.indexed, search.Request{Path: "logs", Since: "2026-03-01 14:05", Until: "2026-03-01 14:06"})
	if len(got.Matches) != 9 || got.Stats.BytesScanned != got.Stats.BytesTotal/10 {
		t.Errorf("%d matches, %+v", len(got.Matches), got.Stats)
	}
}

func TestTimesAfterAHole(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.write("logs/small", strings.Repeat("\x00", 100_000)+"\n"+string(texttest.Sample(60)))
	w.write("logs/large", strings.Repeat("\x00", 5_000_000)+"\n"+string(texttest.Sample(60)))
	w.build("logs")
	for name, e := range w.engines() {
		if got := *w.find(e, search.Request{Path: "logs", Since: "2026-03-01 00:00:50", Mode: search.ModeCount}).Total; got != 20 {
			t.Errorf("%s: %d lines, want 20", name, got)
		}
	}
}

func TestFileWithoutTimes(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.write("logs/app.log", string(texttest.Sample(10)))
	w.write("logs/empty.log", "")
	w.write("logs/notes.txt", "no time here\n")
	w.build("logs")
	for name, e := range w.engines() {
		got := w.find(e, search.Request{Path: "logs", Terms: []string{"failed"}, Since: "2026-01-01"})
		if skip := got.Skipped["no_timestamps"]; len(got.Matches) != 3 || skip.Count != 1 || !strings.HasSuffix(skip.Examples[0], "notes.txt") {
			t.Errorf("%s: %+v", name, got)
		}
		if _, err := e.Search(t.Context(), search.Request{Path: "logs/notes.txt", Since: "1h"}); fault.HintOf(err) != fault.Time {
			t.Errorf("%s: got %v, want a time failure", name, err)
		}
	}
}

func TestRecords(t *testing.T) {
	w := newWorld(t, 0, 16)
	w.write("timed.log", "2026-03-01 14:00:00 INFO ok\n2026-03-01 14:00:01 ERROR failed\njava.io.IOException: pipe\n\tat a.B.c(B.java:1)\n2026-03-01 14:00:02 INFO ok\n")
	w.write("bare.log", "starting\nTraceback (most recent call last):\n  File \"a.py\", line 1\nOSError: pipe\ndone\n")
	w.write("endless.log", "2026-03-01 14:00:00 INFO ok\n2026-03-01 14:00:01 ERROR pipe\n"+numbered("\tat frame%d", 1500))
	for path, want := range map[string][2]int64{"timed.log": {2, 4}, "bare.log": {1, 4}, "endless.log": {2, 1002}} {
		got := w.find(w.plain, search.Request{Path: path, Terms: []string{"pipe"}, Records: true})
		if m := got.Matches[0]; [2]int64{m.StartLine, m.EndLine} != want || strings.Contains(got.Notice, "cut") != (path == "endless.log") {
			t.Errorf("%s: lines %d to %d, want %v; notice %q", path, m.StartLine, m.EndLine, want, got.Notice)
		}
	}
}
