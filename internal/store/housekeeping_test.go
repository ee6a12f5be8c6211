package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestLeastRecentlyUsedAutomaticIndexGoes(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"asked", "old", "used", "new"} {
		write(name, logText(0, 300))
	}
	limit := s.build("asked").IndexBytes * 7 / 2
	touch := func(name string) {
		// Each store records a use at once, and closing it waits for its housekeeping.
		auto := s.open(store.Options{StateDir: s.state, Auto: true, MaxBytes: limit})
		s.findsLine(auto, name, 1)
		s.await(auto, name, "full")
		check(auto.Close())
		time.Sleep(20 * time.Millisecond) // for the file system's clock to tick
	}
	for _, name := range []string{"used", "old", "used", "new"} {
		touch(name)
	}
	for name, want := range map[string]string{"asked": "full", "old": "none", "used": "full", "new": "full"} {
		if got := s.stateOf(s.Store, name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestTreeThatDoesNotFitIsNotRebuiltForEver(t *testing.T) {
	s := newSite(t)
	for i := range 8 {
		write(fmt.Sprint("tree/", i), logText(300*i, 300))
	}
	limit := s.build("tree").IndexBytes / 2
	must.Get(s.Remove("tree"))
	auto := s.open(store.Options{StateDir: s.state, Auto: true, MaxBytes: limit})
	disk := auto.UseDisk(0)
	settled := 0
	for range 5 {
		settled = disk.Segments()
		s.findsLine(auto, "tree", 5)
		auto.Drain()
	}
	if status := must.Get(s.Status(t.Context(), "tree")); status.IndexBytes > limit || status.BytesIndexed == 0 || disk.Segments() > settled {
		t.Errorf("with a limit of %d, the last search wrote %d segments: %+v", limit, disk.Segments()-settled, status)
	}
}

func TestRemoveAndPrune(t *testing.T) {
	s := newSite(t)
	writeMixed("kept")
	writeMixed("removed")
	writeMixed("gone")
	s.build("kept")
	size := s.build("removed").IndexBytes
	s.build("gone")

	if freed, err := s.Remove("removed"); freed != size || err != nil || s.stateOf(s.Store, "removed") != "none" {
		t.Errorf("Remove freed %d of %d bytes: %v", freed, size, err)
	}
	check(os.RemoveAll("gone"))
	check(os.Rename("kept/app.log", "kept/app.log.1"))
	sources, freed, err := s.Prune(t.Context())
	gone := must.Get(filepath.Abs("gone"))
	if want := []string{gone, filepath.Join(gone, "app.log"), filepath.Join(gone, "old.gz")}; !slices.Equal(sources, want) || freed == 0 || err != nil {
		t.Errorf("Prune: %v, %d bytes, %v", sources, freed, err)
	}
	if got := s.stateOf(s.Store, "kept"); got != "full" {
		t.Errorf("the index of a rotated log is %s", got)
	}
}

func TestReplacedFileLosesItsIndex(t *testing.T) {
	s := newSite(t)
	write("a.log", logText(0, 100))
	s.build("a.log")
	check(os.Rename("a.log", "a.log.1"))
	for range 3 {
		write("new", logText(100, 100))
		check(os.Rename("new", "a.log"))
		s.build("a.log")
	}
	if got := files(s.state, "manifest"); len(got) != 2 || s.stateOf(s.Store, "a.log.1") != "full" {
		t.Errorf("want the indexes of a.log and a.log.1, got %v", got)
	}
}

func TestIndexIsFoundFromElsewhere(t *testing.T) {
	s := newSite(t)
	top := must.Get(os.Getwd())
	writeMixed("tree")
	for _, dir := range []string{"builder", "elsewhere"} {
		check(os.Mkdir(dir, 0o755))
	}
	storeIn := func(dir string) *store.Store {
		t.Chdir(filepath.Join(top, dir))
		return s.open(store.Options{})
	}
	tree := filepath.Join(top, "tree")
	must.Get(storeIn("builder").Build(t.Context(), tree, nil))
	if got := s.findsLine(storeIn("elsewhere"), tree, 7).Index; got != "full" {
		t.Errorf("from another directory the index is %s", got)
	}
	if got := s.stateOf(s.Store, tree); got != "none" {
		t.Errorf("with a state directory set, the index is %s", got)
	}
	if runtime.GOOS == "windows" {
		return
	}
	check(os.Chmod(filepath.Join(top, "builder", ".rr-index"), 0o777))
	if got := s.findsLine(storeIn("elsewhere"), tree, 7).Index; got != "none" {
		t.Errorf("an index that anyone can write is used: %s", got)
	}
}

func TestUnwritableStateLeavesSearchesRight(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	write("file", "")
	indexes := s.open(store.Options{StateDir: "file", Auto: true})
	if _, err := indexes.Build(t.Context(), "tree", nil); err == nil {
		t.Error("the build succeeded")
	}
	s.findsLine(indexes, "tree", 5)
	s.await(indexes, "tree", "none")
}
