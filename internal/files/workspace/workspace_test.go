package workspace

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestRoots(t *testing.T) {
	top := makeTree(t, "a/f", "a/sub/f", "b/f", "[c] d/f", "here/f", "home/f", "home/logs/f")
	a, b := spell(top, "$/a"), spell(top, "$/b")
	array, err := json.Marshal([]string{a, "", b})
	must.OK(t, err)
	list := string(os.PathListSeparator)
	for name, c := range map[string]struct {
		in   string
		cfg  Config
		want string
	}{
		"none given":            {"here", Config{}, "here"},
		"one path":              {"here", Config{Env: a}, "a,here"},
		"a list":                {"here", Config{Env: a + list + " " + b + list}, "a,b,here"},
		"a JSON array":          {"here", Config{Env: " " + string(array)}, "a,b,here"},
		"a path like an array":  {".", Config{Env: "[c] d"}, "[c] d,."},
		"flags over the rest":   {"here", Config{Roots: []string{"../b"}, Env: "[nonsense"}, "b,here"},
		"started inside a root": {"a/sub", Config{Roots: []string{a}}, "a"},
		"started at home":       {"home", Config{}, "home"},
		"at home, with a root":  {"home", Config{Env: a}, "a"},
		"a tilde":               {"home", Config{Roots: []string{"~/logs"}}, "home/logs"},
		"a work directory":      {"here", Config{Roots: []string{a}, WorkDir: b}, "a,b"},
		"working at home":       {"here", Config{Roots: []string{a}, WorkDir: "~"}, "a,home"},
	} {
		var got []string
		for _, root := range startIn(t, filepath.Join(top, c.in), c.cfg).roots {
			rel, err := filepath.Rel(top, root.real)
			must.OK(t, err)
			got = append(got, filepath.ToSlash(rel))
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestBadRootsFailAtStart(t *testing.T) {
	t.Chdir(makeTree(t, "file"))
	for want, cfg := range map[string]Config{
		"name a directory that exists": {Roots: []string{"gone"}},
		"is not a directory":           {Env: "file"},
		"not a JSON array":             {Env: `["a", 1]`},
		"as the work directory":        {WorkDir: "gone"},
	} {
		if _, err := New(cfg); fault.HintOf(err) == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v", cfg, err)
		}
	}
}

func TestRelativePathsTryEachBaseInTurn(t *testing.T) {
	top := makeTree(t, "here/all", "a/all", "b/all", "a/two", "b/two", "b/last", "home/f", "elsewhere/")
	cfg := Config{Roots: []string{top + "/a", top + "/b"}}
	w := startIn(t, top+"/here", cfg)
	wantOutcomes(t, w, top, map[string]string{"all": "here/all", "two": "a/two", "./last": "b/last", "../b/all": "b/all", "none": missing})
	wantMessage(t, w, "none", "file not found", spell(top, "$/here/none"))

	w = startIn(t, top+"/home", cfg)
	wantOutcomes(t, w, top, map[string]string{"all": "a/all", "f": missing, "$/home/f": outside, "~/f": outside})
	wantMessage(t, w, "none", "file not found", spell(top, "$/home/none"))

	cfg.WorkDir = top + "/b"
	wantOutcomes(t, startIn(t, top+"/here", cfg), top, map[string]string{"all": "b/all", "$/here/all": outside})
}

func TestReadIsConfinedToOneDirectory(t *testing.T) {
	top := makeTree(t, "a/f", "a/sub/f", "b/f", "b/g", "home/")
	roots := []string{top + "/a", top + "/b"}
	for _, c := range []struct{ in, workDir, want, refused string }{
		{"a/sub", "", "a/sub/f", "$/a/f"},
		{"a/sub", "../../b", "b/f", "$/a/sub/f"},
		{"home", "", "a/f", "$/b/f"},
	} {
		w := startIn(t, filepath.Join(top, c.in), Config{Roots: roots, WorkDir: c.workDir})
		wantOutcomes(t, w.ForRead(), top, map[string]string{"f": c.want, c.refused: outside})
		wantOutcomes(t, w.ForRead().Whole(), top, map[string]string{c.refused: c.refused[2:], "g": "b/g"})
		wantMessage(t, w.ForRead(), spell(top, c.refused), "path outside workdir")
	}
}

func TestADisplayedPathLeadsBackToItsFile(t *testing.T) {
	top := makeTree(t, "here/sub/f", "here/~/f", "home/f", "here-old/f")
	w := startIn(t, top+"/here", Config{Roots: []string{top + "/here-old"}})
	for name, want := range map[string]string{"here/sub/f": "sub/f", "here/~/f": "./~/f", "here-old/f": "$/here-old/f", "here": "."} {
		path := filepath.Join(top, name)
		shown := w.Display(path)
		if target, err := w.Resolve(shown); shown != spell(top, want) || err != nil || target.Real != path {
			t.Errorf("%s is shown as %s, which leads to %s, %v", name, shown, target.Real, err)
		}
	}
}

func TestANilWorkspaceHidesOnlyIndexes(t *testing.T) {
	top := makeTree(t, "here/.rr-index/f", "here/f", "there/f")
	t.Chdir(top + "/here")
	wantOutcomes(t, nil, top, map[string]string{
		"f": "here/f", "../there/f": "there/f", "$/there/f": "there/f", "g": missing, "$/there": notFile, ".rr-index/f": outside,
	})
}
