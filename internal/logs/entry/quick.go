package entry

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/logs"
)

// Head returns the entry's first line as it is stored, or all of an element. Unlike Text, it does
// not have to find where the entry ends.
func (e *Entry) Head() []byte {
	if e.row == nil {
		return e.element
	}
	return e.row.stored
}

// quickBody returns the Body of the two commonest kinds of line, a time and a level before some
// text and a JSON object with a plain "msg", or else nil.
func (e *Entry) quickBody() []byte {
	row := e.row
	switch {
	case row == nil:
		return nil
	case row.kind == objectRow:
		return plainMessage(row.text)
	case row.kind != textRow || !row.located || row.inField || row.timeStart != 0:
		return nil
	}
	after := row.text[row.timeEnd:]
	if !hasPrefix(after, " ") || logs.LeadingLevel(after[1:]) == 0 || logs.KlogLevel(row.text) != 0 {
		return nil
	}
	body := after[len(" INFO "):]
	if hasPrefix(body, " ") {
		body = body[1:]
	}
	if len(body) == 0 || body[len(body)-1] == ']' || body[0] != '[' && (body[0]|0x20 < 'a' || body[0]|0x20 > 'z' || logs.BeginsWithPair(body)) {
		return nil
	}
	return body
}

const messageKey = `"msg":"`

var messageProbes = func() (p scan.Probes) {
	for slot, offset := range [scan.Slots]int{3, 1, 4, 2} {
		p.Set(slot, offset, 0, messageKey[offset])
	}
	return p
}()

// plainMessage returns an object's "msg" if that needs no decoding and follows no nested object.
func plainMessage(object []byte) []byte {
	at := messageProbes.Index(object)
	if at < 1 || !hasPrefix(object[at:], messageKey) || at > 1 && (object[at-1] != ',' || bytes.IndexByte(object[1:at], '{') >= 0) {
		return nil
	}
	value := object[at+len(messageKey):]
	end := scan.IndexEither(value, '"', '\\')
	if end < 1 || value[end] != '"' {
		return nil
	}
	return value[:end]
}

// Opened is At for a caller that takes the chunk's lines in order, given only the line's start. It
// returns where the line's text ends and where the next line starts, and the entry only if the line
// plainly opens one and holds no other. The line has to be in the chunk's Body.
func (r *Reader) Opened(start int64) (e *Entry, end, next int64) {
	i := r.ahead.len
	isLoaded := i > 0 && r.ahead.at(i-1).start == start // the entry before has looked ahead
	if isLoaded {
		i--
	}
	if !isLoaded && start != r.aheadEnd || r.elements.mode == documentElements || r.row(i) == nil {
		rest := r.chunk.Body[start-r.chunk.Offset:]
		line := rest[:scan.NextLine(rest, 0)]
		return nil, start + int64(len(trimLineEnd(line))), start + int64(len(line))
	}
	r.elements.mode = noElements
	row := r.linked(i)
	if !row.continues && row.kind != commentRow && r.err == nil && !r.isList(row) && !r.isBlank(i) {
		e = r.entry.setRows(i, row)
	}
	return e, row.end(), row.next
}
