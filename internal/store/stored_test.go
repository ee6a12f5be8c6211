package store_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/query/plan"
	"github.com/rapidread/rapidread/internal/store/segment"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// Each fixture is an index of "index-v1/sources", built with small blocks. app.log has lines 0 to 399,
// old.gz 400 to 499, and a.txt and b.txt ten more each. stamps.json has the stamps that those two had.
func TestStoredIndexOpens(t *testing.T) {
	for _, format := range []string{"index-v1", "index-v2"} {
		t.Run(format, func(t *testing.T) {
			checkStoredIndex(t, must.Get(filepath.Abs(filepath.Join("..", "..", "testdata", format))))
		})
	}
}

func checkStoredIndex(t *testing.T, fixture string) {
	s := newSite(t)
	dir := must.Get(os.Getwd())
	check(os.CopyFS(dir, os.DirFS(filepath.Join(fixture, "..", "index-v1", "sources"))))
	for _, name := range []string{"log", "archive", "tree"} {
		check(s.Transplant(filepath.Join(fixture, name), dir))
	}
	step := map[bool]int{true: 1, false: 7}[filepath.Base(fixture) == "index-v1"]
	for line := 0; line < 500; line += step {
		path := map[bool]string{true: "app.log", false: "old.gz"}[line < 400]
		if stats := s.findsLine(s.Store, path, line); stats.Index != "full" || stats.BytesScanned > 4*smallBlocks {
			t.Fatalf("line %d: %+v", line, stats)
		}
	}
	if _, err := s.Verify(t.Context(), ".", nil); err != nil {
		t.Error(err)
	}

	var stamps map[string]osfile.Stamp
	check(json.Unmarshal(must.Get(os.ReadFile(filepath.Join(fixture, "stamps.json"))), &stamps))
	set := s.TreeIndex(dir)
	for line := 500; line < 520; line++ {
		pattern := must.Get(match.Compile(match.Spec{Terms: []string{idOf(line)}}))
		candidates := set.Candidates(segment.NewFilter(func() *plan.Node { return plan.New(pattern.Required()) }))
		for name, holds := range map[string]bool{"a.txt": line < 510, "b.txt": line >= 510} {
			if ref := set.Find(name, stamps[name]); ref.Kind != segment.Text || candidates.InFile(&ref) != holds {
				t.Errorf("line %d in %s: %+v", line, name, ref)
			}
		}
	}
}
