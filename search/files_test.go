package search_test

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

// allFiles joins the pages of a list. Directories come last, each with its counts.
func (w *world) allFiles(req search.FilesRequest) []string {
	w.Helper()
	var paths, dirs []string
	for {
		page := must.Get(w.indexed.Files(w.Context(), req))
		for _, path := range page.Paths {
			paths = append(paths, filepath.ToSlash(path))
		}
		for _, d := range page.Directories {
			dirs = append(dirs, fmt.Sprintf("%s/:%d:%d", filepath.ToSlash(d.Path), d.Files, d.Bytes))
		}
		if !page.HasMore {
			if page.Total != len(paths) {
				w.Errorf("%+v: the total is %d of %d paths", req, page.Total, len(paths))
			}
			return append(paths, dirs...)
		}
		req = search.FilesRequest{Cursor: page.Cursor, MaxFiles: req.MaxFiles}
	}
}

func TestFiles(t *testing.T) {
	w := newWorld(t, 1, 0)
	for i, path := range strings.Fields("block/iosched.c block/mq-sched.c kernel/sched/core.c kernel/sched/Sched.h kernel/sched_clock.c sched a.png out/sched.o Gro\u0308\u00dfe.md") {
		w.write(path, strings.Repeat("\x00", i))
		check(os.Chtimes(path, time.Time{}, time.Unix(int64(1000-i), 0)))
	}
	w.write(".ignore", "out/\n.ignore")
	check(os.Mkdir("empty", 0o755))
	for _, c := range []struct {
		req  search.FilesRequest
		want string
	}{
		{search.FilesRequest{Query: "SCHED"}, "sched kernel/sched/Sched.h kernel/sched_clock.c block/mq-sched.c block/iosched.c kernel/sched/core.c"},
		{search.FilesRequest{Query: "core kern"}, "kernel/sched/core.c"},
		{search.FilesRequest{Query: "sched/c"}, "kernel/sched/core.c"},
		{search.FilesRequest{Query: "kernel core", Path: "kernel"}, "kernel/sched/core.c"},
		{search.FilesRequest{Query: "GRÖß"}, "Gro\u0308\u00dfe.md"},
		{search.FilesRequest{Query: "sched.o", IncludeIgnored: true}, "out/sched.o"},
		{search.FilesRequest{Types: []string{"c"}, Excludes: []string{"*.h"}, Order: search.FilesBySize}, "kernel/sched_clock.c kernel/sched/core.c block/mq-sched.c block/iosched.c"},
		{search.FilesRequest{Paths: []string{"kernel", "a.png"}, Order: search.FilesByModified}, "kernel/sched/core.c kernel/sched/Sched.h kernel/sched_clock.c a.png"},
		{search.FilesRequest{Path: "a.png"}, "a.png"},
		{search.FilesRequest{Depth: 1}, "Gro\u0308\u00dfe.md a.png sched block/:2:1 empty/:0:0 kernel/:3:9"},
		{search.FilesRequest{Depth: 1, Order: search.FilesBySize, Query: ".c"}, "kernel/:2:6 block/:2:1"},
		{search.FilesRequest{Depth: 2, Patterns: []string{"*.h"}}, "kernel/sched/:1:3"},
		{search.FilesRequest{Depth: 1, Paths: []string{"kernel", "block"}}, "block/iosched.c block/mq-sched.c kernel/sched_clock.c kernel/sched/:2:5"},
	} {
		for _, c.req.MaxFiles = range []int{0, 1} {
			w.equal(fmt.Sprintf("%+v", c.req), w.allFiles(c.req), strings.Fields(c.want))
		}
	}
	w.write("block/new.c", "")
	w.equal("a file made a moment ago", w.allFiles(search.FilesRequest{Query: "new"}), []string{"block/new.c"})

	if page := must.Get(w.indexed.Files(t.Context(), search.FilesRequest{Query: "*.c"})); !strings.Contains(page.Notice, "pattern") || page.Skipped["ignored"].Count != 2 {
		t.Errorf("a glob as the query gave %+v", page)
	}
	cursor := must.Get(w.indexed.Files(t.Context(), search.FilesRequest{Query: "sched", MaxFiles: 1})).Cursor
	for _, bad := range []search.FilesRequest{
		{Cursor: cursor, Query: "other"}, {Cursor: cursor[1:]}, {Order: "name"}, {Depth: -1}, {Types: []string{"cobol"}}, {Path: "block", Paths: []string{"kernel"}},
	} {
		if _, err := w.indexed.Files(t.Context(), bad); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%+v: got %v", bad, err)
		}
	}
}

func TestFilesAgreeWithANaiveList(t *testing.T) {
	w := newWorld(t, 2, 0)
	word := func() string { return []string{"a", "B", "ab", "ba", "é", "x_a"}[w.rng.IntN(6)] }
	sizes := map[string]int{}
	for range 120 {
		path := word() + ".f"
		for range w.rng.IntN(4) {
			path = word() + "/" + path
		}
		sizes[path] = w.rng.IntN(5)
		w.write(path, strings.Repeat("x", sizes[path]))
	}
	for range 60 {
		words := []string{word() + []string{"", "/", ".", "/" + word()}[w.rng.IntN(4)], word()}[:w.rng.IntN(3)]
		var want []string
		for path := range sizes {
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(strings.ToLower(path), strings.ToLower(word)) }) {
				want = append(want, path)
			}
		}
		slices.SortFunc(want, func(a, b string) int {
			return cmp.Or(sizes[b]-sizes[a], slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")))
		})
		req := search.FilesRequest{Query: strings.Join(words, " "), Order: search.FilesBySize, MaxFiles: 3 + w.rng.IntN(20)}
		w.equal(fmt.Sprintf("%+v", req), w.allFiles(req), want)
	}
}
