package entry

import (
	"bytes"
	"context"
	"iter"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/plain"
)

// An Entry is one event of a log. It and all the slices that it returns are valid until its Reader
// is next used, and must not be changed.
type Entry struct {
	reader *Reader

	// An entry is either rows, or an element: a part of a document, or of a line with a list.
	row     *row // the first, or nil for an element
	first   int
	members []int32 // empty until needed

	element []byte
	start   int64
	index   int
	cells   []field.Value // of a table's row; empty until needed

	hasStamp, hasLevel bool // the next two lines are filled in
	stamp              logs.Stamp
	timed              bool
	level              logs.Level

	joined, plain, message, unquoted, carried []byte
}

func (e *Entry) setRows(first int, row *row) *Entry {
	e.row, e.first, e.start, e.members = row, first, row.start, e.members[:0]
	e.hasStamp, e.hasLevel = false, false
	return e
}

func (e *Entry) setElement(start int64, text []byte, index int) *Entry {
	e.row, e.start, e.element, e.index, e.cells = nil, start, text, index, e.cells[:0]
	e.hasStamp, e.hasLevel = false, false
	return e
}

// File returns the file that the entry is in.
func (e *Entry) File() *File { return e.reader.file }

// Context returns the one that the entry is being read under.
func (e *Entry) Context() context.Context { return e.reader.ctx }

// Offset returns where the entry starts in the text.
func (e *Entry) Offset() int64 { return e.start }

// Index returns the place of the entry's first line among the chunk's lines. It is negative if the
// entry starts before them.
func (e *Entry) Index() int {
	if e.row == nil {
		return e.index
	}
	return e.reader.originIndex + e.first
}

func (e *Entry) rows() []int32 {
	if len(e.members) == 0 {
		e.members = e.reader.appendMembers(e.members, e.first)
	}
	return e.members
}

// Lines counts the entry's lines.
func (e *Entry) Lines() int {
	if e.row == nil {
		return scan.CountNewlines(e.element) + 1
	}
	return len(e.rows())
}

// End returns where the entry's text ends: after an element's last byte, or a last line's terminator.
func (e *Entry) End() int64 {
	if e.row == nil {
		return e.start + int64(len(e.element))
	}
	rows := e.rows()
	return e.reader.row(int(rows[len(rows)-1])).next
}

// IsElement reports whether the entry is a part of an array or a table, and so may share its first
// and last lines with other text.
func (e *Entry) IsElement() bool { return e.row == nil }

// A Line is what an entry has of one line of the text.
type Line struct {
	Index            int    // among the chunk's lines
	Start, End, Next int64  // Next is past the terminator
	Text             []byte // without the terminator, and clipped to MaxLineBytes
}

// Clipped reports whether Text is not all of the line.
func (l Line) Clipped() bool { return l.End-l.Start > int64(len(l.Text)) }

// EachLine yields the entry's lines. Lines of other sources may lie between them.
func (e *Entry) EachLine() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		if e.row != nil {
			for _, i := range e.rows() {
				row := e.reader.row(int(i))
				if !yield(Line{e.reader.originIndex + int(i), row.start, row.end(), row.next, row.stored}) {
					return
				}
			}
			return
		}
		line := Line{Index: e.index, Next: e.start}
		for text := range bytes.Lines(e.element) {
			line.Start, line.Next, line.Text = line.Next, line.Next+int64(len(text)), trimLineEnd(text)
			line.End = line.Start + int64(len(line.Text))
			if !yield(line) {
				return
			}
			line.Index++
		}
	}
}

// Text returns the entry as it is stored, with line ends between its lines.
func (e *Entry) Text() []byte {
	if e.row == nil {
		return e.element
	}
	if len(e.rows()) == 1 {
		return e.row.stored
	}
	e.joined = e.joined[:0]
	for _, i := range e.members {
		e.joined = append(append(e.joined, e.reader.row(int(i)).stored...), '\n')
	}
	return e.joined[:len(e.joined)-1]
}

// MayDiffer is false if the entry's plain text is its stored text.
func (e *Entry) MayDiffer() bool {
	if e.row == nil {
		return plain.MayDiffer(e.element)
	}
	for _, i := range e.rows() {
		if row := e.reader.row(int(i)); row.partial || plain.MayDiffer(row.stored) {
			return true
		}
	}
	return false
}

// Plain returns the plain text of the entry's lines, with line ends between them.
func (e *Entry) Plain() []byte {
	if !e.MayDiffer() {
		return e.Text()
	}
	r := e.reader
	e.plain = e.plain[:0]
	for line := range e.EachLine() {
		text := line.Text
		if i := line.Index - r.originIndex; e.row != nil && r.isLaterPiece(i) {
			continue
		} else if e.row != nil && r.row(i).partial {
			r.scratch = r.appendPieces(r.scratch[:0], i, true)
			text = r.scratch
		}
		e.plain = append(plain.Append(e.plain, text, r.file.sourceCode), '\n')
	}
	return e.plain[:len(e.plain)-1]
}

func (e *Entry) table() *table {
	if e.row != nil || e.reader.elements.mode == lineElements || e.reader.file.document == nil {
		return nil
	}
	return e.reader.file.document.table
}

// object returns the JSON object that the entry is, or that its first line wraps, or nil.
func (e *Entry) object() []byte {
	switch {
	case e.row != nil:
		return e.reader.objectIn(e.reader.own(e.first))
	case e.table() != nil:
		return nil
	}
	return e.element
}

// Malformed reports whether the entry begins as a JSON object, but its strings or brackets are not closed.
func (e *Entry) Malformed() bool {
	object := e.object()
	return object != nil && !field.Balanced(object)
}

// Level returns the entry's own level, or 0.
func (e *Entry) Level() logs.Level {
	if !e.hasLevel {
		e.level, e.hasLevel = e.findLevel(), true
	}
	return e.level
}

func (e *Entry) findLevel() logs.Level {
	r := e.reader
	switch {
	case r.levelFinder != nil:
		return e.overriddenLevel()
	case e.table() != nil:
		return e.tableLevel(e.table())
	case e.row == nil:
		return r.objectLevel(e.element, func() bool { return true })
	}
	if e.row.level != 0 {
		return e.row.level
	}
	if level := r.levelOf(r.own(e.first)); level != 0 || e.row.kind == objectRow {
		return level
	}
	if second := e.secondLine(); second != nil {
		return r.levelOf(second)
	}
	if e.row.stamped && hasPrefix(e.row.stored, "<") {
		return logs.PriorityLevel(e.row.stored)
	}
	return 0
}

// secondLine returns the entry's second row if that is where its level and message are.
func (e *Entry) secondLine() *row {
	if !e.row.located || len(e.rows()) == 1 {
		return nil
	}
	if second := e.reader.own(int(e.members[1])); isLevelLine(second.text) {
		return second
	}
	return nil
}

func (e *Entry) overriddenLevel() logs.Level {
	r := e.reader
	e.Find(r.levelFinder)
	name := r.file.LevelField
	scale, _ := logs.LevelKey([]byte(name[bytes.LastIndexByte([]byte(name), '.')+1:]))
	if scale == nil {
		scale = logs.AnyScale
	}
	level, _ := logs.LevelOfValue(r.levelFinder.Values[0].Text(&r.scratch), scale)
	return level
}

// Message returns what the entry says, as plain text without its wrapper and header. For an entry of
// text, that is one line. It is nil for a structured entry that has no message.
func (e *Entry) Message() []byte { return e.findMessage(logs.Header.Message) }

// Body is a cheaper Message, which may still begin with the names of a thread and a logger.
func (e *Entry) Body() []byte {
	if body := e.quickBody(); body != nil {
		return body
	}
	return e.findMessage(logs.Header.Body)
}

func (e *Entry) findMessage(of func(logs.Header) []byte) []byte {
	r := e.reader
	if t := e.table(); t != nil {
		return e.carriedMessage(e.cell(t.message), of, true)
	}
	if object := e.object(); object != nil && (e.row == nil || e.row.kind == objectRow || r.header(e.row).Level == 0) {
		value, carried := r.findMessage(object, maxNesting)
		return e.carriedMessage(value, of, carried)
	}
	row, header := e.row, r.header(e.row)
	if header.Level == 0 {
		if second := e.secondLine(); second != nil {
			row, header = second, r.header(second)
		}
	}
	if logs.BeginsWithPair(skipBlanks(header.Rest)) {
		if value := pairMessage(header.Rest); value.Present() {
			return value.Text(&e.message)
		}
	}
	// .NET's console puts the message on a line of its own, under "info: Shop.App[0]".
	if n := len(row.text); n > 0 && row.text[n-1] == ']' && len(e.rows()) > 1 && len(header.Message()) == 0 {
		return skipBlanks(r.own(int(e.members[1])).text)
	}
	return of(header)
}

// carriedMessage decodes a structured entry's message. An exporter's carries the program's own line,
// with a header or fields of its own.
func (e *Entry) carriedMessage(value field.Value, of func(logs.Header) []byte, carried bool) []byte {
	if !value.Present() {
		return nil
	}
	text := value.Text(&e.message)
	if plain.HasCodes(text) {
		e.carried = plain.AppendUncoloured(e.carried[:0], text)
		text = e.carried
	}
	if !carried {
		return text
	}
	if field.BeginsObject(text) {
		return e.reader.objectMessage(text).Text(&e.reader.scratch)
	}
	line := row{facts: facts{text: text, stamped: true}}
	if header := e.reader.header(&line); header.Level != 0 && !logs.BeginsWithPair(text) {
		return of(header)
	} else if value := pairMessage(text); value.Present() && logs.BeginsWithPair(text) {
		return value.Text(&e.reader.scratch)
	}
	return text
}

func pairMessage(text []byte) field.Value {
	for pair := field.Pairs(text); pair.Next(); {
		if key := string(pair.Key); (key == "msg" || key == "message") && !hasPrefix(pair.Value.Raw, "audit(") {
			return pair.Value
		}
	}
	return field.Value{}
}
