package grep

import (
	"context"
	"io"
	"os"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/cli/sieve"
	"github.com/rapidread/rapidread/internal/content/text"
	search "github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// searchStream searches standard input, a pipe or a device.
func (r *runner) searchStream(ctx context.Context, t target) error {
	stored, query := r.std.in, r.query
	if t.path != stdinArgument {
		file, err := os.Open(t.path)
		if err != nil {
			return fault.FromOS(t.path, err)
		}
		defer file.Close()
		stored = file
	}
	if file, ok := stored.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			query.Modified = info.ModTime()
		}
	}
	r.out.Flush()
	decoded, err := text.NewReader(stored, "standard input", r.encoding)
	if err != nil {
		return err
	}
	stats := search.Stats{FilesSelected: 1, Index: "none"}
	query.Progress = func(bytes int64) bool {
		stats.BytesTotal, stats.BytesScanned = bytes, bytes
		r.out.Flush() // the next read may wait for hours
		return !r.finished()
	}
	err = r.sift(ctx, decoded, query, t.name())
	r.account(t, search.Report{Complete: true, Stats: stats})
	return err
}

func (r *runner) sift(ctx context.Context, in io.Reader, query sieve.Query, path string) error {
	switch {
	case r.wantsLines():
		defer r.end()
		first := true
		return sieve.Search(ctx, in, query, func(line sieve.Line) bool {
			if first {
				r.begin(path)
			}
			first = false
			return r.showLine(line)
		})
	case r.mode == modeSummary:
		sum := summary.New(summary.Options{MaxPatterns: int(r.maxPatterns), Field: r.field})
		err := sieve.Summarize(ctx, in, query, path, sum)
		if report := sum.Report(0); err == nil || report.Lines > 0 {
			r.showSummary(path, report)
		}
		return err
	}
	count, err := sieve.Count(ctx, in, query)
	r.showCount(path, count)
	return err
}
