package grep

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/cli/terminal"
	"github.com/rapidread/rapidread/internal/content/archive"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/remote"
)

func (o *options) patternsGiven() bool { return len(o.patterns)+len(o.patternFiles) > 0 }

func (o *options) patternOptional() bool {
	return o.mode == modeSummary || o.mode == modeStatistics || len(o.where) > 0 ||
		o.level != "" || o.byTime || o.since != "" || o.until != ""
}

// split divides the arguments into patterns and paths.
func (o *options) split(args []string, stdin io.Reader) (patterns, paths []string, err error) {
	switch {
	case o.mode == modeFileList || o.findsSymbols:
		return []string{""}, args, nil
	case o.patternsGiven():
		patterns = o.patterns
		for _, path := range o.patternFiles {
			more, err := readPatterns(path, stdin)
			if err != nil {
				return nil, nil, fault.FromOS(path, err)
			}
			patterns = append(patterns, more...)
		}
		return patterns, args, nil
	case o.patternOptional() && (len(args) == 0 || startsWithPath(args)):
		return []string{""}, args, nil
	case len(args) == 0:
		return nil, nil, fmt.Errorf("no pattern was given; run %s PATTERN [PATH...], or see %[1]s --help", name)
	}
	return args[:1], args[1:], nil
}

// startsWithPath decides whether an optional pattern was left out. A bare word before a path is
// a pattern even if a file has that name: "error logs/".
func startsWithPath(args []string) bool {
	_, err := os.Lstat(terminal.ExpandWildcards(args[:1])[0])
	if err != nil && archive.MayBeInside(args[0]) {
		_, err = archive.Resolve(nil, args[0])
	}
	return args[0] == stdinArgument || remote.Serves(args[0], "") || err == nil && (len(args) == 1 || looksLikePath(args[0]))
}

func looksLikePath(arg string) bool { return strings.ContainsAny(arg, "./"+string(os.PathSeparator)) }

func readPatterns(path string, r io.Reader) ([]string, error) {
	if path != stdinArgument {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		r = file
	}
	r, err := text.NewReader(r, "the file of patterns", "")
	if err != nil {
		return nil, err
	}
	var patterns []string
	lines := bufio.NewScanner(r)
	for len(patterns) <= limits.Terms && lines.Scan() {
		patterns = append(patterns, lines.Text())
	}
	if len(patterns) > limits.Terms || errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fault.New(fault.TooLarge, "%s is over the limit of %d patterns of %d bytes each; split the search",
			path, limits.Terms, limits.QueryBytes)
	}
	return patterns, lines.Err()
}

// spec says which lines the patterns and flags select.
func (o *options) spec(patterns []string) (match.Spec, error) {
	const nothing = `[^\s\S]`
	spec := match.Spec{Terms: patterns, Regex: !o.fixed, WholeWord: o.word && !o.line}
	spec.CaseSensitive = o.casing == caseSensitive || o.casing == caseSmart && slices.ContainsFunc(patterns, o.hasCapital)
	if o.asRipgrep && !o.fixed {
		patterns = mapEach(patterns, func(p string) string { return fromRipgrepSyntax(p, o.asciiOnly) })
		spec.Terms = patterns
	}
	if o.multiline && o.dotAll && !o.fixed {
		spec.Terms = mapEach(patterns, func(p string) string { return "(?s)" + p })
	}
	switch {
	case len(patterns) == 0: // -f with an empty file
		spec.Terms, spec.Regex = []string{nothing}, true
	case len(patterns) == 1 && patterns[0] == "" && !o.line && !o.word && !o.invert:
		return match.Spec{}, nil
	case o.fixed && (o.line || slices.Contains(patterns, "")):
		spec.Terms, spec.Regex = mapEach(patterns, quoteSpellings), true
	case o.line && !o.multiline:
		// The parentheses added below would balance a pattern such as "a)(b".
		if _, err := match.Compile(spec); err != nil {
			return spec, err
		}
	}
	if o.line {
		spec.Terms = mapEach(spec.Terms, func(term string) string { return "^(?:" + term + ")$" })
	}
	if o.invert {
		spec.Terms, spec.Without = nil, spec.Terms
	}
	return spec, nil
}

// quoteSpellings returns a regexp for all that a literal query finds.
func quoteSpellings(literal string) string {
	spellings := slices.Compact([]string{norm.NFC.String(literal), literal, norm.NFD.String(literal)})
	return strings.Join(mapEach(spellings, regexp.QuoteMeta), "|")
}

// hasCapital overlooks the capitals that are a regexp's syntax, as in \S, \p{Greek} and (?P<Name>.
func (o *options) hasCapital(pattern string) bool {
	if !o.fixed {
		pattern = regexp.MustCompile(`\\[pPx]\{.*?\}|\\[pP].|\\x..|\\.|\(\?P?<\w*>|\(\?[\w-]*`).ReplaceAllString(pattern, "")
	}
	return strings.ContainsFunc(pattern, unicode.IsUpper)
}

func mapEach(items []string, change func(string) string) []string {
	changed := make([]string, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
