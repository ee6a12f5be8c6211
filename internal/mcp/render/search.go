package render

import (
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
)

// A SearchPage is an api.Result as JSON has it.
type SearchPage struct {
	Matches     []Match     `json:"matches,omitzero"`
	Content     *string     `json:"content,omitempty"` // in place of Matches: see NewCompactPage
	Files       []FileCount `json:"files,omitzero"`
	Total       *int64      `json:"total,omitempty"`
	Definitions []Symbol    `json:"definitions,omitempty"`
	HasMore     bool        `json:"has_more"`
	Cursor      string      `json:"cursor"`
	Report
}

// A Match is an api.Match as JSON has it. Its Excerpt is NUMBER|text rows.
type Match struct {
	Path         string          `json:"path"`
	Line         int64           `json:"line"`
	Offset       int64           `json:"offset"`
	Text         string          `json:"text"`
	MatchEndLine int64           `json:"match_end_line,omitempty"`
	Excerpt      string          `json:"excerpt,omitempty"`
	StartLine    int64           `json:"start_line,omitempty"`
	EndLine      int64           `json:"end_line,omitempty"`
	Time         string          `json:"time,omitempty"`
	Level        string          `json:"level,omitempty"`
	Fields       json.RawMessage `json:"fields,omitempty"`
	In           Enclosing       `json:"in,omitzero"`
}

// A FileCount is an api.FileCount as JSON has it.
type FileCount struct {
	Path  string `json:"path"`
	Count int64  `json:"count"`
}

// A Report is an api.Report as JSON has it.
type Report struct {
	Complete bool                `json:"complete"`
	Skipped  map[api.Reason]Skip `json:"skipped"`
	Stats    Stats               `json:"stats"`
	Notice   string              `json:"notice,omitempty"`
	AbsPath  string              `json:"abs_path,omitempty"`
	MtimeNS  int64               `json:"mtime_ns,omitempty"`
	Encoding string              `json:"encoding,omitempty"`
}

// A Skip is an api.Skip as JSON has it.
type Skip struct {
	Count    int      `json:"count"`
	Examples []string `json:"examples"`
}

// Stats are api.Stats as JSON has them.
type Stats struct {
	FilesSelected int     `json:"files_selected"`
	BytesTotal    int64   `json:"bytes_total"`
	BytesScanned  int64   `json:"bytes_scanned"`
	ElapsedMS     float64 `json:"elapsed_ms"`
	Index         string  `json:"index"`
}

// NewSearchPage writes out a result that was found within budget.
func NewSearchPage(r *api.Result, budget api.Budget) *SearchPage {
	page := &SearchPage{Total: r.Total, HasMore: r.HasMore, Cursor: r.Cursor, Report: NewReport(&r.Report)}
	size := 0 // an upper bound
	if r.Definitions != nil {
		page.Definitions, size = newSymbols(r.Definitions), budget.Bytes
	}
	if r.Matches != nil {
		page.Matches = make([]Match, len(r.Matches))
	}
	buffer := rowBuffers.Get().(*[]byte)
	rows := *buffer
	for i := range r.Matches {
		page.Matches[i], rows = newMatch(&r.Matches[i], rows[:0])
		size += matchBytes + excerptBytes + entryBytes + unicodeEscapeBytes*(len(r.Matches[i].Path)+2*len(rows)) + len(page.Matches[i].Fields)
		size += declarationBytes(&r.Matches[i])
	}
	if cap(rows) <= pooledRowBytes {
		*buffer = rows
		rowBuffers.Put(buffer)
	}
	if r.Files != nil {
		page.Files = make([]FileCount, len(r.Files))
	}
	for i, f := range r.Files {
		page.Files[i] = FileCount(f)
		size += fileCountBytes + unicodeEscapeBytes*len(f.Path)
	}
	// Files skipped after the last match had no room set aside for their names, so the examples
	// are dropped if the page is over its budget.
	if len(page.Skipped) > 0 && size > budget.Room(&r.Report, len(r.Cursor)) && budget.Bytes > 0 {
		if encoded, _ := json.Marshal(page); len(encoded) > budget.Bytes {
			for reason, skip := range page.Skipped {
				page.Skipped[reason] = Skip{skip.Count, []string{}}
			}
		}
	}
	return page
}

// rowBuffers holds the rows of one match. One that has grown past pooledRowBytes is let go.
var rowBuffers = sync.Pool{New: func() any { return new([]byte) }}

const pooledRowBytes = 64 << 10

// newMatch builds the match's rows in scratch, which it returns.
func newMatch(m *api.Match, scratch []byte) (Match, []byte) {
	out := Match{Path: m.Path, Line: m.Line.Number, Offset: m.Line.Start, MatchEndLine: m.LastLine, Fields: fieldsJSON(m.Fields), In: newEnclosing(m.In)}
	for _, line := range m.Before {
		scratch = append(AppendRow(scratch, line), '\n')
	}
	start := len(scratch) + digits(m.Line.Number) + len("|")
	scratch = AppendRow(scratch, m.Line)
	end := len(scratch)
	for _, line := range m.After {
		scratch = AppendRow(append(scratch, '\n'), line)
	}
	scratch = appendCutMarker(scratch, m)
	rows := string(scratch)
	out.Text = rows[start:end]
	if m.HasContext {
		out.Excerpt, out.StartLine, out.EndLine = rows, out.Line, out.Line
		if len(m.Before) > 0 {
			out.StartLine = m.Before[0].Number
		}
		if len(m.After) > 0 {
			out.EndLine = m.After[len(m.After)-1].Number
		}
	}
	if m.Entry != nil {
		out.Level = m.Entry.Level
		if !m.Entry.Time.IsZero() {
			out.Time = m.Entry.Time.Format(time.RFC3339Nano)
		}
	}
	return out, scratch
}

// appendCutMarker appends a row that says how much of an entry or a declaration a limit has cut off, if it has.
func appendCutMarker(dst []byte, m *api.Match) []byte {
	dst = append(dst, cutDeclaration(m.Block, m.Line.Number-int64(len(m.Before)), m.Line.Number+int64(len(m.After)))...)
	if m.Entry == nil || m.Entry.Shown == m.Entry.Lines {
		return dst
	}
	return fmt.Appendf(dst, "\n… [clipped: entry has %d lines, %d shown]", m.Entry.Lines, m.Entry.Shown)
}

func digits(n int64) int { return len(strconv.AppendInt(make([]byte, 0, 20), n, 10)) }

// NewReport writes out a report.
func NewReport(r *api.Report) Report {
	skipped := make(map[api.Reason]Skip, len(r.Skipped))
	for reason, skip := range r.Skipped {
		skipped[reason] = Skip(skip)
	}
	return Report{
		Complete: r.Complete, Skipped: skipped, Notice: r.Notice, AbsPath: r.AbsPath, MtimeNS: r.MtimeNS, Encoding: r.Encoding,
		Stats: Stats{
			FilesSelected: r.Stats.FilesSelected, BytesTotal: r.Stats.BytesTotal, BytesScanned: r.Stats.BytesScanned,
			ElapsedMS: float64(r.Stats.Elapsed.Microseconds()) / 1000, Index: r.Stats.Index,
		},
	}
}

// The JSON of each part of a SearchPage without its texts, for numbers of up to 13 digits.
const (
	matchBytes     = len(`{"path":"","line":,"offset":,"text":""},`) + 2*13
	excerptBytes   = len(`,"excerpt":"","start_line":,"end_line":`) + 2*13
	entryBytes     = len(`,"time":"2026-03-01T14:05:02.123456789+01:00","level":"NOTICE"\n… [clipped: entry has 1000000 lines, 1000 shown]`)
	fileCountBytes = len(`{"path":"","count":},`) + 13
	skipBytes      = 60
	reportBytes    = 400 // with room for one short notice
)

// SearchBudget returns the budget of one search whose JSON may take that many bytes; 0 is no limit.
func SearchBudget(bytes int) api.Budget { return api.Budget{Bytes: bytes, Sizer: new(searchSizer)} }

type searchSizer struct{ row []byte }

func (s *searchSizer) Match(m *api.Match) int {
	row := s.ContextLine(m.Line)
	size := declarationBytes(m) + matchBytes + JSONLen([]byte(m.Path)) + row
	if m.HasContext {
		size += excerptBytes + row
	}
	if m.LastLine > 0 {
		size += len(`,"match_end_line":`) + 13
	}
	if m.Entry != nil {
		size += entryBytes
	}
	if m.Fields != nil {
		size += len(`,"fields":`) + len(fieldsJSON(m.Fields))
	}
	return size
}

func (s *searchSizer) ContextLine(line lines.Line) int {
	if !line.Clipped() && utf8.Valid(line.Text) {
		return digits(line.Number) + len(`|\n`) + JSONLen(line.Text)
	}
	s.row = AppendRow(s.row[:0], line)
	return JSONLen(s.row) + len(`\n`)
}

func (*searchSizer) FileCount(f api.FileCount) int {
	return fileCountBytes + JSONLen([]byte(f.Path))
}

func (*searchSizer) Report(r *api.Report, cursorBytes int) int {
	size := reportBytes + cursorBytes + JSONLen([]byte(r.AbsPath)) + JSONLen([]byte(r.Notice))
	for _, skip := range r.Skipped {
		size += skipBytes
		for _, example := range skip.Examples {
			size += JSONLen([]byte(example)) + len(`"",`)
		}
	}
	return size
}
