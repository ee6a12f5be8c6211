package summary

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/logs"
)

var sampleMtime = time.Date(2026, 11, 15, 0, 0, 0, 0, time.UTC)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// feed merges a file's text into s, in Parts of partLines lines.
func feed(s *Summary, path string, text []byte, partLines int64) {
	format, err := logs.Detect(text)
	var clock *logs.Clock
	if err == nil {
		clock = logs.Range{}.Clock(sampleMtime)
	}
	var stamp logs.Stamp
	timing, part, first, number := Untimed, s.NewPart(clock), int64(1), int64(1)
	for line := range bytes.Lines(text) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		if own, ok := format.Parse(line); ok && clock != nil {
			stamp, timing = own, OwnTime
		} else if timing == OwnTime {
			timing = InheritedTime
		}
		part.Add(line, number-first, stamp, timing)
		if number++; number-first == partLines {
			s.Merge(part, path, first)
			part, first = s.NewPart(clock), number
		}
	}
	s.Merge(part, path, first)
}

func summarize(options Options, lines ...string) Report {
	s := New(options)
	feed(s, "app.log", []byte(strings.Join(lines, "\n")), 1000)
	return s.Report(0)
}

func show(patterns []Pattern) string {
	var b strings.Builder
	for _, p := range patterns {
		b.WriteString("\n\t" + p.Template)
	}
	return b.String()
}

func checkTotal(t *testing.T, r Report, want int64) {
	t.Helper()
	var total int64
	for _, p := range r.Patterns {
		total += p.Count
	}
	if total != want {
		t.Errorf("the templates count %d lines, want %d", total, want)
	}
}
