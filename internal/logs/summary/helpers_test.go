package summary

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// feed merges a file's text into s, in Parts of partEntries entries.
func feed(s *Summary, path string, text []byte, partEntries int64) {
	feedSide(s, Selected, path, text, partEntries, func(*entry.Entry) bool { return true })
}

// feedSide merges the entries that pass a test, reading the text as a stream.
func feedSide(s *Summary, side Side, path string, text []byte, partEntries int64, passes func(*entry.Entry) bool) {
	ctx := context.Background()
	stream := must.Get(source.FromPipe(bytes.NewReader(text), path, source.Options{Encoding: "utf-8"}))
	defer stream.Close()
	for offset, ended := int64(0), false; !ended; {
		var err error
		if offset, ended, err = stream.Await(ctx, offset); err != nil {
			panic(err)
		}
	}
	log := must.Get(entry.Open(ctx, stream, entry.Options{}))
	part, line, counted := s.NewPart(side, path, log.Clock()), int64(0), int64(0)
	err := log.Each(ctx, chunk.Range{From: stream.Start(), To: math.MaxInt64, Aligned: true}, func(e *entry.Entry) bool {
		line, counted = line+int64(bytes.Count(text[counted:max(counted, e.Offset())], []byte("\n"))), max(counted, e.Offset())
		if passes(e) {
			if e.Offset() > 1 && text[e.Offset()-2] == '\n' { // blank lines belong to no entry
				part.AddLines(int64(len(text[:e.Offset()])-len(bytes.TrimRight(text[:e.Offset()], "\n"))-1), logs.Stamp{}, false)
			}
			part.Add(e, line, int64(e.Lines()))
		}
		if part.entries == partEntries {
			s.Merge(part, 1)
			part = s.NewPart(side, path, log.Clock())
		}
		return true
	})
	if err != nil {
		panic(err)
	}
	s.Merge(part, 1)
}

func text(lines []string) []byte { return []byte(strings.Join(lines, "\n")) }

func summarize(options Options, lines ...string) Report {
	s := must.Get(New(options))
	feed(s, "app.log", text(lines), 1000)
	return s.Report(Comparisons{})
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
		t.Errorf("the templates count %d entries, want %d", total, want)
	}
}
