package grep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/code/filetype"
	"github.com/rapidread/rapidread/internal/remote"
)

// options are the flags, as given.
type options struct {
	patterns, patternFiles    []string
	fixed, word, line, invert bool
	casing                    casing
	since, until, timezone    string
	maxCount                  uint

	globs, types, typesNot []string
	archives               bool
	followLinks            bool
	noIgnore, noIndex      bool
	encoding, stateDir     string

	mode                    mode
	before, after, around   uint
	numbers, paths, heading choice
	color                   string
	maxColumns              uint
	onlyMatching, vimgrep   bool
	column, offsets, null   bool
	json, stats, quiet      bool
	lineBuffered, silent    bool

	field       string
	maxPatterns uint
	contrast    bool
	// none is set by --max-count 0.
	none bool

	fieldOptions
	entryOptions
	ripgrepOptions
	servers remote.Options
	symbolOptions
}

type casing uint8

const (
	caseSensitive casing = iota
	caseIgnored
	caseSmart
)

type mode uint8

const (
	modeLines mode = iota
	modeCount
	modeCountMatches
	modeFiles
	modeSummary
	modeTypeList
	modeFileList
	modeFilesWithout
	modeStatistics
)

// A choice is a setting whose default depends on where the output goes.
type choice uint8

const (
	auto choice = iota
	yes
	no
)

func (c choice) or(fallback bool) bool { return c == yes || c == auto && fallback }

// declareSwitch adds a flag without a value that calls set. Of several that share a setting, the last wins.
func declareSwitch(flags *pflag.FlagSet, name, short, usage string, set func()) {
	flags.BoolFuncP(name, short, usage, func(value string) error {
		on, err := strconv.ParseBool(value)
		if on {
			set()
		}
		return err
	})
}

func (o *options) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	o.declareSelection(flags)
	o.declareEntries(cmd)
	o.declareSymbols(flags)
	o.declareFiles(flags)
	o.declareOutput(flags)
	o.declareFields(flags)
	o.declareRipgrep(flags)
	o.servers.Declare(flags)

	terminal.Suggest(cmd, "color", "auto", "always", "never")
	terminal.Suggest(cmd, "encoding", "utf-8", "utf-16le", "utf-16be", "windows-1252", "gb18030", "shift_jis")
	for _, pair := range [][2]string{{"since", "type"}, {"until", "type-not"}} {
		terminal.Suggest(cmd, pair[0], "15m", "1h", "1d")
		terminal.Suggest(cmd, pair[1], new(filetype.Table).Names()...)
	}
}

func (o *options) declareSelection(f *pflag.FlagSet) {
	f.StringArrayVarP(&o.patterns, "regexp", "e", nil, "search for `PATTERN`; repeat it for alternatives")
	f.StringArrayVarP(&o.patternFiles, "file", "f", nil, "search for each line of `FILE`")
	f.BoolVarP(&o.fixed, "fixed-strings", "F", false, "take patterns as literal text")
	declareSwitch(f, "ignore-case", "i", "ignore case", func() { o.casing = caseIgnored })
	declareSwitch(f, "smart-case", "S", "ignore case unless a pattern has a capital letter", func() { o.casing = caseSmart })
	declareSwitch(f, "case-sensitive", "s", "mind case (the default)", func() { o.casing = caseSensitive })
	f.BoolVarP(&o.word, "word-regexp", "w", false, "match whole words only")
	f.BoolVarP(&o.line, "line-regexp", "x", false, "match whole lines only")
	f.BoolVarP(&o.invert, "invert-match", "v", false, "select the lines that do not match")
	f.StringVar(&o.since, "since", "", "select lines from `TIME` on: RFC 3339, '2026-03-01 14:05', a date, or an age such as 15m")
	f.StringVar(&o.until, "until", "", "select lines before `TIME`")
	f.StringVar(&o.timezone, "timezone", "", "the `ZONE` of logs that name none (default: the local one)")
	f.UintVarP(&o.maxCount, "max-count", "m", 0, "stop each file after `N` selected lines")
}

func (o *options) declareFiles(f *pflag.FlagSet) {
	f.StringArrayVarP(&o.globs, "glob", "g", nil, "search only files that match `GLOB`; with a leading !, leave them out")
	f.StringArrayVarP(&o.types, "type", "t", nil, "search only files of `TYPE`, such as go or log")
	f.StringArrayVarP(&o.typesNot, "type-not", "T", nil, "leave out files of `TYPE`")
	declareSwitch(f, "files", "", "list the files that would be searched; every argument is then a PATH", func() { o.mode = modeFileList })
	declareSwitch(f, "type-list", "", "list the file types", func() { o.mode = modeTypeList })
	f.BoolVar(&o.noIgnore, "no-ignore", false, "also search what .gitignore and .ignore hide; -u for short")
	f.BoolVar(&o.archives, "archives", false, "search inside the zip and tar files of a directory")
	f.BoolVarP(&o.followLinks, "follow", "L", false, "follow symbolic links")
	f.StringVarP(&o.encoding, "encoding", "E", "", "read text as `NAME` (default: guessed for each file)")
	f.BoolVar(&o.noIndex, "no-index", false, "scan everything, even where there is an index")
	f.StringVar(&o.stateDir, "state-dir", "", "look for indexes only below `DIR` (default: RR_STATE_DIR, else wherever they were built)")
}

func (o *options) declareOutput(f *pflag.FlagSet) {
	f.UintVarP(&o.after, "after-context", "A", 0, "show `N` lines after each match")
	f.UintVarP(&o.before, "before-context", "B", 0, "show `N` lines before each match")
	f.UintVarP(&o.around, "context", "C", 0, "show `N` lines before and after each match")
	declareSwitch(f, "count", "c", "count each file's selected lines", func() { o.mode = modeCount })
	declareSwitch(f, "count-matches", "", "count each file's matches", func() { o.mode = modeCountMatches })
	declareSwitch(f, "files-with-matches", "l", "list the files that have a selected line", func() { o.mode = modeFiles })
	f.BoolVarP(&o.quiet, "quiet", "q", false, "print nothing, and stop at the first selected line")
	declareSwitch(f, "summarize", "", "show levels, a histogram over time and message templates; PATTERN is optional",
		func() { o.mode = modeSummary })
	f.StringVar(&o.field, "field", "", "with --summarize, count the values of the JSON or key=value field `NAME`")
	declareSwitch(f, "contrast", "", "summarize, and name the field values that set the selected entries apart from the rest",
		func() { o.mode, o.contrast = modeSummary, true })
	f.UintVar(&o.maxPatterns, "max-patterns", 10, "with --summarize, list `N` frequent and N rare templates")

	declareSwitch(f, "line-number", "n", "show line numbers (the default on a terminal, and beside paths)", func() { o.numbers = yes })
	declareSwitch(f, "no-line-number", "N", "show no line numbers", func() { o.numbers = no })
	declareSwitch(f, "with-filename", "H", "show paths (the default for a directory or several files)", func() { o.paths = yes })
	declareSwitch(f, "no-filename", "I", "show no paths", func() { o.paths = no })
	declareSwitch(f, "heading", "", "show each path once, above its lines (the default on a terminal)", func() { o.heading = yes })
	declareSwitch(f, "no-heading", "", "show the path on each line", func() { o.heading = no })
	f.StringVar(&o.color, "color", "auto", "`WHEN` to use colour: auto, always or never")
	declareSwitch(f, "pretty", "p", "use colour, headings and line numbers even in a pipe",
		func() { o.color, o.heading, o.numbers = "always", yes, yes })
	f.BoolVarP(&o.onlyMatching, "only-matching", "o", false, "show only the matches, one to a line")
	f.UintVarP(&o.maxColumns, "max-columns", "M", 0, "show a line over `N` bytes as a window on its first match")
	f.BoolVar(&o.column, "column", false, "show the first match's column")
	f.BoolVarP(&o.offsets, "byte-offset", "b", false, "show each line's offset")
	f.BoolVar(&o.vimgrep, "vimgrep", false, "show path:line:column:text for each match")
	f.BoolVarP(&o.null, "null", "0", false, "end each path with a NUL byte")
	f.BoolVar(&o.json, "json", false, "print JSON lines, in ripgrep's format")
	f.BoolVar(&o.stats, "stats", false, "end with what was searched, scanned and skipped")
	f.BoolVar(&o.lineBuffered, "line-buffered", false, "write each line at once, even to a pipe")
	f.BoolVar(&o.silent, "no-messages", false, "say nothing of files that cannot be searched")
}

// settle applies the flags that stand for others, or whose absence means something.
func (o *options) settle(flags *pflag.FlagSet) {
	if !flags.Changed("before-context") {
		o.before = o.around
	}
	if !flags.Changed("after-context") {
		o.after = o.around
	}
	o.none = flags.Changed("max-count") && o.maxCount == 0
	o.maxCount, o.maxColumns = min(o.maxCount, noLimit), min(o.maxColumns, noLimit)
	if o.mode == modeCount && o.onlyMatching {
		o.mode = modeCountMatches
	}
	if o.mode == modeCountMatches && o.invert {
		o.mode = modeCount
	}
	o.settleFields(flags)
	o.settleRipgrep()
	if o.vimgrep {
		o.column, o.heading = true, no
	}
}

// check refuses the values and combinations that mean nothing.
func (o *options) check() error {
	const mostPatterns = 1000
	switch {
	case !slices.Contains([]string{"auto", "always", "never"}, o.color):
		return fmt.Errorf("--color cannot be %q; use auto, always or never", o.color)
	case max(o.before, o.after) > limits.ContextLines:
		return fmt.Errorf("%d lines of context exceed the limit of %d; ask for fewer", max(o.before, o.after), limits.ContextLines)
	case o.maxPatterns == 0 || o.maxPatterns > mostPatterns:
		return fmt.Errorf("--max-patterns cannot be %d; use 1 to %d", o.maxPatterns, mostPatterns)
	case o.field != "" && o.mode != modeSummary:
		return errors.New("--field counts values for a summary; add --summarize")
	case o.maxCount > 0 && o.mode == modeSummary:
		return errors.New("a summary covers every selected line; leave out --max-count, or narrow it with --since and --until")
	}
	return cmp.Or(o.checkSymbols(), o.checkFields())
}

func (o *options) completeArgument(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 && !o.patternsGiven() && !o.patternOptional() {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}
