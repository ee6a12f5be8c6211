package workspace

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func testList(t *testing.T) {
	w := startIn(t, makeTree(t, "b.log", "Z/", ".hidden", ".rr-index/f", "state/", "link -> ../gone"), Config{Hidden: []string{"state"}})
	target, err := w.Resolve(".")
	must.OK(t, err)
	entries, more, err := w.List(t.Context(), target, Page{Limit: 4})
	must.OK(t, err)
	var got []string
	for _, e := range entries {
		if got = append(got, e.Name+":"+e.Type); e.Modified.IsZero() || e.Type == "file" && e.Size != int64(len(e.Name)) {
			t.Errorf("got %+v", e)
		}
	}
	if more || !slices.Equal(got, []string{".hidden:file", "Z:dir", "b.log:file", "link:symlink"}) {
		t.Errorf("got %v, %v", got, more)
	}
	target, err = w.Resolve("b.log")
	must.OK(t, err)
	if _, _, err := w.List(t.Context(), target, Page{Limit: 4}); fault.HintOf(err) != fault.NotFile {
		t.Errorf("got %v", err)
	}
}

func TestList(t *testing.T) { testList(t) }

func TestPagesOfAListJoinToTheDirectory(t *testing.T) {
	var names, got []string
	for i := range listBatch + 76 {
		names = append(names, fmt.Sprint("f", i))
	}
	w := startIn(t, makeTree(t, names...), Config{})
	target, err := w.Resolve(".")
	must.OK(t, err)
	for after, more := "", true; more; after = got[len(got)-1] {
		var entries []Listed
		entries, more, err = w.List(t.Context(), target, Page{After: after, Limit: 100})
		if must.OK(t, err); len(entries) != 100 {
			t.Fatalf("after %q, got %d entries", after, len(entries))
		}
		for _, e := range entries {
			got = append(got, e.Name)
		}
	}
	if slices.Sort(names); !slices.Equal(got, names) {
		t.Errorf("got %v", got)
	}
}
