package search_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

// shopLog has 20 minutes of requests. In the last ten, those on web-2 fail with a trace.
func shopLog(t *testing.T) string {
	var log strings.Builder
	for i := range 12_000 {
		head := fmt.Sprintf("2026-03-01 14:%02d:%02d.%d00", i/600, i/10%60, i%10)
		switch pod := i % 4; {
		case i >= 6000 && pod == 2:
			fmt.Fprintf(&log, "%s ERROR charge failed pod=web-%d after %dms\n\tat shop.Pay.run(Pay.java:7)\n", head, pod, 900+i%7)
		case i < 6000 && i%1000 == 0:
			fmt.Fprintf(&log, "%s INFO backup done\n", head)
		default:
			fmt.Fprintf(&log, "%s INFO served pod=web-%d after %dms\n", head, pod, i%7)
		}
	}
	path := filepath.Join(t.TempDir(), "shop.log")
	must.OK(t, os.WriteFile(path, []byte(log.String()), 0o600))
	return path
}

func TestSummariesCountEntriesAndCompareThem(t *testing.T) {
	e, path := must.Get(search.New(search.Options{})), shopLog(t)
	defer e.Close()
	summarize := func(req search.Request, opt search.SummaryOptions) *search.Summary {
		req.Path = path
		return must.Get(e.Summarize(t.Context(), req, opt))
	}
	all := summarize(search.Request{}, search.SummaryOptions{})
	if last := all.Histogram[19]; all.Lines != 13_500 || all.Entries != 12_000 || all.Levels["ERROR"] != 1500 || all.Templates != 3 ||
		last.Count != 750 || last.Entries != 600 || last.Errors != 150 || all.Fields[0].Name != "pod" || all.Fields[0].Distinct != 4 {
		t.Errorf("the summary is %+v", all.Overview)
	}
	cores := runtime.GOMAXPROCS(1)
	alone := summarize(search.Request{}, search.SummaryOptions{})
	runtime.GOMAXPROCS(cores)
	if !reflect.DeepEqual(alone.Overview, all.Overview) {
		t.Errorf("on one core it is %+v", alone.Overview)
	}

	traces := summarize(search.Request{Terms: []string{"Pay.run"}}, search.SummaryOptions{})
	if traces.Lines != 1500 || traces.Entries != 1500 || traces.Patterns[0].Template != "charge failed pod=<*> after <*>" {
		t.Errorf("the summary of the traces' lines is %+v", traces.Overview)
	}

	late := summarize(search.Request{Since: "2026-03-01 14:10", Until: "2026-03-01 14:20"},
		search.SummaryOptions{Baseline: search.Baseline{Earlier: "previous"}})
	if len(late.New) != 1 || late.New[0].Count != 1500 || len(late.Gone) != 1 || late.Gone[0].BaselineCount != 6 || len(late.Changed) != 0 {
		t.Errorf("new %v, gone %v, changed %v", late.New, late.Gone, late.Changed)
	}

	for name, req := range map[string]search.Request{
		"level": {Level: "error"},
		"query": {Terms: []string{"failed"}},
		"where": {Where: []string{"took>=900"}, Extract: `after (?P<took>\d+)ms`},
	} {
		req.Since = "2026-03-01 14:10"
		got := summarize(req, search.SummaryOptions{Contrast: true}).Contrast
		if want := []search.Difference{{Field: "pod", Value: "web-2", Selected: 1}}; !reflect.DeepEqual(got, want) {
			t.Errorf("contrast by %s: %+v", name, got)
		}
	}

	for want, found := range map[string]*search.Summary{
		"nearest names are pod":       summarize(search.Request{}, search.SummaryOptions{Field: "pods"}),
		"select some with where":      summarize(search.Request{}, search.SummaryOptions{Contrast: true}),
		"No field sets":               summarize(search.Request{Terms: []string{"pod=web-1"}}, search.SummaryOptions{Contrast: true}),
		"The baseline has no entries": summarize(search.Request{}, search.SummaryOptions{Baseline: search.Baseline{Until: "2020-01-01"}}),
	} {
		if !strings.Contains(found.Notice, want) {
			t.Errorf("the notice is %q, want one with %q", found.Notice, want)
		}
	}
}

// With no terms a summary takes a shorter way through the lines, which a term that every line holds rules out.
func TestASummaryOfEverythingNeedsNoTerm(t *testing.T) {
	e := must.Get(search.New(search.Options{}))
	defer e.Close()
	samples := must.Get(filepath.Glob("../internal/logs/entry/testdata/*.*"))
	if len(samples) < 20 {
		t.Fatalf("only %d samples", len(samples))
	}
	for _, path := range append(samples, shopLog(t)) {
		for _, since := range []string{"", "2026-03-01T14:05:00Z"} {
			req := search.Request{Path: path, Since: since, Timezone: "UTC"}
			short := must.Get(e.Summarize(t.Context(), req, search.SummaryOptions{}))
			req.Terms, req.Regex = []string{"^"}, true
			if long := must.Get(e.Summarize(t.Context(), req, search.SummaryOptions{})); !reflect.DeepEqual(short.Overview, long.Overview) {
				t.Errorf("%s since %q: %+v, but with a term %+v", path, since, short.Overview, long.Overview)
			}
		}
	}
}

func TestTemplatesAreTheSameInEveryFormat(t *testing.T) {
	e := must.Get(search.New(search.Options{}))
	defer e.Close()
	for _, name := range strings.Fields("cri.log docker-json.log dotnet.log journal.json otlp.json splunk.json time-last.csv weblogic.log") {
		var got []string
		req := search.Request{Path: "../internal/logs/entry/testdata/" + name}
		for _, p := range must.Get(e.Summarize(t.Context(), req, search.SummaryOptions{})).Patterns {
			got = append(got, p.Level+" "+p.Template)
		}
		if want := "INFO served order <*>, ERROR cannot charge order <*>, WARN slow answer for order <*>"; strings.Join(got, ", ") != want {
			t.Errorf("%s: %q", name, got)
		}
	}
}
