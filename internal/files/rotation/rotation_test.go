package rotation

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// list makes files, each written step after the one before, and lists the last.
func list(t *testing.T, step time.Duration, names string) *Set {
	t.Helper()
	dir, when := t.TempDir(), time.Now().Add(-time.Hour)
	var path string
	for name := range strings.FieldsSeq(names) {
		path, when = filepath.Join(dir, name), when.Add(step)
		if err := os.WriteFile(path, []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, when, when); err != nil {
			t.Fatal(err)
		}
	}
	set, err := List(nil, path)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func named(t *testing.T, set *Set, base string) File {
	t.Helper()
	file, ok := set.stat(base)
	if !ok {
		t.Fatalf("no %s", base)
	}
	return file
}

// spell puts ! before a file that follows a gap.
func spell(files []File) string {
	var names []string
	for _, f := range files {
		if f.AfterGap {
			names = append(names, "!")
		}
		names = append(names, filepath.Base(f.Path))
	}
	return strings.Join(names, " ")
}

func TestAfter(t *testing.T) {
	for _, c := range []struct {
		name, files, from, want string
		step                    time.Duration
	}{
		{"logrotate", "a.log.3.gz a.log.2.gz a.log.1 a.log", "a.log.3.gz", "a.log.2.gz a.log.1 a.log", time.Minute},
		{"tied mtimes", "a.log.11 a.log.10 a.log.9 a.log", "a.log.11", "a.log.10 a.log.9 ! a.log", 0},
		{"counting up", "a.log.9 a.log.10 a.log.11 a.log", "a.log.9", "a.log.10 a.log.11 a.log", time.Minute},
		{"from zero", "a.log.1 a.log.0 a.log", "a.log.1", "a.log.0 a.log", 0},
		{"a gap", "a.log.3 a.log.1 a.log", "a.log.3", "! a.log.1 a.log", time.Minute},
		{"dates", "a.log-20260102 a.log-20251231.gz a.log", "a.log-20251231.gz", "a.log-20260102 a.log", time.Minute},
		{"before the extension", "a-2026-01-01T10-00-00.000.log a-2026-01-01T11-00-00.000.log.zst a.log",
			"a-2026-01-01T10-00-00.000.log", "a-2026-01-01T11-00-00.000.log.zst a.log", 0},
		{"an unfinished archive", "a.log.2 a.log.1 a.log.1.gz a.log", "a.log.2", "a.log.1 a.log", time.Minute},
		{"other programs' logs", "a.log.old a-2.log a.log.lock ab.log.1 a.log", "a.log.old", "a.log", time.Minute},
		{"a free name", "kept.txt a.log.1 a.log", "kept.txt", "a.log.1 a.log", time.Minute},
	} {
		t.Run(c.name, func(t *testing.T) {
			set := list(t, c.step, c.files)
			if got := spell(set.After(named(t, set, c.from))); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOrientSettlesTiedMtimes(t *testing.T) {
	set := list(t, 0, "a.log.1 a.log.2 a.log.3 a.log")
	for _, c := range []struct{ older, newer, want string }{
		{"a.log.1", "a.log.2", "a.log.3 a.log"},
		{"a.log.3", "a.log.2", "a.log.1 a.log"},
		{"", "a.log.1", "a.log.2 a.log.3 a.log"},
		{"", "a.log.3", "a.log.2 a.log.1 a.log"},
	} {
		var older osfile.ID
		if c.older != "" {
			older = named(t, set, c.older).Stamp.ID
		}
		newer := named(t, set, c.newer)
		set.Orient(older, newer.Stamp.ID)
		if got := spell(set.After(newer)); got != c.want {
			t.Errorf("%q before %s: got %q, want %q", c.older, c.newer, got, c.want)
		}
	}
}

func TestOpenRefusesANameThatPassedToAnotherFile(t *testing.T) {
	set := list(t, 0, "a.log.1 a.log")
	rotated := named(t, set, "a.log.1")
	live, _ := set.Live()
	if err := os.Rename(live.Path, rotated.Path); err != nil {
		t.Fatal(err)
	}
	for _, file := range []File{live, rotated} {
		if _, err := set.Open(file); fault.HintOf(err) != fault.FileChanged {
			t.Errorf("%s: got %v", file.Path, err)
		}
	}
}
