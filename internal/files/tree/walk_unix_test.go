//go:build unix

package tree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestSpecialFilesAndLinksAreListedNotEntered(t *testing.T) {
	root := makeTree(t, "dir/f", ".git/HEAD", "rules=f")
	for _, name := range []string{"a.log", ".ignore", "dir/.git"} {
		must.OK(t, unix.Mkfifo(filepath.Join(root, name), 0o644))
	}
	outside := tempDir(t)
	links := map[string][2]string{ // what each says, and where it leads
		"up": {".", root}, "ping": {"pong"}, "pong": {"ping"}, "broken": {"missing"}, "file": {"dir/f", root + "/dir/f"},
		"out": {outside, outside}, "out-missing": {outside + "/x", outside + "/x"}, ".gitignore": {"rules", root + "/rules"},
	}
	for name, link := range links {
		must.OK(t, os.Symlink(link[0], filepath.Join(root, name)))
	}
	s, err := Walk(t.Context(), confinedTo(t, root), root, Options{})
	must.OK(t, err)
	wantOutline(t, s, ".gitignore@ .ignore| a.log| broken@ dir/ dir/f file@ out@ out-missing@ ping@ pong@ rules up@")
	for _, entry := range s.Dir.Entries {
		if want := links[entry.Name][1]; entry.Target != want {
			t.Errorf("%s leads to %q, want %q", entry.Name, entry.Target, want)
		}
	}
}

func TestAWalkWithoutStampsFindsTheSameFiles(t *testing.T) {
	root := makeTree(t, ".git/x", ".gitignore=*.o", "a.o", "d/f=text", "d/.ignore=g", "d/g")
	must.OK(t, os.Symlink("d/f", root+"/link"))
	must.OK(t, unix.Mkfifo(root+"/pipe", 0o644))
	s, err := Walk(t.Context(), nil, root, Options{NoStamps: true})
	must.OK(t, err)
	wantOutline(t, s, outline(walked(t, root)))
	eachEntry(s.Dir, "", func(rel string, e Entry) {
		if want := stampOfUnreadable(root + "/" + rel); e.Kind == File && (e.Stamp.ID != want.ID || !e.Unstamped && e.Stamp != want) {
			t.Errorf("%s has %v, want %v", rel, e.Stamp, want)
		}
	})
}

func TestUnreadableDirectoriesAreReported(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		root := unprivilegedDir(t)
		for _, rel := range []string{"closed/f", "names-only/f", "names-only/sub/f", "open/f"} {
			write(t, root, rel, "")
		}
		all := outline(snap(t, cache, root))
		must.OK(t, os.Chmod(root+"/closed", 0))
		must.OK(t, os.Chmod(root+"/names-only", 0o444))
		got := outline(snap(t, cache, root))
		if !strings.HasPrefix(got, "closed/? names-only/ names-only/f? names-only/sub") || !strings.HasSuffix(got, "? open/ open/f") {
			t.Fatal(got)
		}
		if _, err := cache.Snapshot(t.Context(), nil, root+"/closed", Options{}); fault.HintOf(err) != fault.OSPermission {
			t.Errorf("as a root: %v", err)
		}
		must.OK(t, os.Chmod(root+"/closed", 0o755))
		must.OK(t, os.Chmod(root+"/names-only", 0o755))
		wantOutline(t, snap(t, cache, root), all)
	})
}

func TestPathsLongerThanTheSystemAllows(t *testing.T) {
	const depth = 24
	root, name := tempDir(t), strings.Repeat("n", 255)
	rel := strings.Repeat(name+"/", depth-1) + name
	handle, err := os.OpenRoot(root)
	must.OK(t, err)
	defer handle.Close()
	must.OK(t, handle.MkdirAll(rel, 0o755))
	eachCache(t, func(t *testing.T, cache *Cache) {
		snap(t, cache, root)
		must.OK(t, handle.WriteFile(rel+"/"+name, []byte(t.Name()), 0o644))
		dir := snap(t, cache, root).Dir
		for range depth {
			dir = dir.Entries[0].Dir
		}
		opener, err := NewOpener(nil, root)
		must.OK(t, err)
		defer opener.Close()
		file, err := opener.Open(rel, name)
		must.OK(t, err)
		defer file.Close()
		if got := dir.Entries[0].Stamp; got != file.Stamp() || got.Size != int64(len(t.Name())) {
			t.Fatalf("the snapshot has %v, the file %v", got, file.Stamp())
		}
	})
}

func TestNewHardLinks(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		root, outside := makeTree(t, "a/old", "b/other"), tempDir(t)
		snap(t, cache, root)
		must.OK(t, os.Link(root+"/a/old", root+"/b/new"))
		write(t, root, "b/new", "through the new name")
		wantFresh(t, cache, root)
		must.OK(t, os.Rename(root+"/b/new", outside+"/new"))
		wantFresh(t, cache, root)
		write(t, outside, "new", "from outside")
		wantFresh(t, cache, root)
	})
}

func TestWritesThroughAFileThatStaysOpen(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		root := makeTree(t, "a/app.log", "b/other")
		file, err := os.OpenFile(root+"/a/app.log", os.O_WRONLY, 0)
		must.OK(t, err)
		defer file.Close()
		for _, move := range [][2]string{{"a/app.log", "b/app.log.1"}, {"b", "a/b"}} {
			must.OK(t, os.Rename(filepath.Join(root, move[0]), filepath.Join(root, move[1])))
			wantFresh(t, cache, root)
			_, err = file.WriteString("line\n")
			must.OK(t, err)
			wantFresh(t, cache, root)
		}
	})
}

func TestOpenerFollowsNoLink(t *testing.T) {
	root, outside := makeTree(t, "dir/f"), makeTree(t, "f", "deep/f")
	must.OK(t, os.Symlink(outside, root+"/out"))
	must.OK(t, os.Symlink(outside+"/f", root+"/dir/link"))
	must.OK(t, unix.Mkfifo(root+"/a.log", 0o644))
	opener, err := NewOpener(confinedTo(t, root), root)
	must.OK(t, err)
	defer opener.Close()
	for _, c := range []struct {
		dir, name string
		want      fault.Hint
	}{
		{"out", "f", fault.Missing}, {"out/deep", "f", fault.Missing}, {"dir", "link", fault.Missing},
		{"", "a.log", fault.NotFile}, {"a.log", "f", fault.Missing}, {"dir", "f\x00", fault.ReadFailed},
	} {
		if _, err := opener.Open(c.dir, c.name); fault.HintOf(err) != c.want {
			t.Errorf("Open(%q, %q): %v, want %s", c.dir, c.name, err, c.want)
		}
	}
}

func TestDirectorySwappedForALinkDuringWalks(t *testing.T) {
	eachCache(t, func(t *testing.T, cache *Cache) {
		root, outside := makeTree(t, "dir/sub/inside"), makeTree(t, "secret", "sub/secret")
		must.OK(t, os.Symlink(outside, root+"/link"))
		ws := confinedTo(t, root)
		stop := repeatedly(func() {
			for _, move := range [][2]string{{"/dir", "/aside"}, {"/link", "/dir"}, {"/dir", "/link"}, {"/aside", "/dir"}} {
				_ = os.Rename(root+move[0], root+move[1])
			}
		})
		for i := range 600 {
			s, err := cache.Snapshot(t.Context(), ws, root+[]string{"", "/dir", "/dir/sub"}[i%3], Options{})
			if err == nil && strings.Contains(outline(s), "secret") {
				t.Errorf("the walk of %s left the root: %s", s.Root, outline(s))
			}
		}
		stop()
		s, err := cache.Snapshot(t.Context(), ws, root, Options{})
		must.OK(t, err)
		wantOutline(t, s, "dir/ dir/sub/ dir/sub/inside link@")
	})
}
