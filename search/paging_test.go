package search_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

// writeInterleavedLogs makes files whose lines take turns in time, so that no page can leave one out.
func (w *world) writeInterleavedLogs(files, linesEach int) {
	for f := range files {
		var b strings.Builder
		for i := range linesEach {
			fmt.Fprintf(&b, "%s INFO served\n", dawn.Add(time.Duration(i*files+f)*time.Second).Format(time.RFC3339))
		}
		w.write(fmt.Sprintf("logs/%03d.log", f), b.String())
	}
}

func TestPagingInTimeOrderCostsAFewScans(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.writeInterleavedLogs(40, 25)
	w.write("logs/README", "no times here\n")
	w.build("logs")
	for name, e := range w.engines() {
		var scanned, total, matches int64
		for req := (search.Request{Path: "logs", Order: search.OrderTime, MaxMatches: 20}); ; {
			page := w.find(e, req)
			scanned, total, matches = scanned+page.Stats.BytesScanned, page.Stats.BytesTotal, matches+int64(len(page.Matches))
			if page.Skipped["no_timestamps"].Count != 1 || page.Stats.FilesSelected != 41 {
				t.Fatalf("%s: after %d matches: %+v", name, matches, page.Report)
			}
			if req.Cursor = page.Cursor; !page.HasMore {
				break
			}
		}
		if matches != 1000 || scanned > 3*total {
			t.Errorf("%s: %d matches cost %d bytes of %d", name, matches, scanned, total)
		}
	}
}

// An engine that has never seen the search has read nothing ahead, and so is the oracle.
func TestReadingAheadChangesNoPage(t *testing.T) {
	forEachWorld(t, []int{100}, func(w *world) {
		path := func() string { return fmt.Sprintf("logs/%d.log", w.rng.IntN(6)) }
		for range 10 {
			w.write(path(), w.randomLog(w.rng.IntN(60)))
		}
		w.build("logs")
		for _, e := range w.engines() {
			req := search.Request{Path: "logs", Terms: []string{"apple"}, Order: search.OrderTime, Reverse: w.rng.IntN(2) == 0, MaxMatches: 9}
			for range 25 {
				fresh := must.Get(search.New(search.Options{}))
				got, want := w.find(e, req), w.find(fresh, req)
				fresh.Close()
				w.equal(fmt.Sprintf("%+v", req), append(describe(got.Matches), got.Cursor), append(describe(want.Matches), want.Cursor))
				switch req.Cursor = got.Cursor; w.rng.IntN(6) {
				case 0:
					w.write(path(), w.randomLog(w.rng.IntN(60)))
				case 1:
					_ = os.Remove(path()) // it may be gone already
				}
			}
		}
	})
}

func TestTimeOrderFitsASmallBudgetAfterATimeout(t *testing.T) {
	w := newWorld(t, 0, 64)
	w.writeInterleavedLogs(8, 20)
	req := search.Request{Path: "logs", Order: search.OrderTime, MaxResultBytes: 1000, Timeout: time.Nanosecond}
	var got []string
	for len(got) < 6 {
		page := w.find(w.plain, req)
		if size := len(must.Get(json.Marshal(page))); size > req.MaxResultBytes {
			t.Fatalf("a page of %d bytes, with a cursor of %d", size, len(page.Cursor))
		}
		got, req.Cursor = append(got, spots(page.Matches)...), page.Cursor
	}
	w.equal("matches", got[:6], []string{"logs/000.log:1", "logs/001.log:1", "logs/002.log:1", "logs/003.log:1", "logs/004.log:1", "logs/005.log:1"})
}

func TestMaxPerFileHoldsForTimeOrderAndSummaries(t *testing.T) {
	w := newWorld(t, 0, 64)
	w.writeInterleavedLogs(2, 100)
	w.write("logs/small.log", dawn.Add(time.Hour).Format(time.RFC3339)+" INFO served\n")
	w.build("logs")
	for name, e := range w.engines() {
		req := search.Request{Path: "logs", Terms: []string{"served"}, MaxPerFile: 2}
		if got := must.Get(e.Summarize(t.Context(), req, search.SummaryOptions{})).Lines; got != 5 {
			t.Errorf("%s: the summary has %d lines", name, got)
		}
		req.Order, req.MaxMatches = search.OrderTime, 1
		w.equal(name, spots(w.all(e, req).Matches), []string{"logs/000.log:1", "logs/001.log:1", "logs/000.log:2", "logs/001.log:2", "logs/small.log:1"})
		req.Reverse = true
		w.equal(name, spots(w.all(e, req).Matches), []string{"logs/small.log:1", "logs/001.log:100", "logs/000.log:100", "logs/001.log:99", "logs/000.log:99"})
	}
}

func TestHitsHoldTheLinesOfEachMatch(t *testing.T) {
	w := newWorld(t, 0, 0)
	w.write("a.log", "one\n"+strings.Repeat("x", 100)+"hit\nthree\n")
	hit := w.find(w.plain, search.Request{Path: "a.log", Terms: []string{"hit"}, ContextBefore: 1, ContextAfter: 5, MaxLineBytes: 10}).Hits[0]
	var got []string
	for _, l := range slices.Concat(hit.Before, []search.Line{hit.Line}, hit.After) {
		got = append(got, fmt.Sprintf("%s %d %d %s %t %t", l.Path, l.Number, l.Offset, l.Text, l.Context, l.Partial))
	}
	w.equal("lines", got, []string{"a.log 1 0 one true false", "a.log 2 97 xxxxxxxhit false true", "a.log 3 108 three true false"})
}
