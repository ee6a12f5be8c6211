package remote

// Templates can be found only here. So a summary fetches a bounded sample of the entries, writes it
// as JSON lines, and has the local engine summarise those. Its counts are then scaled up.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/collect"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
	"github.com/rapidread/rapidread/internal/logs/summary"
	"github.com/rapidread/rapidread/internal/logs/where"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

const (
	// sampleEntries is about how many entries of each side are fetched.
	sampleEntries = 20_000
	// sampleValueBytes is how much of each of their values is kept.
	sampleValueBytes = 2000
	// sampleBytes bounds the JSON of a side, whatever the number of its fields.
	sampleBytes = 48 << 20
)

// A sampled is one entry of a sample.
type sampled struct {
	position
	json       []byte
	path, text string
	line       int64
	lines      int
}

// Summarize describes the entries that req selects.
func (s *Searcher) Summarize(ctx context.Context, req api.Request, opt api.SummaryOptions) (*api.Summary, error) {
	began, extract := time.Now(), req.Extract
	ctx, cancel := withTimeout(ctx, &req)
	defer cancel()
	req.Extract = "" // the cluster applies it
	job, err := api.NewSummaryJob(req, opt, began)
	if err != nil {
		return nil, err
	}
	sides, oneIn := map[summary.Side]*side{}, int64(1)
	for _, each := range job.Sides {
		one := new(side)
		each.Request.Extract, sides[each.Side] = extract, one
		one.at, one.filter, err = s.open(ctx, each.Request, began)
		if err == nil {
			err = one.survey(ctx, new(aggregate.Plan))
		}
		if err != nil {
			return nil, err
		}
		if each.Side != summary.Unfiltered { // a baseline is compared by counts, so it needs the same rate
			oneIn = max(oneIn, one.sampleRate())
		}
	}
	samples, report := map[summary.Side][]sampled{}, newReport()
	for _, each := range job.Sides {
		one := sides[each.Side]
		if each.Side == summary.Unfiltered {
			samples[each.Side], err = one.sample(ctx, one.sampleRate(), sides[summary.Selected].filter, &report)
			samples[each.Side] = append(samples[each.Side], samples[summary.Selected]...)
		} else {
			samples[each.Side], err = one.sample(ctx, oneIn, nil, &report)
		}
		if err == nil {
			err = summarizeSample(ctx, samples[each.Side], job.Summary, each.Side)
		}
		if err != nil {
			return nil, err
		}
	}
	if selected := sides[summary.Selected]; selected.tally.Entries == 0 {
		if err := explainNone(ctx, selected.at, selected.filter, &report); err != nil {
			return nil, err
		}
	}
	result := job.Result(report, false)
	result.Overview.Fields = slices.DeleteFunc(result.Overview.Fields, func(f summary.Field) bool {
		return f.Name == "time" || f.Name == "message" || f.Name == "level" // asJSONLine has made those up
	})
	restoreOrigins(&result.Overview, samples[summary.Selected], samples[summary.Earlier])
	if oneIn > 1 {
		req.Extract = extract
		err = s.scaleUp(ctx, req, began, oneIn, result)
	}
	result.Stats.Elapsed = time.Since(began)
	return result, err
}

func (s *side) sampleRate() int64 { return s.tally.Entries/sampleEntries + 1 }

// sample returns one selected entry in oneIn, in time order, without those that except selects.
func (s *side) sample(ctx context.Context, oneIn int64, except *filter, report *api.Report) (entries []sampled, err error) {
	size := 0
	err = s.at.client.Query(ctx, fmt.Sprintf("%s | sample %d", s.filter, oneIn), func(row vl.Row) bool {
		if s.filter.selects(ctx, row) && (except == nil || !except.selects(ctx, row)) {
			text := textOf(row)
			first, _, _ := bytes.Cut(text, []byte("\n"))
			e := sampled{keyed(row).position, asJSONLine(row), s.at.pathOf(row), clip(first), row.Int(vl.LineField), bytes.Count(text, []byte("\n")) + 1}
			entries, size = append(entries, e), size+len(e.json)
		}
		return size < sampleBytes
	})
	if size >= sampleBytes {
		report.Complete = false
		report.Notify("The entries are so large that the sample was cut; narrow the range.")
	}
	slices.SortFunc(entries, func(a, b sampled) int { return new(ordering).compare(a.position, b.position) })
	return entries, err
}

func clip(text []byte) string {
	return string(lines.AppendValid(nil, lines.WholeChars(text[:min(len(text), sampleValueBytes)])))
}

func asJSONLine(row vl.Row) []byte {
	message := messageOf(row)
	members := map[string]string{}
	for _, f := range row.Fields {
		name := string(f.Name)
		if !vl.IsReserved(name) && !bytes.Equal(f.Value, message) && !slices.Contains(levelFields, name) {
			members[name] = clip(storedValue(f.Value).Raw)
		}
	}
	for _, f := range row.Fields {
		if name, isCopy := strings.CutPrefix(string(f.Name), vl.VerbatimPrefix); isCopy && members[name] != "" {
			members[name] = clip(verbatimValue(f.Value).Raw)
		}
	}
	members["time"], members["message"] = timeOf(row).Format(time.RFC3339Nano), clip(message)
	if level := levelOf(row); level != 0 {
		members["level"] = strings.ToLower(level.String())
	}
	line, _ := json.Marshal(members) // it has only strings
	return append(line, '\n')
}

func summarizeSample(ctx context.Context, entries []sampled, into *summary.Summary, side summary.Side) error {
	local, err := engine.New(engine.Options{})
	if err != nil {
		return err
	}
	defer local.Close()
	var text bytes.Buffer
	for _, e := range entries {
		text.Write(e.json)
	}
	scope, err := local.OpenScope(ctx, api.Request{
		Path: "sample", Pipe: &api.Pipe{Reader: &text}, Encoding: "utf-8", Extra: api.Extra{Scope: api.ScopeEntry, TimeField: "time"},
	})
	if err != nil {
		return err
	}
	defer scope.Close()
	return collect.Summarize(scope, into, side)
}

// restoreOrigins replaces the lines of the sample with the entries that they stand for.
func restoreOrigins(r *summary.Report, selected, earlier []sampled) {
	for _, patterns := range [][]summary.Pattern{r.Patterns, r.Rare} {
		for i := range patterns {
			p := &patterns[i]
			first, last := selected[p.FirstLine-1], selected[p.LastLine-1]
			if last.path != first.path {
				last = first
			}
			p.Path, p.FirstLine, p.LastLine, p.Example = first.path, first.line, last.line, first.text
		}
	}
	restore := func(changes []summary.Change, from []sampled) {
		for i := range changes {
			first := from[changes[i].FirstLine-1]
			changes[i].Path, changes[i].FirstLine = first.path, first.line
		}
	}
	restore(r.New, selected)
	restore(r.Changed, selected)
	restore(r.Gone, earlier)
	bucket := 0
	for _, e := range selected {
		for bucket+1 < len(r.Histogram) && r.Histogram[bucket+1].Time.UnixNano() <= e.Instant {
			bucket++
		}
		r.Lines += int64(e.lines - 1)
		if bucket < len(r.Histogram) {
			r.Histogram[bucket].Count += int64(e.lines - 1)
		}
	}
}

// scaleUp turns the counts of a sample into estimates, and asks the cluster for the exact levels.
func (s *Searcher) scaleUp(ctx context.Context, req api.Request, now time.Time, oneIn int64, result *api.Summary) error {
	r := &result.Overview
	counts := []*int64{&r.Lines}
	for i := range r.Histogram {
		counts = append(counts, &r.Histogram[i].Count, &r.Histogram[i].Entries, &r.Histogram[i].Errors)
	}
	for _, patterns := range [][]summary.Pattern{r.Patterns, r.Rare} {
		for i := range patterns {
			counts = append(counts, &patterns[i].Count)
		}
	}
	for _, changes := range [][]summary.Change{r.New, r.Gone, r.Changed} {
		for i := range changes {
			counts = append(counts, &changes[i].Count, &changes[i].BaselineCount)
		}
	}
	for i := range r.Values {
		counts = append(counts, &r.Values[i].Count)
	}
	for _, count := range counts {
		*count *= oneIn
	}
	levels, err := s.stats(ctx, req, api.StatsOptions{Spec: aggregate.Spec{GroupBy: []string{where.Level}}}, now)
	if err != nil {
		return err
	}
	r.Entries, r.Lines, r.Levels, r.Approximate = levels.Entries, max(r.Lines, levels.Entries), map[string]int64{}, true
	for _, row := range levels.Rows {
		if row[0].Kind != aggregate.Null {
			r.Levels[row[0].Text] = int64(row[1].Float)
		}
	}
	result.Notify("%s", cmp.Or(levels.Notice, fmt.Sprintf("All but entries and levels is estimated from one entry in %d, "+
		"so rare templates may be missing; narrow the range, or set level, to see them.", oneIn)))
	return nil
}
