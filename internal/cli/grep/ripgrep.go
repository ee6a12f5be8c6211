package grep

// With --rg, or under the name rg, the command stands in for ripgrep in editors and agents. This
// file turns the flags that they send, and ripgrep's defaults, into a request and a layout.

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/cli/grep/output"
	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/code/filetype"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/engine/pipeline"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/files/ignore"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// ripgrepVersion is the release whose behaviour is followed. Clients look for it at the start of --version.
const ripgrepVersion = "ripgrep 15.2.0"

func startedAsRipgrep(program string) bool {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe") == "rg"
}

func (o *options) typeTable() (*filetype.Table, error) {
	table := &filetype.Table{Strict: o.asRipgrep}
	for _, change := range o.typeChanges {
		if change.clear {
			table.Clear(change.value)
		} else if err := table.Add(change.value); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// usesRipgrepGlobs reports whether globs are read as ripgrep reads them, where the last that matches wins.
func (o *options) usesRipgrepGlobs() bool {
	return o.asRipgrep || len(o.iglobs) > 0 || o.globsIgnoreCase
}

// fileRules returns the ways of choosing files that only ripgrep's flags ask for.
func (o *options) fileRules() (*fileset.Ripgrep, error) {
	rules := &fileset.Ripgrep{
		SkipHidden: !o.hidden.or(!o.asRipgrep), MaxDepth: max(o.maxDepth, 0), MaxFileBytes: o.maxFileBytes,
		Rules: o.rules, EveryLink: o.followLinks, Strict: o.asRipgrep,
	}
	var extra []byte
	for _, path := range o.ignoreFiles {
		more, err := os.ReadFile(path)
		if err != nil {
			return nil, fault.FromOS(path, err)
		}
		extra = append(append(extra, more...), '\n')
	}
	if extra != nil {
		rules.Rules.Extra = ignore.Parse(extra, nil)
	}
	if o.usesRipgrepGlobs() {
		for _, pattern := range o.globs {
			rules.Globs = append(rules.Globs, fileset.Glob{Pattern: pattern, IgnoreCase: o.globsIgnoreCase})
		}
		for _, pattern := range o.iglobs {
			rules.Globs = append(rules.Globs, fileset.Glob{Pattern: pattern, IgnoreCase: true})
		}
	}
	return rules, nil
}

// rulesFor returns the rules for one directory. ripgrep matches a glob against a path as it was
// given, less the current directory.
func rulesFor(rules fileset.Ripgrep, t target) *fileset.Ripgrep {
	prefix := filepath.Clean(t.name())
	if cwd, err := os.Getwd(); err == nil && filepath.IsAbs(prefix) {
		if below, err := filepath.Rel(cwd, prefix); err == nil && filepath.IsLocal(below) {
			prefix = below
		}
	}
	if prefix != "." {
		rules.GlobPrefix = strings.TrimPrefix(filepath.ToSlash(prefix), "/")
	}
	return &rules
}

func (o *options) binaryRule() api.BinaryRule {
	switch {
	case o.binary:
		return api.SearchBinary
	case o.asRipgrep && o.compressed:
		return api.SkipWithNUL
	case o.asRipgrep:
		return api.SkipWithNULOrCompressed
	}
	return api.SkipBinaryFiles
}

// withText gives use the text of a file, unless it cannot be opened, which the search reports.
func withText(path string, use func(*source.Text)) {
	stored, err := osfile.Open(path)
	if err != nil {
		return
	}
	if text, err := source.New(stored, source.Options{}); err == nil {
		defer text.Close()
		use(text)
	}
}

func skippedAsBinary(path string, rule api.BinaryRule) (skipped bool) {
	withText(path, func(text *source.Text) { skipped = pipeline.IsBinary(text, rule) })
	return skipped
}

// hidesLines reports whether a named file is binary, of which ripgrep says only that it matches.
func (r *runner) hidesLines(t target) (note string, hidden bool) {
	if r.asRipgrep && !r.binary && !r.json && r.mode == modeLines && !t.isDir() && !t.isStream() {
		withText(t.path, func(text *source.Text) {
			at := pipeline.FirstNUL(text)
			note, hidden = fmt.Sprintf(`binary file matches (found "\0" byte around offset %d)`, at), at >= 0
		})
	}
	return note, hidden
}

func (r *runner) showBinaryMatch(t target, note string) (more bool) {
	r.totals.MatchedLines++
	if r.showsPaths {
		note = t.name() + ": " + note
	}
	if !r.quiet {
		r.out.Flush()
		_, _ = fmt.Fprintln(r.std.out, terminal.Escape(note)) // the next flush meets any failure again
	}
	return false
}

func (o *options) withPathSeparator(spell speller) speller {
	if o.pathSeparator == "" {
		return spell
	}
	return func(found string) string {
		return strings.ReplaceAll(spell(found), string(filepath.Separator), o.pathSeparator)
	}
}

// replacer returns nil unless --replace was given.
func (r *runner) replacer() output.Replacer {
	if r.replacement == nil {
		return nil
	}
	terms, flags := r.request.Terms, "(?m)"
	if !r.request.Regex {
		terms = mapEach(terms, regexp.QuoteMeta)
	}
	if !r.request.CaseSensitive {
		flags = "(?mi)"
	}
	// The matcher finds no groups, so they are found again within each match.
	groups, err := regexp.Compile(flags + `\A(?:(?:` + strings.Join(terms, ")|(?:") + `))\n?\z`)
	template := []byte(*r.replacement)
	return func(dst, match []byte) []byte {
		if err == nil {
			if found := groups.FindSubmatchIndex(match); found != nil {
				return groups.Expand(dst, template, match, found)
			}
		}
		return noGroups.Expand(dst, template, match, []int{0, len(match)})
	}
}

var noGroups = regexp.MustCompile("")

func (o *options) marks() *output.Marks {
	marks := &output.Marks{Match: o.matchSeparator, Context: o.contextSeparator, Group: o.groupSeparator + "\n"}
	if o.noGroupSeparator {
		marks.Group = ""
	}
	return marks
}
