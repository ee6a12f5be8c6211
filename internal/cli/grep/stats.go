package grep

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rapidread/rapidread/internal/cli/grep/output"
	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
)

// fieldOptions are the flags for fields and statistics.
type fieldOptions struct {
	where   []string
	extract string
	// whereMindsCase is set by -s. Unlike a pattern, a condition ignores case unless it is asked not to.
	whereMindsCase bool

	statistics aggregate.Spec
	baseline   api.Baseline
	csv        bool
}

func (o *options) declareFields(f *pflag.FlagSet) {
	f.StringArrayVar(&o.where, "where", nil, "select the entries that meet `CONDITION`, such as 'status>=500'; repeatable; PATTERN is optional")
	f.StringVar(&o.extract, "extract", "", "make fields of the named groups of `REGEXP`, as in 'took (?P<took>\\d+)ms'")
	f.Func("group-by", "print statistics for each value of `FIELDS`, with commas between; PATTERN is optional", appendList(&o.statistics.GroupBy))
	f.Func("metrics", "print these `METRICS`: count, or sum, min, max, avg, distinct or pNN of a field, as in 'count,p95(took)'",
		appendList(&o.statistics.Metrics))
	f.StringVar(&o.statistics.Every, "every", "", "print statistics for each bucket of time of this `LENGTH`, such as 5m")
	f.IntVar(&o.statistics.Top, "top", aggregate.DefaultTop, "with statistics, show `N` groups")
	f.StringVar(&o.statistics.Sort, "sort-by", "", "with statistics, sort by `COLUMN`, falling, or rising after a + (default: the first metric)")
	f.BoolVar(&o.csv, "csv", false, "print statistics as CSV")
	f.StringVar(&o.baseline.Earlier, "baseline", "", "compare with the range that is an `AGE` earlier, such as 1d, or with the 'previous' one")
	f.StringVar(&o.baseline.Since, "baseline-since", "", "compare with the range from `TIME` on")
	f.StringVar(&o.baseline.Until, "baseline-until", "", "compare with the range before `TIME`")
	f.StringVar(&o.baseline.Path, "baseline-path", "", "compare with the file or directory at `PATH`")
}

func appendList(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, strings.Split(value, ",")...)
		return nil
	}
}

func (o *options) asksForStatistics() bool {
	return len(o.statistics.GroupBy)+len(o.statistics.Metrics) > 0 || o.statistics.Every != ""
}

func (o *options) settleFields(flags *pflag.FlagSet) {
	o.whereMindsCase = flags.Changed("case-sensitive") && o.casing == caseSensitive
	if o.asksForStatistics() && o.mode == modeLines {
		o.mode = modeStatistics
	}
}

func (o *options) checkFields() error {
	const askForThem = "add --group-by, --metrics or --every"
	switch statistics := o.mode == modeStatistics; {
	case o.asksForStatistics() && !statistics:
		return errors.New("--group-by, --metrics and --every print statistics; leave out -c, -l, --summarize or the like")
	case !statistics && (o.csv || o.statistics.Sort != "" || o.statistics.Top != aggregate.DefaultTop):
		return errors.New("--csv, --top and --sort-by are for statistics; " + askForThem)
	case !statistics && o.mode != modeSummary && o.baseline != (api.Baseline{}):
		return errors.New("a baseline is for statistics or a summary; " + askForThem + ", or --summarize")
	case !statistics && o.mode != modeSummary && o.extract != "" && len(o.where) == 0:
		return errors.New("--extract makes fields, and nothing uses them; add --where, --group-by or --metrics")
	case o.csv && o.json:
		return errors.New("--csv and --json are two formats; give one")
	case o.statistics.Top < 1:
		return errors.New("--top must be at least 1")
	}
	return nil
}

func (o *options) chooseFields(request *api.Request) {
	request.Where, request.Extract, request.WhereIgnoresCase = o.where, o.extract, !o.whereMindsCase
	request.CaseSensitive = request.CaseSensitive || o.whereMindsCase
}

// joinTargets makes one search of several paths, since statistics are one table over them all.
func (r *runner) joinTargets(targets []target) ([]target, error) {
	if _, err := api.NewStatsJob(r.request, api.StatsOptions{Spec: r.statistics, Baseline: r.baseline}, time.Now()); err != nil {
		return nil, err
	}
	if len(targets) < 2 {
		return targets, nil
	}
	if slices.ContainsFunc(targets, target.isStream) {
		return nil, errors.New("statistics cannot join a pipe with other paths; save it to a file, or send all through the pipe")
	}
	for _, t := range targets {
		r.request.Paths = append(r.request.Paths, t.path)
	}
	return targetsOf(nil, false), nil
}

func (r *runner) showStatistics(ctx context.Context, request api.Request, _ speller) (*api.Report, error) {
	table, err := r.files.searcher(&request).Stats(ctx, request, api.StatsOptions{Spec: r.statistics, Baseline: r.baseline})
	if err != nil {
		return nil, err
	}
	r.totals.MatchedLines += table.Entries
	switch {
	case r.json:
		output.TableJSON(r.out, request.Path, table)
	case r.csv:
		output.CSV(r.out, table)
	default:
		layout := output.TableLayout{Width: r.std.out.Width, Clip: r.std.out.Interactive, Color: r.useColor(), Keys: len(r.statistics.GroupBy)}
		if r.statistics.Every != "" {
			layout.Keys, layout.Bars = layout.Keys+1, true
		}
		output.Table(r.out, layout, table)
	}
	if notes := tableNotes(table); notes != "" && !r.json {
		r.warn("%s", notes)
	}
	return &table.Report, nil
}

// tableNotes says what JSON has beside the rows, where a reader could be misled without it.
func tableNotes(t *api.Table) string {
	var notes []string
	if int64(t.Shown) < t.Groups {
		notes = append(notes, "showing "+terminal.Number(int64(t.Shown))+" of "+terminal.Count(t.Groups, "group")+" (see --top)")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Missing)) {
		notes = append(notes, name+" is missing in "+terminal.Number(t.Missing[name])+" of "+terminal.Number(t.Entries))
	}
	if t.Malformed > 0 {
		notes = append(notes, terminal.Count(t.Malformed, "line")+" of broken JSON read as plain text")
	}
	if t.Approximate {
		notes = append(notes, "approximate: percentiles of large groups are within 1%, and distinct counts within 3%")
	}
	return strings.Join(notes, "; ")
}
