package gate

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func wantFailureOn(t *testing.T, name, figure string, verdicts ...Verdict) {
	t.Helper()
	err := Report(io.Discard, verdicts)
	if (err == nil) != (figure == "") || err != nil && !strings.Contains(err.Error(), `["`+figure+`"]`) {
		t.Errorf("%s: got %v, want a failure on %q", name, err, figure)
	}
}

func TestCountsMayBarelyGrow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.json")
	if _, err := Load(path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("with no baseline: %v", err)
	}
	if err := (Baseline{Base: "597fc6c", Counts: Counts{"read": 1000, "allocations": 0}}).Save(path); err != nil {
		t.Fatal(err)
	}
	baseline, err := Load(path)
	if err != nil || baseline.Base != "597fc6c" {
		t.Fatalf("got %+v, %v", baseline, err)
	}
	for _, c := range []struct {
		name    string
		now     Counts
		failsOn string
	}{
		{"no change", Counts{"read": 1000, "allocations": 0}, ""},
		{"within the margin", Counts{"read": 1019, "allocations": 0}, ""},
		{"a gain", Counts{"read": 10, "allocations": 0}, ""},
		{"more bytes read", Counts{"read": 1030, "allocations": 0}, "read"},
		{"an allocation", Counts{"read": 1000, "allocations": 1}, "allocations"},
		{"a figure lost", Counts{"allocations": 0}, "read"},
		{"a figure added", Counts{"read": 1000, "allocations": 0, "new": 0}, "new"},
	} {
		wantFailureOn(t, c.name, c.failsOn, baseline.Compare(c.now)...)
	}
}

func TestARowFailsOnlyIfSlowerInEveryRound(t *testing.T) {
	for _, c := range []struct {
		name    string
		ratios  []float64 // the last repeats
		failsOn string
	}{
		{"no change", []float64{1}, ""},
		{"a gain", []float64{0.1}, ""},
		{"a busy spell", []float64{9, 5, 1.05}, ""},
		{"30% slower", []float64{1.3}, "scan"},
		{"30% slower, with noise", []float64{1.4, 1.18, 1.3}, "scan"},
		{"no number", []float64{math.NaN()}, "scan"},
	} {
		n := -1
		v, err := timedRow{name: "scan", limit: scanLimit}.judge(func(time.Duration) (round, error) {
			n++
			return round{ratio: c.ratios[min(n, len(c.ratios)-1)]}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		wantFailureOn(t, c.name, c.failsOn, v)
	}
}

func TestOnlyTheBaseMayFailToAnswer(t *testing.T) {
	row, broken := timedRow{name: "scan", limit: scanLimit}, errors.New("the server died")
	if _, err := row.judge(func(time.Duration) (round, error) { return round{}, broken }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	if v, err := row.judge(func(time.Duration) (round, error) { return round{}, errBase }); err != nil || v.outcome != noBase {
		t.Errorf("got %+v, %v", v, err)
	}
}
