package glob

import (
	"regexp"
	"slices"
	"strings"
)

// maxMixedBrackets is how many bracketed parts of one pattern are tried both ways, in every
// combination. With more, they are all classes or all literal.
const maxMixedBrackets = 4

var (
	escapeOrBrackets = regexp.MustCompile(`(?s)\\.|\[\[[^]/]*]]|\[[^]/]*]`)
	escapeBrackets   = strings.NewReplacer("[", `\[`, "]", `\]`)
	escaped          = regexp.MustCompile(`(?s)\\(.)`)
)

// appendBracketVariants adds the readings of pattern in which brackets stand for themselves, as
// they do in the names that web frameworks give to routes: [id], [[...slug]].
func appendBracketVariants(rules []rule, pattern string, fold bool) []rule {
	parts := slices.DeleteFunc(escapeOrBrackets.FindAllStringIndex(pattern, -1), func(at []int) bool { return pattern[at[0]] != '[' })
	mixed := len(parts) <= maxMixedBrackets
	variants := 1
	if mixed {
		variants = 1<<len(parts) - 1
	}
	for choice := 1; choice <= variants; choice++ { // bit i makes part i literal
		var variant strings.Builder
		end := 0
		for i, at := range parts {
			if !mixed || choice>>i&1 != 0 {
				variant.WriteString(pattern[end:at[0]] + escapeBrackets.Replace(pattern[at[0]:at[1]]))
				end = at[1]
			}
		}
		rules = append(rules, rule{excludeSlash(variant.String() + pattern[end:]), fold})
	}
	return rules
}

// SplitFixed cuts a slash-separated pattern after the directories that precede its first wildcard.
// dir is a plain path, which ends in a slash unless it is empty. Brackets count as part of a name.
func SplitFixed(pattern string) (dir, rest string) {
	fixed := pattern
	if wildcard := strings.IndexAny(pattern, "*?{"); wildcard >= 0 {
		fixed = pattern[:wildcard]
	}
	cut := strings.LastIndexByte(fixed, '/') + 1
	return escaped.ReplaceAllString(pattern[:cut], "$1"), pattern[cut:]
}

// StartsWith reports whether a pattern spells out dir, without wildcards, as its leading directories.
func (s *Set) StartsWith(dir string) bool {
	if s == nil || len(s.fixedDirs) == 0 {
		return false
	}
	dir += "/"
	return slices.ContainsFunc(s.fixedDirs, func(r rule) bool {
		return strings.HasPrefix(r.pattern, dir) || r.fold && strings.HasPrefix(r.pattern, strings.ToLower(dir))
	})
}

// HasFixedDirs reports whether StartsWith is true of any directory.
func (s *Set) HasFixedDirs() bool { return s != nil && len(s.fixedDirs) > 0 }
