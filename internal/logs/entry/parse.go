package entry

import (
	"bytes"
	"hash/crc32"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/plain"
)

// parsed returns row i with its wrapper taken off, or nil.
func (r *Reader) parsed(i int) *row {
	row := r.row(i)
	if row != nil && row.done&parsed == 0 {
		r.parse(row)
	}
	return row
}

// parse finds a row's syntax, source and text from the line alone.
func (r *Reader) parse(row *row) {
	if r.parseTimeAndLevel(row) {
		return
	}
	row.done |= parsed
	line := row.stored
	if len(line) > 0 && line[0] == 0 {
		line = bytes.TrimLeft(line, "\x00")
	}
	// A JSON logger escapes its colour codes, so an object needs no search for them.
	if !hasPrefix(line, `{"`) && r.hasCodes(row) {
		line = r.uncoloured(line)
	}
	row.text = line
	if plain.MayBeFrame(line) {
		if frame, ok := plain.ParseFrame(line); ok {
			r.parseFrame(row, frame)
			return
		}
	}
	switch {
	case len(line) == 0:
	case line[0] == '{' && (hasPrefix(line, `{"`) || field.BeginsObject(line)):
		row.kind = objectRow
	case line[0] == '#' && isDirective(line, r.file.w3c):
		row.kind = commentRow
	case standsAlone(line):
		row.done |= linked
		row.parent = none
	case r.file.untimed && !r.file.labelled:
	default:
		r.unwrap(row)
	}
}

func (r *Reader) uncoloured(text []byte) []byte {
	if !plain.HasCodes(text) {
		return text
	}
	return plain.AppendUncoloured(r.room(len(text)), text)
}

func (r *Reader) parseFrame(row *row, frame plain.Frame) {
	row.kind, row.source, row.stamped, row.partial = criRow, 1, true, frame.Partial
	if frame.Docker {
		row.kind = dockerRow
		row.partial = frame.Partial && (!r.file.unsplit || len(row.text) >= dockerPieceBytes)
	}
	if frame.Stderr {
		row.source = 2
	}
	// Until the row is unframed, its text stays the whole line, and these mark the program's part.
	row.timeStart, row.timeEnd = int32(frame.From), int32(frame.To)
}

func (f *facts) isFrame() bool { return f.kind == criRow || f.kind == dockerRow }

// unwrap takes the label, the wrapper's time and the tag off a row of text.
func (r *Reader) unwrap(row *row) {
	line := row.text
	if source, n, doubtful := matchLabel(line); n > 0 {
		row.text = line[n:]
		if doubtful && !r.file.labelled && !r.locate(row) {
			row.text, row.done = line, parsed
		} else {
			row.source = sourceID(0, source)
		}
	}
	if !r.locate(row) || row.inField {
		return
	}
	before, written, after := row.text[:row.timeStart], row.text[row.timeStart:row.timeEnd], row.text[row.timeEnd:]
	if len(before) == 1 && hasPrefix(after, "]") {
		after = after[1:]
	}
	if len(after) > 0 && after[0] != ' ' || len(written) < runtimeTimeBytes && opensPlainly(after) && after[1] != '[' {
		return
	}
	leads := len(before) <= 1 || before[0] == '<' && len(before) <= len("<191>1 ")
	precise := isRuntimeTime(written)
	switch {
	case leads && !opensPlainly(after) && isTagged(row, after):
	case leads && (precise || r.repeatsTime(after)):
		row.takeStamp(after[min(len(after), 1):])
	case precise && logs.ReadHeader(before, nil, false).Level == 0:
		row.source = sourceID(row.source, before)
		row.takeStamp(after[min(len(after), 1):])
	}
}

func isTagged(row *row, after []byte) bool {
	source, n := matchTag(after, row.stamp)
	if n > 0 {
		row.source = sourceID(row.source, source)
		row.takeStamp(after[n:])
	}
	return n > 0
}

// takeStamp makes the time that was located the wrapper's, and text what it wraps.
func (f *facts) takeStamp(text []byte) {
	f.stamped, f.text, f.located = true, text, false
	f.done &^= located
}

const runtimeTimeBytes = len("2026-03-01T14:05:02.1234567Z")

// isRuntimeTime recognises the times of seven or more decimals that runtimes and CI systems write.
func isRuntimeTime(written []byte) bool {
	const decimals = len("2026-03-01T14:05:02.")
	if len(written) < runtimeTimeBytes || written[10] != 'T' {
		return false
	}
	for _, c := range written[decimals : decimals+7] {
		if !isDigit(c) {
			return false
		}
	}
	return true
}

// repeatsTime reports whether the text after a time begins with one of its own.
func (r *Reader) repeatsTime(after []byte) bool {
	text := bytes.TrimPrefix(after[min(len(after), 1):], []byte("["))
	if len(text) < len("2026-03-01 14:05") || text[4] != '-' || text[13] != ':' {
		return false
	}
	_, ok := r.file.format.Locate(text)
	return ok
}

// opensPlainly is a quick test for the text after a time on most lines: a word in capitals or in
// brackets, which is neither a tag nor a part of a trace.
func opensPlainly(after []byte) bool {
	if len(after) < len(" INFO ") || after[0] != ' ' {
		return false
	}
	if after[1] == '[' {
		return !hasPrefix(after, " [APP/") && !hasPrefix(after, " [signal ")
	}
	switch string(after[1:6]) {
	case "INFO ", "DEBUG", "WARN ", "ERROR", "TRACE", "WARNI":
		return true
	}
	return false
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// sourceID names a source within another. It is never 0, nor one of a frame's two streams.
func sourceID(outer uint32, name []byte) uint32 { return crc32.Update(outer, castagnoli, name) | 4 }

// locate finds the time in a row's text, and reports whether there is one.
func (r *Reader) locate(row *row) bool {
	if !row.begin(located) {
		return row.located
	}
	var place logs.Place
	place, row.located = r.file.locateIn(row.text, row.kind == objectRow || row.source != 0)
	if !row.located {
		return false
	}
	row.timeStart, row.timeEnd, row.inField = place.Start, place.End, place.InField
	if !row.stamped {
		row.stamp, row.written = place.Stamp, int32(len(row.text))-place.Start
		if r.file.w3c {
			row.stamp = row.stamp.InUTC()
		}
	}
	return true
}

// locateIn finds the time in a text without colour codes, which may be a JSON object.
func (f *File) locateIn(text []byte, mayBeObject bool) (logs.Place, bool) {
	if f.untimed {
		return logs.Place{}, false
	}
	isObject := mayBeObject && len(text) > 0 && text[0] == '{' && field.BeginsObject(text)
	if f.custom != nil && f.TimeField == "" {
		if place, ok := f.locateCustom(text, isObject); ok {
			return place, true
		}
	}
	if isObject {
		place, _, ok := f.format.LocateInObject(text)
		return place, ok
	}
	return f.format.Locate(text)
}

// locateCustom finds a time in the caller's format. In an object, a member named for a time wins.
func (f *File) locateCustom(text []byte, isObject bool) (logs.Place, bool) {
	if !isObject {
		if len(text) > 0 && isBlank(text[0]) && len(text)-len(skipBlanks(text)) > 2 {
			return logs.Place{}, false
		}
		return f.custom.Locate(text)
	}
	for member := field.Members(text); member.Next(); {
		if logs.RankOf(member.Key.Raw) >= logs.FallbackKey {
			if place, ok := f.custom.Locate(member.Value.Raw); ok {
				return logs.Place{Stamp: place.Stamp, InField: true}, true
			}
		}
	}
	place, ok := f.custom.Locate(text)
	place.InField = true
	return place, ok
}

// own returns row i, whose text is then the program's whole line: for a frame, decoded and joined
// with its further pieces.
func (r *Reader) own(i int) *row {
	row := r.parsed(i)
	if !row.isFrame() || !row.begin(unframed) {
		return row
	}
	text := row.text[row.timeStart:row.timeEnd]
	if row.partial {
		joined := r.appendPieces(nil, i, false)
		text = joined[:len(joined):len(joined)]
	}
	if row.kind == dockerRow && bytes.IndexByte(text, '\\') >= 0 {
		text = r.uncoloured(field.Unescape(r.room(len(text)), text))
	} else if row.partial {
		text = r.uncoloured(text)
	}
	row.text = text
	return row
}

// appendPieces appends the pieces of the split line that starts at row i, as they are stored. With
// framed, they stand in the frame of one line.
func (r *Reader) appendPieces(dst []byte, i int, framed bool) []byte {
	for start := len(dst); ; {
		line := bytes.TrimLeft(r.row(i).stored, "\x00")
		frame, ok := plain.ParseFrame(line)
		if !ok { // it is one only without its colour codes
			line = plain.AppendUncoloured(nil, line)
			frame, _ = plain.ParseFrame(line)
		}
		if framed && len(dst) == start {
			dst = append(dst, line[:frame.From]...)
		}
		dst = append(dst, line[frame.From:frame.To]...)
		i = r.nextPiece(i)
		if i != none {
			continue
		}
		if framed {
			dst = append(dst, line[frame.To:]...)
		}
		return dst
	}
}

// timeOf returns a row's own time, which is its wrapper's if that has one, and the text from there on.
func (r *Reader) timeOf(row *row) (s logs.Stamp, written []byte, ok bool) {
	if row.isFrame() {
		return row.stamp, nil, r.frameTime(row)
	}
	if !row.stamped && !r.locate(row) {
		return logs.Stamp{}, nil, false
	}
	// The wrapper was cut off the front of the same bytes, which a slice cannot grow back over.
	if row.stamp.Unordered() != 0 {
		line := r.uncoloured(row.stored)
		written = line[max(len(line)-int(row.written), 0):]
	}
	return row.stamp, written, true
}

func (r *Reader) frameTime(row *row) bool {
	if row.begin(frameTimed) {
		text := bytes.TrimLeft(row.stored, "\x00")
		if row.kind == dockerRow {
			text = dockerTime(text)
		}
		place, ok := r.file.format.ParseValue(text)
		row.stamp, row.damagedTime = place.Stamp, !ok || place.Stamp.Unordered() != 0
	}
	return !row.damagedTime
}

// dockerTime returns the value of a frame's "time".
func dockerTime(line []byte) []byte {
	const key, usual = `,"time":"`, len(`2026-03-01T14:05:02.123456789Z"}`)
	if at := len(line) - usual; at > len(key) && string(line[at-len(key):at]) == key {
		return line[at:]
	}
	return field.Lookup(line, "time").Raw
}

// objectIn returns the JSON object that is a row's whole text, or all that follows its time or prefix.
func (r *Reader) objectIn(row *row) []byte {
	text := row.text
	switch {
	case row.kind == objectRow:
		return text
	case len(text) == 0 || text[len(text)-1] != '}' && text[0] != '{':
		return nil
	case text[0] == '{' || !r.locate(row):
	case row.inField:
		text = text[max(bytes.IndexByte(text[:row.timeStart], '{'), 0):]
	default:
		text = bytes.TrimLeft(text[row.timeEnd:], "]:| \t")
	}
	if !field.BeginsObject(text) {
		return nil
	}
	return text
}

// header returns the level of a row of text, and what follows it.
func (r *Reader) header(row *row) logs.Header {
	text := row.text
	if !r.locate(row) || row.inField {
		timed := row.stamped || row.located
		if logs.BeginsWithPair(text) {
			level, _ := logs.LogfmtLevel(text, timed)
			return logs.Header{Level: level, Rest: text}
		}
		return logs.ReadHeader(nil, text, timed)
	}
	after := text[row.timeEnd:]
	if level := logs.KlogLevel(text[row.timeStart:row.timeEnd]); level != 0 {
		return logs.Header{Level: level, Rest: after}
	}
	return logs.ReadHeader(text[:row.timeStart], after, true)
}

// levelOf returns the level that a row's text states.
func (r *Reader) levelOf(row *row) logs.Level {
	if !row.begin(levelled) {
		return row.level
	}
	row.level = logs.LeadingLevel(row.text)
	if row.level == 0 && row.located && row.timeStart == 0 && int(row.timeEnd) < len(row.text) && row.text[row.timeEnd] == ' ' && isDigit(row.text[0]) {
		row.level = logs.LeadingLevel(row.text[row.timeEnd+1:])
	}
	if row.level != 0 {
		return row.level
	}
	if row.kind != objectRow && !hasPrefix(row.text, `{"`) {
		row.level = r.header(row).Level
	}
	if row.level != 0 {
		return row.level
	}
	if object := r.objectIn(row); object != nil {
		row.level = r.objectLevel(object, func() bool { return row.stamped || r.locate(row) })
	}
	return row.level
}
