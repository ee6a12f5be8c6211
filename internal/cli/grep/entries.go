package grep

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// entryOptions are the flags that read a file as a log.
type entryOptions struct {
	level                             string
	entries, plain, byTime            bool
	timeField, levelField, timeFormat string
}

func (o *entryOptions) declareEntries(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&o.level, "level", "", "select the entries of `LEVEL` or worse, such as warn; PATTERN is optional")
	f.BoolVar(&o.entries, "entries", false, "select and count whole log entries, such as a message and its stack trace")
	f.BoolVar(&o.plain, "plain", false, "also match lines without their colour codes and JSON escapes, and with split ones joined")
	f.BoolVar(&o.byTime, "by-time", false, "print the lines of all files in the order of their times")
	f.StringVar(&o.timeField, "time-field", "", "take each entry's time from the field `NAME`")
	f.StringVar(&o.levelField, "level-field", "", "take each entry's level from the field `NAME`")
	f.StringVar(&o.timeFormat, "time-format", "", "read times as `FORMAT`, in strftime's notation")
	terminal.Suggest(cmd, "level", "trace", "debug", "info", "notice", "warn", "error", "fatal")
}

func (o *entryOptions) chooseEntries(r *api.Request) {
	r.Level, r.Plain, r.TimeField, r.LevelField, r.TimeFormat = o.level, o.plain, o.timeField, o.levelField, o.timeFormat
	if o.entries {
		r.Scope = api.ScopeEntry
	}
}

// inTimeOrder reports whether the lines are printed as one timeline.
func (o *options) inTimeOrder() bool { return o.byTime && o.mode == modeLines && !o.quiet }

// searchByTime prints the selected lines of all the targets as one timeline.
func (r *runner) searchByTime(ctx context.Context, targets []target) error {
	if slices.ContainsFunc(targets, target.isStream) {
		return errors.New("--by-time cannot sort a pipe, which can be read only once; save it to a file")
	}
	if err := r.files.open(r.options, r.std); err != nil {
		return err
	}
	const pageMatches, wholeLine = 20_000, 1 << 30
	request, spell := r.request, targets[0].speller()
	request.Path, request.Ripgrep = targets[0].name(), rulesFor(*request.Ripgrep, targets[0])
	request.Order, request.Reverse, request.MaxMatches, request.MaxLineBytes = api.OrderTime, r.sortDescending, pageMatches, wholeLine
	if len(targets) > 1 {
		request.Path, spell = "", func(found string) string { return found }
		for _, t := range targets {
			request.Paths = append(request.Paths, t.name())
		}
	}
	defer r.end()
	timeline := timelinePrinter{runner: r, spell: r.withPathSeparator(spell), seen: map[string]bool{}}
	for {
		page, err := r.files.searcher(&request).Search(ctx, request)
		if err != nil {
			return err
		}
		for i := range page.Matches {
			timeline.show(&page.Matches[i])
		}
		if request.Cursor == "" {
			r.account(targets[0], page.Report)
		}
		if !page.HasMore || r.finished() {
			return nil
		}
		request.Cursor = page.Cursor
	}
}

// A timelinePrinter prints matches whose files take turns.
type timelinePrinter struct {
	*runner
	spell   speller
	current string
	seen    map[string]bool
}

func (p *timelinePrinter) show(m *api.Match) {
	if p.files.holdsResults(m.Path) {
		return
	}
	if m.Path != p.current {
		p.begin(p.spell(m.Path))
		if p.seen[m.Path] {
			p.totals.FilesMatched--
		}
		p.current, p.seen[m.Path] = m.Path, true
	}
	selected := 1
	if m.Entry != nil {
		selected = m.Entry.Shown
	}
	for i, line := range slices.Concat(m.Before, []lines.Line{m.Line}, m.After) {
		isContext := i < len(m.Before) || i >= len(m.Before)+selected
		p.showLine(api.Line{Path: m.Path, Number: line.Number, Offset: line.Start, Text: line.Text, Context: isContext})
	}
	if m.Entry != nil && m.Entry.Shown < m.Entry.Lines {
		p.fail("%s:%d: an entry of %d lines was cut at %d; leave out --by-time to see all of it", m.Path, m.Line.Number, m.Entry.Lines, m.Entry.Shown)
	}
}
