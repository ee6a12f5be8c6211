package render

import (
	"encoding/json"
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// compactSummaryBytes is the most that a summary takes unless its caller chooses the number of
// rows. It leaves room for a tool's other fields within 8 KB, where some clients cut a result.
const compactSummaryBytes = 7700

// SummaryBytes returns the size of a summary, given the room for it and the rows that its caller
// asked for. Either may be 0 for "not given", and so may the size.
func SummaryBytes(room, maxPatterns int) int {
	if maxPatterns == 0 && (room == 0 || room > compactSummaryBytes) {
		return compactSummaryBytes
	}
	return room
}

// A Summary is an api.Summary as JSON has it.
type Summary struct {
	Overview
	Report
}

// Overview lets a Summary embed two types that are both named Report.
type Overview = summary.Report

// The lengths at which a summary's texts are clipped: the first holds most lines whole.
const longTextBytes, shortTextBytes = 240, 60

// NewSummary writes out a summary in at most maxBytes of JSON; 0 is no limit. It gives up what
// tells least first, and its notice says what. The totals stay even if they alone are too large.
func NewSummary(found *api.Summary, maxBytes int) *Summary {
	out := &Summary{found.Overview, NewReport(&found.Report)}
	fits := func() bool {
		// It fails only for years that no log has. Its escapes are the longest that any encoder writes.
		encoded, _ := json.Marshal(out)
		return len(encoded) <= maxBytes
	}
	if maxBytes == 0 || fits() {
		return out
	}
	try := func(limits summary.Limits) bool {
		out.Overview = found.Overview.Shorten(limits)
		out.Notice = strings.TrimSpace(found.Notice + " " + cutNotice(&found.Overview, &out.Overview))
		return fits()
	}
	const allErrors = math.MaxInt
	for _, stage := range []struct {
		summary.Limits
		fewestRows int
	}{
		{summary.Limits{Errors: allErrors, TextBytes: longTextBytes, Histogram: true}, 4},
		{summary.Limits{Errors: allErrors, TextBytes: shortTextBytes, Histogram: true}, 1},
		{summary.Limits{Errors: allErrors, TextBytes: shortTextBytes}, 0},
		{summary.Limits{Errors: 1, TextBytes: shortTextBytes}, 0},
	} {
		o := &found.Overview
		most := max(len(o.Patterns), len(o.Rare), len(o.Values), len(o.Fields), len(o.Contrast), len(o.New), len(o.Gone), len(o.Changed))
		tooMany := sort.Search(most+1, func(more int) bool {
			stage.Rows = stage.fewestRows + more
			return !try(stage.Limits)
		})
		stage.Rows = stage.fewestRows + tooMany - 1
		if tooMany > 0 && try(stage.Limits) {
			return out
		}
	}
	try(summary.Limits{})
	return out
}

// cutNotice says what a shortened report lacks.
func cutNotice(whole, short *summary.Report) string {
	var cuts []string
	for _, list := range []struct {
		name      string
		had, kept int
	}{
		{"templates", len(whole.Patterns) + len(whole.Rare), len(short.Patterns) + len(short.Rare)},
		{"values", len(whole.Values), len(short.Values)},
		{"fields", len(whole.Fields), len(short.Fields)},
		{"contrast rows", len(whole.Contrast), len(short.Contrast)},
		{"new", len(whole.New), len(short.New)},
		{"gone", len(whole.Gone), len(short.Gone)},
		{"changed", len(whole.Changed), len(short.Changed)},
		{"histogram buckets", len(whole.Histogram), len(short.Histogram)},
	} {
		if list.kept < list.had {
			cuts = append(cuts, fmt.Sprintf("%d %s", list.had-list.kept, list.name))
		}
	}
	if len(cuts) == 0 {
		return "Long texts were cut to fit; set max_patterns for more."
	}
	return "Cut to fit: " + strings.Join(cuts, ", ") + ", and the ends of long texts. Set max_patterns for more, or narrow the filters."
}
