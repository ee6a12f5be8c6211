package indexer

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/rapidread/rapidread/internal/cli/terminal"
)

const (
	// redraw is also the wait for the first drawing, so quick work shows no bar.
	redraw = 100 * time.Millisecond
	// What stands beside the bar: its share and times, and then a name and two sizes.
	clockColumns, labelColumns = 26, 44
	shortestBar, longestBar    = 5, 40
)

// showProgress draws a bar on a terminal until stop is called. It draws on a goroutine of its
// own, so that a slow terminal never holds up the work that calls report.
func showProgress(out terminal.Output, path string) (report func(done, total int64), stop func()) {
	if !out.Capable {
		return func(_, _ int64) {}, func() {}
	}
	const steps = 1000
	bar := progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetWidth(min(max(out.Width-clockColumns-labelColumns, shortestBar), longestBar)),
		progressbar.OptionUseANSICodes(true),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)
	var done, total atomic.Int64
	var drawing sync.WaitGroup
	stopped, label := make(chan struct{}), shorten(filepath.Base(path))
	drawing.Go(func() {
		ticker := time.NewTicker(redraw)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				fmt.Fprint(out, "\r\x1b[K")
				return
			case <-ticker.C:
			}
			done, total := done.Load(), total.Load()
			figures := "listing files"
			if total > 0 {
				figures = terminal.Size(done) + " of " + terminal.Size(total)
				_ = bar.Set(min(int(done*steps/total), steps-1)) // a full bar would never be drawn again
			}
			description := label + ": " + figures
			if out.Width < clockColumns+shortestBar+labelColumns {
				description = "" // a row that wraps cannot be drawn over
			}
			bar.Describe(description + "\x1b[K")
		}
	})
	report = func(doneNow, totalNow int64) { done.Store(doneNow); total.Store(totalNow) }
	return report, func() { close(stopped); drawing.Wait() }
}

func shorten(label string) string {
	const most = 20
	runes := []rune(terminal.Escape(label))
	if len(runes) > most {
		runes = append(runes[:most-1], '…')
	}
	return string(runes)
}
