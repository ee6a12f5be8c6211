// Package glob selects files by the patterns that callers give as pattern and exclude.
//
// A pattern without a slash matches a file's base name at any depth; one with a slash matches its
// path below the searched directory. A pattern with no capital letter ignores case.
package glob

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

// A Set matches what any of its patterns does. It is safe for concurrent use.
type Set struct {
	suffixes []suffix
	names    []rule // for base names
	paths    []rule
	// These hold the rules' variants in which [id] is literal. Only a name with a [ can match one.
	bracketNames, bracketPaths []rule

	absolute  []rule   // for a path that starts with one of roots
	roots     []string // with forward slashes, each ending in one
	fixedDirs []rule   // what each of paths starts with, up to its first wildcard
}

// A suffix is a pattern such as *.go, in ASCII: nearly every one that callers write.
type suffix struct {
	text string
	fold bool
}

// A rule is a pattern without braces.
type rule struct {
	pattern string
	fold    bool
}

// Compile returns nil if there are no patterns. Empty ones count as absent. roots are the absolute
// spellings of the searched directory, against which an absolute pattern is matched.
func Compile(patterns []string, roots ...string) (*Set, error) {
	return compile(patterns, roots, true)
}

// CompileExact is Compile for patterns that always mind case.
func CompileExact(patterns []string) (*Set, error) { return compile(patterns, nil, false) }

func compile(patterns, roots []string, smartCase bool) (*Set, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	var set Set
	for _, root := range roots {
		set.roots = append(set.roots, norm.NFC.String(strings.TrimSuffix(filepath.ToSlash(root), "/"))+"/")
	}
	braces := expander{limit: limits.GlobExpansions}
	for _, pattern := range patterns {
		if pattern == "" {
			continue
		}
		if err := checkLength(pattern); err != nil {
			return nil, err
		}
		pattern = set.trimRoot(norm.NFC.String(filepath.ToSlash(pattern)))
		expansions, err := braces.expand(pattern)
		if err != nil {
			return nil, err
		}
		fold := smartCase && !strings.ContainsFunc(pattern, unicode.IsUpper)
		for _, expansion := range expansions {
			if !doublestar.ValidatePattern(expansion) {
				return nil, malformed(pattern)
			}
			set.add(collapseStars(expansion), fold)
		}
	}
	if braces.limit == limits.GlobExpansions {
		return nil, nil
	}
	return &set, nil
}

func malformed(pattern string) error {
	return fault.New(fault.Glob, `invalid glob %q; close each [ and {, and write \ before one that is meant literally`, pattern)
}

// trimRoot takes the root literally, so that its brackets and capitals have no effect on the pattern.
func (s *Set) trimRoot(pattern string) string {
	for _, root := range s.roots {
		if rest, ok := strings.CutPrefix(pattern, root); ok {
			return "./" + cmp.Or(rest, "**")
		}
	}
	return pattern
}

func (s *Set) add(pattern string, fold bool) {
	// A leading slash may also stand for the searched directory, as in .gitignore, so both are tried.
	if len(s.roots) > 0 && filepath.IsAbs(pattern) {
		s.absolute = append(s.absolute, rule{excludeSlash(pattern), fold})
	}
	path := strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
	for strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "/") {
		_, pattern, _ = strings.Cut(pattern, "/")
	}
	if dir, ok := strings.CutSuffix(pattern, "/"); ok { // a directory stands for the files below it
		pattern = dir + "/**"
		if !path {
			pattern, path = "**/"+pattern, true
		}
	}
	if strings.HasSuffix(pattern, "/**") { // doublestar would let a/** match a file named a
		pattern += "/*"
	}
	if name, ok := strings.CutPrefix(pattern, "**/"); ok && !strings.Contains(name, "/") {
		pattern, path = name, false
	}
	switch text, starred := strings.CutPrefix(pattern, "*"); {
	case path:
		s.paths = append(s.paths, rule{excludeSlash(pattern), fold})
		s.bracketPaths = appendBracketVariants(s.bracketPaths, pattern, fold)
		if dir, _ := SplitFixed(pattern); dir != "" {
			s.fixedDirs = append(s.fixedDirs, rule{dir, fold})
		}
	case starred && isASCII(text) && !strings.ContainsAny(text, `*?[\`):
		s.suffixes = append(s.suffixes, suffix{text, fold})
	default:
		s.names = append(s.names, rule{pattern, fold})
		s.bracketNames = appendBracketVariants(s.bracketNames, pattern, fold)
	}
}

// collapseStars shortens runs of stars, but for a ** between slashes, to the one star that they
// mean. doublestar does not let a long run match nothing at the end of a name.
func collapseStars(pattern string) string {
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		if part == "**" || !strings.Contains(part, "**") {
			continue
		}
		var kept []byte
		for at, afterStar := 0, false; at < len(part); at++ {
			if part[at] == '\\' && at+1 < len(part) {
				kept, afterStar = append(kept, part[at:at+2]...), false
				at++
			} else if part[at] != '*' || !afterStar {
				kept, afterStar = append(kept, part[at]), part[at] == '*'
			}
		}
		parts[i] = string(kept)
	}
	return strings.Join(parts, "/")
}

// excludeSlash keeps [!a] within one name, which doublestar does not. The slash goes in as a range,
// so that a dash after it stays literal.
func excludeSlash(pattern string) string {
	return escapeOrClass.ReplaceAllStringFunc(pattern, func(found string) string {
		if strings.HasPrefix(found, "[!") || strings.HasPrefix(found, "[^") {
			return "[!/-/" + found[len("[!"):]
		}
		return found
	})
}

var escapeOrClass = regexp.MustCompile(`(?s)\\.|\[(\\.|[^]])*]`)

// Match reports whether the file name in dir is selected. dir is slash-separated below the searched
// directory, and "" for that directory itself. A nil Set matches nothing.
func (s *Set) Match(dir, name string) bool {
	if s == nil {
		return false
	}
	for _, suffix := range s.suffixes {
		if suffix.ends(name) {
			return true
		}
	}
	if anyMatches(s.names, name) || len(s.bracketNames) > 0 && strings.Contains(name, "[") && anyMatches(s.bracketNames, name) {
		return true
	}
	if !s.DependsOnPath() {
		return false
	}
	path := name
	if dir != "" {
		path = dir + "/" + name
	}
	if anyMatches(s.paths, path) || strings.Contains(path, "[") && anyMatches(s.bracketPaths, path) {
		return true
	}
	return len(s.absolute) > 0 && slices.ContainsFunc(s.roots, func(root string) bool { return anyMatches(s.absolute, root+path) })
}

// DependsOnPath reports whether a file's directory, and not just its name, can decide a match.
func (s *Set) DependsOnPath() bool { return s != nil && len(s.paths)+len(s.absolute) > 0 }

func (s suffix) ends(name string) bool {
	if len(name) < len(s.text) {
		return false
	}
	name = name[len(name)-len(s.text):]
	for i := len(name) - 1; i >= 0; i-- {
		c := name[i]
		if s.fold && 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != s.text[i] {
			return false
		}
	}
	return true
}

func anyMatches(rules []rule, name string) bool {
	if len(rules) == 0 {
		return false
	}
	if !isASCII(name) {
		name = norm.NFC.String(name) // macOS has long stored names decomposed
	}
	lower := strings.ToLower(name)
	for _, r := range rules {
		if r.fold && doublestar.MatchUnvalidated(r.pattern, lower) || !r.fold && doublestar.MatchUnvalidated(r.pattern, name) {
			return true
		}
	}
	return false
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
