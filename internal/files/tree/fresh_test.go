//go:build unix

package tree

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestSnapshotsEqualANaiveWalk(t *testing.T) {
	t.Run("swept", func(t *testing.T) { checkFreshness(t, false, func(*world) {}) })
	t.Run("watched", func(t *testing.T) { checkFreshness(t, true, func(*world) {}) })
}

// checkFreshness interleaves random changes with snapshots of the root and of parts of it. It calls
// hinder before each batch of changes.
func checkFreshness(t *testing.T, watch bool, hinder func(*world)) {
	const batches = 80
	for seed := range seeds(3) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w := newWorld(t, seed, watch)
			for range batches {
				hinder(w)
				for range 1 + w.IntN(4) {
					w.change()
				}
				w.check()
			}
		})
	}
}

// A world is a tree at base/above/root, with room beside it to move things to and from.
type world struct {
	*rand.Rand
	t          *testing.T
	cache      *Cache
	base, root string
	history    []string
	serial     int
	// The last snapshot and what it said then.
	previous  Snapshot
	described []string
}

func newWorld(t *testing.T, seed uint64, watch bool) *world {
	base := unprivilegedDir(t)
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), t: t, cache: newCache(t, watch), base: base, root: base + "/above/root"}
	for _, rel := range []string{"a/x.c", "a/b/y.log", "a/b/c/x.c", "b/a/z", "c/x.c", ".git/info/exclude"} {
		write(t, w.root, rel, "text")
	}
	if haveGit() {
		runGit(t, base, "init", "-q", "--bare", "--template=", "store")
		for _, branch := range []string{"one", "two"} {
			write(t, w.root, "a/x.c", branch)
			write(t, w.root, "b/"+branch+"/.gitignore", "*.c")
			for _, args := range [][]string{{"add", "-Af"}, {"commit", "-qm", branch}, {"branch", branch}} {
				runGit(t, w.root, append(w.gitArgs(), args...)...)
			}
			must.OK(t, os.RemoveAll(w.root+"/b"))
		}
	}
	return w
}

func (w *world) gitArgs() []string {
	return []string{"--git-dir=" + w.base + "/store", "--work-tree=" + w.root}
}

func (w *world) pick(from ...string) string { return from[w.IntN(len(from))] }

// existing returns a random path of the given type in the root, reached by no link, or "".
func (w *world) existing(types ...fs.FileMode) string {
	var paths []string
	_ = filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		for _, mode := range types {
			if entry.Type() == mode {
				paths = append(paths, path)
			}
		}
		return nil
	})
	if len(paths) == 0 {
		return ""
	}
	return w.pick(paths...)
}

func (w *world) dir() string  { return w.existing(fs.ModeDir) }
func (w *world) file() string { return w.existing(0) }

// entry returns anything but the root itself.
func (w *world) entry() string {
	if path := w.existing(0, fs.ModeDir, fs.ModeSymlink, fs.ModeNamedPipe); path != w.root {
		return path
	}
	return ""
}

func (w *world) name() string {
	return w.dir() + "/" + w.pick("a", "a", "b", "b", "c", "x.c", "y.log", "z", ".hg", ".gitignore")
}

func (w *world) outside() string {
	w.serial++
	return fmt.Sprint(w.base, "/outside", w.serial)
}

func (w *world) rules() string {
	some := []string{"*.c", "!x.c", "*.log", "a/", "/b", "!b", "b/c", "**/z", "c/**", "root", "/root/a", "#"}
	return w.pick(some...) + "\n" + w.pick(some...) + "\n"
}

// put writes in place, and never through a link or into a pipe.
func put(path, content string) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fs.ErrExist
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// change tries something at random. It may well fail, as on a name that is taken.
func (w *world) change() {
	do := func(what string, action func(a, b string) error, a, b string) {
		if action(a, b) == nil {
			w.history = append(w.history, strings.ReplaceAll(fmt.Sprintf("%s %s %q", what, a, b), w.base, ""))
		}
	}
	switch w.IntN(26) {
	case 0, 1, 2:
		do("write", put, w.name(), w.rules())
	case 3, 4, 5, 6:
		do("mkdir", func(path, _ string) error { return os.Mkdir(path, 0o755) }, w.name(), "")
	case 7, 8:
		do("overwrite", overwriteKeepingTime, w.file(), w.pick("*", "a", "#"))
	case 9:
		do("remove", func(path, _ string) error { return os.RemoveAll(path) }, w.entry(), "")
	case 10, 11, 12:
		do("move", unix.Rename, w.entry(), w.name())
	case 13:
		do("move out", unix.Rename, w.entry(), w.outside())
	case 14:
		do("move in", unix.Rename, fmt.Sprint(w.base, "/outside", w.IntN(w.serial+1)), w.name())
	case 15:
		do("link", linkAndAnnounce, w.file(), w.pick(w.name(), w.name(), w.outside()))
	case 16:
		do("write outside", put, fmt.Sprint(w.base, "/outside", w.IntN(w.serial+1)), w.rules())
	case 17:
		do("symlink", os.Symlink, w.pick("a", "../b", "b/x.c", "../a/b", ".hg", "..", w.name()), w.name())
	case 18:
		do("chmod", chmod, w.pick(w.file(), w.dir(), filepath.Dir(w.name())+"/.ignore"), w.pick("755", "755", "0", "311"))
	case 19:
		do("mkfifo", func(path, _ string) error { return unix.Mkfifo(path, 0o644) }, w.name(), "")
	case 20, 21:
		do("write", put, w.pick(w.dir(), w.root, w.base+"/above")+w.pick("/.gitignore", "/.gitignore", "/.ignore", "/.rgignore"), w.rules())
	case 22:
		do("exclude", exclude, w.pick(w.dir(), w.root, w.base+"/above"), w.rules())
	case 23:
		do("remove", func(path, _ string) error { return os.RemoveAll(path) }, w.pick(w.dir(), w.base+"/above")+"/.git", "")
	case 24:
		do("unlock all", w.unlock, w.root, "")
	default:
		if w.IntN(2) == 0 {
			do("checkout", w.checkout, w.pick("one", "two"), "")
		} else {
			do("replace", w.replace, w.pick(w.root, w.base+"/above"), w.pick(w.outside(), ""))
		}
	}
}

func overwriteKeepingTime(path, start string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, _ = file.WriteString(start)
	_ = file.Close()
	return os.Chtimes(path, info.ModTime(), info.ModTime())
}

// linkAndAnnounce also touches the old name, since the new one may be where no watch sees it.
// TestNewHardLinks covers what must work without that.
func linkAndAnnounce(old, name string) error {
	if err := os.Link(old, name); err != nil {
		return err
	}
	return os.Chmod(old, 0o644)
}

func chmod(path, octal string) error {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink != 0 || strings.HasSuffix(path, "/root") {
		return fs.ErrInvalid
	}
	mode, _ := strconv.ParseUint(octal, 8, 32)
	return os.Chmod(path, fs.FileMode(mode))
}

func exclude(dir, rules string) error {
	_ = os.MkdirAll(dir+"/.git/info", 0o755)
	return put(dir+"/.git/info/exclude", rules)
}

func (w *world) unlock(top, _ string) error {
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := os.Lstat(path); err == nil && entry.IsDir() && info.Mode().Perm() != 0o755 {
			return os.Chmod(path, 0o755)
		}
		return nil
	})
}

func (w *world) checkout(branch, _ string) error {
	_ = git(w.root, append(w.gitArgs(), "checkout", "-qf", branch)...).Run() // it does what it can
	return nil
}

// replace moves the root or its parent aside, or deletes it, and makes a new root.
func (w *world) replace(dir, aside string) error {
	if aside != "" {
		must.OK(w.t, os.Rename(dir, aside))
	} else {
		must.OK(w.t, w.unlock(dir, ""))
		must.OK(w.t, os.RemoveAll(dir))
	}
	write(w.t, w.root, "a/b/x.c", "new")
	write(w.t, w.root, ".git/HEAD", "")
	return nil
}

func (w *world) check() {
	if w.IntN(16) == 0 {
		settle()
	}
	root, opt := w.pick(w.root, w.root, w.dir()), Options{IncludeIgnored: w.IntN(5) == 0}
	w.history = append(w.history, fmt.Sprintf("snapshot %s %+v", strings.TrimPrefix(root, w.base), opt))
	if w.IntN(6) == 0 {
		_, _ = w.cache.Snapshot(cancelAfter(w.IntN(8)), nil, root, opt)
		if w.history = append(w.history, "cancelled"); w.IntN(2) == 0 {
			return
		}
	}
	got, err := w.cache.Snapshot(w.t.Context(), nil, root, opt)
	want, wantErr := naiveWalk(root, opt)
	if err != nil || wantErr != nil {
		if err == nil || wantErr == nil {
			w.fail(fmt.Sprintf("got error %v, want %v", err, wantErr))
		}
		return
	}
	if diff := difference(describe(got), describe(want)); diff != "" {
		w.fail(diff)
	}
	if w.previous.Dir != nil {
		if diff := difference(describe(w.previous), w.described); diff != "" {
			w.fail("an earlier snapshot changed\n" + diff)
		}
	}
	w.previous, w.described = got, describe(got)
}

func (w *world) fail(reason string) {
	w.t.Fatalf("%s\nafter:\n%s", reason, strings.Join(w.history[max(0, len(w.history)-30):], "\n"))
}
