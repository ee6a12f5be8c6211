package indexer

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/cli/terminal"
)

// drawn returns what a build shows that lists files for one drawing, and is half done at the next.
func drawn(t *testing.T, out terminal.Output) string {
	var screen strings.Builder
	out.Writer = &screen
	synctest.Test(t, func(*testing.T) {
		report, stop := showProgress(out, "logs/a\x1b[2J"+strings.Repeat("n", 100))
		time.Sleep(redraw * 3 / 2)
		report(1000<<20, 2000<<20)
		time.Sleep(redraw)
		stop()
	})
	return screen.String()
}

func TestProgressFitsItsRowAndLeavesItEmpty(t *testing.T) {
	erasure := regexp.MustCompile(`\x1b\[\d?K`)
	for _, width := range []int{40, 60, 80, 200} {
		screen := drawn(t, terminal.Output{Capable: true, Width: width})
		if !strings.Contains(screen, " 50% ") || !strings.HasSuffix(screen, "\r\x1b[K") ||
			width >= 80 && !strings.Contains(screen, `a\x1b[2Jnnnnnnnnnnn…: 1000 MiB of 2.0 GiB`) {
			t.Errorf("%d columns: %q", width, screen)
		}
		for row := range strings.SplitSeq(erasure.ReplaceAllString(screen, ""), "\r") {
			if utf8.RuneCountInString(row) >= width || strings.ContainsAny(row, "\n\x1b") {
				t.Errorf("%d columns: the row %q", width, row)
			}
		}
	}
}

func TestProgressStaysOutOfPipes(t *testing.T) {
	if screen := drawn(t, terminal.Output{Width: 80}); screen != "" {
		t.Errorf("drew %q", screen)
	}
}
