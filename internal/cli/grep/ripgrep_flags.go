package grep

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rapidread/rapidread/internal/files/ignore"
)

// ripgrepOptions are the flags that rr-grep has for the sake of programs that were written for ripgrep.
type ripgrepOptions struct {
	// asRipgrep takes ripgrep's defaults in place of rr-grep's own.
	asRipgrep bool

	multiline, dotAll, pcre, asciiOnly bool

	iglobs, ignoreFiles []string
	typeChanges         []typeChange
	rules               ignore.Options
	hidden              choice
	unrestricted        int
	globsIgnoreCase     bool
	maxDepth            int
	maxFileBytes        int64
	binary, compressed  bool
	sort                string
	sortDescending      bool

	replacement                                      *string
	trim, preview, includeZero, noGroupSeparator     bool
	groupSeparator, matchSeparator, contextSeparator string
	pathSeparator                                    string
	threads                                          uint
}

// A typeChange is the value of --type-add, or of --type-clear. They apply in order.
type typeChange struct {
	value string
	clear bool
}

// tuningFlags change how ripgrep works or looks, and not what it finds. A trailing = marks one that takes a value.
var tuningFlags = []string{
	"mmap", "no-mmap", "block-buffered", "no-block-buffered", "debug", "trace", "dfa-size-limit=", "regex-size-limit=",
	"colors=", "hyperlink-format=", "hostname-bin=", "no-config", "crlf", "no-crlf", "ignore-messages", "no-ignore-messages",
	"auto-hybrid-regex", "no-auto-hybrid-regex", "pcre2-unicode", "no-pcre2-unicode", "no-pre", "no-one-file-system",
	"no-ignore-file-case-insensitive",
}

// refusedFlags would change the answer in a way that rr-grep cannot. Each has its remedy.
var refusedFlags = map[string]string{
	"null-data":                    "turn the NUL bytes into line breaks with tr, and pipe that in",
	"pre=":                         "pipe the command's output in",
	"pre-glob=":                    "pipe the command's output in",
	"passthru":                     "add the pattern ^ to select every line",
	"stop-on-nonmatch":             "limit the matches with --max-count",
	"one-file-system":              "leave the other file systems out with --glob",
	"ignore-file-case-insensitive": "spell the rules as the files are spelled, or use --iglob",
	"generate=":                    "use --completion",
	"pcre2-version":                "it has no PCRE",
}

func (o *options) declareRipgrep(f *pflag.FlagSet) {
	f.BoolVar(&o.asRipgrep, "rg", o.asRipgrep, "take ripgrep's defaults, as when started under the name rg")
	f.BoolVarP(&o.multiline, "multiline", "U", false, "let a match span lines")
	f.BoolVar(&o.dotAll, "multiline-dotall", false, "with --multiline, let . match a line break")
	f.StringArrayVar(&o.iglobs, "iglob", nil, "as --glob, with a `GLOB` that ignores case")
	f.Func("type-add", "add to a file type, as `NAME:GLOB`", func(v string) error {
		o.typeChanges = append(o.typeChanges, typeChange{value: v})
		return nil
	})
	f.IntVarP(&o.maxDepth, "max-depth", "d", -1, "descend at most `N` levels; 1 is a directory's own files")
	f.Lookup("max-depth").DefValue = "0" // so that the help names no default
	f.Func("max-filesize", "leave out files over `SIZE`, such as 500K or 2M", o.setMaxFileBytes)
	f.BoolVar(&o.rules.NoRequireGit, "no-require-git", false, "apply .gitignore outside a git repository too")
	f.BoolVarP(&o.binary, "text", "a", false, "search binary files too")
	f.Func("sort", "order files by `KEY`: path, modified or none", func(v string) error { return o.setSort(v, false) })
	f.Func("sortr", "order files by `KEY`, in reverse", func(v string) error { return o.setSort(v, true) })
	declareSwitch(f, "files-without-match", "", "list the files that have no selected line", func() { o.mode = modeFilesWithout })
	f.FuncP("replace", "r", "show `TEXT` in place of each match; $1 is its first group", func(v string) error {
		o.replacement = &v
		return nil
	})
	f.BoolVar(&o.trim, "trim", false, "show lines without their indentation")
	f.UintVarP(&o.threads, "threads", "j", 0, "use at most `N` cores")

	rare := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.declareRare(rare)
	o.declareNegations(rare)
	rare.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	f.AddFlagSet(rare)
}

// declareRare adds the flags of ripgrep that the help leaves out.
func (o *options) declareRare(f *pflag.FlagSet) {
	declareSwitch(f, "hidden", ".", "", func() { o.hidden = yes })
	declareSwitch(f, "sort-files", "", "", func() { o.sort, o.sortDescending = "path", false })
	f.CountVarP(&o.unrestricted, "unrestricted", "u", "")
	f.BoolVarP(&o.compressed, "search-zip", "z", false, "")
	f.BoolVarP(&o.pcre, "pcre2", "P", false, "")
	f.BoolP("recursive", "R", false, "") // grep's, and always so
	for name, setting := range map[string]*bool{
		"binary": &o.binary, "no-unicode": &o.asciiOnly, "glob-case-insensitive": &o.globsIgnoreCase, "include-zero": &o.includeZero,
		"max-columns-preview": &o.preview, "no-context-separator": &o.noGroupSeparator,
		"no-ignore-dot": &o.rules.NoDot, "no-ignore-vcs": &o.rules.NoGit, "no-ignore-exclude": &o.rules.NoExclude,
		"no-ignore-global": &o.rules.NoGlobal, "no-ignore-parent": &o.rules.NoParent,
	} {
		f.BoolVar(setting, name, false, "")
	}
	f.StringVar(&o.groupSeparator, "context-separator", "--", "")
	f.StringVar(&o.matchSeparator, "field-match-separator", ":", "")
	f.StringVar(&o.contextSeparator, "field-context-separator", "-", "")
	f.StringVar(&o.pathSeparator, "path-separator", "", "")
	f.StringArrayVar(&o.ignoreFiles, "ignore-file", nil, "")
	f.IntVar(&o.maxDepth, "maxdepth", -1, "")
	f.Func("type-clear", "", func(v string) error {
		o.typeChanges = append(o.typeChanges, typeChange{v, true})
		return nil
	})
	f.Func("engine", "", func(v string) error {
		o.pcre = v == "pcre2"
		return oneOf(v, "default", "auto", "pcre2")
	})
	for _, flag := range tuningFlags {
		declareByName(f, flag, func(string) error { return nil })
	}
	for flag, remedy := range refusedFlags {
		declareByName(f, flag, func(string) error { return fmt.Errorf("%s does not have this flag of ripgrep's; %s", name, remedy) })
	}
}

// declareNegations adds the flags with which ripgrep takes back an earlier one.
func (o *options) declareNegations(f *pflag.FlagSet) {
	for name, setting := range map[string]*bool{
		"no-multiline": &o.multiline, "no-multiline-dotall": &o.dotAll, "no-pcre2": &o.pcre, "unicode": &o.asciiOnly,
		"no-fixed-strings": &o.fixed, "no-invert-match": &o.invert, "no-follow": &o.followLinks, "no-text": &o.binary,
		"no-binary": &o.binary, "no-search-zip": &o.compressed, "no-glob-case-insensitive": &o.globsIgnoreCase,
		"ignore": &o.noIgnore, "ignore-dot": &o.rules.NoDot, "ignore-vcs": &o.rules.NoGit, "ignore-exclude": &o.rules.NoExclude,
		"ignore-global": &o.rules.NoGlobal, "ignore-parent": &o.rules.NoParent, "require-git": &o.rules.NoRequireGit,
		"no-column": &o.column, "no-byte-offset": &o.offsets, "no-json": &o.json, "no-stats": &o.stats, "no-trim": &o.trim,
		"no-line-buffered": &o.lineBuffered, "messages": &o.silent, "no-include-zero": &o.includeZero, "no-max-columns-preview": &o.preview,
	} {
		declareSwitch(f, name, "", "", func() { *setting = false })
	}
	declareSwitch(f, "no-hidden", "", "", func() { o.hidden = no })
	declareSwitch(f, "no-encoding", "", "", func() { o.encoding = "" })
	declareSwitch(f, "no-sort-files", "", "", func() { o.sort = "" })
	declareSwitch(f, "no-ignore-files", "", "", func() { o.ignoreFiles = nil })
	declareSwitch(f, "ignore-files", "", "", func() {})
}

func declareByName(f *pflag.FlagSet, flag string, set func(string) error) {
	if name, takesValue := strings.CutSuffix(flag, "="); takesValue {
		f.Func(name, "", set)
	} else {
		f.BoolFunc(name, "", set)
	}
}

func oneOf(value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("use one of %s", strings.Join(allowed, ", "))
}

func (o *options) setSort(key string, descending bool) error {
	o.sort, o.sortDescending = key, descending
	return oneOf(key, "path", "modified", "none")
}

func (o *options) setMaxFileBytes(value string) error {
	digits := strings.TrimRight(value, "KMG")
	size, err := strconv.ParseUint(digits, 10, 64)
	shift, known := map[string]int{"": 0, "K": 10, "M": 20, "G": 30}[value[len(digits):]]
	if err != nil || !known {
		return errors.New("write a whole number, perhaps with K, M or G after it")
	}
	o.maxFileBytes = max(int64(min(size, math.MaxInt64>>shift))<<shift, 1)
	return nil
}

// settleRipgrep applies the flags that stand for others.
func (o *options) settleRipgrep() {
	o.noIgnore = o.noIgnore || o.unrestricted >= 1
	o.binary = o.binary || o.unrestricted >= 3
	if o.unrestricted >= 2 {
		o.hidden = yes
	}
	if o.encoding == "auto" {
		o.encoding = ""
	}
	for _, separator := range []*string{&o.groupSeparator, &o.matchSeparator, &o.contextSeparator} {
		if unescaped, err := strconv.Unquote(`"` + *separator + `"`); err == nil {
			*separator = unescaped
		}
	}
}

// withRipgrepConfig puts the arguments in ripgrep's configuration file, one to a line, before args.
func withRipgrepConfig(args []string) ([]string, error) {
	path := os.Getenv("RIPGREP_CONFIG_PATH")
	if path == "" || hasFlag(args, "--no-config") {
		return args, nil
	}
	config, err := os.ReadFile(path)
	if err != nil {
		return args, fmt.Errorf("cannot read RIPGREP_CONFIG_PATH: %w; unset it, or add --no-config", err)
	}
	var all []string
	for line := range strings.Lines(string(config)) {
		if arg := strings.TrimSpace(line); arg != "" && arg[0] != '#' {
			all = append(all, arg)
		}
	}
	return append(all, args...), nil
}

func hasFlag(args []string, flag string) bool {
	at, end := slices.Index(args, flag), slices.Index(args, "--")
	return at >= 0 && (end < 0 || at < end)
}
