package ignore

import "strings"

// Both matchers here remember only the latest wildcard, and on a mismatch give it one more byte or
// directory. An earlier wildcard never needs revisiting, as the later one can absorb whatever it
// might have. So time is at most pattern length times path length, where recursion is exponential.

type tokenKind uint8

const (
	literal tokenKind = iota
	anyByte
	class
	star
	stars // two or more in a row
)

type token struct {
	set  *byteSet // for a class
	kind tokenKind
	char byte // for a literal
}

// A segment is the part of a pattern between two slashes.
type segment []token

func (s segment) anyDepth() bool { return len(s) == 1 && s[0].kind == stars }

func parseSegments(pattern string) ([]segment, bool) {
	segments := []segment{nil}
	for pattern != "" {
		next, rest, ok := parseToken(pattern)
		if !ok {
			return nil, false
		}
		pattern = rest
		if next.kind == literal && next.char == '/' {
			segments = append(segments, nil)
		} else {
			segments[len(segments)-1] = append(segments[len(segments)-1], next)
		}
	}
	return segments, true
}

func parseToken(pattern string) (t token, rest string, ok bool) {
	switch {
	case strings.HasPrefix(pattern, "**"):
		return token{kind: stars}, strings.TrimLeft(pattern, "*"), true
	case pattern[0] == '*':
		return token{kind: star}, pattern[1:], true
	case pattern[0] == '?':
		return token{kind: anyByte}, pattern[1:], true
	case pattern[0] == '[':
		set, rest, ok := parseClass(pattern[1:])
		return token{kind: class, set: set}, rest, ok
	}
	char, rest, ok := parseChar(pattern)
	return token{kind: literal, char: char}, rest, ok
}

// parseChar takes one byte, which a backslash may precede.
func parseChar(pattern string) (char byte, rest string, ok bool) {
	pattern = strings.TrimPrefix(pattern, `\`)
	if pattern == "" {
		return 0, "", false
	}
	return pattern[0], pattern[1:], true
}

func (t token) accepts(c byte) bool {
	return t.kind == literal && t.char == c || t.kind == anyByte || t.kind == class && t.set.has(c)
}

func (s segment) matches(name string) bool {
	// What follows the last star has a fixed place, and is where most names fail.
	for len(s) > 0 && s[len(s)-1].kind < star {
		if name == "" || !s[len(s)-1].accepts(name[len(name)-1]) {
			return false
		}
		s, name = s[:len(s)-1], name[:len(name)-1]
	}
	retryAt, retryFrom := -1, 0
	for at, from := 0, 0; at < len(s); {
		switch {
		case s[at].kind >= star:
			at++
			retryAt, retryFrom = at, from
		case from < len(name) && s[at].accepts(name[from]):
			at, from = at+1, from+1
		case retryAt < 0 || from == len(name):
			return false
		default:
			retryFrom++
			at, from = retryAt, retryFrom
		}
	}
	return len(s) > 0 || name == ""
}

// matchDirs matches a slash-separated path, in which "" has no directories.
func matchDirs(segments []segment, path string) bool {
	retryAt, retryPath := -1, ""
	for at := 0; at < len(segments) || path != ""; {
		name, rest, _ := strings.Cut(path, "/")
		switch {
		case at < len(segments) && segments[at].anyDepth():
			at++
			retryAt, retryPath = at, path
		case at < len(segments) && path != "" && segments[at].matches(name):
			at, path = at+1, rest
		case retryAt < 0 || path == "":
			return false
		default:
			_, retryPath, _ = strings.Cut(retryPath, "/")
			at, path = retryAt, retryPath
		}
	}
	return true
}
