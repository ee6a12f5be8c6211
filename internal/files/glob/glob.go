// Package glob selects files by the patterns that callers give as pattern and exclude.
//
// A pattern without a slash matches a file's base name at any depth; one with a slash matches its
// path below the searched directory. A pattern with no capital letter ignores case.
package glob

import (
	"path/filepath"
	"regexp"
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

// Compile returns nil if there are no patterns. Empty ones count as absent.
func Compile(patterns []string) (*Set, error) {
	var set Set
	braces := expander{limit: limits.GlobExpansions}
	for _, pattern := range patterns {
		if pattern == "" {
			continue
		}
		if len(pattern) > limits.QueryBytes {
			return nil, fault.New(fault.TooLarge, "a glob of %d bytes is over the limit of %d; shorten it", len(pattern), limits.QueryBytes)
		}
		pattern = norm.NFC.String(filepath.ToSlash(pattern))
		expansions, err := braces.expand(pattern)
		if err != nil {
			return nil, err
		}
		fold := !strings.ContainsFunc(pattern, unicode.IsUpper)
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

func (s *Set) add(pattern string, fold bool) {
	path := strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
	for strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "/") {
		_, pattern, _ = strings.Cut(pattern, "/")
	}
	if dir, ok := strings.CutSuffix(pattern, "/"); ok { // a directory stands for the files below it
		if pattern = dir + "/**"; !path {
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
	case starred && isASCII(text) && !strings.ContainsAny(text, `*?[\`):
		s.suffixes = append(s.suffixes, suffix{text, fold})
	default:
		s.names = append(s.names, rule{pattern, fold})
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
	if anyMatches(s.names, name) {
		return true
	}
	if len(s.paths) > 0 && dir != "" {
		name = dir + "/" + name
	}
	return anyMatches(s.paths, name)
}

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
