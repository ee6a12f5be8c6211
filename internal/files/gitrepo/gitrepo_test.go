package gitrepo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

// isolate keeps the settings of the user and the system from git and from this package.
func isolate(t testing.TB) (home string) {
	home = must.Get(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_DIR", "GIT_INDEX_FILE"} {
		t.Setenv(name, "")
		must.OK(t, os.Unsetenv(name))
	}
	return home
}

func write(t testing.TB, dir, name, content string) {
	must.OK(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
}

func git(t testing.TB, dir, args string) string {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	cmd := exec.Command("git", strings.Fields("-c core.fsync=none -c splitIndex.maxPercentChange=100 "+args)...)
	cmd.Dir = dir
	out, err := cmd.Output()
	must.OK(t, err)
	return string(out)
}

func TestEveryKindOfIndexAgreesWithGit(t *testing.T) {
	for name, commands := range map[string]string{
		"version 2": "init; add .",
		"version 3": "init; add -N .",
		"version 4": "init; add .; update-index --index-version 4",
		"SHA-256":   "init --object-format=sha256; add .",
		"split":     "init; add a b; update-index --split-index; rm -r --cached b a/f7; add long; update-index --chmod=+x a/f1",
	} {
		t.Run(name, func(t *testing.T) {
			dir := isolate(t)
			for i := range 150 {
				write(t, dir, fmt.Sprint([]string{"a/f", "b/f"}[min(i/10, 1)], i), "")
			}
			write(t, dir, "long/"+strings.Repeat("n", 150), "")
			write(t, dir, "long/z", "")
			for command := range strings.SplitSeq(commands, "; ") {
				git(t, dir, command)
			}
			index := At(dir).Index(nil)
			if !index.Holds("a", true) || index.Holds("a", false) || index.Holds("a/f", true) || !index.Holds("long/z", false) {
				t.Error("wrong about a directory or a file")
			}
			if want := strings.Fields(git(t, dir, "ls-files")); !slices.Equal(index.paths, want) {
				t.Errorf("got %q, want %q", index.paths, want)
			}
		})
	}
}

func TestAnIndexKeepsItsIdentityWhileItsPathsStay(t *testing.T) {
	dir := isolate(t)
	write(t, dir, "a", "")
	git(t, dir, "init")
	empty := At(dir).Index(nil)
	if empty.Holds("a", false) {
		t.Error("a new repository tracks a file")
	}
	git(t, dir, "add a")
	first := At(dir).Index(empty)
	write(t, dir, "a", "edited")
	git(t, dir, "add a")
	if first == empty || !first.Holds("a", false) || At(dir).Index(first) != first {
		t.Error("want a new Index for a new path, and for that alone")
	}
}

func TestWhichFileHoldsTheGlobalExcludes(t *testing.T) {
	home := isolate(t)
	repo := filepath.Join(home, "work", "repo")
	write(t, repo, ".git/HEAD", "ref: refs/heads/fix/x\n")
	for _, name := range []string{"user", "with space", "work/repo/local", "included", "branch"} {
		write(t, home, name, name)
	}
	write(t, home, "work.inc", "[core]\nexcludesfile = ~/included")
	write(t, home, "branch.inc", "[core]\nexcludesfile = ~/branch")
	for _, step := range []struct{ file, content, want string }{
		{".config/git/ignore", "default", "default"},
		{".config/git/config", "[core]\n\texcludesFile = ~/user ; why\n", "user"},
		{".gitconfig", "\uFEFF[alias]\r\n\tl = \"!f() { git log \\\"$@\\\"; }; f\"\r\n\tg = log --format=\\\"%h\\\" \\\r\n -1\r\n[url \"a@b:\"]\r\n\tinsteadOf = c\r\n[CORE]\r\n\tbare\r\n\tExcludesFile = \"~/with space\"\r\n", "with space"},
		{".gitconfig", "[includeIf \"gitdir:~/play/\"]\npath = work.inc", "user"},
		{".gitconfig", "[includeIf \"gitdir:work/\"]\npath = work.inc", "included"},
		{".gitconfig", "[includeIf \"gitdir/i:~/WORK/\"]\npath = work.inc", "included"},
		{".gitconfig", "[includeIf \"onbranch:fix/\"]\npath = branch.inc", "branch"},
		{".gitconfig", "[include]\npath = .gitconfig\npath = .gitconfig", "user"},
		{"work/repo/.git/config", "[core]\nexcludesfile = local\n[broken", "work/repo/local"},
		{"work/repo/.git/config", "[core]\nexcludesfile =\n", ""},
		{"work/repo/local", strings.Repeat("x", MaxFileBytes+1), ""},
		{"work/repo/.git/config", "[core]\nexcludesfile = local\n", ""},
	} {
		write(t, home, step.file, step.content)
		if got := string(At(repo).GlobalExcludes()); got != step.want {
			t.Errorf("after %.80q: got %.20q, want %q", step.content, got, step.want)
		}
	}
}

func FuzzIndex(f *testing.F) {
	entry := strings.Repeat("\x00", statBytes+20+2)
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + "a\x00link\x00\x00\x00\x10\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x03" + entry[:20]))
	f.Add([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + entry + "\x00ab\x00" + entry + "\x01c\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		paths, link := parseIndex(data, 20)
		clearListed(paths, link)
		if len(paths)*len(entry) > len(data) || slices.ContainsFunc(paths, func(p string) bool { return strings.Contains(p, "\x00") }) {
			t.Errorf("%d bytes hold %q", len(data), paths)
		}
	})
}
