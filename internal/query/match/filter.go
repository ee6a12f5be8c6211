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
	// A long case is a letter's other case that takes more bytes, such as U+017F for s. The factor
	// leaves those out. So many bytes are scanned for the factor and then, while they are still in
	// the processor's cache, for long cases.
	longCaseWindow = 16 << 10
	// restBytes go to the DFA whenever the filter is of no use, before it is tried again.
	restBytes = 2 << 10
)

// A filter skips text in which an expression cannot match. Each goroutine works on its own copy.
type filter struct {
	factor
	finder         finder
	longCaseFinder finder // in use if factor.longCases
	longCaseLeads  []byte // the bytes that long cases begin with
}

// A candidate is a place that the DFA must look at: text[start:end], and the lead before it.
type candidate struct {
	start, end int
	certain    bool // it is a match, so the DFA need not
}

func newFilter(tree *syntax.Regexp, wholeWord bool) *filter {
	best, longCases := factorOf(tree)
	if best.sequences == nil {
		return nil
	}
	f := &filter{factor: best, finder: newFinder(best.sequences)}
	f.exact = f.exact && !wholeWord
	if f.longCases {
		spelled := make([]sequence, len(longCases))
		for i := range longCases {
			spelled[i] = new(factor).appendRunes(nil, longCases[i:i+1])
			if lead := string(longCases[i])[0]; !slices.Contains(f.longCaseLeads, lead) {
				f.longCaseLeads = append(f.longCaseLeads, lead)
			}
		}
		f.longCaseFinder = newFinder(spelled)
	}
	return f
}

// next returns the first candidate in text[from:].
func (f *filter) next(text []byte, from int) (candidate, bool) {
	for from < len(text) {
		to := len(text)
		if f.longCases {
			to = min(to, from+longCaseWindow)
		}
		start, end := f.finder.index(text, from, to)
		if start >= 0 {
			to = start
		}
		if f.longCases {
			if at := f.firstLongCase(text, from, to); at >= 0 {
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

// firstLongCase returns a position at or before the first long case in text[from:to], or -1.
func (f *filter) firstLongCase(text []byte, from, to int) int {
	// Skipping to a lead byte is far cheaper than the finder, unless there is little to skip.
	const shortStretch = 64
	for stretch := shortStretch; from < to; from += stretch {
		skipped := 0
		if len(f.longCaseLeads) <= 2 {
			skipped = scan.IndexEither(text[from:to], f.longCaseLeads[0], f.longCaseLeads[len(f.longCaseLeads)-1])
		}
		if skipped < 0 {
			break
		}
		from += skipped
		stretch *= 2
		if skipped > 4*shortStretch {
			stretch = shortStretch
		}
		if at, _ := f.longCaseFinder.index(text, from, min(to, from+stretch)); at >= 0 {
			return at
		}
	}
	return -1
}

// reach returns how far before a candidate a match may start. A sequence can be cut short
// by a long case or by the end of a fragment, and its candidate then comes that much later.
func (f *filter) reach(inFragment bool) int {
	if f.longCases || inFragment {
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
	if f.longCases {
		plan += ", strays " + joinSequences(f.longCaseFinder.sequences)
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
