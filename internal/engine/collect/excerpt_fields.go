package collect

import (
	"strings"

	"github.com/rapidread/rapidread/internal/content/chunk"
	"github.com/rapidread/rapidread/internal/content/lines"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/entry"
)

// shortTextBytes is how much of its line a match shows beside the fields that were asked for.
const shortTextBytes = 120

// fieldsOf returns the fields that the query asks for. found may be nil, and then has none.
func (e *excerpt) fieldsOf(found *entry.Entry) []api.Field {
	if len(e.query.Fields) == 0 {
		return nil
	}
	fields := make([]api.Field, len(e.query.Fields))
	for i, name := range e.query.Fields {
		fields[i].Name = name
	}
	if found == nil {
		return fields
	}
	reader := e.query.Filter.Reader(e.file.Path())
	defer reader.Release()
	reader.Admit(found)
	for i, value := range reader.Values() {
		fields[i].Value, fields[i].Present = string(lines.AppendValid(nil, value.Text(new([]byte)))), value.Present()
	}
	return fields
}

// fieldsOfLine is fieldsOf the entry that a line belongs to.
func (e *excerpt) fieldsOfLine(line lines.Line) ([]api.Field, error) {
	if len(e.query.Fields) == 0 {
		return nil, nil
	}
	log, err := e.file.Log()
	if err != nil {
		return nil, err
	}
	r := log.NewReader()
	defer r.Release()
	r.Reset(e.file.Context(), chunk.Chunk{Offset: line.Start})
	fields := e.fieldsOf(r.At(line.Start, line.Next))
	return fields, r.Err()
}

// clipFields cuts each value to about width bytes, and returns the length of the longest.
func clipFields(fields []api.Field, width int) (longest int) {
	const marker = "… [clipped]"
	for i := range fields {
		value := &fields[i].Value
		longest = max(longest, min(len(*value), width))
		if len(*value) > width+len(marker) {
			*value = strings.ToValidUTF8((*value)[:width], "") + marker
		}
	}
	return longest
}
