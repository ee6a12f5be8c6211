package workspace

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestEveryDisplayedPathOpens(t *testing.T) {
	spellings := map[string]string{
		"caf\xe9.log":    "caf%E9.log",
		"d\xff/é\xe9%41": "d%FF/é%E9%2541",
		"100%.log":       "100%.log",
		// A real file keeps its name, and the other one makes way.
		"a%E9": "a%E9", "a\xe9": "%61%E9",
		strings.Repeat("\xe9", 255): strings.Repeat("%E9", 255),
	}
	var names []string
	for name := range spellings {
		names = append(names, "in\xe9/"+name)
	}
	root := filepath.Join(makeTree(t, append(names, "out\xe9")...), "in\xe9")
	w := startIn(t, root, Config{})
	for name, want := range spellings {
		shown := w.Display(filepath.Join(root, name))
		target, err := w.Resolve(shown)
		must.OK(t, err)
		if shown != want || !utf8.ValidString(target.Abs) {
			t.Errorf("%q is shown as %q and %q, want %q", name, shown, target.Abs, want)
		}
		for _, path := range []string{shown, target.Abs, name} {
			if got, unconfined := outcome(t, w, path), outcome(t, nil, path); got != "in\xe9/"+name || got != unconfined {
				t.Errorf("%q opens %q and %q", path, got, unconfined)
			}
		}
		if raw := (*Workspace)(nil).Display(filepath.Join(root, name)); raw != name {
			t.Errorf("a Go program gets %q for %q", raw, name)
		}
	}
	wantOutcomes(t, w, root, map[string]string{"../out%E9": outside, "..%2Fout%E9": missing, "%2E%2E/out%E9": missing, "100%25.log": missing})
}

func FuzzEscapeName(f *testing.F) {
	f.Add("caf\xe9%E9", 2)
	f.Fuzz(func(t *testing.T, name string, forced int) {
		if utf8.ValidString(name) || strings.ContainsAny(name, "/\x00") {
			return
		}
		spelling := escapeName(name, forced)
		if got, ok := unescapeName(spelling); !ok || got != name || !utf8.ValidString(spelling) {
			t.Errorf("%q is spelled %q, which reads as %q", name, spelling, got)
		}
	})
}
