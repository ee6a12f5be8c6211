package remote

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/logs/where"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// Search returns one page of entries in time order, or their count. With FromLine, it returns the
// lines of one pushed file.
func (s *Searcher) Search(ctx context.Context, req api.Request) (*api.Result, error) {
	began := time.Now()
	ctx, cancel := withTimeout(ctx, &req)
	defer cancel()
	state, err := resume(&req, false)
	if err != nil {
		return nil, err
	}
	if req.MaxPerFile > 0 && req.Mode != api.ModeFiles {
		return nil, fault.New(fault.Argument, "a limit for each file cannot be honoured on VictoriaLogs; leave it out")
	}
	at, f, err := s.open(ctx, req, time.Unix(0, state.Now))
	if err != nil {
		return nil, err
	}
	result := &api.Result{Report: newReport()}
	switch {
	case req.FromLine > 0:
		err = readLines(ctx, at, f, result)
	case f.request.Mode == api.ModeLines:
		err = fillPage(ctx, at, f, state, result)
		if err == nil && state.At == (position{}) {
			err = explainNone(ctx, at, f, &result.Report)
		}
	default:
		err = s.count(ctx, at, &f.request, state, result)
	}
	if err != nil {
		return nil, err
	}
	if result.HasMore && req.FromLine == 0 {
		result.Cursor = state.cursor()
	}
	if hint := f.noMatchHint(); hint != "" && result.Matches != nil && len(result.Matches) == 0 {
		result.Notify("%s", hint)
	}
	result.Stats.Elapsed = time.Since(began)
	return result, nil
}

func (f *filter) noMatchHint() string {
	if len(f.request.Terms) == 0 {
		return ""
	}
	query := f.terms[len(f.terms)-1]
	return cmp.Or(query.Notice(), query.NoMatchHint())
}

// positionBytes is room for the position that a cursor gains.
const positionBytes = 160

// fillPage adds the entries after the state's position to result, and moves that position.
func fillPage(ctx context.Context, at location, f *filter, state *state, result *api.Result) error {
	req := &f.request
	room := req.Budget.Room(&result.Report, len(state.cursor())+positionBytes)
	// One entry more tells whether there are more, and a second that its instant is not cut.
	order := ordering{client: at.client, filter: f, reverse: req.Reverse, batch: min(req.MaxMatches, maxBatch) + 2}
	result.Matches = []api.Match{}
	for row, err := range order.after(ctx, state.At) {
		if err != nil {
			return err
		}
		result.HasMore = len(result.Matches) == req.MaxMatches
		if result.HasMore {
			break
		}
		m, size := f.match(ctx, at, row.Row, req.MaxLineBytes, api.Unlimited)
		if size > room && len(result.Matches) > 0 {
			result.Notify("The page ends early to fit the response limit.")
			result.HasMore = true
			break
		}
		for width := min(req.MaxLineBytes, room); size > room && width >= 32; width = width * 3 / 4 {
			m, size = f.match(ctx, at, row.Row, width, room)
		}
		result.Matches, state.At, room = append(result.Matches, m), row.position, room-size
	}
	return nil
}

// linesOf returns the lines of an entry. Those of another shipper's are numbered from 0.
func linesOf(row vl.Row) (all []lines.Line) {
	number, offset := row.Int(vl.LineField), row.Int(vl.OffsetField)
	gaps := bytes.Split(row.Get(vl.LineGapsField), []byte(","))
	for text := range bytes.SplitSeq(textOf(row), []byte("\n")) {
		end := offset + int64(len(text))
		all = append(all, lines.Line{Number: number, Start: offset, End: end, Next: end + 1, Text: text, TextStart: offset})
		number, offset = number+1, end+1
		if len(gaps) >= len(all) {
			gap, _ := strconv.ParseInt(string(gaps[len(all)-1]), 10, 64)
			number += gap
		}
	}
	return all
}

// window clips a line to width bytes, around the query's match if it has one.
func (f *filter) window(ctx context.Context, line lines.Line, width int) lines.Line {
	start, end := line.Start, line.Start
	if len(line.Text) > width && len(f.terms) > 0 {
		m := f.terms[len(f.terms)-1].Matcher()
		defer m.Release()
		if hit, found := m.Find(ctx, line.Text, 0); found {
			start, end = start+int64(hit.MatchStart), start+int64(hit.MatchEnd)
		}
	}
	clipped, _ := lines.Window(nil, line, start, end, width) // all of the line is in memory
	return clipped
}

// match shows as many of an entry's lines as fit in room, and returns their size.
func (f *filter) match(ctx context.Context, at location, row vl.Row, width, room int) (api.Match, int) {
	all, sizes := linesOf(row), f.request.Budget.Sizes()
	m := api.Match{
		Path: at.pathOf(row), Line: f.window(ctx, all[0], width), HasContext: len(all) > 1,
		Entry: &api.Entry{Time: timeOf(row), Level: levelOf(row).String(), Lines: len(all)},
	}
	m.Fields = f.fieldsOf(row, width)
	size := sizes.Match(&m)
	for _, line := range all[1:min(len(all), limits.ContextLines+1)] {
		line = f.window(ctx, line, width)
		more := sizes.ContextLine(line)
		if size+more > room {
			break
		}
		m.After, size = append(m.After, line), size+more
	}
	m.Entry.Shown = 1 + len(m.After)
	return m, size
}

// count fills result with the total or, for ModeFiles, with the next pushed files and their counts.
func (s *Searcher) count(ctx context.Context, at location, req *api.Request, state *state, result *api.Result) error {
	spec, counting := aggregate.Spec{Top: aggregate.MaxTop}, *req
	if req.Mode == api.ModeFiles {
		spec.GroupBy = []string{where.File}
	}
	counting.Mode, counting.Order, counting.Reverse, counting.Records, counting.MaxPerFile = "", "", false, false, 0
	table, err := s.stats(ctx, counting, api.StatsOptions{Spec: spec}, time.Unix(0, state.Now))
	if err != nil {
		return err
	}
	if table.Approximate || int64(table.Shown) < table.Groups {
		result.Complete = false
		result.Notify("%s", cmp.Or(table.Notice, "Only the files with the most entries are listed; narrow the path."))
	}
	if table.Entries == 0 {
		result.Notify("%s", table.Notice)
	}
	if req.Mode == api.ModeCount {
		result.Total = &table.Entries
		return nil
	}
	var files []api.FileCount
	for _, row := range table.Rows {
		if path := at.root() + row[0].Text; path > state.At.Key {
			files = append(files, api.FileCount{Path: path, Count: min(int64(row[1].Float), cmp.Or(int64(req.MaxPerFile), math.MaxInt64))})
		}
	}
	slices.SortFunc(files, func(a, b api.FileCount) int { return cmp.Compare(a.Path, b.Path) })
	room := req.Budget.Room(&result.Report, len(state.cursor())+positionBytes)
	result.Files = []api.FileCount{}
	for _, file := range files {
		room -= req.Budget.Sizes().FileCount(file)
		result.HasMore = len(result.Files) == req.MaxMatches || len(result.Files) > 0 && room < 2*len(file.Path)
		if result.HasMore {
			break
		}
		result.Files, state.At.Key = append(result.Files, file), file.Path
	}
	return nil
}

// Stream gives emit the lines of every selected entry, in time order.
func (s *Searcher) Stream(ctx context.Context, req api.Request, emit func(api.Line) bool) (*api.Report, error) {
	began := time.Now()
	ctx, cancel := withTimeout(ctx, &req)
	defer cancel()
	at, f, err := s.open(ctx, req, began)
	if err != nil {
		return nil, err
	}
	report, order, taken := newReport(), ordering{client: at.client, filter: f, reverse: req.Reverse, batch: 1000}, 0
	for row, err := range order.after(ctx, position{}) {
		if err != nil {
			return nil, err
		}
		path := at.pathOf(row.Row)
		refused := slices.ContainsFunc(linesOf(row.Row), func(line lines.Line) bool {
			return !emit(api.Line{Path: path, Number: line.Number, Offset: line.Start, Text: line.Text})
		})
		taken++
		if refused || taken == req.MaxPerFile { // the server counts as one file
			break
		}
	}
	if taken == 0 {
		err = explainNone(ctx, at, f, &report)
	}
	report.Stats.Elapsed = time.Since(began)
	return &report, err
}

// fieldsOf returns the values of the fields that the request names, each clipped to width bytes.
func (f *filter) fieldsOf(row vl.Row, width int) (fields []api.Field) {
	for _, name := range f.request.Fields {
		v := valueOf(row, name)
		text := lines.WholeChars(v.Raw[:min(len(v.Raw), width)])
		if len(text) < len(v.Raw) {
			text = append(slices.Clip(text), "…"...)
		}
		fields = append(fields, api.Field{Name: name, Value: string(lines.AppendValid(nil, text)), Present: v.Present()})
	}
	return fields
}
