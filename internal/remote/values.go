package remote

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/template"
	"github.com/rapidread/rapidread/internal/logs/where"
	vl "github.com/rapidread/rapidread/internal/remote/victoria"
)

// levelFields are where other shippers put an entry's level, the likeliest first.
var levelFields = []string{"level", "lvl", "log.level", "loglevel", "severity", "severity_text", "SeverityText", "levelname", "PRIORITY"}

func levelOf(row vl.Row) logs.Level {
	if own := row.Get(vl.LevelField); own != nil {
		return logs.LevelNamed(own)
	}
	for _, name := range levelFields {
		if value := row.Get(name); value != nil && row.Get(vl.FileField) == nil {
			scale, _ := logs.LevelKey([]byte(name))
			level, _ := logs.LevelOfValue(value, scale)
			return level
		}
	}
	return 0
}

// timeOf returns an entry's time in the zone that it was written in.
func timeOf(row vl.Row) time.Time {
	at := time.Unix(0, row.UnixNano()).UTC()
	if offset := row.Int(vl.ZoneField); offset != 0 {
		return at.In(time.FixedZone("", int(offset)))
	}
	return at
}

func hasText(row vl.Row) bool {
	text := row.Get(vl.TextField)
	return row.Get(vl.IDField) != nil || text != nil && !bytes.HasPrefix(text, []byte(vl.PlaceholderStart))
}

// textOf returns an entry's text. Where another shipper gave it none, that is its fields as logfmt.
func textOf(row vl.Row) []byte {
	if hasText(row) {
		return storedValue(row.Get(vl.TextField)).Raw
	}
	var pairs []string
	for _, f := range row.Fields {
		if !bytes.HasPrefix(f.Name, []byte("_")) {
			pairs = append(pairs, string(f.Name)+"="+strconv.Quote(string(f.Value)))
		}
	}
	slices.Sort(pairs)
	return []byte(strings.Join(pairs, " "))
}

func messageOf(row vl.Row) []byte {
	if message := row.Get(vl.MessageField); message != nil {
		return message
	}
	return textOf(row)
}

// fieldsBehind returns the stored fields from which valueOf reads one of a call's.
func fieldsBehind(name string) []string {
	switch name {
	case where.Level:
		return append([]string{vl.LevelField, vl.FileField}, levelFields...)
	case where.Time:
		return []string{vl.TimeField, vl.ZoneField}
	case where.Template:
		return append(fieldsBehind(where.Level), vl.MessageField, vl.TextField)
	}
	return []string{storedName(name), verbatimName(name)}
}

// valueOf returns one of a call's fields as the local engine would read it.
func valueOf(row vl.Row, name string) field.Value {
	switch name {
	case where.Level:
		if level := levelOf(row); level != 0 {
			return field.Plain([]byte(level.String()))
		}
		return field.Value{}
	case where.Time:
		return field.Plain(timeOf(row).AppendFormat(nil, time.RFC3339Nano))
	case where.Template:
		return field.Plain([]byte(new(template.Masker).Shape(messageOf(row), levelOf(row)).String()))
	}
	if verbatim := row.Get(verbatimName(name)); verbatim != nil {
		return verbatimValue(verbatim)
	}
	return storedValue(row.Get(storedName(name)))
}

func verbatimName(name string) string { return vl.VerbatimPrefix + storedName(name) }

func verbatimValue(text []byte) field.Value {
	return field.Plain(bytes.TrimPrefix(text, []byte(vl.Empty)))
}

func storedValue(text []byte) field.Value {
	switch {
	case text == nil:
		return field.Value{}
	case string(text) == vl.Empty:
		return field.Plain([]byte{})
	case text[0] == '[':
		if v, end, whole := field.Parse(text); whole && end == len(text) {
			return v
		}
	}
	return field.Plain(text)
}

func plainDecimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// passes judges a row by where and level.
func (f *filter) passes(row vl.Row) bool {
	var scratch []byte
	for i := range f.checks {
		if !f.checks[i].Holds(valueOf(row, f.checks[i].Name), &scratch) {
			return false
		}
	}
	return f.level == 0 || levelOf(row) >= f.level
}

// selects judges a whole entry that the cluster has returned. Our own matcher has the last word on its terms.
func (f *filter) selects(ctx context.Context, row vl.Row) bool {
	for _, pattern := range f.terms {
		if !f.contains(ctx, row, pattern) {
			return false
		}
	}
	return (f.termsAbsent == nil || !f.contains(ctx, row, f.termsAbsent)) && f.passes(row)
}
