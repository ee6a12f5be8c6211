package match

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/base/scan"
)

const (
	// strayWindow is scanned for the factor and then, still in the nearest cache, for strays.
	strayWindow = 16 << 10
	// restBytes go to the DFA whenever the filter is of no use, before it is tried again.
	restBytes = 2 << 10
)

// A filter skips text in which an expression cannot match. Each goroutine works on its own copy.
type filter struct {
	factor
	finder      finder
	strayFinder finder // in use if factor.strays
	strayLeads  []byte // the bytes that strays begin with
}

// A candidate is a place that the DFA must look at: text[start:end], and the lead before it.
type candidate struct {
	start, end int
	certain    bool // it is a match, so the DFA need not
}

func newFilter(tree *syntax.Regexp, wholeWord bool) *filter {
	best, strays := factorOf(tree)
	if best.sequences == nil {
		return nil
	}
	f := &filter{factor: best, finder: newFinder(best.sequences)}
	f.exact = f.exact && !wholeWord
	if f.strays {
		spelled := make([]sequence, len(strays))
		for i := range strays {
			spelled[i] = new(factor).appendRunes(nil, strays[i:i+1])
			if lead := string(strays[i])[0]; !slices.Contains(f.strayLeads, lead) {
				f.strayLeads = append(f.strayLeads, lead)
			}
		}
		f.strayFinder = newFinder(spelled)
	}
	return f
}

// next returns the first candidate in text[from:].
func (f *filter) next(text []byte, from int) (candidate, bool) {
	for from < len(text) {
		to := len(text)
		if f.strays {
			to = min(to, from+strayWindow)
		}
		start, end := f.finder.index(text, from, to)
		if start >= 0 {
			to = start
		}
		if f.strays {
			if at := f.firstStray(text, from, to); at >= 0 {
				start, end = at, at
			}
		}
		switch {
		case start < 0:
			from = to
		case start == end:
			return candidate{start: start, end: start + restBytes}, true
		default:
			return candidate{start, end, f.exact}, true
		}
	}
	return candidate{}, false
}

// firstStray returns a position at or before the first stray in text[from:to], or -1.
func (f *filter) firstStray(text []byte, from, to int) int {
	// Skipping to a lead byte is far cheaper than the finder, unless there is little to skip.
	const shortStretch = 64
	for stretch := shortStretch; from < to; from += stretch {
		skipped := 0
		if len(f.strayLeads) <= 2 {
			skipped = scan.IndexEither(text[from:to], f.strayLeads[0], f.strayLeads[len(f.strayLeads)-1])
		}
		if skipped < 0 {
			break
		}
		from += skipped
		if stretch *= 2; skipped > 4*shortStretch {
			stretch = shortStretch
		}
		if at, _ := f.strayFinder.index(text, from, min(to, from+stretch)); at >= 0 {
			return at
		}
	}
	return -1
}

// reach returns how far before a candidate a match may start. A sequence can be cut short
// by a stray or by the end of a piece, and its candidate then comes that much later.
func (f *filter) reach(inPiece bool) int {
	if f.strays || inPiece {
		return f.lead + f.finder.longest + utf8.UTFMax
	}
	return f.lead
}

// String describes the plan.
func (f *filter) String() string {
	if f == nil {
		return "DFA only"
	}
	plan := "probes " + joinSequences(f.sequences)
	if f.finder.bucketed {
		plan = "buckets " + joinSequences(f.sequences)
	}
	if f.strays {
		plan += ", strays " + joinSequences(f.strayFinder.sequences)
	}
	switch {
	case f.exact:
		return plan
	case f.lead == unbounded:
		return plan + ", DFA from the line's start"
	default:
		return fmt.Sprintf("%s, DFA from %d before", plan, f.lead)
	}
}

func joinSequences(sequences []sequence) string {
	texts := make([]string, len(sequences))
	for i, q := range sequences {
		texts[i] = q.String()
	}
	return strings.Join(texts, "|")
}
