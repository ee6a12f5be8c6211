package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestIndexPrunes(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	if status := s.build("tree"); status.Files != 12 || status.IndexBytes == 0 {
		t.Errorf("%+v", status)
	}
	for path, line := range map[string]int{"tree": 333, "tree/app.log": 499, "tree/old.gz": 600, "tree/src": 777, "tree/src/9": 899} {
		if stats := s.findsLine(s.Store, path, line); stats.Index != "full" || stats.BytesScanned > 3*smallBlocks {
			t.Errorf("%s: %+v", path, stats)
		}
	}
	before := files(s.state, "")
	if s.build("tree"); !slices.Equal(files(s.state, ""), before) {
		t.Error("a build with nothing to do wrote files")
	}
}

func TestAppendsAreIndexedIncrementally(t *testing.T) {
	s := newSite(t)
	write("a.log", logText(0, 1000))
	s.build("a.log")
	first := files(s.state, ".seg")
	for i := range 30 {
		line := logText(1000+i, 1)
		extend("a.log", line[:30]) // a half-written line must not be frozen into the index
		s.build("a.log")
		extend("a.log", line[30:])
		if stats := s.findsLine(s.Store, "a.log", 1000+i); stats.Index != "partial" || stats.BytesScanned > 3*smallBlocks {
			t.Fatalf("%+v", stats)
		}
	}
	now := files(s.state, ".seg")
	if kept := slices.DeleteFunc(slices.Clone(first), func(f string) bool { return !slices.Contains(now, f) }); len(kept) < len(first)-1 || len(now) > len(first)+6 {
		t.Errorf("of %d segments %d were kept, and there are now %d", len(first), len(kept), len(now))
	}
}

func TestChangesAreDetected(t *testing.T) {
	original := logText(0, 300)
	edited := strings.Replace(original, logText(150, 1), logText(5000, 1), 1)
	for name, change := range map[string]func(){
		"edited in place":       func() { write("a.log", edited) },
		"edited and appended":   func() { write("a.log", edited+logText(300, 5)) },
		"truncated and regrown": func() { write("a.log", logText(4800, 400)) },
		"shortened":             func() { write("a.log", logText(5000, 1)) },
		"edited with its mtime kept": func() {
			info := must.Get(os.Stat("a.log"))
			write("a.log", edited)
			check(os.Chtimes("a.log", time.Time{}, info.ModTime()))
		},
		"replaced": func() {
			write("new", edited)
			check(os.Rename("new", "a.log"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			write("a.log", original)
			s.build("a.log")
			change()
			if stats := s.findsLine(s.Store, "a.log", 5000); stats.Index != "none" {
				t.Errorf("%+v", stats)
			}
			s.build("a.log")
			s.findsLine(s.Store, "a.log", 5000)
		})
	}
}

func TestAppendDoesNotHideAnEditThatWasSeen(t *testing.T) {
	t.Cleanup(tuning.ShrinkSample(2 * smallBlocks))
	s := newSite(t)
	write("a.log", logText(0, 300))
	s.build("a.log")
	write("a.log", logText(0, 150)+logText(5000, 1)+logText(151, 149))
	s.findsLine(s.open(store.Options{StateDir: s.state}), "a.log", 5000)
	extend("a.log", logText(300, 1))
	s.findsLine(s.Store, "a.log", 5000)
	s.build("a.log")
	s.findsLine(s.Store, "a.log", 5000)
}

func TestRenamesRebuildNothing(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	s.build("tree")
	ownFiles := func() []string {
		return slices.DeleteFunc(files(s.state, ""), func(path string) bool { return strings.HasPrefix(filepath.Base(filepath.Dir(path)), "v2-t-") })
	}
	before := ownFiles()
	check(os.Rename("tree/app.log", "tree/app.log.1"))
	check(os.Rename("tree/old.gz", "tree/older.gz"))
	check(os.Rename("tree/src", "tree/lib"))
	for _, line := range []int{100, 600, 800} {
		if stats := s.findsLine(s.Store, "tree", line); stats.BytesScanned > 3*smallBlocks {
			t.Errorf("%+v", stats)
		}
	}
	s.build("tree")
	if after := ownFiles(); !slices.Equal(after, before) {
		t.Errorf("the index files changed from %v to %v", before, after)
	}
	s.hasNoLitter()
}

func TestLongEditedTreeStaysSmall(t *testing.T) {
	s := newSite(t)
	for i := range 40 {
		write(fmt.Sprint("tree/", i), logText(10*i, 10))
	}
	fresh, rewritten := s.build("tree").IndexBytes, int64(0)
	for edit := range 60 {
		before := files(s.state, ".seg")
		write(fmt.Sprint("tree/", edit*7%40), logText(1000+10*edit, 10))
		size := s.build("tree").IndexBytes
		for _, segment := range files(s.state, ".seg") {
			if !slices.Contains(before, segment) {
				rewritten += must.Get(os.Stat(segment)).Size()
			}
		}
		if segments := len(files(s.state, ".seg")); size > 2*fresh || segments > 8 {
			t.Fatalf("after %d edits the index has grown from %d to %d bytes, in %d segments", edit, fresh, size, segments)
		}
	}
	if rewritten > 15*fresh {
		t.Errorf("60 edits wrote %d bytes, and a whole build only %d", rewritten, fresh)
	}
	s.findsLine(s.Store, "tree", 1595)
}

func TestInterruptedBuildResumes(t *testing.T) {
	s := newSite(t)
	write("a.log", logText(0, 2000))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := s.Build(ctx, "a.log", func(done, total int64) {
		if done > total/2 {
			cancel()
		}
	})
	status := must.Get(s.Status(t.Context(), "a.log"))
	if !errors.Is(err, context.Canceled) || status.State != "partial" || status.BytesIndexed < status.BytesTotal/2 {
		t.Fatalf("%+v, %v", status, err)
	}
	s.findsLine(s.Store, "a.log", 1999)
	must.Get(s.Build(t.Context(), "a.log", func(done, _ int64) {
		if done < status.BytesIndexed {
			t.Errorf("the build went back to byte %d", done)
		}
	}))
	s.build("a.log")
	must.Get(s.Verify(t.Context(), "a.log", nil))
}

func TestConcurrentStoresBuildOnce(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	var builders sync.WaitGroup
	var stores []*store.Store
	var created []*store.Disk
	for range 4 {
		indexes := s.open(store.Options{StateDir: s.state})
		stores, created = append(stores, indexes), append(created, indexes.UseDisk(0))
		builders.Go(func() { must.Get(indexes.Build(t.Context(), "tree", nil)) })
	}
	for line := 0; line < mixedLines; line += 30 {
		s.findsLine(stores[line%len(stores)], "tree", line)
	}
	builders.Wait()
	segments := 0
	for _, disk := range created {
		segments += disk.Segments()
	}
	if kept := len(files(s.state, ".seg")); segments != kept {
		t.Errorf("%d segments were written for an index of %d", segments, kept)
	}
}

func TestVerifySeesWhatSamplingCannot(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	s.build("tree")
	extend("tree/app.log", logText(2000, 3))
	if status, err := s.Verify(t.Context(), "tree", nil); err != nil || status.State != "partial" {
		t.Fatalf("after an append: %+v, %v", status, err)
	}
	write("tree/app.log", strings.Replace(logText(0, 510), idOf(250), idOf(9999), 1))
	if _, err := s.Verify(t.Context(), "tree", nil); !errors.Is(err, store.ErrInvalid) {
		t.Errorf("after an edit: %v", err)
	}
	if got := s.stateOf(s.Store, "tree/app.log"); got != "none" {
		t.Errorf("the index is still %s", got)
	}
}

func TestAutomaticIndexing(t *testing.T) {
	s := newSite(t)
	writeMixed("tree")
	write("small/a", logText(0, 3))
	write("a.log", logText(0, 300))
	auto := s.open(store.Options{StateDir: s.state, Auto: true})
	searcher := must.Get(engine.New(engine.Options{Index: auto}))
	defer searcher.Close()
	touch := func(path string) {
		must.Get(searcher.Search(t.Context(), api.Request{Path: path, Terms: []string{"absent"}}))
	}

	s.findsLine(s.Store, "a.log", 1)
	touch("small")
	touch("small/a")
	if got := files(s.state, ""); len(got) > 0 || s.stateOf(auto, "small") != "none" {
		t.Errorf("indexed unasked: %v", got)
	}
	for _, path := range []string{"a.log", "tree"} {
		touch(path)
		s.await(auto, path, "full")
	}
	extend("a.log", logText(300, 1))
	write("tree/src/new", logText(2000, 1))
	touch("a.log")
	touch("tree/src")
	s.await(auto, "a.log", "full")
	s.await(auto, "tree", "full")
}
