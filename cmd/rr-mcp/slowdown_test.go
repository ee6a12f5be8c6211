package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// slowdownLog returns the log of the second investigation in docs/investigating.md: at 14:20 one of
// six nodes gets a new version, which is slow for fuzzy queries. Nothing fails.
func slowdownLog() (log []byte) {
	random := rand.New(rand.NewPCG(3, 4))
	start := time.Date(2026, 3, 1, 13, 40, 0, 0, time.UTC)
	upgraded := start.Add(40 * time.Minute)
	for now := start; now.Before(start.Add(80 * time.Minute)); now = now.Add(500 * time.Millisecond) {
		head := `{"ts":"` + now.Format("2006-01-02T15:04:05.000Z") + `","level":"info","msg":`
		if now.Equal(upgraded) {
			log = fmt.Appendf(log, `%s"loaded ranker 2.1.0 with its cache off","node":"search-4"}`+"\n", head)
		}
		node, kind, took := 1+random.IntN(6), []string{"exact", "prefix", "fuzzy"}[random.IntN(3)], 20+random.IntN(60)
		if node == 4 && kind == "fuzzy" && !now.Before(upgraded) {
			took += 900 + random.IntN(600)
		}
		log = fmt.Appendf(log, `%s"query served","node":"search-%d","kind":%q,"user":"u%d","hits":%d,"took_ms":%d}`+"\n",
			head, node, kind, random.IntN(5000), random.IntN(200), took)
	}
	return log
}

// investigations returns the two parts of docs/investigating.md.
func investigations() (outage, slowdown string) {
	outage, slowdown, _ = strings.Cut(readPage("investigating.md"), "\n## A slowdown")
	return outage, slowdown
}

func TestASlowdownIsExplainedInFourSmallCalls(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, filepath.Join(dir, "search.log"), slowdownLog())
	_, page := investigations()
	results := replay(t, page, dir)
	if len(results) != 4 {
		t.Errorf("%d calls", len(results))
	}
	for i, result := range results {
		if len(result.Raw) > 4000 {
			t.Errorf("call %d took %d bytes", i+1, len(result.Raw))
		}
	}
}
