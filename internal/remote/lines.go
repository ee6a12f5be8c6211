package remote

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// entriesBefore is how many entries that start before the first wanted line are fetched. More than
// one may reach past it, where the lines of several sources are interleaved.
const entriesBefore = 64

// readLines fills result with the lines of one pushed file, from the request's FromLine on.
func readLines(ctx context.Context, at location, f *filter, result *api.Result) error {
	req, line := &f.request, vl.Quote(vl.LineField)
	if at.fingerprint == "" || len(f.terms) > 0 {
		return fault.New(fault.Argument, "on VictoriaLogs, lines are read by number only from the path of a match, and with no query; use rr.search on %s first", at.root())
	}
	query := fmt.Sprintf("%s | sort by (%[4]s desc) limit %[2]d | union (%s | sort by (%[4]s) limit %[5]d)",
		f.within(fmt.Sprintf("%s:<%d", line, req.FromLine)), entriesBefore, f.within(fmt.Sprintf("%s:>=%d", line, req.FromLine)), line, req.MaxMatches+1)
	var found []lines.Line
	err := at.client.Query(ctx, query, func(row vl.Row) bool {
		found = append(found, slices.DeleteFunc(linesOf(row.Clone()), func(l lines.Line) bool { return l.Number < req.FromLine })...)
		return true
	})
	if err == nil && len(found) == 0 {
		err = at.mustExist(ctx)
	}
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b lines.Line) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Start, b.Start))
	})
	result.Matches, result.NextLine, result.Encoding = []api.Match{}, req.FromLine, "utf-8"
	room := req.Budget.Room(&result.Report, 0)
	for _, l := range found {
		m := api.Match{Path: req.Path, Line: f.window(ctx, l, req.MaxLineBytes)}
		room -= req.Budget.Sizes().ContextLine(m.Line)
		result.HasMore = len(result.Matches) == req.MaxMatches || len(result.Matches) > 0 && room < 0
		if result.HasMore {
			break
		}
		result.Matches, result.NextLine = append(result.Matches, m), l.Number+1
	}
	return nil
}
