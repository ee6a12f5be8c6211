package summary

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/logs/template"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestLevels(t *testing.T) {
	for line, want := range map[string]string{
		"2026-03-01 14:05:06,123 WARNING app: low":                 "WARN",
		"2026-03-01T14:05:06Z INFO the ERROR count is 0":           "INFO",
		"2026/03/01 14:05:06 [crit] 7#7: open() failed":            "FATAL",
		"[Sun Mar 01 14:05:06 2026] [core:notice] up":              "NOTICE",
		"[2026-03-01 14:05:06] app.ERROR: failed":                  "ERROR",
		"2026-03-01 14:05:06.123 +01:00 [DBG] cached":              "DEBUG",
		"2026-03-01 14:05:06|Trace|entered":                        "TRACE",
		"2026-03-01 14:05:06 UTC [7] FATAL:  no role":              "FATAL",
		"Mar  1 14:05:06 box sshd[41]: error: bad key":             "ERROR",
		"<11>Mar  1 14:05:06 box app: lost":                        "ERROR",
		"W0301 14:05:06.000123 1 a.go:1] slow":                     "WARN",
		"03-01 14:05:06.811  1702  2395 E Net: down":               "ERROR",
		"03-01 14:05:06.811 D/Net( 12): up":                        "DEBUG",
		"ERROR:root:failed":                                        "ERROR",
		`{"msg":"ERROR is a word","level":"info"}`:                 "INFO",
		`{"level":50,"time":1772373906049,"msg":"x"}`:              "ERROR",
		`{"log.level": "warn"}`:                                    "WARN",
		`{"severity":"CRITICAL"}`:                                  "FATAL",
		`ts=2026-03-01T14:05:06Z err=none level=debug`:             "DEBUG",
		`time=2026-03-01T14:05:06Z level=WARN msg=slow`:            "WARN",
		"\x1b[2m14:05:06\x1b[0m \x1b[31mERR\x1b[0m failed":         "ERROR",
		"2026-03-01 14:05:06 there was no error today":             "",
		"2026-03-01 14:05:06 alert rules loaded":                   "",
		`10.0.0.1 - - [01/Mar/2026:14:05:06 +0000] "GET /ERROR" 1`: "",
		`{"error":"none","info":1}`:                                "",
	} {
		if got := strings.Join(slices.Collect(maps.Keys(summarize(Options{}, line).Levels)), ""); got != want {
			t.Errorf("%q has level %q, want %q", line, got, want)
		}
	}
}

func TestHistogram(t *testing.T) {
	r := summarize(Options{}, "a banner",
		"2026-03-01T14:20:30+05:30 ERROR failed", "Caused by: SQLException: ERROR: no table",
		"2026-03-01T14:05:06.5+05:30 INFO out of order", "2026-03-01T08:37:00Z FATAL in another zone")
	first, last := r.FirstTime.Format(time.RFC3339Nano), r.LastTime.Format(time.RFC3339Nano)
	if r.Lines != 5 || first != "2026-03-01T14:05:06.5+05:30" || last != "2026-03-01T14:20:30+05:30" {
		t.Errorf("%d lines from %s to %s", r.Lines, first, last)
	}
	if want := map[string]int64{"INFO": 1, "ERROR": 1, "FATAL": 1}; !maps.Equal(r.Levels, want) {
		t.Errorf("levels = %v", r.Levels)
	}
	var got []string
	for _, b := range r.Histogram {
		if b.Count > 0 {
			got = append(got, fmt.Sprint(b.Time.Format("15:04:05 "), b.Count, b.Errors))
		}
	}
	if want := []string{"14:05:00 1 0", "14:07:00 1 1", "14:20:00 2 1"}; !slices.Equal(got, want) || len(r.Histogram) != 16 || r.BucketSeconds != 60 {
		t.Errorf("%d buckets of %d s: %q", len(r.Histogram), r.BucketSeconds, got)
	}
}

func TestHistogramsAgreeWithANaiveCount(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, seconds := range []int64{1, 23, hour, 9 * hour, 30 * day, 3 * 365 * day, 130 * 365 * day} {
		times, lines := make([]time.Time, 2*maxSlots), make([]string, 2*maxSlots)
		for i := range times {
			times[i] = time.Unix(r.Int64N(seconds)-day, 0).In(time.FixedZone("", -210*minute))
			lines[i] = times[i].Format(time.RFC3339)
		}
		report := summarize(Options{}, lines...)
		want := make([]int64, len(report.Histogram))
		for _, at := range times {
			want[(at.Unix()-report.Histogram[0].Time.Unix())/report.BucketSeconds]++
		}
		for i, b := range report.Histogram {
			if b.Count != want[i] || i >= maxBuckets {
				t.Fatalf("over %d s, bucket %d of %d = %+v, want %d", seconds, i, len(want), b, want[i])
			}
		}
	}
}

func TestFieldValues(t *testing.T) {
	const none = "(none)"
	for _, c := range [][3]string{
		{"user", `{"req":{"user":"inner"},"user":"ann \"a\" \u00e9"}`, `ann "a" é`},
		{"user", `{"req":{"user" : "inner"}}`, "inner"},
		{"user", `{"msg":"user","n":1}`, none},
		{"status", `INFO served {"status": 404, "ok": false}`, "404"},
		{"ids", `{"ids":[1,2]}`, "[1,2]"},
		{"req.user", `{"req":{"user":"ann"}}`, "ann"},
		{"req.user", `{"req.user":"bob"}`, "bob"},
		{"a*", `{"ab":1,"a*":2}`, "2"},
		{"user", `INFO user=ann took=3`, "ann"},
		{"user", `superuser=root msg="user=old" user="ann b"`, "ann b"},
		{"user", `INFO [user=ann] Job{id=1}`, "ann"},
		{"user", `Session{user=ann, id=1}`, "ann"},
		{"user", `"GET /find?user=ann&page=2 HTTP/1.1"`, "ann"},
		{"user", "\x1b[36muser\x1b[0m=ann", "ann"},
		{"user", `user= took=3`, ""},
		{"user", `the user left`, none},
	} {
		got := none
		if values := summarize(Options{Field: c[0]}, c[1]).Values; len(values) > 0 {
			got = values[0].Value
		}
		if got != c[2] {
			t.Errorf("%s of %s = %q, want %q", c[0], c[1], got, c[2])
		}
	}
	r := summarize(Options{Field: "k", MaxPatterns: 2}, "k=c", "k=b", `{"k":"c"}`, "k=a", "other")
	if want := []Value{{"c", 2}, {"a", 1}}; !slices.Equal(r.Values, want) || r.Approximate {
		t.Errorf("values = %v, approximate = %t", r.Values, r.Approximate)
	}
}

func TestAFrequentValueSurvivesACrowd(t *testing.T) {
	const count = 4 * maxValues
	var lines []string
	for i := range count {
		if lines = append(lines, fmt.Sprint("id=", i)); i >= count/2 && i%64 == 0 {
			lines = append(lines, "id=7x")
		}
	}
	s := must.Get(New(Options{Field: "id"}))
	feed(s, "app.log", []byte(strings.Join(lines, "\n")), 1000)
	if r := s.Report(Comparisons{}); r.Values[0] != (Value{"7x", count / 128}) || !r.Approximate || len(s.values.counts) > maxValues {
		t.Errorf("top value = %v of %d, approximate = %t", r.Values[0], len(s.values.counts), r.Approximate)
	}
}

// babble returns lines that hardly ever share a template.
func babble(r *rand.Rand, count int) (text []byte) {
	for range count {
		for range 3 + r.IntN(30) {
			text = append(text, byte('g'+r.IntN(20)), byte('g'+r.IntN(20)), " ,:;|"[r.IntN(5)])
		}
		text = append(text, '\n')
	}
	return text
}

func heapBytes() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pool of Parts
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestMemoryIsBoundedAndALateErrorStillShows(t *testing.T) {
	const room = 1 << 20
	before, s := heapBytes(), must.Get(New(Options{}))
	s.shapes = template.NewSet(room)
	feed(s, "app.log", append(babble(rand.New(rand.NewPCG(4, 4)), 30_000), "FATAL: the disk is gone"...), 1000)
	if held := heapBytes() - before; held > 2*room {
		t.Errorf("a catalog of %d bytes holds %d", room, held)
	}
	if r := s.Report(Comparisons{}); !r.Approximate || r.Lines != 30_001 || r.Patterns[len(r.Patterns)-1].Template != "the disk is gone" {
		t.Errorf("approximate = %t, lines = %d, patterns =%s", r.Approximate, r.Lines, show(r.Patterns))
	}
}

func mixedLines(r *rand.Rand, each int) (lines []string) {
	for _, s := range styles {
		lines = append(lines, s.write(r, each)...)
	}
	lines = append(lines, strings.Split(string(babble(r, each)), "\n")...)
	r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return lines
}

func TestTheReportIsTheSameWhereverPartsAreCut(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, room := range []int{templateRoom, 300 << 10, 30 << 10} {
		text := []byte(strings.Join(mixedLines(r, 200), "\n"))
		report := func(partEntries int64) Report {
			s := must.Get(New(Options{MaxPatterns: 1000, Field: "tenant"}))
			s.shapes = template.NewSet(room)
			feed(s, "a.log", text[:len(text)/2], partEntries)
			feed(s, "b.log", text[len(text)/2:], partEntries)
			return s.Report(Comparisons{})
		}
		want := report(1)
		for _, partEntries := range []int64{7, 300, 1 << 20} {
			if !reflect.DeepEqual(report(partEntries), want) {
				t.Errorf("with room for %d bytes, Parts of %d entries give another Report", room, partEntries)
			}
		}
	}
}

func TestAPatternPointsIntoItsFirstFile(t *testing.T) {
	s := must.Get(New(Options{}))
	feed(s, "app.log.1", []byte("up\nserved 1\nserved 2\n"), 2)
	feed(s, "app.log", []byte("down\n\n\nserved 3\n"), 2)
	want := []Pattern{{"served <*>", "", "", 3, "app.log.1", 2, 3, "served 1"}, {"up", "", "", 1, "app.log.1", 1, 1, "up"}, {"down", "", "", 1, "app.log", 1, 1, "down"}}
	if r := s.Report(Comparisons{}); !slices.Equal(r.Patterns, want) || r.Lines != 7 {
		t.Errorf("%d lines: %+v", r.Lines, r.Patterns)
	}
}

func TestColourCodesChangeNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for _, s := range styles {
		lines := s.write(r, 200)
		want := summarize(Options{Field: "user"}, lines...)
		for i := range lines {
			for _, at := range []int{30 + r.IntN(15), r.IntN(30), 0} {
				lines[i] = lines[i][:at] + pick(r, "\x1b[0m", "\x1b[1;31m") + lines[i][at:]
			}
		}
		if got := summarize(Options{Field: "user"}, lines...); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", s.name, got, want)
		}
	}
}

func FuzzSummary(f *testing.F) {
	for _, s := range styles {
		f.Add([]byte(strings.Join(s.write(rand.New(rand.NewPCG(8, 8)), 5), "\n")), "user")
	}
	f.Add([]byte("a [b] \"\\\n(((\n\x1a 1\n\x1b[\n/a/b\n/a\n//\n{\"a\":{\"b\""), "a.b")
	f.Fuzz(func(t *testing.T, text []byte, field string) {
		var reports [2]Report
		for i, partEntries := range []int64{1, 1 << 20} {
			s := must.Get(New(Options{Field: field}))
			feed(s, "app.log", text, partEntries)
			reports[i] = s.Report(Comparisons{})
		}
		if !reflect.DeepEqual(reports[0], reports[1]) {
			t.Fatalf("line by line %+v, at once %+v", reports[0], reports[1])
		}
	})
}
