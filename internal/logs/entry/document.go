package entry

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sort"
	"sync"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// Whether a brace opens an element of an array, or a line end closes a row of a table, depends on
// all the text before it. So a document is scanned from its start, and each scan leaves checkpoints
// from which a later one goes on. A list on one JSON line is scanned in the same way, from the
// start of that line.

// A document is a text whose entries are the elements of JSON arrays, or the rows of a table.
type document struct {
	table *table // nil for JSON

	mu          sync.Mutex
	checkpoints []position // in the text's order; the first is the document's start
}

// A position lies between two elements.
type position struct {
	offset     int64
	depth      int32 // of open brackets
	entryDepth int32 // of the array whose elements have had times, or 0
	ended      bool  // the document ends here, and lines of text follow
}

// checkpointBefore returns the last checkpoint at or before offset, or else the first.
func (d *document) checkpointBefore(offset int64) position {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := sort.Search(len(d.checkpoints), func(i int) bool { return d.checkpoints[i].offset > offset })
	return d.checkpoints[max(i-1, 0)]
}

func (d *document) remember(p position) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p.offset > d.checkpoints[len(d.checkpoints)-1].offset {
		d.checkpoints = append(d.checkpoints, p)
	}
}

// findDocument finds out whether the text is a document.
func (f *File) findDocument(ctx context.Context, head chunk.Chunk) error {
	if t, start := f.findTable(head.Body); t != nil && !f.w3c {
		f.document = &document{table: t, checkpoints: []position{{offset: head.Offset + int64(start)}}}
		return nil
	}
	start := f.jsonStart(head.Body)
	if start < 0 {
		return nil
	}
	r := f.NewReader()
	defer r.Release()
	r.Reset(ctx, head)
	first := position{offset: head.Offset + int64(start)}
	at := first
	if _, text := r.scanJSON(&at, head.Next()); text != nil && r.isTimed(text) {
		f.document = &document{checkpoints: []position{first}}
	}
	return r.Err()
}

// titleLines is how many lines may stand above a document.
const titleLines = 8

// jsonStart returns where a JSON value starts that is spread over lines or too long for one, or -1.
func (f *File) jsonStart(head []byte) int {
	start := 0
	for range titleLines {
		next := scan.NextLine(head, start)
		line := bytes.TrimSpace(head[start:next])
		if hasPrefix(line, "{") || hasPrefix(line, "[") {
			value := bytes.TrimLeft(head[start:], "[{ \t\r\n")
			// A JSON line that was cut short is followed by the next one.
			isCut := field.BeginsObject(line) && hasPrefix(head[next:], `{"`) && bytes.IndexByte([]byte("[,"), line[len(line)-1]) < 0
			if hasPrefix(value, `"`) && !isCut && !field.Balanced(line) {
				return start
			}
			return -1
		}
		if _, timed := f.format.Parse(line); timed {
			break
		}
		start = next
	}
	return -1
}

// An elementScan is a Reader's progress through a document, or through a line with a list.
type elementScan struct {
	mode    scanMode
	at      position
	placed  bool  // at has been set for this chunk
	lineEnd int64 // of the line with the list
	// The latest element, and the position before it.
	before    position
	start     int64
	text      []byte
	nextCheck int64 // where to leave the next checkpoint
	// The line at offset counted has this index in the chunk.
	counted int64
	index   int

	window   []byte // the text from windowAt on, where the chunk's body does not hold it
	windowAt int64
	windowed bool // the window reaches the end of the text
}

type scanMode uint8

const (
	noElements scanMode = iota
	documentElements
	lineElements
)

func (s *elementScan) reset(isDocument bool) {
	*s = elementScan{window: s.window[:0], counted: -1}
	if isDocument {
		s.mode = documentElements
	}
}

func (s *elementScan) enterLine(row *row, index int) {
	s.mode, s.at, s.lineEnd, s.index = lineElements, position{offset: row.start}, row.next, index
}

// isList reports whether a row is JSON that has no time of its own, but a list of entries.
func (r *Reader) isList(row *row) bool {
	if row.done&listed != 0 || row.kind != objectRow && (row.kind != textRow || !hasPrefix(row.text, "[{")) {
		return row.list
	}
	row.done |= listed
	if r.file.untimed || row.kind == objectRow && row.located || !hasObjectInArray(row.text) || row.kind == objectRow && r.isTimed(row.text) {
		return false
	}
	for at := (position{offset: row.start}); !row.list; {
		_, text := r.scanJSON(&at, row.next)
		if text == nil {
			break
		}
		row.list = r.isTimed(text)
	}
	return row.list
}

func hasObjectInArray(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '[')
		if i < 0 {
			return false
		}
		text = text[i+1:]
		if hasPrefix(text, "{") || hasPrefix(text, " {") {
			return true
		}
	}
}

func (r *Reader) isTimed(object []byte) bool {
	if r.file.TimeField != "" && field.Lookup(object, r.file.TimeField).Present() {
		return true
	}
	_, ok := r.file.locateIn(object, true)
	return ok
}

// nextElement returns the next element that starts in the chunk and before limit, or nil. At the
// end of the line or of the document, the Reader goes back to rows.
func (r *Reader) nextElement(limit int64) *Entry {
	s := &r.elements
	if s.mode == lineElements {
		start, text := r.scanJSON(&s.at, s.lineEnd)
		if text == nil {
			s.mode = noElements
			return nil
		}
		return r.entry.setElement(start, withinLine(text), s.index)
	}
	if !s.placed {
		r.placeAt(r.chunk.Offset)
	}
	for r.scanDocument(limit) {
		if s.start >= r.notBefore {
			return r.documentEntry()
		}
	}
	return nil
}

// withinLine returns an element of a list on one line. One that was cut short ends with that line's text.
func withinLine(element []byte) []byte {
	element, _, _ = bytes.Cut(element, []byte("\n"))
	return bytes.TrimRight(element, " \t\r")
}

// elementAt returns the first element that ends after start and starts before next, or nil.
func (r *Reader) elementAt(start, next int64) *Entry {
	s := &r.elements
	switch {
	case !s.placed || s.before.offset > start:
		r.placeAt(start)
	case s.text != nil && s.start+int64(len(s.text)) > start:
		s.at = s.before
	}
	for r.scanDocument(next) {
		if s.start+int64(len(s.text)) > start {
			return r.documentEntry()
		}
	}
	return nil
}

func (r *Reader) placeAt(offset int64) {
	s := &r.elements
	s.at = r.file.document.checkpointBefore(offset)
	s.placed, s.before, s.text, s.nextCheck = true, s.at, nil, s.at.offset+int64(tuning.BlockBytes)
}

// scanDocument moves to the next element that starts before limit, and reports whether there is one.
func (r *Reader) scanDocument(limit int64) bool {
	s, d := &r.elements, r.file.document
	before := s.at
	var start int64
	var text []byte
	if d.table != nil {
		start, text = r.scanTable(&s.at, limit)
	} else if !s.at.ended {
		start, text = r.scanJSON(&s.at, limit)
	}
	if r.err != nil {
		return false
	}
	if s.at.ended {
		d.remember(s.at)
		s.mode, r.floor = noElements, s.at.offset
		r.setOrigin(max(s.at.offset, r.chunk.Offset))
	}
	if text == nil {
		return false
	}
	s.before, s.start, s.text = before, start, text
	if s.at.offset >= s.nextCheck {
		d.remember(s.at)
		s.nextCheck = s.at.offset + int64(tuning.BlockBytes)
	}
	return true
}

func (r *Reader) documentEntry() *Entry {
	s, c := &r.elements, r.chunk
	if s.start < c.Offset {
		// The element may end before the chunk, with its line's terminator.
		inside := s.text[:min(c.Offset-s.start, int64(len(s.text)))]
		return r.entry.setElement(s.start, s.text, -scan.CountNewlines(inside))
	}
	start := min(s.start-c.Offset, int64(len(c.Body)))
	if s.counted < 0 || s.counted > start {
		s.counted, s.index = 0, 0
	}
	s.index += scan.CountNewlines(c.Body[s.counted:start])
	s.counted = start
	return r.entry.setElement(s.start, s.text, s.index)
}

// view returns the text from offset on: at least n bytes, unless it ends or fails sooner.
func (r *Reader) view(offset int64, n int) []byte {
	s := &r.elements
	if at := offset - r.chunk.Offset; at >= 0 && at+int64(n) <= int64(len(r.chunk.Body)) {
		return r.chunk.Body[at:]
	}
	if at := offset - s.windowAt; at >= 0 && at <= int64(len(s.window)) && (at+int64(n) <= int64(len(s.window)) || s.windowed) {
		return s.window[at:]
	}
	if r.err != nil || r.fail(r.ctx.Err()) {
		return nil
	}
	wanted := n
	n = max(n, tuning.BlockBytes/2)
	if cap(s.window) < n {
		s.window = make([]byte, n)
	}
	got, err := r.file.text.ReadAt(s.window[:n], offset)
	s.window, s.windowAt, s.windowed = s.window[:got], offset, errors.Is(err, io.EOF)
	if !s.windowed {
		r.fail(err)
	} else if got < wanted && r.file.awaitMore(r.ctx, offset+int64(got)) {
		s.windowed = false
		return r.view(offset, wanted)
	}
	return s.window
}

// measure returns the text from offset on, to the length that size finds in it. size returns -1 if it
// needs more text. If there is no more, or MaxLineBytes are not enough, whole is false.
func (r *Reader) measure(offset int64, size func([]byte) int) (text []byte, whole bool) {
	for want := 1; ; want = min(max(4*len(text), 256), MaxLineBytes) {
		text = r.view(offset, want)
		if n := size(text); n >= 0 {
			return text[:n], true
		}
		if len(text) < want || len(text) >= MaxLineBytes {
			return text, false
		}
	}
}

func jsonSize(text []byte) int {
	if _, end, whole := field.Parse(text); whole {
		return end
	}
	return -1
}

// scanJSON returns the next object from a position on that is an entry and starts before limit. It
// goes into the envelopes and arrays around entries, and passes over everything else.
func (r *Reader) scanJSON(at *position, limit int64) (start int64, object []byte) {
	isMember := false // the value that comes is an object's
	for at.offset < limit || isMember {
		rest := r.view(at.offset, 1)
		if len(rest) == 0 {
			break
		}
		c, length := rest[0], 1
		switch c {
		case ' ', '\t', '\r', '\n', 0:
			at.offset++
			continue
		case '"':
			text, _ := r.measure(at.offset, jsonSize)
			length = max(len(text), 1)
			if end := bytes.IndexByte(text, '\n'); end > 0 { // it was cut short
				length = end
			}
		case '{':
			if !isMember {
				if text := r.entryObject(at); text != nil {
					start, at.offset = at.offset, at.offset+int64(len(text))
					return start, text
				}
			}
			at.depth++
		case '[':
			at.depth++
		case '}', ']':
			at.depth = max(at.depth-1, 0)
			if at.depth < at.entryDepth {
				at.entryDepth = 0
			}
		}
		if at.depth == 0 && r.elements.mode == documentElements && r.beginsText(at.offset) {
			at.ended = true
			break
		}
		isMember = c == ':'
		at.offset += int64(length)
	}
	return 0, nil
}

// beginsText reports whether a line that is not JSON starts at offset.
func (r *Reader) beginsText(offset int64) bool {
	text := r.view(max(offset-1, 0), 2)
	return len(text) > 1 && text[0] == '\n' && bytes.IndexByte([]byte("[]{},"), text[1]) < 0
}

// entryObject returns the object at a position if it is an entry, or nil if it is an envelope or data.
func (r *Reader) entryObject(at *position) []byte {
	text, whole := r.measure(at.offset, jsonSize)
	if !whole && len(text) >= MaxLineBytes {
		return nil
	}
	text = bytes.TrimRight(text, " \t\r\n")
	timed := r.isTimed(text)
	if timed && at.depth > 0 {
		at.entryDepth = at.depth
		return text
	}
	says := memberLevel(text, func() bool { return timed }) != 0 || r.objectMessage(text).Present()
	if timed && says || (timed || says && at.depth > 0 || at.depth == at.entryDepth && at.depth > 0) && !r.holdsEntries(text, 8) {
		return text
	}
	return nil
}

// holdsEntries reports whether an array within so many levels of a JSON value has an object with a time.
func (r *Reader) holdsEntries(value []byte, levels int) bool {
	if levels == 0 {
		return false
	}
	for member := field.Members(value); member.Next(); {
		if member.Value.Kind >= field.Object && r.holdsEntries(member.Value.Raw, levels-1) {
			return true
		}
	}
	for item := field.Elements(value); item.Next(); {
		if item.Value.Kind == field.Object && (r.isTimed(item.Value.Raw) || r.holdsEntries(item.Value.Raw, levels-1)) {
			return true
		}
	}
	return false
}
