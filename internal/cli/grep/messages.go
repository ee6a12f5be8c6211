package grep

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// warn writes to standard error, after the results that came before.
func (r *runner) warn(format string, args ...any) {
	if !r.silent {
		r.out.Flush()
		r.std.err.Complain(name, format, args...)
	}
}

// fail is warn for something that should have been searched and was not.
func (r *runner) fail(format string, args ...any) {
	r.totals.Complete = false
	r.warn(format, args...)
}

// naming returns err's message, with the path in front unless it is there already.
func naming(path string, err error) string {
	words := strings.NewReplacer(": ", " ", "; ", " ", ", ", " ").Replace(" " + err.Error() + " ")
	if strings.Contains(words, " "+path+" ") {
		return err.Error()
	}
	return path + ": " + err.Error()
}

// account adds the search of t to the totals, and reports what it left out.
func (r *runner) account(t target, report api.Report) {
	totals := &r.totals
	if report.Stats.FilesSelected > 0 {
		if totals.Index = cmp.Or(totals.Index, report.Stats.Index); totals.Index != report.Stats.Index {
			totals.Index = "partial"
		}
	}
	totals.FilesSelected += int64(report.Stats.FilesSelected)
	totals.BytesTotal += report.Stats.BytesTotal
	totals.BytesScanned += report.Stats.BytesScanned
	r.unselected += int64(report.Unselected)
	if r.finished() {
		return
	}
	for _, reason := range slices.Sorted(maps.Keys(report.Skipped)) {
		skip := report.Skipped[reason]
		totals.Skipped[string(reason)] += int64(skip.Count)
		switch reason {
		case "unreadable":
			problem := "could not be read in full"
			if report.Notice == "" {
				problem += "; search it by name to see why"
			}
			r.warnOfEach(t, skip, problem)
		case "no_timestamps":
			r.warnOfEach(t, skip, "left out, since it has no timestamps")
		}
	}
	// Globs that select nothing matter only if they do so in every path.
	if report.Notice != "" && (!r.asRipgrep || !report.Complete) && (report.Stats.FilesSelected > 0 || report.Unselected == 0) {
		r.warn("%s: %s", t.name(), report.Notice)
	}
	if !report.Complete {
		totals.Complete = false
		if report.Notice == "" && report.Skipped["unreadable"].Count == 0 {
			r.warn("%s: not all of it could be searched; try again", t.name())
		}
	}
}

func (r *runner) warnOfEach(t target, skip api.Skip, problem string) {
	spell := t.speller()
	for _, path := range skip.Examples {
		r.warn("%s: %s", spell(path), problem)
	}
	if more := skip.Count - len(skip.Examples); more > 0 {
		r.warn("and %s more like that", terminal.Number(int64(more)))
	}
}

// explainNoMatch tells an empty selection, which is an error, from a search that found nothing.
// In that case a person is also told what was left out by design.
func (r *runner) explainNoMatch() {
	if r.totals.MatchedLines == 0 && r.doubtful != "" {
		r.warn("%s was taken as a pattern, since no file has that name", r.doubtful)
	}
	switch totals := r.totals; {
	case totals.MatchedLines > 0 || !totals.Complete:
	case r.asRipgrep && (r.pathsGiven || r.mode == modeFileList) || r.maxDepth == 0: // ripgrep complains of no other empty selection
	case totals.FilesSelected == 0 && r.unselected > 0:
		r.fail("no file was searched: --glob or --type left out %s; check the glob", terminal.Count(r.unselected, "file"))
	case totals.FilesSelected == 0 && len(totals.Skipped) > 0:
		r.fail("no file was searched (skipped: %s); a file given by name is always searched", totals.DescribeSkipped())
	case totals.FilesSelected == 0:
		r.fail("no file was searched: the directory holds none")
	case len(totals.Skipped) > 0 && r.std.err.Interactive && r.std.out.Interactive && !r.quiet && !r.stats:
		r.warn("no match in %s (skipped: %s)", terminal.Count(totals.FilesSelected, "file"), totals.DescribeSkipped())
	}
}
