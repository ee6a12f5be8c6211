package report

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"
)

func lookup(indexed time.Duration, peak int64) Row {
	row := Row{
		Name: "uuid", Title: "A|B <id>",
		Ours: []Measurement{
			{Name: Indexed, Runs: 20, Median: indexed, P95: 2 * indexed, PeakMemory: peak, Scanned: new(int64(64 << 10))},
			{Name: Unindexed, Runs: 20, Median: 250 * time.Millisecond, P95: 300 * time.Millisecond},
		},
		Peers: []Measurement{
			{Name: Ripgrep, Runs: 20, Median: time.Second},
			{Name: "ugrep", Runs: 3, Median: 500 * time.Millisecond},
			{Name: "grep", Killed: true, Median: 2 * time.Second},
		},
	}
	row.Compare()
	return row
}

func runOf(size int64, growth bool, rows ...Row) Report {
	return Report{Machine: "m", Missing: []string{"sed"}, Corpora: []Corpus{{Name: "log", Bytes: size, Growth: growth, Rows: rows}}}
}

func merged(t *testing.T, runs ...Report) *Report {
	t.Helper()
	var all Report
	for _, run := range runs {
		if err := all.Merge(run); err != nil {
			t.Fatal(err)
		}
	}
	return &all
}

func TestMarkdown(t *testing.T) {
	r := merged(t,
		runOf(1<<30, false, lookup(time.Hour, 0), Row{Name: "tail", Title: "Tail", Failed: "no line 7"}),
		runOf(1<<30, false, lookup(time.Millisecond, 10<<20)),
		runOf(1<<30, true, lookup(100*time.Millisecond, 10<<20)),
		runOf(10<<30, true, lookup(300*time.Millisecond, 15<<20)))
	const want = `- Machine: m
- Not found on PATH, so not compared: sed

### log, 1.00 GiB

| Row | Rapidread | Runs | Median | p95 | Scanned | Memory | vs rg | vs fastest | Peers (runs) |
|---|---|--:|--:|--:|--:|--:|--:|--:|---|
| A\|B <id> | indexed | 20 | 1.00 ms | 2.00 ms | 64.0 KiB | 10.0 MiB | 1000× | 500× | rg 1.00 s (20), ugrep 500 ms (3), grep over 2.00 s |
|  | no index | 20 | 250 ms | 300 ms | – | – | 4.00× | 2.00× |  |

- Tail: FAILED: no line 7.

### Growth of the log from 1.00 GiB to 10.0 GiB

| Row | Rapidread | Median | Growth | Memory | Growth |
|---|---|--:|--:|--:|--:|
| A\|B <id> | indexed | 100 ms → 300 ms | 3.00× | 10.0 MiB → 15.0 MiB | 1.50× |
|  | no index | 250 ms → 250 ms | 1.00× | – → – | – |

- A|B <id>, at 10.0 GiB: 20% slower with the index than without.
`
	if got := r.Markdown(); got != want {
		t.Errorf("got:\n%s", got)
	}
	if r.Failures() != 1 || r.Merge(Report{Machine: "another"}) == nil {
		t.Errorf("%d failures, or another machine's run was merged", r.Failures())
	}
}

func TestSVGIsXMLWithADotForEachSeries(t *testing.T) {
	var chart struct {
		Dots []struct {
			X int `xml:"cx,attr"`
		} `xml:"circle"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(merged(t, runOf(1, false, lookup(time.Millisecond, 0))).SVG()), &chart); err != nil {
		t.Fatal(err)
	}
	if d := chart.Dots; len(d) != 3 || d[2].X != tick(1) || d[1].X >= d[0].X || !strings.Contains(strings.Join(chart.Texts, " "), "500×") {
		t.Errorf("got %+v", chart)
	}
}

func TestPercentiles(t *testing.T) {
	var times []time.Duration
	for i := range time.Duration(20) {
		times = append(times, (20-i)*10)
	}
	if Median(times) != 105 || Median(times[:3]) != 190 || P95(times) != 190 || P95(nil) != 0 {
		t.Errorf("got %d, %d and %d", Median(times), Median(times[:3]), P95(times))
	}
}
