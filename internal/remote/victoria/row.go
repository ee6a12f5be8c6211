package victoria

import (
	"bytes"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// The fields that VictoriaLogs gives every entry.
const (
	TimeField     = "_time"
	TextField     = "_msg"
	StreamField   = "_stream"
	StreamIDField = "_stream_id"
)

// An entry that was sent with no TextField is stored with a Placeholder there, unless the operator
// has chosen another text. Only its start is the same in every version of the server.
const (
	PlaceholderStart = "missing _msg field"
	Placeholder      = PlaceholderStart + "; see https://docs.victoriametrics.com/victorialogs/keyconcepts/#message-field"
)

// DropStream is a pipe for each query that reads all fields. For about a second, a server counts a
// new stream's entries but silently leaves them out of any query that needs their StreamField.
const DropStream = " | delete " + StreamField

// The fields of an entry that rr-index has pushed, beside its own. TextField holds it as it was
// stored, with \n between its lines. Their names and forms are stored, so they may never change.
const (
	// IDField is the file's fingerprint, the entry's offset and a hash of its first line, in the
	// fixed-width form of AppendLetters. It sorts the entries of one instant.
	IDField = "rr.id"
	// FileField is the file's fingerprint: 16 letters that a rename or a compression does not change.
	FileField = "rr.file"
	HostField = "rr.host"
	// PathField is the file's absolute path when the entry was sent, with / between its names.
	PathField = "rr.path"
	LineField = "rr.line" // of the entry's first line
	// LineGapsField lists, with commas, how many lines of other sources follow each line of the entry.
	// It is left out if there are none.
	LineGapsField = "rr.gaps"
	OffsetField   = "rr.offset"
	// ZoneField is the offset from UTC, in seconds, in which the time was written. It is left out if 0.
	ZoneField  = "rr.zone"
	LevelField = "rr.level"
	// PlainField and MessageField are left out where they equal TextField.
	PlainField   = "rr.plain"
	MessageField = "rr.message"

	// Prefix begins those names. An entry's own field whose name IsReserved is stored under OwnPrefix
	// and that name.
	Prefix    = "rr."
	OwnPrefix = "rr.own."
	// VerbatimPrefix and the stored name of a field whose value MayRespell name a copy of that value.
	// The copy begins with Empty, so that the server keeps it as text.
	VerbatimPrefix = "rr.as."

	// Empty stands for an empty value, which VictoriaLogs would drop.
	Empty = "\uE000"

	// StreamFields tell VictoriaLogs which entries to keep together.
	StreamFields = HostField + "," + FileField
)

// IsReserved reports whether a field's name means something to VictoriaLogs or to this package.
func IsReserved(name string) bool {
	return name == TimeField || name == TextField || name == StreamField || name == StreamIDField || strings.HasPrefix(name, Prefix)
}

// MayRespell reports whether the server may return a value in another spelling. It stores a field
// as numbers, addresses or times if all its values in a block parse as such, so that 1.10 comes back
// as 1.1, 0.07 as 0.07000000000000001, and 2026_05 as 202605.
func MayRespell(value []byte) bool {
	unsigned := bytes.TrimPrefix(value, []byte("-"))
	if len(unsigned) == 0 || len(value) > len("-18_446_744_073_709_551_615") || unsigned[0] != '_' && (unsigned[0] < '0' || unsigned[0] > '9') {
		return false
	}
	switch {
	case bytes.Count(value, []byte(".")) == 3:
		_, err := netip.ParseAddr(string(value))
		return err != nil
	case len(value) == len("2006-01-02 15:04:05.000Z") && value[len(value)-1] == 'Z':
		return value[len(time.DateOnly)] != 'T'
	}
	return len(bytes.Trim(unsigned, "0123456789_.")) == 0 && (bytes.ContainsAny(unsigned, "_.") || string(value) == "-0")
}

// AppendLetters appends the low bytes of n as two letters each, from a to p. VictoriaLogs sorts
// digits by their value, and so would sort hexadecimal numbers in another order than it compares them.
func AppendLetters(dst []byte, n uint64, bytes int) []byte {
	for shift := 8*bytes - 4; shift >= 0; shift -= 4 {
		dst = append(dst, 'a'+byte(n>>shift&15))
	}
	return dst
}

// A Row is one entry, or one result of a pipe. It has no empty values.
type Row struct {
	Fields []Field
	text   []byte
}

// A Field is a name and its value.
type Field struct{ Name, Value []byte }

// parse reads a JSON object whose values are strings, and reports whether it is whole.
func (r *Row) parse(line []byte) bool {
	if !bytes.HasPrefix(line, []byte("{")) || !field.Balanced(line) {
		return false
	}
	if cap(r.text) < 2*len(line) { // decoded text is never that long, so no append below moves it
		r.text = make([]byte, 0, 4*len(line))
	}
	r.Fields, r.text = r.Fields[:0], r.text[:0]
	for m := field.Members(line); m.Next(); {
		start := len(r.text)
		r.text = m.Key.AppendText(r.text)
		split := len(r.text)
		r.text = m.Value.AppendText(r.text)
		if len(r.text) > split {
			r.Fields = append(r.Fields, Field{r.text[start:split:split], r.text[split:len(r.text):len(r.text)]})
		}
	}
	return true
}

// Clone returns a Row that stays valid.
func (r Row) Clone() Row {
	clone := Row{Fields: make([]Field, len(r.Fields))}
	text := make([]byte, 0, len(r.text))
	for i, f := range r.Fields {
		text = append(append(text, f.Name...), f.Value...)
		end := len(text)
		split := end - len(f.Value)
		clone.Fields[i] = Field{text[split-len(f.Name) : split : split], text[split:end:end]}
	}
	clone.text = text
	return clone
}

// Get returns a field's value, or nil.
func (r Row) Get(name string) []byte {
	for _, f := range r.Fields {
		if string(f.Name) == name {
			return f.Value
		}
	}
	return nil
}

// Int returns a field's value as a whole number, or 0.
func (r Row) Int(name string) int64 {
	n, _ := strconv.ParseInt(string(r.Get(name)), 10, 64)
	return n
}

// UnixNano returns the row's time in nanoseconds since 1970.
func (r Row) UnixNano() int64 {
	t, _ := time.Parse(time.RFC3339Nano, string(r.Get(TimeField))) // the server writes no other form
	return t.UnixNano()
}
