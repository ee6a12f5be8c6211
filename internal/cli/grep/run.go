package grep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/cli/grep/output"
	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/logs/summary"
)

// noLimit stands for any number of files or lines, and can still be added to.
const noLimit = math.MaxInt >> 1

// A runner is one run of the command.
type runner struct {
	*options
	std     streams
	out     *output.Buffer
	printer output.Printer

	request api.Request
	find    output.Finder // locates the matches within a selected line
	files   fileSearcher

	totals                 output.Totals
	unselected             int64 // files that globs left out
	pathsGiven, showsPaths bool
	printing               bool       // the printer is between Begin and End
	held                   []heldFile // see showFile
	summaries              int
	doubtful               string // a pattern that may be a mistyped path
}

// run searches each path in turn. An error is one that no path could get past.
func run(ctx context.Context, o *options, args []string, std streams) (status int, err error) {
	if o.mode == modeTypeList {
		return exitMatch, o.listTypes(std.out)
	}
	began := time.Now()
	r := &runner{options: o, std: std, out: output.NewBuffer(std.out, std.out.Interactive || o.lineBuffered)}
	r.totals = output.Totals{Complete: true, Skipped: map[string]int64{}}
	patterns, paths, err := o.split(args, std.in)
	if err == nil {
		err = r.prepare(patterns, began)
	}
	if err == nil && slices.Contains(paths, "") {
		err = errors.New("a path is empty; write . for the current directory")
	}
	if err != nil || o.none {
		return exitNoMatch, err
	}
	targets := targetsOf(terminal.ExpandWildcards(paths), std.piped && o.mode != modeFileList && !o.findsSymbols && !slices.Contains(o.patternFiles, stdinArgument))
	if o.patternOptional() && !o.patternsGiven() && len(paths) == 0 && looksLikePath(patterns[0]) {
		r.doubtful = patterns[0]
	}
	if o.mode == modeStatistics {
		targets, err = r.joinTargets(targets)
		if err != nil {
			return exitTrouble, err
		}
	}
	r.pathsGiven = len(paths) > 0
	r.choosePrinter(targets)
	defer r.files.close()
	if o.maxDepth == 0 {
		targets = slices.DeleteFunc(targets, target.isDir)
	}
	if o.threads > 0 && o.threads < uint(runtime.GOMAXPROCS(0)) {
		runtime.GOMAXPROCS(int(o.threads))
	}
	r.searchAll(ctx, targets)
	r.totals.Elapsed, r.totals.Index = time.Since(began), cmp.Or(r.totals.Index, "none")
	return r.finish()
}

// prepare checks all that does not depend on a path, so that a mistake is reported once.
func (r *runner) prepare(patterns []string, now time.Time) error {
	if err := r.check(); err != nil {
		return err
	}
	spec, err := r.spec(patterns)
	if err != nil {
		return err
	}
	r.request = api.Request{
		Terms: spec.Terms, Without: spec.Without, Regex: spec.Regex, CaseSensitive: spec.CaseSensitive, WholeWord: spec.WholeWord,
		Since: r.since, Until: r.until, Timezone: r.timezone, IncludeIgnored: r.noIgnore, Encoding: r.encoding, MaxPerFile: int(r.maxCount),
	}
	r.request.Multiline = r.multiline
	if r.mode == modeLines && !r.quiet {
		r.request.ContextBefore, r.request.ContextAfter = int(r.before), int(r.after)
	}
	if r.mode == modeFiles && !r.stats || r.mode == modeFilesWithout || r.quiet {
		r.request.MaxPerFile = 1
	}
	r.chooseFields(&r.request)
	r.chooseEntries(&r.request)
	if err := r.chooseFiles(&r.request); err != nil {
		return err
	}
	query, err := pipeline.Compile(r.request, now)
	if r.pcre && fault.HintOf(err) == fault.Regex {
		return fmt.Errorf("--pcre2 is accepted only for a pattern that needs no PCRE: %w", err)
	}
	if err != nil {
		return err
	}
	r.find = query.Pattern.Spans
	if query.Spans != nil {
		r.find = query.Spans.Spans
	}
	return nil
}

func (r *runner) useColor() bool {
	return r.color == "always" || r.color == "auto" && r.std.out.WantsColor() && !r.vimgrep
}

func (r *runner) choosePrinter(targets []target) {
	var find output.Finder
	if len(r.request.Terms) > 0 {
		find = r.find
	} else if r.mode == modeCountMatches {
		r.mode = modeCount
	}
	if r.json {
		r.printer = output.JSON(r.out, find)
		return
	}
	screen := r.std.out.Interactive
	paths := r.paths.or(len(targets) > 1 || targets[0].isDir() || r.vimgrep || targets[0].isRemote() && r.mode == modeCount)
	r.showsPaths = paths
	r.printer = output.Text(r.out, output.Layout{
		Paths: paths, Heading: r.heading.or(screen), Null: r.null,
		Numbers: r.numbers.or(paths && !r.asRipgrep || r.column || screen && targets[0].path != stdinArgument),
		Columns: r.column, Offsets: r.offsets, Separators: r.request.ContextBefore+r.request.ContextAfter > 0,
		EachMatch: (r.onlyMatching || r.vimgrep) && find != nil, OnlyMatching: r.onlyMatching, MaxColumns: int(r.maxColumns),
		Counts: r.mode == modeCount || r.mode == modeCountMatches, CountMatches: r.mode == modeCountMatches, Stats: r.stats,
		Color: r.useColor(), Escape: screen,
		Multiline: r.multiline, Omit: r.asRipgrep, Preview: r.preview, Trim: r.trim, Replace: r.replacer(), Marks: r.marks(),
	}, find)
}

// finished reports whether further searching could change nothing.
func (r *runner) finished() bool { return r.out.Err() != nil || r.quiet && r.totals.MatchedLines > 0 }

// showLine prints a line of the file that the last call of begin named.
func (r *runner) showLine(line api.Line) (more bool) {
	line.CRLF = line.CRLF && r.asRipgrep
	if line.Context && r.asRipgrep && r.maxCount > 0 && len(r.request.Terms) > 0 {
		line.Context = len(r.find(line.Text)) == 0 // ripgrep shows a match as one even past the limit
	}
	if !line.Context && (!line.Partial || r.quiet) {
		r.totals.MatchedLines++
	}
	if !r.quiet {
		r.printer.Line(line)
	}
	return !r.finished()
}

func (r *runner) begin(path string) {
	r.end()
	r.totals.FilesMatched++
	r.printing = !r.quiet
	if r.printing {
		r.printer.Begin(path)
	}
}

func (r *runner) end() {
	if r.printing {
		r.printer.End()
	}
	r.printing = false
}

// wantsLines reports whether the selected lines themselves are needed, rather than their number.
func (r *runner) wantsLines() bool {
	return r.mode == modeLines || r.mode == modeCountMatches || r.quiet && r.mode != modeFilesWithout
}

func (r *runner) showCount(path string, count int64) {
	if count > 0 {
		r.totals.MatchedLines += count
		r.totals.FilesMatched++
	}
	if count > 0 && !r.quiet {
		r.showFile(path, count)
	}
}

func (r *runner) showSummary(path string, report summary.Report) {
	r.totals.MatchedLines += report.Lines
	output.Summary(r.out, output.SummaryLayout{
		Width: r.std.out.Width, Clip: r.std.out.Interactive, Color: r.useColor(), Field: r.field, JSON: r.json, Follows: r.summaries > 0,
	}, path, report)
	r.summaries++
	r.out.Flush()
}

func (r *runner) finish() (status int, err error) {
	if !r.finished() {
		r.explainNoMatch()
	}
	if r.stats || !r.quiet && r.mode != modeSummary && r.mode != modeStatistics {
		r.printer.Finish(r.totals)
	}
	r.out.Flush()
	switch err := r.out.Err(); {
	case err != nil && !terminal.ReaderLeft(err):
		return exitTrouble, fmt.Errorf("cannot write the results: %w", err)
	case err != nil || r.finished():
		return exitMatch, nil
	case !r.totals.Complete:
		return exitTrouble, nil
	case r.totals.MatchedLines == 0:
		return exitNoMatch, nil
	}
	return exitMatch, nil
}
