package engine

import (
	"cmp"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/glob"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/query/plan"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	defaultMatches   = 30
	defaultLineBytes = 2000
)

// A query is a Request that has been checked and compiled.
type query struct {
	Request
	now time.Time // what an age counts back from

	pattern            *match.Pattern
	filter             *segment.Filter
	period             logs.Range
	patterns, excludes *glob.Set
}

func (q *query) compile() (err error) {
	q.Path, q.Mode, q.Order = cmp.Or(q.Path, "."), cmp.Or(q.Mode, ModeLines), cmp.Or(q.Order, OrderPath)
	q.MaxMatches = cmp.Or(q.MaxMatches, defaultMatches)
	if err := q.check(); err != nil {
		return err
	}
	q.pattern, err = match.Compile(match.Spec{
		Terms: q.Terms, Also: q.Also, Without: q.Without,
		Regex: q.Regex, CaseSensitive: q.CaseSensitive, WholeWord: q.WholeWord,
	})
	if err != nil {
		return err
	}
	q.filter = segment.NewFilter(func() *plan.Node { return plan.New(q.pattern.Required()) })
	if q.period, err = logs.ParseRange(q.Since, q.Until, q.Timezone, q.now); err != nil {
		return err
	}
	if q.Encoding, err = text.CheckEncoding(q.Encoding); err != nil {
		return err
	}
	if q.patterns, err = glob.Compile(q.Patterns); err != nil {
		return err
	}
	q.excludes, err = glob.Compile(q.Excludes)
	return err
}

func (q *query) check() error {
	switch context := max(q.ContextBefore, q.ContextAfter); {
	case q.Mode != ModeLines && q.Mode != ModeFiles && q.Mode != ModeCount:
		return fault.New(fault.Argument, "mode is %q; use lines, files or count", q.Mode)
	case q.Order != OrderPath && q.Order != OrderTime:
		return fault.New(fault.Argument, "order is %q; use path or time", q.Order)
	case context > limits.ContextLines:
		return fault.New(fault.TooLarge, "%d lines of context are too many; ask for at most %d, and read the rest by line number",
			context, limits.ContextLines)
	case min(q.ContextBefore, q.ContextAfter, q.MaxMatches, q.MaxPerFile, q.MaxLineBytes, q.MaxResultBytes) < 0,
		q.FromLine < 0, q.Timeout < 0:
		return fault.New(fault.Range, "a count, size or timeout is negative; give 0 for its default")
	case q.FromLine > 0 && (q.Reverse || q.Order == OrderTime || q.Mode != ModeLines):
		return fault.New(fault.Argument, "FromLine goes with lines in their order only; page any other search with its cursor")
	}
	return nil
}

// needsTimes reports whether a file without timestamps cannot be searched.
func (q *query) needsTimes() bool {
	return q.period.Bounded() || q.Order == OrderTime && q.Mode == ModeLines
}

func (q *query) lineBytes() int { return cmp.Or(q.MaxLineBytes, defaultLineBytes) }
