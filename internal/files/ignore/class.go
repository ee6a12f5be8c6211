package ignore

import "strings"

type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c/64]>>(c%64)&1 != 0 }

func (s *byteSet) add(low, high byte) {
	for c := int(low); c <= int(high); c++ {
		s[c/64] |= 1 << (c % 64)
	}
}

// namedClasses holds each [:name:] as pairs of first and last bytes.
var namedClasses = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
	"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
	"space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
}

// parseClass reads what follows a [, through the closing ].
func parseClass(pattern string) (set *byteSet, rest string, ok bool) {
	set = new(byteSet)
	negated := strings.HasPrefix(pattern, "!") || strings.HasPrefix(pattern, "^")
	if negated {
		pattern = pattern[1:]
	}
	for first := true; first || !strings.HasPrefix(pattern, "]"); first = false {
		pattern, ok = set.parseMember(pattern)
		if !ok {
			return nil, "", false
		}
	}
	if negated {
		for i := range set {
			set[i] = ^set[i]
		}
	}
	return set, pattern[1:], true
}

// parseMember adds one byte, range or named class.
func (s *byteSet) parseMember(pattern string) (rest string, ok bool) {
	if inner, found := strings.CutPrefix(pattern, "[:"); found {
		inner, rest, closed := strings.Cut(inner, "]")
		if !closed {
			return "", false
		}
		if name, named := strings.CutSuffix(inner, ":"); named {
			ranges, known := namedClasses[name]
			for i := 0; i < len(ranges); i += 2 {
				s.add(ranges[i], ranges[i+1])
			}
			return rest, known
		}
	}
	low, rest, ok := parseChar(pattern)
	high := low
	if len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
		high, rest, ok = parseChar(rest[1:])
	}
	s.add(low, max(low, high))
	return rest, ok
}
