package entry

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// An entry's fields come in layers, of which the first wins a clash: the columns of a table, the
// program's own text, and then what a wrapper or an exporter put around that. Only where a JSON object
// carries a line of plain text do its own members come before the pairs in that text.

// Find fills in the finder's Values, and returns how the entry's own text was read.
func (e *Entry) Find(finder *field.Finder) field.Syntax {
	finder.Reset()
	r := e.reader
	if e.row != nil && e.row.kind == objectRow {
		if r.holds(e.row, '=', '\\', &r.noPairOrEscape) {
			findWrapped(finder, e.wrappedFields(e.row.text))
		}
		syntax := finder.Line(e.row.text)
		if syntax == field.JSONLine && !finder.Complete() {
			e.innerLayers(e.row.text, func(text []byte) { finder.Line(text) })
		}
		return syntax
	}
	if e.row == nil || r.file.w3c {
		names, cells := e.columns()
		findColumns(finder, names, cells)
	}
	syntax := field.TextLine
	switch t := e.table(); {
	case t != nil:
		if message := e.cell(t.message); message.Present() && !finder.Complete() {
			finder.Line(message.Raw)
		}
	case e.row == nil:
		findWrapped(finder, e.wrappedFields(e.element))
		syntax = finder.Line(e.element)
		if !finder.Complete() {
			e.innerLayers(e.element, func(text []byte) { finder.Line(text) })
		}
	default:
		syntax = finder.Line(r.own(e.first).text)
		if finder.Complete() {
			break
		}
		for _, i := range e.rows()[1:] {
			if !r.isLaterPiece(int(i)) {
				finder.Pairs(r.own(int(i)).text)
			}
		}
		if e.row.kind == dockerRow && !finder.Complete() {
			finder.JSON(e.row.stored)
		}
	}
	return syntax
}

func findWrapped(finder *field.Finder, text []byte) {
	if text != nil {
		finder.Line(text)
	}
}

// wrappedFields returns the message that an object carries, if that is itself JSON or logfmt.
func (e *Entry) wrappedFields(object []byte) []byte {
	if !hasStringOfFields(object) {
		return nil
	}
	value, carried := e.reader.findMessage(object, maxNesting)
	text := value.Text(&e.unquoted)
	if !carried || !field.BeginsObject(text) && !logs.BeginsWithPair(text) || !field.Balanced(object) {
		return nil
	}
	return text
}

// hasStringOfFields is a quick test for a string that begins with {" or with key=.
func hasStringOfFields(object []byte) bool {
	for at := 0; ; at++ {
		i := scan.IndexEither(object[at:], '=', '\\')
		if i < 0 {
			return false
		}
		at += i
		start := at
		for start > 0 && object[at] == '=' && nameBytes[object[start-1]] {
			start--
		}
		before := bytes.TrimRight(object[:start], " ")
		if start < at && object[max(start-1, 0)] == '"' || object[at] == '\\' && bytes.HasSuffix(before, []byte("{")) {
			return true
		}
	}
}

func findColumns(finder *field.Finder, names []string, cells []field.Value) {
	for i, wanted := range finder.Names() {
		for column, name := range names[:min(len(names), len(cells))] {
			if name == wanted {
				finder.Values[i] = cells[column]
			} else if len(wanted) > len(name) && wanted[len(name)] == '.' && wanted[:len(name)] == name && !finder.Values[i].Present() {
				finder.Values[i] = field.Lookup(cells[column].Raw, wanted[len(name)+1:])
			}
		}
	}
}

// Walk visits all the entry's fields. Of several with one name, the first is the one that Find finds.
func (e *Entry) Walk(walker *field.Walker, visit field.Visitor) {
	r := e.reader
	names, cells := e.columns()
	for i, name := range names[:min(len(names), len(cells))] {
		if cells[i].Present() {
			r.scratch = append(r.scratch[:0], name...)
			visit(r.scratch, cells[i])
		}
	}
	switch t := e.table(); {
	case t != nil:
		walker.Line(e.cell(t.message).Raw, visit)
	case e.row == nil || e.row.kind == objectRow:
		wrapped := e.wrappedFields(e.object())
		walker.Line(wrapped, visit)
		if walker.Line(e.object(), visit) == field.JSONLine {
			e.innerLayers(e.object(), func(text []byte) {
				if !bytes.Equal(text, wrapped) {
					walker.Line(text, visit)
				}
			})
		}
	case names == nil:
		walker.Line(r.own(e.first).text, visit)
		for _, i := range e.rows()[1:] {
			if !r.isLaterPiece(int(i)) {
				walker.Pairs(r.own(int(i)).text, visit)
			}
		}
		if e.row.kind == dockerRow {
			walker.JSON(e.row.stored, func(name []byte, v field.Value) {
				if string(name) != "log" {
					visit(name, v)
				}
			})
		}
	}
}

// innerLayers visits what an exporter's object holds besides its own members: the object in its
// envelope, OpenTelemetry's attributes, and the program's line.
func (e *Entry) innerLayers(object []byte, visit func(text []byte)) {
	r := e.reader
	if _, inner, _ := r.file.format.LocateInObject(object); inner != nil {
		visit(inner)
	}
	if e.row == nil {
		if attributes := e.attributes(object); attributes != nil {
			visit(attributes)
		}
	}
	if scan.IndexEither(object, '=', '\\') < 0 && e.row != nil && bytes.IndexByte(object, '[') < 0 {
		return
	}
	value, carried := r.findMessage(object, maxNesting)
	if !carried {
		return
	}
	// Many loggers call their own message "message", and a pair in that is only text.
	text := value.Text(&e.unquoted)
	if e.row == nil || field.BeginsObject(text) || logs.BeginsWithPair(text) || !field.Lookup(object, "message").Present() {
		visit(text)
	}
}

// attributes respells OpenTelemetry's [{"key":"k","value":{"stringValue":"v"}}] as {"k":"v"}.
func (e *Entry) attributes(object []byte) []byte {
	list := field.Lookup(object, "attributes")
	if list.Kind != field.Array {
		return nil
	}
	out := append(e.reader.room(len(list.Raw)), '{')
	for item := field.Elements(list.Raw); item.Next(); {
		key, typed := field.Lookup(item.Value.Raw, "key"), field.Members(field.Lookup(item.Value.Raw, "value").Raw)
		if !key.IsString() || !typed.Next() {
			continue
		}
		out = append(append(append(out, '"'), key.Raw...), `":`...)
		if typed.Value.IsString() {
			out = append(append(append(out, '"'), typed.Value.Raw...), '"')
		} else {
			out = append(out, typed.Value.Raw...)
		}
		out = append(out, ',')
	}
	return append(out, '}')
}
