package push

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// A tally is how many entries of each file the cluster must hold.
type tally struct {
	files map[string]*fileCount // by fingerprint
	// The times of the entries that have been sent, which may explain a loss.
	earliest, latest int64
}

type fileCount struct {
	path       string
	expected   int64
	unverified bool // some have been sent, and not yet seen to arrive
}

// filesPerQuery keeps a query within the 16 KiB that a server allows by default.
const filesPerQuery = 400

func countEntries(ctx context.Context, client *vl.Client, fingerprints []string) (map[string]int64, error) {
	counts := map[string]int64{}
	for some := range slices.Chunk(fingerprints, filesPerQuery) {
		query := fmt.Sprintf("{%s in (%s)} | stats by (%[1]s) count() as n", vl.Quote(vl.FileField), vl.QuoteAll(some))
		err := client.Query(ctx, query, func(row vl.Row) bool {
			counts[string(row.Get(vl.FileField))] = row.Int("n")
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// settledCounts polls until the counts are good enough, or have not changed for settleTime.
func settledCounts(ctx context.Context, client *vl.Client, fingerprints []string, enough func(map[string]int64) bool) (map[string]int64, error) {
	var last map[string]int64
	for changed := time.Now(); ; {
		asked := time.Now()
		counts, err := countEntries(ctx, client, fingerprints)
		if !maps.Equal(counts, last) {
			last, changed = counts, time.Now()
		}
		if err != nil || enough(counts) || asked.Sub(changed) > settleTime {
			return counts, err
		}
		if err := sleep(ctx, max(pollTime, 2*time.Since(asked))); err != nil {
			return nil, err
		}
	}
}

// countPresent starts a tally with what the cluster holds of the files.
func (p *pusher) countPresent(ctx context.Context, files []*file) (*tally, error) {
	t := &tally{files: map[string]*fileCount{}, earliest: math.MaxInt64, latest: math.MinInt64}
	for _, f := range files {
		t.files[f.fingerprint] = &fileCount{path: f.path}
	}
	// Entries that another run has sent may have followers on their way, whatever the marker says.
	counts, err := settledCounts(ctx, p.client, slices.Collect(maps.Keys(t.files)), func(counts map[string]int64) bool {
		return !p.unsettled && (len(counts) == 0 || len(p.files) > 0)
	})
	for fingerprint, n := range counts {
		t.files[fingerprint].expected = n
	}
	p.unsettled = p.unsettled && (err != nil || len(files) == 0)
	return t, err
}

// verify waits until all that was sent has arrived, and fails if it does not.
func (t *tally) verify(ctx context.Context, client *vl.Client) error {
	var fingerprints []string
	for fingerprint, f := range t.files {
		if f.unverified {
			fingerprints, f.unverified = append(fingerprints, fingerprint), false
		}
	}
	lacking := func(counts map[string]int64) (n int64, example string) {
		for _, fingerprint := range fingerprints {
			if f := t.files[fingerprint]; counts[fingerprint] < f.expected {
				n, example = n+f.expected-counts[fingerprint], f.path
			}
		}
		return n, example
	}
	counts, err := settledCounts(ctx, client, fingerprints, func(counts map[string]int64) bool {
		n, _ := lacking(counts)
		return n == 0
	})
	if n, example := lacking(counts); err == nil && n > 0 {
		return fmt.Errorf("VictoriaLogs at %s accepted %d entries and dropped them, some of %s: %s", client.Name(), n, example, t.likelyCause())
	}
	return err
}

func (t *tally) likelyCause() string {
	earliest, latest := time.Unix(0, t.earliest).UTC(), time.Unix(0, t.latest).UTC()
	switch {
	case time.Until(latest) > 48*time.Hour:
		return fmt.Sprintf("their times reach %s, and it takes none over 2 days ahead; check --timezone, or raise its -futureRetention", latest.Format(time.RFC3339))
	case time.Since(earliest) > 24*time.Hour:
		return fmt.Sprintf("their times go back to %s, which may be past its retention (7 days by default); raise its -retentionPeriod, and push again", earliest.Format(time.RFC3339))
	}
	return "its own log says why, such as a lowered -insert.maxLineSizeBytes; push again once that is mended"
}
