package summary

import (
	"io"
	"os"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

// BenchmarkSummary parses and sums up the first 32 MiB of the file that RR_BENCH_LOG names.
func BenchmarkSummary(b *testing.B) {
	f, err := os.Open(os.Getenv("RR_BENCH_LOG"))
	if err != nil {
		b.Skip("set RR_BENCH_LOG to a log's path")
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, 32<<20))
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s := must.Get(New(Options{}))
		feed(s, "app.log", text, 1500)
		s.Report(Comparisons{})
	}
}
