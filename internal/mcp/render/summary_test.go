package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/summary"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestSummariesFitTheirBudgetAndKeepTheLeadingErrors(t *testing.T) {
	var log strings.Builder
	const entries = 30*4 + 30 + 3
	for i := range 30 {
		log.WriteString(strings.Repeat(fmt.Sprintf("2026-03-01 14:%02d:00 INFO a%s %s\n", i, strings.Repeat(";", i), strings.Repeat("界\"", 900)), 4))
		fmt.Fprintf(&log, "2026-03-01 14:%02d:01 INFO b%s tenant=%d%s\x01\n", i, strings.Repeat(";", i), i, strings.Repeat("界<", 900))
	}
	log.WriteString(strings.Repeat("2026-03-01 14:30:00 ERROR disk is gone "+strings.Repeat("<", 3000)+"\n", 3))
	e := must.Get(engine.New(engine.Options{}))
	defer e.Close()
	for _, c := range []struct{ maxPatterns, room, wantBytes int }{
		{0, 0, 7700}, {0, 2 << 20, 7700}, {0, 3000, 3000}, {0, 600, 600}, {1000, 20_000, 20_000},
	} {
		req := api.Request{Path: "app.log", Pipe: &api.Pipe{Reader: strings.NewReader(log.String())}}
		found := must.Get(e.Summarize(t.Context(), req, api.SummaryOptions{MaxPatterns: c.maxPatterns, Field: "tenant"}))
		r := NewSummary(found, SummaryBytes(c.room, c.maxPatterns))
		if n := len(must.Get(json.Marshal(r))); n > c.wantBytes || r.Lines != entries || !strings.Contains(r.Notice, "Cut to fit") {
			t.Errorf("%+v: %d bytes about %d lines, with the notice %q", c, n, r.Lines, r.Notice)
		}
		if c.wantBytes >= 7000 && (len(r.Rare) == 0 || len(r.Values) == 0 || len(r.Fields) == 0 || len(r.Histogram) == 0) {
			t.Errorf("%+v: a list is empty in %+v", c, r)
		}
		if c.wantBytes >= 3000 && !slices.ContainsFunc(r.Patterns, func(p summary.Pattern) bool { return p.Level == "ERROR" }) {
			t.Errorf("%+v: the error is not among %+v", c, r.Patterns)
		}
		seen := map[int64]bool{}
		for _, p := range slices.Concat(r.Patterns, r.Rare) {
			if !utf8.ValidString(p.Template+p.Example) || seen[p.FirstLine] {
				t.Errorf("%+v is cut inside a character, or listed twice", p)
			}
			seen[p.FirstLine] = true
		}
	}
}
