package output

import (
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/logs/summary"
)

func TestSummaryForAPerson(t *testing.T) {
	start := time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)
	common := summary.Pattern{Template: "GET <*> 界界界界界界界界界界界界界界界界界界界界", Count: 1999, Path: "logs/app.log", FirstLine: 1}
	rare := summary.Pattern{Template: "bell \a", Count: 1, Path: "logs/db.log", FirstLine: 77}
	report := summary.Report{
		Lines: 2000, Entries: 1990, Templates: 2, FirstTime: start, LastTime: start.Add(14*time.Minute + 5*time.Second),
		Levels: map[string]int64{"INFO": 1999, "ERROR": 1}, BucketSeconds: 300,
		Histogram: []summary.Bucket{
			{Time: start, Count: 1500}, {Time: start.Add(5 * time.Minute)}, {Time: start.Add(10 * time.Minute), Count: 500, Errors: 1},
		},
		Patterns: []summary.Pattern{common}, Rare: []summary.Pattern{rare},
		Contrast: []summary.Difference{{Field: "pod", Value: "web-\x1b", Selected: 1, Rest: 0.05}, {Field: "size", Value: ">=9", Selected: 0.5}},
		New:      []summary.Change{{Template: "full", Level: "ERROR", Count: 12, Path: "logs", FirstLine: 9}},
		Fields:   []summary.Field{{Name: "status\a", Type: "number", Share: 0.995, Distinct: 2, Examples: []string{"200", "500"}}},
		Values:   []summary.Value{{Value: "200", Count: 1990}, {Value: "500", Count: 9}},
	}
	got := printed(func(out *Buffer) { Summary(out, SummaryLayout{Width: 52, Clip: true, Field: "status"}, "logs", report) })
	const want = `logs: 2,000 lines, 1,990 entries, 2 templates
2026-03-01 14:00:00Z to 2026-03-01 14:14:05Z (14m 5s)
ERROR 1   INFO 1,999

Lines per 5m
  2026-03-01 14:00  1,500  ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒
  2026-03-01 14:05      0
  2026-03-01 14:10    500  █▒▒▒▒            1 error

What sets the selection apart (share of it, share of the rest, value)
  100.0%  5.0%  pod=web-\x1b
   50.0%  0.0%  size>=9

New (count, in the baseline, first line, template)
  12  0  :9  ERROR full

Values of status
  1,990  200
      9  500

Fields (share, distinct values, name, type, examples)
  99.5%  2  status\x07  number  200, 500

Most frequent (count, first line, template)
  1,999  logs/app.log:1  GET <*> 界界界界界界界界界界界界界界界…

Rarest (count, first line, template)
  1  logs/db.log:77  bell \x07
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
