package tree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestWhatAWalkSelects(t *testing.T) {
	for _, c := range []struct{ name, files, from, want string }{
		{"hidden files, but no version control or index", ".env .git/HEAD .hg/x .svn/x .rr-index/x sub/.git sub/.hg", "",
			".env sub/ sub/.hg"},
		{"bytewise order", "a.c a/x B é", "", "B a/ a/x a.c é"},
		{".gitignore outside a work tree", ".gitignore=* f", "", ".gitignore f"},
		{".ignore outside a work tree", ".ignore=f f g", "", ".ignore f! g"},
		{"an ignored directory is not entered", ".git/x .gitignore=out/\n!out/f out/f", "", ".gitignore out/!"},
		{"the nearest file wins", ".git/x .gitignore=*.log a.log d/.gitignore=!b.log d/a.log d/b.log", "",
			".gitignore a.log! d/ d/.gitignore d/a.log! d/b.log"},
		{".gitignore over the exclude file", ".git/info/exclude=f\ng .gitignore=!g f g", "", ".gitignore f! g"},
		{".ignore over a nearer .gitignore", ".git/x .ignore=!f d/.gitignore=f\ng d/f d/g", "", ".ignore d/ d/.gitignore d/f d/g!"},
		{".rgignore over a nearer .ignore", ".rgignore=!f\nh d/.ignore=f\ng d/f d/g d/h", "", ".rgignore d/ d/.ignore d/f d/g! d/h!"},
		{"hidden files in an ignored root", ".git/x .gitignore=out out/.env out/.ssh/key out/d/.env out/f", "out", "IGNORED .env! .ssh/! d/ d/.env! f"},
		{"an inner repository has its own rules", ".git/x .gitignore=f .ignore=g in/.git/x in/f in/g", "",
			".gitignore .ignore in/ in/f in/g!"},
		{"a repository below a plain directory", ".gitignore=g in/.git/x in/.gitignore=f in/f in/g", "",
			".gitignore in/ in/.gitignore in/f! in/g"},
		{"rules from above the root", ".git/info/exclude=h .gitignore=/a/b/f a/.ignore=g a/b/f a/b/g a/b/h a/b/i", "a/b", "f! g! h! i"},
		{"an ignored root", ".git/x .gitignore=out\n*.o out/a.o out/.gitignore=b out/b", "out", "IGNORED .gitignore a.o b!"},
		{"a root below an ignored directory", ".git/x .gitignore=out\n*.o out/in/a.o", "out/in", "IGNORED a.o"},
		{"a repository in an ignored directory", ".git/x .gitignore=* in/.git/x in/f", "in", "f"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := walked(t, filepath.Join(makeTree(t, strings.Split(c.files, " ")...), c.from))
			want, ignored := strings.CutPrefix(c.want, "IGNORED ")
			if wantOutline(t, s, want); s.rootIgnored != ignored {
				t.Errorf("rootIgnored = %t", s.rootIgnored)
			}
		})
	}
}

func TestIncludeIgnored(t *testing.T) {
	s, err := Walk(t.Context(), nil, makeTree(t, ".git/x", ".gitignore=out", ".ignore=f", "out/f"), Options{IncludeIgnored: true})
	must.OK(t, err)
	wantOutline(t, s, ".gitignore .ignore out/ out/f")
}

func TestLiftedRulesRevealNoHiddenFile(t *testing.T) {
	for _, c := range []struct {
		files, want string
		lifted      bool
	}{
		{".git/x .gitignore=.env .env", ".env! .gitignore", false},
		{".git/x .gitignore=.env\n*.log .env a.log", ".env! .gitignore a.log", true},
		{".ignore=* .aws/credentials out/.env out/f", ".aws/! .ignore out/ out/.env! out/f", true},
		{".git/x .gitignore=*.log .env a.log", ".env .gitignore a.log!", false},
	} {
		eachCache(t, func(t *testing.T, cache *Cache) {
			take := Taker(func(ctx context.Context, root string, opt Options) (Snapshot, error) {
				return cache.Snapshot(ctx, nil, root, opt)
			})
			s, lifted, err := take.Scope(t.Context(), makeTree(t, strings.Split(c.files, " ")...), Options{})
			must.OK(t, err)
			if wantOutline(t, s, c.want); lifted != c.lifted {
				t.Errorf("%s: lifted = %t", c.files, lifted)
			}
		})
	}
}

func TestWalksStayInTheWorkspace(t *testing.T) {
	base := makeTree(t, "app/f", "app/state/index", "app/.rr-index/index", "app-old/f")
	root := filepath.Join(base, "app")
	ws, cache := confinedTo(t, root, filepath.Join(root, "state")), newCache(t, true)
	snap(t, cache, base) // what an unconfined caller has cached must not serve a confined one
	s, err := cache.Snapshot(t.Context(), ws, root, Options{})
	must.OK(t, err)
	wantOutline(t, s, "f")
	for rel, want := range map[string]fault.Hint{
		"": fault.OutsideWorkspace, "app-old": fault.OutsideWorkspace, "missing": fault.OutsideWorkspace,
		"app/state": fault.OutsideWorkspace, "app/.rr-index": fault.OutsideWorkspace, "app/missing": fault.Missing,
	} {
		path := filepath.Join(base, rel)
		_, walkErr := Walk(t.Context(), ws, path, Options{})
		_, cacheErr := cache.Snapshot(t.Context(), ws, path, Options{})
		_, openErr := NewOpener(ws, path)
		for _, err := range []error{walkErr, cacheErr, openErr} {
			if fault.HintOf(err) != want {
				t.Errorf("%q: %v, want %s", rel, err, want)
			}
		}
	}
}

func TestOpener(t *testing.T) {
	root := filepath.Join(makeTree(t, "in/f=f", "in/a/f=a/f", "in/a/b/f=a/b/f", "in/ab/f=ab/f", "in/.rr-index/f", "f"), "in")
	opener, err := NewOpener(confinedTo(t, root), root)
	must.OK(t, err)
	defer opener.Close()
	for _, c := range []struct {
		dir, name string
		want      fault.Hint
	}{
		{"", "f", ""}, {"a", "f", ""}, {"a/b", "f", ""}, {"a", "f", ""}, {"ab", "f", ""},
		{"gone", "f", fault.Missing}, {"ab", "f", ""}, {"ab", "gone", fault.Missing}, {"a", "b", fault.NotFile},
		{"..", "f", fault.OutsideWorkspace}, {"a/../..", "f", fault.OutsideWorkspace}, {"", "../f", fault.OutsideWorkspace},
		{"/a", "f", fault.OutsideWorkspace}, {".rr-index", "f", fault.OutsideWorkspace}, {"", "f", ""},
	} {
		file, err := opener.Open(c.dir, c.name)
		if fault.HintOf(err) != c.want {
			t.Errorf("Open(%q, %q): %v, want %q", c.dir, c.name, err, c.want)
		}
		if err != nil {
			continue
		}
		content := make([]byte, file.Stamp().Size)
		_, err = file.ReadAt(content, 0)
		must.OK(t, errors.Join(err, file.Close()))
		if want := filepath.Join(root, c.dir, c.name); file.Path() != want || filepath.Join(root, string(content)) != want {
			t.Errorf("Open(%q, %q) is %s, holding %q", c.dir, c.name, file.Path(), content)
		}
	}
}

type panickingFilter struct{}

func (panickingFilter) Enters(dir string, _ *Entry) bool {
	if dir != "" {
		panic("in a worker")
	}
	return true
}

func TestAPanicOnAnyCoreReachesTheCaller(t *testing.T) {
	root := makeTree(t, "a/x/f", "b/x/f", "c/x/f", "d/x/f", "e/x/f")
	defer func() {
		if cause := recover(); cause != "in a worker" {
			t.Errorf("got %v", cause)
		}
	}()
	_, _ = Walk(t.Context(), nil, root, Options{Filter: panickingFilter{}})
}

func TestLargeDirectory(t *testing.T) {
	root := tempDir(t)
	for i := range 3 * pollEvery { // several reads of the directory, too
		write(t, root, fmt.Sprint(strings.Repeat("n", i%100), i), "")
	}
	cache := newCache(t, true)
	if _, err := cache.Snapshot(cancelAfter(2), nil, root, Options{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("cancelled in mid-directory: %v", err)
	}
	if size := cache.trees[0].size.Load(); size != 0 {
		t.Errorf("the cancelled visit went on to find %d entries", size)
	}
	wantFresh(t, cache, root)
}
