package summary

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

// requests returns JSON lines in which those that isSlow picks have "slow":true.
func requests(n int, isSlow func(shard, size int) bool) (lines []string) {
	r := rand.New(rand.NewPCG(9, 9))
	for i := range n {
		shard, size := r.IntN(8), r.IntN(1000)
		slow := isSlow(shard, size)
		lines = append(lines, fmt.Sprintf(`{"level":"info","msg":%q,"seq":%d,"id":"%x","route":%q,"db":{"shard":%d},"size":%d,"slow":%t,"tags":["a"]}`,
			map[bool]string{true: "late", false: "served"}[slow], i, r.Uint64(), pick(r, "/a", "/b", "/c"), shard, size, slow))
	}
	return lines
}

func contrastOf(lines []string, partEntries int64) Report {
	s := must.Get(New(Options{}))
	feedSide(s, Selected, "a.log", text(lines), partEntries, func(e *entry.Entry) bool { return bytes.Contains(e.Text(), []byte("true")) })
	feedSide(s, Unfiltered, "a.log", text(lines), partEntries, func(*entry.Entry) bool { return true })
	return s.Report(Comparisons{Contrast: &Filter{Fields: []string{"slow"}}})
}

func TestContrastNamesTheCauseAndNothingElse(t *testing.T) {
	late := 0
	for name, c := range map[string]struct {
		isSlow func(shard, size int) bool
		want   []string
	}{
		"a code":      {func(shard, _ int) bool { return shard == 5 }, []string{"db.shard 5"}},
		"a threshold": {func(_, size int) bool { return size >= 900 }, []string{"size >=900"}},
		"only a time": {func(_, _ int) bool { late++; return late > 2500 }, nil},
	} {
		var got []string
		for _, d := range contrastOf(requests(3000, c.isSlow), 500).Contrast {
			got = append(got, d.Field+" "+d.Value)
			if d.Selected != 1 || d.Rest != 0 || d.IsRange() != (d.Field == "size") {
				t.Errorf("%s: %+v", name, d)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSamplesDoNotDependOnParts(t *testing.T) {
	lines := requests(4*sampleEntries, func(shard, size int) bool { return shard < 4 && size%10 > 0 })
	r := contrastOf(lines, 100)
	if !reflect.DeepEqual(r, contrastOf(lines, math.MaxInt64)) {
		t.Error("the reports differ")
	}
	if d := r.Contrast[0]; d.Field != "db.shard" || math.Abs(d.Selected-0.25) > 0.03 || math.Abs(d.Rest-0.023) > 0.015 {
		t.Errorf("contrast = %+v", r.Contrast)
	}
	var got []string
	for _, f := range r.Fields {
		got = append(got, fmt.Sprint(f.Name, " ", f.Type, " ", f.Share))
		if f.Name == "id" && f.Distinct != r.Entries || f.Name == "route" && (f.Distinct != 3 || len(f.Examples) != 3) {
			t.Errorf("%+v among %d entries", f, r.Entries)
		}
	}
	const want = "level string 1, msg string 1, seq number 1, id string 1, route string 1, db.shard number 1, size number 1, slow boolean 1, tags array 1"
	if strings.Join(got, ", ") != want {
		t.Errorf("fields = %q", got)
	}
}

func TestChangesAgainstABaseline(t *testing.T) {
	log := func(counts map[string]int) (text []byte) {
		for _, message := range []string{"served", "cache hit", "cache was cold", "retrying", "backup done", "disk is full"} {
			text = append(text, strings.Repeat(message+"\n", counts[message])...)
		}
		return text
	}
	// The baseline is twice as long, which is no change unless the ranges of time are known to be equal.
	now := log(map[string]int{"served": 500, "cache hit": 100, "cache was cold": 3, "retrying": 400, "disk is full": 2})
	then := log(map[string]int{"served": 1000, "cache hit": 210, "cache was cold": 2, "retrying": 20, "backup done": 4})
	for scale, wantChanged := range map[float64]string{0.5: "retrying 400 20", 1: "served 500 1000, retrying 400 20, cache hit 100 210"} {
		s := must.Get(New(Options{}))
		feed(s, "now.log", now, 100)
		feedSide(s, Earlier, "then.log", then, 100, func(*entry.Entry) bool { return true })
		r := s.Report(Comparisons{Baseline: &Baseline{scale}})
		var changed []string
		for _, c := range r.Changed {
			changed = append(changed, fmt.Sprint(c.Template, " ", c.Count, " ", c.BaselineCount))
		}
		if strings.Join(changed, ", ") != wantChanged || r.Templates != 5 || r.Entries != 1005 ||
			!slices.Equal(r.New, []Change{{"disk is full", "", 2, 0, "now.log", 1004}}) ||
			!slices.Equal(r.Gone, []Change{{"backup done", "", 0, 4, "then.log", 1233}}) {
			t.Errorf("scale %v: changed %q, new %v, gone %v", scale, changed, r.New, r.Gone)
		}
	}
}

func TestTypicalRatioIgnoresOneFlood(t *testing.T) {
	var common []*counted
	for _, count := range []int64{50, 51, 4000} {
		common = append(common, &counted{occurrences: occurrences{count: count, baselineCount: 100}})
	}
	if got := typicalRatio(common); got != 0.51 {
		t.Errorf("got %v", got)
	}
}
