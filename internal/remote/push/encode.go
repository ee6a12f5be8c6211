package push

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/field"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// A server drops an entry that has over 1000 fields, or a name over 128 bytes. Fields past these
// limits are left out; their text can still be searched.
const (
	maxFields    = 950
	maxNameBytes = 120
)

// An encodedEntry is an entry's JSON line, but for its line number and the closing brace.
type encodedEntry struct {
	json, id []byte
	offset   int64
	line     int64 // among its chunk's lines, until the chunk is merged
	instant  int64
}

// An encoder writes the entries of one chunk in the fields of package victoria.
type encoder struct {
	entries []encodedEntry

	file   *file
	origin []byte // the members that all of the file's entries have
	out    []byte

	walker        field.Walker
	visit         field.Visitor
	names         []uint64 // the hashes of the entry's fields so far, twice for one with a verbatim copy
	text, scratch []byte
}

func newEncoder(host string, f *file, textBytes int) *encoder {
	e := &encoder{file: f, out: make([]byte, 0, 4*textBytes)}
	e.origin = appendMember(e.origin, vl.HostField, []byte(host))
	e.origin = appendMember(e.origin, vl.FileField, []byte(f.fingerprint))
	e.origin = appendMember(e.origin, vl.PathField, []byte("/"+strings.TrimPrefix(filepath.ToSlash(f.path), "/")))
	e.visit = e.addField
	return e
}

func (e *encoder) add(source *entry.Entry) {
	at := e.file.first
	if stamp, timed := source.Stamp(); timed {
		at = source.File().Clock().Time(stamp)
	}
	firstLine, gaps := e.readLines(source)
	start := len(e.out)
	e.out = append(e.out, `{"`+vl.IDField+`":"`...)
	idStart := len(e.out)
	e.out = vl.AppendLetters(append(e.out, e.file.fingerprint...), uint64(source.Offset()), 6)
	e.out = vl.AppendLetters(e.out, xxh3.Hash(firstLine), 4) // two logs may begin alike
	idEnd := len(e.out)
	e.out = at.UTC().AppendFormat(append(e.out, `","`+vl.TimeField+`":"`...), time.RFC3339Nano)
	e.out = strconv.AppendInt(append(e.out, `","`+vl.OffsetField+`":"`...), source.Offset(), 10)
	e.out = appendMember(append(append(e.out, '"'), e.origin...), vl.TextField, e.text)
	if _, zone := at.Zone(); zone != 0 {
		e.out = appendMember(e.out, vl.ZoneField, strconv.AppendInt(e.scratch[:0], int64(zone), 10))
	}
	if level := source.Level(); level != 0 {
		e.out = appendMember(e.out, vl.LevelField, []byte(level.String()))
	}
	if gaps != nil {
		e.out = appendMember(e.out, vl.LineGapsField, gaps)
	}
	if source.MayDiffer() {
		e.addUnlessText(vl.PlainField, bytes.TrimRight(source.Plain(), "\r\n"))
	}
	e.addUnlessText(vl.MessageField, source.Message())
	e.names = e.names[:0]
	source.Walk(&e.walker, e.visit)
	e.entries = append(e.entries, encodedEntry{
		json: e.out[start:len(e.out):len(e.out)], id: e.out[idStart:idEnd], offset: source.Offset(), line: int64(source.Index()), instant: at.UnixNano(),
	})
}

// readLines joins the entry's lines in e.text. It returns the first, and the value of LineGapsField or nil.
func (e *encoder) readLines(source *entry.Entry) (first, gaps []byte) {
	e.text = e.text[:0]
	count, previous, firstBytes, interleaved := 0, 0, 0, false
	for line := range source.EachLine() {
		if count == 0 {
			firstBytes = len(line.Text)
		} else {
			gap := line.Index - previous - 1
			e.text, interleaved = append(e.text, '\n'), interleaved || gap > 0
			gaps = append(strconv.AppendInt(gaps, int64(gap), 10), ',')
		}
		e.text, previous, count = append(e.text, line.Text...), line.Index, count+1
	}
	if !interleaved {
		gaps = nil
	}
	return e.text[:firstBytes], gaps
}

func (e *encoder) addUnlessText(name string, value []byte) {
	if value != nil && !bytes.Equal(value, e.text) {
		e.out = appendMember(e.out, name, value)
	}
}

// addField adds one of the entry's own fields. Of several with one name, the first counts.
func (e *encoder) addField(name []byte, v field.Value) {
	if vl.IsReserved(string(name)) {
		name = append([]byte(vl.OwnPrefix), name...)
	}
	hash := xxh3.Hash(name)
	if !v.Present() || len(name) == 0 || len(name) > maxNameBytes || len(e.names) >= maxFields || slices.Contains(e.names, hash) {
		return
	}
	text := v.Text(&e.scratch)
	e.names, e.out = append(e.names, hash), appendValue(appendEscaped(append(e.out, `,"`...), name), text)
	if vl.MayRespell(text) {
		e.names, e.out = append(e.names, hash), appendEscaped(append(e.out, `,"`+vl.VerbatimPrefix...), name)
		e.out = append(appendEscaped(append(e.out, `":"`+vl.Empty...), text), '"')
	}
}

func appendMember(dst []byte, name string, value []byte) []byte {
	return appendValue(append(append(dst, `,"`...), name...), value)
}

// appendValue follows the last character of a member's name.
func appendValue(dst, value []byte) []byte {
	dst = append(dst, `":"`...)
	if len(value) == 0 {
		dst = append(dst, vl.Empty...)
	}
	return append(appendEscaped(dst, value), '"')
}

// appendEscaped writes the inside of a JSON string. Unlike encoding/json it keeps the bytes that
// are not UTF-8, as VictoriaLogs does.
func appendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	from := 0
	for i, c := range text {
		switch {
		case c == '"' || c == '\\':
			dst, from = append(append(dst, text[from:i]...), '\\', c), i+1
		case c < ' ':
			dst, from = append(append(dst, text[from:i]...), '\\', 'u', '0', '0', hex[c>>4], hex[c&15]), i+1
		}
	}
	return append(dst, text[from:]...)
}
