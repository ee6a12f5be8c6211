package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	maxExamples = 3
	// maxFailures is how many files' errors a notice spells out.
	maxFailures = 2
)

// A ledger keeps the Report of a run.
type ledger struct {
	report    Report
	notices   []string
	failures  int
	itemBytes int // of the JSON of the items so far
	// covered counts the selected files by how much of each an index describes.
	covered [coverages]int
}

type coverage int

const (
	uncovered coverage = iota
	partlyCovered
	fullyCovered
	coverages
)

func coverageOf(c *segment.Cover) coverage {
	switch {
	case c == nil:
		return uncovered
	case c.Complete:
		return fullyCovered
	}
	return partlyCovered
}

func (l *ledger) countSelected(size int64, c coverage) {
	l.report.Stats.FilesSelected++
	l.report.Stats.BytesTotal += size
	l.covered[c]++
}

// skip asks for the path only if it is to be an example.
func (l *ledger) skip(reason Reason, path func() string) {
	if l.report.Skipped == nil {
		l.report.Skipped = map[Reason]Skip{}
	}
	skip := l.report.Skipped[reason]
	if skip.Count++; skip.Count <= maxExamples {
		skip.Examples = append(skip.Examples, path())
	}
	l.report.Skipped[reason] = skip
}

func (l *ledger) notify(format string, args ...any) {
	if notice := fmt.Sprintf(format, args...); !slices.Contains(l.notices, notice) {
		l.notices = append(l.notices, notice)
	}
}

// fail records why part of the scope was not searched.
func (l *ledger) fail(cause error) {
	if l.failures++; l.failures <= maxFailures {
		l.notify("%v.", cause)
	}
}

// finalReport may be called once.
func (r *run) finalReport() Report {
	report := r.report
	report.Complete = !r.timedOut && r.failures == 0 && report.Skipped[skipUnreadable].Count == 0
	report.Notice = strings.Join(r.notices, " ")
	if report.Skipped == nil {
		report.Skipped = map[Reason]Skip{}
	}
	switch selected := report.Stats.FilesSelected; {
	case r.covered[uncovered] == selected:
		report.Stats.Index = "none"
	case r.covered[fullyCovered] == selected:
		report.Stats.Index = "full"
	default:
		report.Stats.Index = "partial"
	}
	report.Stats.ElapsedMS = float64(time.Since(r.began).Microseconds()) / 1000
	return report
}

// conclude adds the cursor and the report to a page whose items are in place.
func (r *run) conclude(result *Result) {
	if result.HasMore = r.hasMore; r.hasMore && r.FromLine == 0 {
		if r.grove != nil {
			r.grove.anchor()
		}
		result.Cursor = r.writeCursor()
	}
	if r.timedOut && r.FromLine == 0 {
		r.notify("The time ran out; go on with the cursor.")
		if r.Mode == ModeCount {
			r.notify("Each page's total counts that page alone.")
		}
	}
	result.Report = r.finalReport()
	// What was skipped after the last item had no room set aside.
	if r.MaxResultBytes > 0 && len(result.Skipped) > 0 && r.itemBytes+r.frameBytes("") > r.MaxResultBytes &&
		jsonBytes(result) > r.MaxResultBytes {
		for reason, skip := range result.Skipped {
			result.Skipped[reason] = Skip{skip.Count, []string{}}
		}
	}
}

func jsonBytes(result *Result) int {
	encoded, _ := json.Marshal(result) // it has only strings and numbers
	return len(encoded)
}

const (
	// fixedBytes is a Result's JSON without its items, texts and skips, and one short notice.
	fixedBytes = 400
	// skipBytes is a Skip's without its examples.
	skipBytes = 60
)

// frameBytes bounds a Result's JSON without its items, if its cursor were to name the file rel.
func (r *run) frameBytes(rel string) int {
	size := fixedBytes + lines.JSONLen([]byte(r.report.AbsPath))
	if r.FromLine == 0 {
		size += r.cursorBytes(rel)
	}
	for _, notice := range r.notices {
		size += lines.JSONLen([]byte(notice)) + 1
	}
	for _, skip := range r.report.Skipped {
		size += skipBytes
		for _, example := range skip.Examples {
			size += lines.JSONLen([]byte(example)) + len(`"",`)
		}
	}
	return size
}

// room returns the bytes left for an item of the file rel.
func (r *run) room(rel string) int {
	if r.MaxResultBytes == 0 {
		return unlimited
	}
	return r.MaxResultBytes - r.itemBytes - r.frameBytes(rel)
}

const unlimited = 1<<31 - 1
