package tree

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

// wantSameAsGit compares each entry's verdict, for a walk from each of the given directories of
// the work tree at top, and returns how many entries there were and how many were ignored.
func wantSameAsGit(t *testing.T, top string, from ...string) (all, ignored int) {
	t.Helper()
	var paths []string
	var verdicts []bool
	for _, dir := range from {
		s := walked(t, filepath.Join(top, dir))
		if dir != "" {
			paths, verdicts = append(paths, dir), append(verdicts, s.rootIgnored)
		}
		if !s.rootIgnored {
			eachEntry(s.Dir, "", func(rel string, entry Entry) {
				paths, verdicts = append(paths, path.Join(dir, rel)), append(verdicts, entry.Ignored)
			})
		}
	}
	cmd := git(top, "check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	out, err := cmd.Output()
	fields := strings.Split(string(out), "\x00") // file, line, rule and path for each
	if len(fields) != 4*len(paths)+1 {
		t.Fatalf("git gave %d fields for %d paths: %v", len(fields), len(paths), err)
	}
	for i, rel := range paths {
		file, rule := fields[4*i], fields[4*i+2]
		if want := rule != "" && rule[0] != '!'; verdicts[i] != want {
			t.Errorf("%q: ignored = %t, but git goes by %q in %q", rel, verdicts[i], rule, file)
		} else if want {
			ignored++
		}
	}
	return len(paths), ignored
}

func randomRules(r *rand.Rand) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	var rules strings.Builder
	rules.WriteString(pick("", "", "", "\uFEFF"))
	for range 1 + r.IntN(5) {
		rules.WriteString(pick("", "", "", "", "", "!", "!", "#") + pick("", "", "", "/"))
		for i := range 1 + r.IntN(3)*r.IntN(2) {
			if i > 0 {
				rules.WriteString("/")
			}
			rules.WriteString(pick("a", "b", "ab", "*", "**", "**", "*.c", "a*", "*b", "?", "??", "a?c", "*.*", "**.c", "*a*b",
				"[ab]", "[!a]", "[^a-b]*", "[]a]", "[a-]", "[b-a]", "[[:upper:]]", "[[:alpha:]][[:punct:]]c", "[[:nope:]]", "[a", "[[]x]",
				`\#x`, `\!x`, `\[x]`, `a\ b`, "a b", `\a`, `a\`, "é", "A"))
		}
		rules.WriteString(pick("", "", "", "/") + pick("\n", "\n", "\n", "\r\n", "  \n", "\\ \n", "\n\n"))
	}
	return strings.TrimSuffix(rules.String(), pick("", "\n"))
}

// growRandomTree fills dir, and returns it and the directories below it.
func growRandomTree(t *testing.T, r *rand.Rand, top, dir string, depth int) []string {
	dirs := []string{dir}
	must.OK(t, os.MkdirAll(filepath.Join(top, dir), 0o755))
	if r.IntN(3) > 0 {
		write(t, top, dir+"/.gitignore", randomRules(r))
	}
	for _, name := range []string{"a", "b", "ab", "a.c", "b.c", "a b", "#x", "!x", "[x]", "-", "C", "é"} {
		switch choice := r.IntN(6); {
		case choice < 2 && depth > 0 && len(name) < 3 && name[0] >= 'a':
			dirs = append(dirs, growRandomTree(t, r, top, path.Join(dir, name), depth-1)...)
		case choice < 3:
			write(t, top, path.Join(dir, name), "")
		}
	}
	return dirs
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	if !haveGit() {
		t.Skip("git is not installed")
	}
	var all, ignored int
	for seed := range seeds(6) {
		r, top := rand.New(rand.NewPCG(seed, 2)), tempDir(t)
		runGit(t, top, "init", "-q", "--template=")
		write(t, top, ".git/info/exclude", randomRules(r))
		from := []string{""}
		for i := range 8 {
			dirs := growRandomTree(t, r, top, fmt.Sprint("tree", i), 3)
			from = append(from, dirs[r.IntN(len(dirs))])
		}
		some, someIgnored := wantSameAsGit(t, top, from...)
		if all, ignored = all+some, ignored+someIgnored; t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
	if all < 500 || ignored < all/20 || ignored > all*9/10 {
		t.Errorf("%d of %d entries were ignored, which tests too little", ignored, all)
	}
}

func TestGitNeverHidesATrackedFile(t *testing.T) {
	if !haveGit() {
		t.Skip("git is not installed")
	}
	eachCache(t, func(t *testing.T, cache *Cache) {
		root := makeTree(t, ".gitignore=*.log\nout/", "a.log", "b.log", "c.log", "out/.env", "out/.kept", "out/new", "out/sub/kept", "out/sub/new", "out/z/new")
		runGit(t, root, "init", "-q", "--template=")
		wantOutline(t, snap(t, cache, root), ".gitignore a.log! b.log! c.log! out/!")
		runGit(t, root, "add", "-f", "a.log", "c.log", "out/.kept", "out/sub/kept")
		write(t, root, ".ignore", "c.log")
		wantOutline(t, snap(t, cache, root), ".gitignore .ignore a.log b.log! c.log! out/ out/.env! out/.kept out/new! out/sub/ out/sub/kept out/sub/new! out/z/!")
		wantOutline(t, snap(t, cache, filepath.Join(root, "out")), ".env! .kept new sub/ sub/kept sub/new z/ z/new")
		runGit(t, root, "rm", "-qr", "--cached", "a.log", "out")
		wantOutline(t, snap(t, cache, root), ".gitignore .ignore a.log! b.log! c.log! out/!")
	})
}

func TestGlobalExcludes(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		home, root := makeTree(t, "one=a\nb", "two=c"), makeTree(t, ".git/info/exclude=!b", "d/a", "d/b", "d/c")
		t.Setenv("HOME", home)
		t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "config"))
		wantOutline(t, snap(t, cache, root), "d/ d/a d/b d/c")
		write(t, home, "config", "[core]\nexcludesFile = ~/one")
		wantOutline(t, snap(t, cache, root), "d/ d/a! d/b d/c")
		write(t, root, ".git/config", "[core]\nexcludesFile = ~/two")
		wantOutline(t, snap(t, cache, root), "d/ d/a d/b d/c!")
		write(t, home, "two", "a")
		wantOutline(t, walked(t, filepath.Join(root, "d")), "a! b c")
		wantOutline(t, snap(t, cache, root), "d/ d/a! d/b d/c")
	})
}

func TestLinkedWorkTreesAndSubmodules(t *testing.T) {
	if !haveGit() {
		t.Skip("git is not installed")
	}
	base := makeTree(t, "main/.gitignore=by-main", "lib/.gitignore=by-lib")
	main, linked := filepath.Join(base, "main"), filepath.Join(base, "linked")
	for _, dir := range []string{main, filepath.Join(base, "lib")} {
		runGit(t, dir, "init", "-q", "--template=")
		runGit(t, dir, "add", ".")
		runGit(t, dir, "commit", "-qm", "first")
	}
	runGit(t, main, "worktree", "add", "-q", linked)
	runGit(t, main, "submodule", "add", "-q", "../lib", "sub")
	write(t, main, ".git/info/exclude", "main-excludes")
	write(t, main, ".git/modules/sub/info/exclude", "lib-excludes")
	for _, name := range []string{"by-main", "by-lib", "main-excludes", "lib-excludes"} {
		write(t, linked, name, "")
		write(t, main, "sub/"+name, "")
	}
	wantSameAsGit(t, linked, "")
	wantSameAsGit(t, filepath.Join(main, "sub"), "")

	cache := newCache(t, true)
	wantOutline(t, snap(t, cache, linked), ".gitignore by-lib by-main! lib-excludes main-excludes!")
	wantOutline(t, snap(t, cache, main), ".gitignore .gitmodules sub/ sub/.gitignore sub/by-lib! sub/by-main sub/lib-excludes! sub/main-excludes")
	write(t, main, ".git/info/exclude", "lib-*")
	write(t, main, ".git/modules/sub/info/exclude", "")
	wantOutline(t, snap(t, cache, linked), ".gitignore by-lib by-main! lib-excludes! main-excludes")
	wantOutline(t, snap(t, cache, main), ".gitignore .gitmodules sub/ sub/.gitignore sub/by-lib! sub/by-main sub/lib-excludes sub/main-excludes")
}
