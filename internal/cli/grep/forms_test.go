package grep

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func printed(t *testing.T, stdin []byte, args ...string) string {
	t.Helper()
	var out, complaints strings.Builder
	std := streams{in: bytes.NewReader(stdin), out: terminal.Output{Writer: &out}, err: terminal.Output{Writer: &complaints}}
	if status := execute(t.Context(), args, std); status != exitMatch || complaints.Len() > 0 {
		t.Errorf("%q: status %d, %s", args, status, &complaints)
	}
	return out.String()
}

func numberedMatches(clean []byte, pattern string) string {
	var rows strings.Builder
	selects := regexp.MustCompile(pattern)
	for i, line := range strings.Split(string(clean), "\n") {
		if selects.MatchString(line) {
			fmt.Fprintf(&rows, "%d:%s\n", i+1, line)
		}
	}
	return rows.String()
}

func TestEveryWayToSaveALogGivesTheCleanFilesLines(t *testing.T) {
	t.Cleanup(tuning.Shrink(512))
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	clean := texttest.Sample(300)
	patterns := []string{"request 17", `(?i)“SLOW”… AT 25°c$`, `^2026-03-01T00:00:00Z|300 failed$`}
	for _, form := range texttest.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			dir, state, saved := t.TempDir(), t.TempDir(), form.Save(clean)
			file := filepath.Join(dir, "app.log")
			if err := os.WriteFile(file, saved, 0o600); err != nil {
				t.Fatal(err)
			}
			compare := func(coverage string, paths ...string) {
				for _, path := range paths {
					for _, pattern := range patterns {
						rows, stats, _ := strings.Cut(printed(t, saved, "-nI", "--stats", "--state-dir", state, pattern, path), "\n\n")
						if want := numberedMatches(clean, pattern); rows+"\n" != want || !strings.Contains(stats, "index: "+coverage) {
							t.Errorf("%s in %s, index %s:\ngot  %.300s\nwant %.300s\n%s", pattern, path, coverage, rows, want, stats)
						}
					}
				}
			}
			compare("none", file, dir, stdinArgument)
			indexes, err := store.Open(store.Options{StateDir: state})
			if err != nil {
				t.Fatal(err)
			}
			defer indexes.Close()
			if _, err := indexes.Build(t.Context(), dir, nil); err != nil {
				t.Fatal(err)
			}
			compare("full", file, dir)
		})
	}
}
