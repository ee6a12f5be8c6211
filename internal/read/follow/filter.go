package follow

import (
	"context"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/content/source"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/plain"
	"github.com/rapidread/rapidread/internal/logs/terms"
	"github.com/rapidread/rapidread/internal/logs/where"
	"github.com/rapidread/rapidread/internal/query/match"
)

// A Filter selects the lines that hold Query, in any case, and whose entries meet the Conditions.
// The zero Filter selects all.
type Filter struct {
	Query string
	Regex bool
	Conditions
}

// Conditions are the parts of a Filter that a token holds as JSON, so their tags may never change.
type Conditions struct {
	Plain   bool     `json:"plain,omitzero"` // Query may match a line's plain text too
	Level   string   `json:"level,omitempty"`
	Where   []string `json:"where,omitempty"`
	Extract string   `json:"extract,omitempty"`
}

// or fills in what f leaves out from an earlier Filter.
func (f Filter) or(earlier Filter) Filter {
	if f.Query == "" {
		f.Query, f.Regex, f.Plain = earlier.Query, earlier.Regex, earlier.Plain
	}
	if f.Level == "" {
		f.Level = earlier.Level
	}
	if len(f.Where) == 0 {
		f.Where = earlier.Where
	}
	if f.Extract == "" {
		f.Extract = earlier.Extract
	}
	return f
}

// A compiledFilter has nil or zero for each part that selects all.
type compiledFilter struct {
	terms *terms.Set
	level logs.Level
	where *where.Filter
}

func (f Filter) compile() (c compiledFilter, err error) {
	c.level, err = logs.ParseLevel(f.Level)
	if err == nil && f.Query != "" {
		c.terms, err = terms.Compile(match.Spec{Terms: []string{f.Query}, Regex: f.Regex}, f.Plain)
	}
	if err == nil && (len(f.Where) > 0 || f.Extract != "") {
		c.where, err = where.Compile(where.Spec{Where: f.Where, Extract: f.Extract})
	}
	return c, err
}

func (c compiledFilter) selectsAll() bool { return c == compiledFilter{} }

// A lineJudge applies a filter to the lines of one text, in their order.
type lineJudge struct {
	compiledFilter
	ctx  context.Context
	text *source.Text

	matcher *terms.Matcher
	fields  *where.Reader
	entries *entry.Reader
	readTo  int64 // where entries has to start afresh, to bound its memory
	line    lines.Line
	split   entry.SplitLine
	err     error

	lastEntry int64 // the offset of the entry last judged, and the verdict
	admitted  bool
	judged    bool
	levelled  bool // some entry had a level
}

func (c compiledFilter) judge(ctx context.Context, t *source.Text, path string) *lineJudge {
	j := &lineJudge{compiledFilter: c, ctx: ctx, text: t}
	if c.terms != nil {
		j.matcher = c.terms.Matcher(terms.Text{ReaderAt: lines.WithContext(ctx, t), SourceCode: entry.IsSourceCode(path), Entries: j.reader})
	}
	if c.where != nil {
		j.fields = c.where.Reader(path)
	}
	return j
}

func (j *lineJudge) release() {
	if j.matcher != nil {
		j.matcher.Release()
	}
	if j.fields != nil {
		j.fields.Release()
	}
	if j.entries != nil {
		j.entries.Release()
	}
}

// reader returns a Reader for the line in hand, or nil if that fails.
func (j *lineJudge) reader() *entry.Reader {
	if j.entries == nil {
		var log *entry.File
		log, j.err = entry.Open(j.ctx, j.text, entry.Options{})
		if j.err != nil {
			return nil
		}
		j.entries = log.NewReader()
	}
	if j.line.Start >= j.readTo && j.failure() == nil {
		j.entries.Reset(j.ctx, chunk.Chunk{Offset: j.line.Start})
		j.readTo = j.line.Start + 256<<10
	}
	return j.entries
}

func (j *lineJudge) failure() error {
	if j.err == nil && j.readTo > 0 {
		j.err = j.entries.Err()
	}
	return j.err
}

// mustWait reports whether line is the first piece of a split line whose last is still to be written.
func (j *lineJudge) mustWait(line lines.Line) bool {
	if frame, ok := plain.ParseFrame(line.Text); !ok || !frame.Partial || j.level == 0 && j.where == nil && !j.terms.Plain() {
		return false
	}
	j.line = line
	r := j.reader()
	return r != nil && r.SplitAt(line.Start, &j.split) && j.split.Unfinished
}

// selects judges a line, and returns where its match lies.
func (j *lineJudge) selects(line lines.Line) (start, end int64, selected bool, err error) {
	j.line, start, end, selected = line, line.Start, line.Start, true
	switch {
	case j.matcher == nil:
	case line.Clipped() || len(line.Text) == 0:
		start, end, selected, err = j.matcher.Long(j.ctx, line)
	default:
		selected = !j.matcher.Lines(j.ctx, line.Text, line.Start, func(h match.Hit) bool {
			start, end = line.Start+int64(h.MatchStart), line.Start+int64(h.MatchEnd)
			return false
		})
	}
	if err != nil {
		return 0, 0, false, err
	}
	selected = selected && (j.level == 0 && j.where == nil || j.admits(line))
	return start, end, selected, j.failure()
}

// admits reports whether an entry on the line meets the conditions.
func (j *lineJudge) admits(line lines.Line) bool {
	r := j.reader()
	if r == nil {
		return false
	}
	for e := r.At(line.Start, line.Next); e != nil; e = r.AlsoAt(line.Next) {
		if !j.judged || e.Offset() != j.lastEntry {
			j.judged, j.lastEntry, j.levelled = true, e.Offset(), j.levelled || e.Level() != 0
			j.admitted = e.Level() >= j.level && (j.fields == nil || j.fields.Admit(e))
		}
		if j.admitted {
			return true
		}
	}
	return false
}
