//go:build unix

package fileset

import (
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestMain(m *testing.M) { must.RunIsolated(m) }

// makeTree makes "files", which hold their own names, "files=content" and "links>targets".
func makeTree(t *testing.T, names string) string {
	top := must.Get(filepath.EvalSymlinks(t.TempDir()))
	for name := range strings.SplitSeq(names, " ") {
		name, target, isLink := strings.Cut(name, ">")
		name, content, hasContent := strings.Cut(name, "=")
		path := filepath.Join(top, name)
		must.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch {
		case isLink:
			must.OK(t, os.Symlink(target, path))
		case hasContent:
			must.OK(t, os.WriteFile(path, []byte(content), 0o644))
		default:
			must.OK(t, os.WriteFile(path, []byte(name), 0o644))
		}
	}
	return top
}

// describe lists the selected files, each after > with the file that opens in its place if that is
// another, and the skipped entries with a mark for the reason.
func describe(t *testing.T, top string, set *Set) string {
	opener := set.NewOpener()
	defer opener.Close()
	var words []string
	for it := range set.All() {
		word := set.Display(it.Path())
		if it.Verdict == Unselected || it.Dir != nil || strings.HasPrefix(it.Name, ".git") {
			continue
		}
		if it.Verdict == Selected {
			file := must.Get(opener.Open(it.Parent, it.Name))
			content := string(must.Get(io.ReadAll(io.NewSectionReader(file, 0, it.Stamp.Size))))
			must.OK(t, file.Close())
			if filepath.Join(top, content) != filepath.Join(set.Root, it.Path()) {
				word += ">" + content
			}
		}
		words = append(words, word+map[Verdict]string{Ignored: "!", Unreadable: "?", Outside: "^", Special: "@"}[it.Verdict])
	}
	return strings.ReplaceAll(strings.Join(words, " "), top, "$")
}

func TestWhichFilesARequestSelects(t *testing.T) {
	// The roots are r, which is also the current directory, and r2. $ is the directory that holds them.
	top := makeTree(t, "r/.git/HEAD r/.gitignore=*.o\nout/ r/a.go r/a.o r/out/b.go r/out/c.go r/src/b.go r/src/b_test.go r/src/c.ts "+
		"r/app/[id]/page.tsx r/app/i/page.tsx r/app/x/page.tsx r2/lib/d.ts r2/lib/deep/e.ts r2/pods/x/0.log r2/pods/y/0.log "+
		"secret/a/0.log secret/b/0.log alias>r "+
		"r/w/f r/w/shared>../../r2/lib r/w/twice>../../r2/lib r/w/src>../src r/w/self>. r/w/same>f r/w/away>../../secret r/w/git>../.git r2/lib/back>../../r/w "+
		"r/c/x.log>../../r2/pods/x/0.log r/c/y.log>../../r2/pods/y/0.log r/c/dir>../../r2/lib r/c/gone>nothing "+
		"r/c/s1.log>../../secret/a/0.log r/c/s2.log>../../secret/b/0.log r/n/deep/x.log>../../../r2/pods/x/0.log")
	ws := must.Get(workspace.New(workspace.Config{WorkDir: top + "/r", Roots: []string{top + "/r2"}}))
	lister := NewLister(true)
	defer lister.Close()
	words := func(s string) []string { return strings.Fields(strings.ReplaceAll(s, "$", top)) }
	for _, c := range []struct {
		name, paths, patterns string
		Request
		want, notice string
	}{
		{name: "links are skipped", paths: "w", want: "w/away^ w/f w/git@ w/same@ w/self@ w/shared@ w/src@ w/twice@"},
		{name: "each target once", paths: "w", Request: Request{FollowLinks: true},
			want: "w/away^ w/f w/git@ w/same@ w/self@ w/shared/back@ w/shared/d.ts>r2/lib/d.ts w/shared/deep/e.ts>r2/lib/deep/e.ts " +
				"w/src/b.go>r/src/b.go w/src/b_test.go>r/src/b_test.go w/src/c.ts>r/src/c.ts w/twice@"},
		{name: "the real name wins", patterns: "*.ts", Request: Request{FollowLinks: true},
			want: "c/dir/d.ts>r2/lib/d.ts c/dir/deep/e.ts>r2/lib/deep/e.ts out! src/c.ts"},
		{name: "a directory of links", paths: "c", notice: "2 link(s) to files were followed. 2 link(s) lead outside the roots and were skipped; to search them, start the server with -w $/secret.",
			want: "c/dir@ c/gone@ c/s1.log^ c/s2.log^ c/x.log>r2/pods/x/0.log c/y.log>r2/pods/y/0.log"},
		{name: "links further down", paths: "n", want: "n/deep/x.log>r2/pods/x/0.log", notice: "1 link(s) to files"},
		{name: "a glob through a link", paths: "w", patterns: "twice/**/*.ts src/*.ts",
			want: "w/src/c.ts>r/src/c.ts w/twice/d.ts>r2/lib/d.ts w/twice/deep/e.ts>r2/lib/deep/e.ts"},
		{name: "a glob through a link to a sibling", patterns: "w/src/*.ts", want: "out! w/src/c.ts>r/src/c.ts"},
		{name: "a glob through a link to outside", paths: "w", patterns: "away/**", notice: "-w $/secret."},
		{name: "brackets", patterns: "app/[id]/*.tsx", want: "app/[id]/page.tsx app/i/page.tsx out!"},
		{name: "an absolute glob", patterns: "$/r/src/*.ts", want: "out! src/c.ts"},
		{name: "an absolute glob through a link", patterns: "$/alias/src/*.ts", want: "out! src/c.ts"},
		{name: "an absolute glob in another root", patterns: "$/r2/**/e.ts", Request: Request{Implied: true}, want: "$/r2/lib/deep/e.ts"},
		{name: "an absolute glob beside the path", paths: "src", patterns: "$/r2/**/e.ts", notice: "outside the searched path"},
		{name: "an absolute glob outside the roots", paths: "src", patterns: "$/secret/**", Request: Request{Implied: true}, notice: "outside the searched path"},
		{name: "types and globs", patterns: "src/**", Request: Request{Types: []string{"*.go"}, Excludes: []string{"*_test.go"}}, want: "out! src/b.go"},
		{name: "a type opens no ignored file", Request: Request{Types: []string{"*.o"}}, want: "a.o! out!"},
		{name: "several paths", paths: "$/r2/lib/deep src a.o src/c.ts src", want: "a.o src/b.go src/b_test.go src/c.ts $/r2/lib/deep/e.ts"},
		{name: "globs are relative to each path", paths: "src $/r2/lib a.go", patterns: "./*.ts", want: "a.go src/c.ts $/r2/lib/d.ts"},
		{name: "a named file in an ignored directory", paths: ". out/b.go", patterns: "b.go", want: "out/b.go src/b.go"},
		{name: "a named directory that is ignored", paths: "out a.go", want: "a.go out/b.go out/c.go", notice: "set aside"},
		{name: "one named file", paths: "a.o", want: "a.o"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.Patterns = words(c.patterns)
			for _, path := range words(c.paths + map[bool]string{true: "."}[c.paths == ""]) {
				c.Targets = append(c.Targets, must.Get(ws.Resolve(path)))
			}
			set, err := lister.List(t.Context(), ws, c.Request, Wait{})
			must.OK(t, err)
			notice := strings.ReplaceAll(strings.Join(set.Notices, " "), top, "$")
			if got := describe(t, top, set); got != c.want || !strings.Contains(notice, c.notice) || c.notice == "" && notice != "" {
				t.Errorf("got  %s\nwant %s\nwith the notice %q", got, c.want, notice)
			}
		})
	}
}

func TestAListingThatTimesOutGoesOn(t *testing.T) {
	top := makeTree(t, "d/f")
	lister := NewLister(false)
	defer lister.Close()
	lister.minWait = time.Nanosecond // no listing is that quick
	req := Request{Targets: []workspace.Target{{Abs: top, Real: top, IsDir: true}}}
	finish := func(continues bool) (*Set, error) {
		if job := lister.find(nil, req); job != nil {
			<-job.done
		}
		return lister.List(t.Context(), nil, req, Wait{Timeout: time.Nanosecond, Continues: continues})
	}
	for range 3 { // a new search must not take a listing that began before it
		if _, err := finish(false); !errors.Is(err, ErrStillListing) {
			t.Fatalf("got %v", err)
		}
	}
	set, err := finish(true)
	must.OK(t, err)
	if got := describe(t, top, set); got != "$/d/f" {
		t.Errorf("got %s", got)
	}
}

func TestSelectionAgreesWithRipgrep(t *testing.T) {
	if _, err := exec.LookPath("rg"); err != nil {
		t.Skip("ripgrep is not installed")
	}
	top := makeTree(t, ".git/info/exclude=x.go .gitignore=*.log\nout/\n!.kept .ignore=n.c .rgignore=!n.c\nm.c .kept .hidden.go .dot/a.go a.go A.GO x.go a.log m.c n.c big="+
		strings.Repeat("x", 100)+" out/a.go src/a.go src/a_test.go src/a.log src/.ignore=i.c src/i.c src/deep/b.c src/deep/up>.. src/l.go>../a.go lib>src/deep")
	lister := NewLister(false)
	defer lister.Close()
	flags := map[string]func(*Request){
		"--hidden":            func(r *Request) { r.Ripgrep.SkipHidden = false },
		"--no-ignore":         func(r *Request) { r.IncludeIgnored = true },
		"--no-ignore-vcs":     func(r *Request) { r.Ripgrep.Rules.NoGit = true },
		"--no-ignore-dot":     func(r *Request) { r.Ripgrep.Rules.NoDot = true },
		"--no-ignore-exclude": func(r *Request) { r.Ripgrep.Rules.NoExclude = true },
		"--no-ignore-parent":  func(r *Request) { r.Ripgrep.Rules.NoParent = true },
		"--follow":            func(r *Request) { r.FollowLinks = true },
		"--max-depth=2":       func(r *Request) { r.Ripgrep.MaxDepth = 2 },
		"--max-filesize=50":   func(r *Request) { r.Ripgrep.MaxFileBytes = 50 },
		"--type=go":           func(r *Request) { r.Types = []string{"*.go"} },
		"--type-not=log":      func(r *Request) { r.NotTypes = []string{"*.log"} },
	}
	for _, g := range []string{"*.go", "!*_test.go", "*.{log,c}", "src/**", "!deep", "!/src/deep/", "out", "**/a.*", "!a.go"} {
		flags["--glob="+g] = func(r *Request) { r.Ripgrep.Globs = append(r.Ripgrep.Globs, Glob{Pattern: g}) }
	}
	names, random := slices.Sorted(maps.Keys(flags)), rand.New(rand.NewPCG(1, 2))
	for range 80 {
		dir := []string{"", "", "src", "out"}[random.IntN(4)]
		req := Request{Targets: []workspace.Target{must.Get((*workspace.Workspace)(nil).Resolve(filepath.Join(top, dir)))}}
		req.Ripgrep = &Ripgrep{GlobPrefix: dir, SkipHidden: true, Strict: true, EveryLink: true}
		args := []string{"--no-config", "--files"}
		for range random.IntN(5) {
			args = append(args, names[random.IntN(len(names))])
			flags[args[len(args)-1]](&req)
		}
		if random.IntN(8) == 0 {
			args, req.Ripgrep.Globs = append(args, "--iglob=A.G*"), append(req.Ripgrep.Globs, Glob{"A.G*", true})
		}
		cmd := exec.Command("rg", append(args, strings.Fields(dir)...)...)
		cmd.Dir = top
		out, _ := cmd.Output() // it fails when it lists nothing, or meets a loop
		want := slices.DeleteFunc(strings.Fields(string(out)), func(path string) bool { return strings.HasPrefix(path, ".git/") })
		var got []string
		for it := range must.Get(lister.List(t.Context(), nil, req, Wait{})).All() {
			if it.Verdict == Selected && it.Dir == nil {
				got = append(got, join(dir, it.Path()))
			}
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", cmd.Args, got, want)
		}
	}
}
