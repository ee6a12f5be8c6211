package workspace

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// makeTree makes files, each holding its own name, "directories/" and "links -> targets". In a
// target, $ stands for the top, which is returned. It also becomes the home directory's parent.
func makeTree(t *testing.T, names ...string) string {
	top, err := filepath.EvalSymlinks(t.TempDir())
	must.OK(t, err)
	t.Setenv("HOME", filepath.Join(top, "home"))
	t.Setenv("USERPROFILE", filepath.Join(top, "home"))
	for _, name := range names {
		name, target, isLink := strings.Cut(name, " -> ")
		path := filepath.Join(top, name)
		must.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch {
		case isLink:
			must.Symlink(t, spell(top, target), path)
		case strings.HasSuffix(name, "/"):
			must.OK(t, os.MkdirAll(path, 0o755))
		default:
			must.OK(t, os.WriteFile(path, []byte(name), 0o644))
		}
	}
	return top
}

func spell(top, path string) string { return filepath.FromSlash(strings.ReplaceAll(path, "$", top)) }

func startIn(t *testing.T, dir string, cfg Config) *Workspace {
	t.Helper()
	t.Chdir(dir)
	w, err := New(cfg)
	must.OK(t, err)
	return w
}

// outcome returns the content of the file at path, or the hint of the failure. OpenPath must agree
// with Resolve and Open.
func outcome(t *testing.T, w *Workspace, path string) string {
	t.Helper()
	file, target, err := w.OpenPath(path)
	slowTarget, slowErr := w.Resolve(path)
	if target != slowTarget || slowErr != nil && (err == nil || err.Error() != slowErr.Error()) {
		t.Errorf("%s: OpenPath gives %+v, %v; Resolve gives %+v, %v", path, target, err, slowTarget, slowErr)
	}
	if err != nil {
		return string(fault.HintOf(err))
	}
	defer file.Close()
	content, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<20))
	must.OK(t, err)
	return string(content)
}

const (
	outside = string(fault.OutsideWorkspace)
	missing = string(fault.Missing)
	notFile = string(fault.NotFile)
)

func wantOutcomes(t *testing.T, w *Workspace, top string, want map[string]string) {
	t.Helper()
	for path, want := range want {
		if got := outcome(t, w, spell(top, path)); got != want {
			t.Errorf("%q: got %s, want %s", path, got, want)
		}
	}
}

func wantMessage(t *testing.T, w *Workspace, path string, parts ...string) {
	t.Helper()
	_, err := w.Resolve(path)
	for i, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || i == 0 && !strings.HasPrefix(err.Error(), part) {
			t.Errorf("%s: got %v, want %q in it", path, err, part)
		}
	}
}
