package gate

import (
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func figures(read, allocations, cost float64) Figures {
	return Figures{map[string]float64{"read": read, "allocations": allocations}, map[string]float64{"scan": cost}}
}

// replay returns the rounds in turn, and then the last for ever.
func replay(rounds ...Figures) Measure {
	return func() (Figures, error) {
		f := rounds[0]
		if len(rounds) > 1 {
			rounds = rounds[1:]
		}
		return Figures{maps.Clone(f.Counts), maps.Clone(f.Costs)}, nil
	}
}

func baselineOf(t *testing.T, measure Measure) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err := Update(io.Discard, path, measure); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCheck(t *testing.T) {
	path := baselineOf(t, replay(figures(1000, 0, 3), figures(1000, 0, 1)))
	for _, c := range []struct {
		name    string
		rounds  []Figures
		failsOn string
	}{
		{"no change", []Figures{figures(1000, 0, 1)}, ""},
		{"within the margins", []Figures{figures(1019, 0, 2.4)}, ""},
		{"a gain", []Figures{figures(10, 0, 0.1)}, ""},
		{"a busy spell", []Figures{figures(1000, 0, 9), figures(1000, 0, 5), figures(1000, 0, 1.2)}, ""},
		{"more bytes read", []Figures{figures(1030, 0, 1)}, "read"},
		{"an allocation", []Figures{figures(1000, 1, 1)}, "allocations"},
		{"slower in every round", []Figures{figures(1000, 0, 2.6)}, "scan"},
		{"no number", []Figures{figures(1000, 0, math.NaN())}, "scan"},
		{"a figure lost", []Figures{{figures(1000, 0, 1).Counts, map[string]float64{}}}, "scan"},
		{"a figure added", []Figures{{figures(1000, 0, 1).Counts, map[string]float64{"scan": 1, "new": 0}}}, "new"},
	} {
		err := Check(io.Discard, path, replay(c.rounds...))
		if (err == nil) != (c.failsOn == "") || err != nil && !strings.Contains(err.Error(), `["`+c.failsOn+`"]`) {
			t.Errorf("%s: got %v, want a failure on %q", c.name, err, c.failsOn)
		}
	}
}

func TestCheckFailsIfItCannotMeasureOrCompare(t *testing.T) {
	good := replay(figures(1, 0, 1))
	broken := errors.New("the server died")
	if err := Check(io.Discard, baselineOf(t, good), func() (Figures, error) { return Figures{}, broken }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	if err := Check(io.Discard, filepath.Join(t.TempDir(), "absent"), good); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAnotherFamilysCostsAreKeptButNotApplied(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(path, []byte(`{"counts":{"read":5,"allocations":0},"costs":{"abacus":{"scan":1}}}`), 0o644); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := Check(&out, path, replay(figures(5, 0, 50))); err != nil || !strings.Contains(out.String(), "only counts are checked") {
		t.Errorf("got %v after %q", err, out.String())
	}
	if err := Check(io.Discard, path, replay(figures(6, 0, 1))); err == nil {
		t.Error("a count went unchecked")
	}
	if err := Update(io.Discard, path, replay(figures(5, 0, 50))); err != nil {
		t.Fatal(err)
	}
	if base, err := load(path); err != nil || base.Costs["abacus"]["scan"] != 1 || base.Costs[family()]["scan"] != 50 {
		t.Errorf("got %+v, %v", base, err)
	}
}
