package ignore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, top string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRulesFromAbove(t *testing.T) {
	top := t.TempDir()
	write(t, top, map[string]string{
		".gitignore": "*", ".ignore": "plain",
		"repo/.git/info/exclude": "excluded", "repo/.gitignore": "*.o\nbuild/\n/src/here",
		"repo/.git/worktrees/w/commondir": "../..\n", "linked/.git": "gitdir: ../repo/.git/worktrees/w\r\n",
		"odd/.git": "not a pointer", "odd/.gitignore": "a\n" + strings.Repeat("#", maxFileBytes),
	})
	for _, c := range []struct {
		dir, hidden string
		ignored     bool
	}{
		{"elsewhere", "plain", false},
		{"repo/src", "a.o excluded here plain", false},
		{"repo/src/deeper", "a.o excluded plain", false},
		{"repo/build/deeper", "", true},
		{"linked/src", "excluded plain", false},
		{"odd/src", "plain", false},
	} {
		dir := filepath.Join(top, c.dir)
		scope, ignored := Options{}.Inherited(dir, Options{}.ReadAncestry(dir, nil))
		hidden := slices.DeleteFunc(strings.Fields("a a.o excluded here plain"), func(name string) bool {
			return !scope.Ignored(filepath.ToSlash(dir), name, false)
		})
		if strings.Join(hidden, " ") != c.hidden || ignored != c.ignored {
			t.Errorf("%s: hides %q, and is ignored: %v", c.dir, hidden, ignored)
		}
	}

	dir := filepath.Join(top, "repo", "src")
	before := Options{}.ReadAncestry(dir, nil)
	if !slices.Equal(Options{}.ReadAncestry(dir, before), before) {
		t.Error("unchanged rules differ")
	}
	if write(t, top, map[string]string{"repo/.git/info/exclude": "other"}); slices.Equal(Options{}.ReadAncestry(dir, before), before) {
		t.Error("changed rules are equal")
	}
}
