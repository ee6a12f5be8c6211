package entry

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// A table is the header of a CSV or TSV text that has a column of times.
//
// encoding/csv reads the head. The rows are read here, because it cannot start at an offset, and
// allocates for each row.
type table struct {
	separator byte
	header    []byte // as it is stored
	names     []string
	// The columns that matter, or -1. If there is a date, the time is a clock alone.
	time, date, level, message int
	scale                      logs.Scale
}

// sampledRows is how many rows have to agree with a header.
const sampledRows = 20

// findTable returns the table that head begins with, perhaps under a title, and where its rows start.
func (f *File) findTable(head []byte) (*table, int) {
	for start, titles := 0, 0; start < len(head) && titles < titleLines; {
		next := scan.NextLine(head, start)
		line := trimLineEnd(head[start:next])
		if _, timed := f.format.Parse(line); timed || field.BeginsObject(line) {
			break
		}
		for _, separator := range []byte(",\t;|") {
			if bytes.IndexByte(line, separator) < 0 {
				continue
			}
			if t := f.readTable(head[start:], line, separator); t != nil {
				return t, next
			}
		}
		if len(bytes.Trim(line, " ,;\t")) > 0 {
			titles++
		}
		start = next
	}
	return nil, 0
}

// readTable returns nil unless text begins with a header, and rows that have its columns and times.
func (f *File) readTable(text, header []byte, separator byte) *table {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = rune(separator), true, -1
	names, err := reader.Read()
	if err != nil || len(names) < 2 || slices.ContainsFunc(names, func(name string) bool { return !isColumnName(name) }) {
		return nil
	}
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	var rows [][]string
	others := 0
	for len(rows)+others < sampledRows {
		row, err := reader.Read()
		if err != nil {
			break
		}
		if len(row) == len(names) && strings.Join(row, "") != "" {
			rows = append(rows, row)
		} else if strings.TrimSpace(strings.Join(row, "")) != "" {
			others++
		}
	}
	if len(rows) == 0 || others > len(rows) {
		return nil
	}
	t := &table{separator: separator, header: bytes.Clone(header), names: names, time: -1, date: -1, level: -1, message: -1}
	f.findTimeColumn(t, rows, others == 0)
	if t.time < 0 {
		return nil
	}
	best := maybeMessage - 1
	for i, name := range names {
		if scale, ok := logs.LevelKey([]byte(name)); ok && t.level < 0 && len(name) > 1 {
			t.level, t.scale = i, scale
		}
		if rank := min(messageRankOf([]byte(name)), ownMessage); rank > best {
			t.message, best = i, rank
		}
	}
	return t
}

func isColumnName(name string) bool {
	const longest = 100
	name = strings.TrimSpace(name)
	colon := strings.IndexByte(name, ':')
	if colon > 0 && isDigit(name[colon-1]) { // a clock
		return false
	}
	return len(name) <= longest && !strings.ContainsAny(name, "\n={") && (name == "" || strings.Trim(name, "0123456789.-:") != "")
}

// findTimeColumn prefers a column that is named for a time. Any other has to be in a regular table.
func (f *File) findTimeColumn(t *table, rows [][]string, regular bool) {
	if named := slices.Index(t.names, f.TimeField); f.TimeField != "" && named >= 0 {
		t.time = named
		return
	}
	isTimes := func(date, column int) bool {
		count := 0
		for _, row := range rows {
			value := strings.TrimSpace(row[column])
			if date >= 0 {
				value = strings.TrimSpace(row[date]) + " " + value
			}
			if place, ok := f.parseValue([]byte(value)); ok && len(value)-int(place.End) <= len(" +0000 UTC") {
				count++
			}
		}
		return count*2 > len(rows)
	}
	best := logs.OtherKey
	for i, name := range t.names {
		rank, lower := logs.RankOf([]byte(name)), strings.ToLower(name)
		if rank < logs.FallbackKey && (strings.Contains(lower, "time") || strings.Contains(lower, "date") || strings.HasSuffix(lower, "_at")) {
			rank = logs.EnvelopeKey
		} else if rank < logs.FallbackKey {
			rank = logs.OtherKey
		}
		isClocks := regular && len(t.names) > 2 && strings.Contains(rows[0][i], ":")
		switch {
		case t.time >= 0 && rank <= best, rank == logs.OtherKey && !isClocks:
		case isTimes(-1, i):
			t.time, t.date, best = i, -1, rank
		case i > 0 && rank > logs.OtherKey && isTimes(i-1, i):
			t.time, t.date, best = i, i-1, rank
		}
	}
}

// scanTable returns the next row from a position on that starts before limit.
func (r *Reader) scanTable(at *position, limit int64) (start int64, row []byte) {
	t := r.file.document.table
	for at.offset < limit {
		text, whole := r.measure(at.offset, t.rowSize)
		if !whole && len(text) >= MaxLineBytes { // a quote is never closed
			text = text[:scan.NextLine(text, 0)]
		}
		if len(text) == 0 {
			break
		}
		start, at.offset = at.offset, at.offset+int64(len(text))
		row = trimLineEnd(text)
		if !t.isEmpty(row) && !bytes.Equal(row, t.header) {
			return start, row
		}
	}
	return 0, nil
}

func (t *table) isEmpty(row []byte) bool {
	for _, c := range row {
		if c != t.separator && c != ' ' && c != '"' {
			return false
		}
	}
	return true
}

// rowSize measures the row that text begins with, with its line end. It is -1 if that is not in text.
func (t *table) rowSize(text []byte) int {
	for at := 0; ; at++ {
		i := scan.IndexEither(text[at:], '\n', '"')
		if i < 0 {
			return -1
		}
		at += i
		if text[at] == '\n' {
			return at + 1
		}
		if before := bytes.TrimRight(text[:at], " "); len(before) > 0 && before[len(before)-1] != t.separator {
			continue
		}
		n := quotedSize(text[at:])
		if n < 0 {
			return -1
		}
		at += n - 1
	}
}

// quotedSize measures the quoted cell that text begins with, or returns -1.
func quotedSize(text []byte) int {
	for at := 1; ; at++ {
		i := bytes.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		at += i + 1
		if at == len(text) || text[at] != '"' {
			return at
		}
	}
}

// splitCells fills in the cells of the table's row that the entry is. An empty one is absent.
func (e *Entry) splitCells(t *table) {
	if len(e.cells) > 0 {
		return
	}
	for rest := e.element; ; rest = rest[1:] {
		rest = bytes.TrimLeft(rest, " ")
		var cell []byte
		if hasPrefix(rest, `"`) {
			if n := quotedSize(rest); n < 0 {
				cell, rest = rest[1:], nil
			} else {
				cell, rest = e.unquote(rest[1:n-1]), rest[n:]
			}
		}
		end := bytes.IndexByte(rest, t.separator)
		if end < 0 {
			end = len(rest)
		}
		if cell == nil {
			cell = bytes.TrimRight(rest[:end], " ")
		}
		value := field.Value{}
		if len(cell) > 0 {
			value = field.Plain(cell)
		}
		e.cells, rest = append(e.cells, value), rest[end:]
		if len(rest) == 0 {
			return
		}
	}
}

func (e *Entry) unquote(cell []byte) []byte {
	if bytes.IndexByte(cell, '"') < 0 {
		return cell
	}
	out := e.reader.room(len(cell))
	for i := 0; i < len(cell); i++ {
		out = append(out, cell[i])
		if cell[i] == '"' {
			i++
		}
	}
	return out
}

// cell returns a column of the table's row that the entry is.
func (e *Entry) cell(column int) field.Value {
	e.splitCells(e.table())
	if column < 0 || column >= len(e.cells) {
		return field.Value{}
	}
	return e.cells[column]
}

func (e *Entry) tableLevel(t *table) logs.Level {
	if level, _ := logs.LevelOfValue(e.cell(t.level).Raw, t.scale); level != 0 {
		return level
	}
	if len(e.cells) == 1 { // a line of another format
		return e.reader.carriedLevel(e.cells[0], true)
	}
	return e.reader.carriedLevel(e.cell(t.message), true)
}

// tableTime returns the text of a row's time.
func (e *Entry) tableTime(t *table) []byte {
	clock := e.cell(t.time).Raw
	if t.date < 0 {
		return clock
	}
	r := e.reader
	r.scratch = append(append(append(r.scratch[:0], e.cell(t.date).Raw...), ' '), clock...)
	return r.scratch
}

// columns returns the names and the cells of a row of a table or a W3C log, or nil.
func (e *Entry) columns() ([]string, []field.Value) {
	if t := e.table(); t != nil {
		e.splitCells(t)
		return t.names, e.cells
	}
	if e.row != nil && e.reader.file.w3c {
		return e.w3cCells()
	}
	return nil, nil
}
