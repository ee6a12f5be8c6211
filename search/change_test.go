package search_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

func TestTruncationAndRegrowthNeverMixesVersions(t *testing.T) {
	w := newWorld(t, 0, 64)
	for name, e := range w.engines() {
		w.write("a.log", numbered("old hit %d", 2000))
		w.build("a.log")
		var got []string
		_, err := e.Stream(t.Context(), search.Request{Path: "a.log", Terms: []string{"hit"}}, func(l search.Line) bool {
			if got = append(got, string(l.Text)); len(got) == 1 {
				w.write("a.log", numbered("new hit %d", 3000))
			}
			return true
		})
		if !errors.Is(err, search.ErrChanged) || strings.Contains(strings.Join(got, " "), "new") {
			t.Errorf("%s: %v after %d lines, the last %q", name, err, len(got), got[len(got)-1])
		}
	}
}

// The index describes the version that was listed, so it must not prune a later one.
func TestFileRewrittenAfterItWasListedIsScannedWhole(t *testing.T) {
	w := newWorld(t, 0, 256)
	filler := numbered("filler %d", 250)
	if int64(len(filler)) >= tuning.LargeFileBytes || len(filler) < 4*tuning.BlockBytes {
		t.Fatal("the file must be several blocks in the index of its tree")
	}
	w.write("tree/a", "needle\n")
	w.write("tree/b", "needle\n"+filler)
	w.build("tree")
	var got []string
	must.Get(w.indexed.Stream(t.Context(), search.Request{Path: "tree", Terms: []string{"needle"}}, func(l search.Line) bool {
		if got = append(got, fmt.Sprint(l.Number)); len(got) == 1 {
			w.write("tree/b", "needle\n"+strings.Replace(filler, "filler 200", "needle 200", 1)+"more\n")
		}
		return true
	}))
	w.equal("lines", got, []string{"1", "1", "201"})
}

func TestTimeoutHoldsInsideOneLongLine(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the least time that a call is given")
	}
	w := newWorld(t, 0, 0)
	random, line := rand.New(rand.NewPCG(1, 2)), make([]byte, 48<<20)
	for i := range line {
		line[i] = "ab"[random.Uint32()&1]
	}
	check(os.WriteFile("a.log", append(line, "c\n"...), 0o600))
	// No automaton of a modest size tells where the last 200 letters had an a, so this takes minutes.
	req := search.Request{Path: "a.log", Terms: []string{`a[ab]{200}b[ab]{200}[cd]\d?$`, `a[ab]{300}\W`}, Regex: true, Timeout: time.Millisecond}
	for range 2 {
		page := w.find(w.plain, req)
		if page.Complete || !page.HasMore || !strings.Contains(page.Notice, "raise timeout_ms") {
			t.Fatalf("%+v", page)
		}
		req.Cursor = page.Cursor
	}
}
