package pipeline

import (
	"cmp"
	"time"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/redact"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/files/fileset"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/where"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/query/multiline"
	"github.com/rapidread/rapidread/internal/query/plan"
	"github.com/rapidread/rapidread/internal/store/segment"
)

const (
	// DefaultMatches is the size of a page.
	DefaultMatches   = 30
	defaultLineBytes = 2000
)

// A Query is a request that has been checked and compiled, with its defaults filled in.
type Query struct {
	api.Request
	Pattern *match.Pattern
	// Filter reads the fields of entries, and tests Where.
	Filter *where.Filter
	// Spans is nil unless a match may span lines.
	Spans *multiline.Pattern

	conditions
	blocks *segment.Filter // rules out the blocks that can hold no match
	period logs.Range
	files  fileset.Request
}

// Compile checks a request. Ages such as "15m" count back from now.
func Compile(req api.Request, now time.Time) (*Query, error) {
	q := &Query{Request: req}
	return q, q.compile(now)
}

func (q *Query) compile(now time.Time) (err error) {
	q.Path, q.Mode, q.Order = cmp.Or(q.Path, "."), cmp.Or(q.Mode, api.ModeLines), cmp.Or(q.Order, api.OrderPath)
	q.MaxMatches, q.MaxLineBytes = cmp.Or(q.MaxMatches, DefaultMatches), cmp.Or(q.MaxLineBytes, defaultLineBytes)
	if err := q.check(); err != nil {
		return err
	}
	if err := q.compileConditions(); err != nil {
		return err
	}
	if q.period, err = logs.ParseRange(q.Since, q.Until, q.Timezone, now); err != nil {
		return err
	}
	if q.Encoding, err = text.CheckEncoding(q.Encoding); err != nil {
		return err
	}
	q.files, err = compileFiles(&q.Request)
	return err
}

// plan returns what a block's signature must hold for it to be scanned.
func (q *Query) plan(pattern *match.Pattern) *plan.Node {
	condition := plan.New(pattern.Required())
	if q.Workspace.Redacts() {
		return condition.Without(redact.Mask) // the index is of the text without asterisks
	}
	return condition
}

func (q *Query) check() error {
	switch context := max(q.ContextBefore, q.ContextAfter); {
	case q.Mode != api.ModeLines && q.Mode != api.ModeFiles && q.Mode != api.ModeCount && q.Mode != api.ModeSymbols:
		return fault.New(fault.Argument, "mode is %q; use lines, files or count", q.Mode)
	case q.Order != api.OrderPath && q.Order != api.OrderTime && q.Order != api.OrderRelevance:
		return fault.New(fault.Argument, "order is %q; use path, time or relevance", q.Order)
	case q.Order == api.OrderRelevance && q.Reverse:
		return fault.New(fault.Argument, "relevance puts the best match first; leave out reverse")
	case context > limits.ContextLines:
		return fault.New(fault.TooLarge, "%d lines of context are too many; ask for at most %d, and read the rest by line number",
			context, limits.ContextLines)
	case min(q.ContextBefore, q.ContextAfter, q.MaxMatches, q.MaxPerFile, q.MaxLineBytes, q.Budget.Bytes) < 0,
		q.FromLine < 0, q.Timeout < 0:
		return fault.New(fault.Range, "a count, size or timeout is negative; give 0 for its default")
	case q.FromLine > 0 && (q.Reverse || q.Order != api.OrderPath || q.Mode != api.ModeLines):
		return fault.New(fault.Argument, "FromLine goes with lines in their order only; page any other search with its cursor")
	}
	return nil
}
