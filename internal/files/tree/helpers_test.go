package tree

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/files/workspace"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestMain(m *testing.M) { must.RunIsolated(m) }

func tempDir(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must.OK(t, err)
	return dir
}

func write(t testing.TB, root, rel, content string) {
	t.Helper()
	path := filepath.Join(root, rel)
	must.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must.OK(t, os.WriteFile(path, []byte(content), 0o644))
}

// makeTree makes a directory of files, each given as "path" or "path=content".
func makeTree(t testing.TB, files ...string) string {
	root := tempDir(t)
	for _, file := range files {
		rel, content, _ := strings.Cut(file, "=")
		write(t, root, rel, content)
	}
	return root
}

// settle lets stamps age enough to be trusted.
func settle() { time.Sleep(21 * time.Millisecond) }

func newCache(t testing.TB, watch bool) *Cache {
	cache := NewCache(watch)
	t.Cleanup(cache.Close)
	return cache
}

func eachCache(t *testing.T, test func(t *testing.T, cache *Cache)) {
	for _, watch := range []bool{false, true} {
		t.Run(fmt.Sprint("watch=", watch), func(t *testing.T) { test(t, newCache(t, watch)) })
	}
}

func snap(t testing.TB, cache *Cache, root string) Snapshot {
	snapshot, err := cache.Snapshot(t.Context(), nil, root, Options{})
	must.OK(t, err)
	return snapshot
}

func walked(t testing.TB, root string) Snapshot {
	t.Helper()
	snapshot, err := Walk(t.Context(), nil, root, Options{})
	must.OK(t, err)
	return snapshot
}

func eachEntry(dir *Dir, prefix string, do func(rel string, entry Entry)) {
	for _, entry := range dir.Entries {
		do(prefix+entry.Name, entry)
		if entry.Dir != nil {
			eachEntry(entry.Dir, prefix+entry.Name+"/", do)
		}
	}
}

// outline marks kinds as ls -F does, with ! after what is ignored and ? after what is unreadable.
func outline(s Snapshot) string {
	var words []string
	eachEntry(s.Dir, "", func(rel string, entry Entry) {
		rel += [...]string{File: "", Directory: "/", Symlink: "@", Special: "|"}[entry.Kind]
		if entry.Ignored {
			rel += "!"
		}
		if entry.Unreadable {
			rel += "?"
		}
		words = append(words, rel)
	})
	return strings.Join(words, " ")
}

func wantOutline(t testing.TB, s Snapshot, want string) {
	t.Helper()
	if got := outline(s); got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

// describe spells out all that a snapshot says.
func describe(s Snapshot) []string {
	lines := []string{fmt.Sprintf("%s ignored=%t", s.Root, s.rootIgnored)}
	eachEntry(s.Dir, "", func(rel string, e Entry) {
		lines = append(lines, fmt.Sprintf("%s kind=%d stamp=%v target=%q ignored=%t unreadable=%t entered=%t failed=%t",
			rel, e.Kind, e.Stamp, e.Target, e.Ignored, e.Unreadable, e.Dir != nil, e.Dir != nil && e.Dir.Unreadable))
	})
	return lines
}

// difference is "" for equal lists.
func difference(got, want []string) string {
	if slices.Equal(got, want) {
		return ""
	}
	only := func(in, notIn []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(in), func(line string) bool { return slices.Contains(notIn, line) }), "\n")
	}
	return "unexpected:\n" + only(got, want) + "\nmissing:\n" + only(want, got)
}

func wantFresh(t testing.TB, cache *Cache, root string) {
	t.Helper()
	want, err := naiveWalk(root, Options{})
	must.OK(t, err)
	if diff := difference(describe(snap(t, cache, root)), describe(want)); diff != "" {
		t.Fatal(diff)
	}
}

func haveGit() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

// git prepares a command that no setting of the user's or the system's affects.
func git(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{
		"-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "core.ignoreCase=false",
		"-c", "protocol.file.allow=always", "-c", "maintenance.auto=false", "-c", "core.fsync=none",
	}, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "GIT_") })
	cmd.Env = append(cmd.Env, "HOME="+dir, "XDG_CONFIG_HOME="+dir, "GIT_CONFIG_NOSYSTEM=1")
	return cmd
}

func runGit(t testing.TB, dir string, args ...string) {
	t.Helper()
	if out, err := git(dir, args...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// countdown is a context that ends once it has been consulted a number of times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func cancelAfter(looks int) context.Context {
	c := &countdown{Context: context.Background()}
	c.left.Store(int64(looks))
	return c
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// seeds is how many random cases a property gets. RR_TEST_SEEDS asks for a longer run.
func seeds(quick int) uint64 {
	if n, err := strconv.ParseUint(os.Getenv("RR_TEST_SEEDS"), 10, 64); err == nil {
		return n
	}
	return uint64(quick)
}

func confinedTo(t *testing.T, root string, hidden ...string) *workspace.Workspace {
	ws, err := workspace.New(workspace.Config{WorkDir: root, Hidden: hidden})
	must.OK(t, err)
	return ws
}

// repeatedly runs action in the background until stop is called.
func repeatedly(action func()) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for !stopped.Load() {
			action()
		}
	})
	return func() {
		stopped.Store(true)
		running.Wait()
	}
}
