// Package ignore applies ignore files: .rgignore, .ignore, and git's own.
//
// A rule means what it does to git, byte by byte. Files rank as in ripgrep: any .rgignore over any
// .ignore over any .gitignore, then info/exclude and git's global excludes; among those of one name,
// the nearest wins. Git's rules never hide a file that git tracks. Everything here is safe for
// concurrent use.
package ignore

import (
	"slices"
	"strings"
)

// Rules are the contents of one ignore file. A nil *Rules has none.
type Rules struct {
	source string
	rules  []rule
	// Most rules end in a fixed byte, so a name need be tried against only a few.
	byLastByte map[byte][]int
	openEnded  []int
}

type rule struct {
	dirs    []segment // what the path's directories must match, if anchored
	name    segment
	negated bool
	dirOnly bool
	// anchored is false for a rule without a slash, which matches a name at any depth.
	anchored bool
}

// Parse reads an ignore file's contents. It returns previous if that was made from the same
// bytes, so that comparing pointers tells whether a file has changed. As in git, a malformed rule
// matches nothing.
func Parse(data []byte, previous *Rules) *Rules {
	if len(data) == 0 {
		return nil
	}
	if previous != nil && previous.source == string(data) {
		return previous
	}
	r := &Rules{source: string(data), byLastByte: map[byte][]int{}}
	for line := range strings.SplitSeq(strings.TrimPrefix(r.source, "\uFEFF"), "\n") {
		parsed, ok := parseRule(strings.TrimSuffix(line, "\r"))
		if !ok {
			continue
		}
		if last := parsed.name[len(parsed.name)-1]; last.kind == literal {
			r.byLastByte[last.char] = append(r.byLastByte[last.char], len(r.rules))
		} else {
			r.openEnded = append(r.openEnded, len(r.rules))
		}
		r.rules = append(r.rules, parsed)
	}
	return r
}

func parseRule(line string) (r rule, ok bool) {
	if strings.HasPrefix(line, "#") {
		return r, false
	}
	line, r.negated = strings.CutPrefix(trimSpaces(line), "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	r.anchored = strings.Contains(line, "/")
	segments, ok := parseSegments(strings.TrimPrefix(line, "/"))
	if !ok {
		return r, false
	}
	r.dirs, r.name = segments[:len(segments)-1], segments[len(segments)-1]
	if r.name.anyDepth() { // a final ** is anything below, but not the directory itself
		r.dirs, r.name = segments, segment{{kind: star}}
	}
	return r, len(r.name) > 0
}

// trimSpaces drops trailing spaces, except one that a backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && len(trimmed) < len(line) {
		return line[:len(trimmed)+1]
	}
	return trimmed
}

// A Verdict is what rules say of one name.
type Verdict uint8

// The verdicts.
const (
	Unmatched Verdict = iota
	Ignored
	Reincluded // by a rule that starts with !
)

// Decide applies the last rule that matches name in dir, which is relative to the ignore file.
func (r *Rules) Decide(dir, name string, isDir bool) Verdict {
	if r == nil {
		return Unmatched
	}
	last := -1
	for _, candidates := range [...][]int{r.byLastByte[name[len(name)-1]], r.openEnded} {
		for _, i := range slices.Backward(candidates) {
			if i < last {
				break
			}
			if r.rules[i].matches(dir, name, isDir) {
				last = i
				break
			}
		}
	}
	switch {
	case last < 0:
		return Unmatched
	case r.rules[last].negated:
		return Reincluded
	}
	return Ignored
}

func (r *rule) matches(dir, name string, isDir bool) bool {
	if r.dirOnly && !isDir || r.anchored && len(r.dirs) == 0 && dir != "" {
		return false
	}
	return r.name.matches(name) && (!r.anchored || matchDirs(r.dirs, dir))
}
