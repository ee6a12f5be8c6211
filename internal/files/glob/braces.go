package glob

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
)

// maxExpandedBytes bounds the text built on the way to a set's patterns. A long glob with many
// groups could otherwise take gigabytes of copying to reach few expansions.
const maxExpandedBytes = 4 << 20

// An expander spells out a pattern's {a,b} alternatives. Doing so once, up front, bounds the work:
// left in, they would be tried anew, exponentially, for each file.
type expander struct {
	pattern string
	at      int
	limit   int // the expansions still allowed
	built   int // bytes, over all patterns
}

// Expand returns the patterns without braces that pattern stands for.
func Expand(pattern string) ([]string, error) {
	if err := checkLength(pattern); err != nil {
		return nil, err
	}
	expansions, err := (&expander{limit: limits.GlobExpansions}).expand(pattern)
	if slices.ContainsFunc(expansions, func(p string) bool { return !doublestar.ValidatePattern(p) }) {
		return nil, malformed(pattern)
	}
	return expansions, err
}

func checkLength(pattern string) error {
	if len(pattern) > limits.QueryBytes {
		return fault.New(fault.TooLarge, "a glob of %d bytes is over the limit of %d; shorten it", len(pattern), limits.QueryBytes)
	}
	return nil
}

func (e *expander) expand(pattern string) ([]string, error) {
	e.pattern, e.at = pattern, 0
	expansions, err := e.sequence(false)
	e.limit -= len(expansions)
	return expansions, err
}

// sequence expands up to the end of the pattern or, within braces, of one alternative.
func (e *expander) sequence(nested bool) ([]string, error) {
	heads := []string{""}
	for {
		literal := e.literal(nested)
		tails := []string{""}
		more := e.at < len(e.pattern) && e.pattern[e.at] == '{'
		if more {
			var err error
			tails, err = e.alternatives()
			if err != nil {
				return nil, err
			}
		}
		if len(heads)*len(tails) > e.limit {
			return nil, tooMany()
		}
		joined := make([]string, 0, len(heads)*len(tails))
		for _, head := range heads {
			for _, tail := range tails {
				e.built += len(head) + len(literal) + len(tail) + 1
				if e.built > maxExpandedBytes {
					return nil, fault.New(fault.TooLarge, "the globs expand to more than %d MiB; shorten them, or use fewer {a,b} alternatives", maxExpandedBytes>>20)
				}
				joined = append(joined, head+literal+tail)
			}
		}
		heads = joined
		if !more {
			return heads, nil
		}
	}
}

func (e *expander) alternatives() ([]string, error) {
	var all []string
	for e.at < len(e.pattern) && e.pattern[e.at] != '}' {
		e.at++ // the brace or a comma
		some, err := e.sequence(true)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
		if len(all) > e.limit {
			return nil, tooMany()
		}
	}
	if e.at == len(e.pattern) {
		return nil, malformed(e.pattern)
	}
	e.at++
	return all, nil
}

// literal consumes text in which braces and commas mean nothing.
func (e *expander) literal(nested bool) string {
	start, inClass := e.at, false
	for ; e.at < len(e.pattern); e.at++ {
		switch c := e.pattern[e.at]; {
		case c == '\\' && e.at+1 < len(e.pattern):
			e.at++
		case c == '[' || c == ']':
			inClass = c == '['
		case !inClass && (c == '{' || nested && (c == ',' || c == '}')):
			return e.pattern[start:e.at]
		}
	}
	return e.pattern[start:]
}

func tooMany() error {
	return fault.New(fault.TooLarge, "the globs expand to more than %d patterns; use fewer {a,b} alternatives, or * in their place", limits.GlobExpansions)
}
