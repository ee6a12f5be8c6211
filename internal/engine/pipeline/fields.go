package pipeline

import (
	"context"
	"iter"
	"slices"

	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/terms"
	"github.com/rapidread/rapidread/internal/logs/where"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/query/plan"
	"github.com/rapidread/rapidread/internal/store/segment"
)

// compileWhere compiles the query's conditions on fields, and the fields that it asks for.
func (q *Query) compileWhere() (err error) {
	q.Filter, err = where.Compile(where.Spec{Where: q.Where, Extract: q.Extract, CaseSensitive: q.WhereMindsCase(), Fields: q.Fields})
	return err
}

// leadWithWhere has an entry's candidates found, and blocks ruled out, by the text that a condition
// needs, unless the query's own leading terms are longer, and so likely to be rarer.
func (q *Query) leadWithWhere() {
	run, expr := q.Filter.Needed()
	own := q.Terms
	if len(own) == 0 {
		own = q.Also[:min(len(q.Also), 1)]
	}
	if run == "" || q.leadingTerms != nil && !slices.ContainsFunc(own, func(term string) bool { return len(term) < len(run) }) {
		return
	}
	needed, err := terms.Compile(match.Spec{Terms: []string{expr}, Regex: true}, true)
	literal, literalErr := match.Compile(match.Spec{Terms: []string{run}})
	if err == nil && literalErr == nil {
		q.leadingTerms = needed
		q.blocks = segment.NewValueFilter(func() *plan.Node { return q.plan(literal) }, func() *plan.Node { return q.plan(needed.Pattern()) })
	}
}

// fields returns the Reader of the chunk's fields.
func (f *entryFilter) fields() *where.Reader {
	if f.reader == nil {
		f.reader = f.file.settings.query.Filter.Reader(f.file.Path())
	}
	return f.reader
}

// EntryFields yields each selected entry once, with a Reader that has read it. Where the query has
// conditions, that is the reading which tested them.
func (c *Chunk) EntryFields(ctx context.Context) iter.Seq2[*entry.Entry, *where.Reader] {
	return func(yield func(*entry.Entry, *where.Reader) bool) {
		s, q := c.newSelector(ctx), c.File.settings.query
		defer s.release()
		read := func(e *entry.Entry) bool {
			fields := s.filter.fields()
			if len(q.Where) == 0 {
				fields.Admit(e)
			}
			return yield(e, fields)
		}
		if q.ByEntry() {
			s.entries(limited(c, read))
			return
		}
		s.entriesOfLines(func(selected Selected) bool { return selected.Entry == nil || !selected.New || read(selected.Entry) })
	}
}
