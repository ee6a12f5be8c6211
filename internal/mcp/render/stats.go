package render

import (
	"encoding/json"
	"slices"

	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/logs/aggregate"
)

// A Table is an api.Table as JSON has it.
type Table struct {
	Columns         []string           `json:"columns"`
	Rows            [][]aggregate.Cell `json:"rows"`
	Groups          int64              `json:"groups"`
	Entries         int64              `json:"entries"`
	BaselineEntries *int64             `json:"baseline_entries,omitempty"`
	Missing         map[string]int64   `json:"missing"`
	Malformed       int64              `json:"malformed"`
	Approximate     bool               `json:"approximate"`
	Report
}

// NewTable writes out statistics in at most limit bytes of JSON; 0 is no limit.
func NewTable(t *api.Table, limit int) *Table {
	out := &Table{
		Columns: t.Columns, Rows: [][]aggregate.Cell{}, Groups: t.Groups, Entries: t.Entries, BaselineEntries: t.BaselineEntries,
		Missing: t.Missing, Malformed: t.Malformed, Approximate: t.Approximate, Report: NewReport(&t.Report),
	}
	const notice = "Only the first %d of %d rows fit; ask for fewer with a lower top, a longer every, or fewer metrics or fields."
	empty, _ := json.Marshal(out) // it holds only strings and finite numbers
	room, fit := limit-len(empty)-len(`,"notice":""`+notice)-2*len("100000"), 0
	for _, row := range t.Rows {
		room -= rowSize(row)
		if limit > 0 && room < 0 {
			report := api.Report{Notice: out.Notice}
			report.Notify(notice, fit, len(t.Rows))
			out.Notice = report.Notice
			break
		}
		fit++
	}
	out.Rows = t.Rows[:fit]
	return out
}

func rowSize(row []aggregate.Cell) int {
	size := len("[]")
	for _, cell := range row {
		switch cell.Kind {
		case aggregate.Null:
			size += len("null,")
		case aggregate.Numeric:
			size += len(cell.Text) + len(",")
		case aggregate.Text:
			size += JSONLen([]byte(cell.Text)) + len(`"",`)
		}
	}
	return size
}

// fieldsJSON writes a match's fields as an object, in the order in which they were asked for.
func fieldsJSON(fields []api.Field) json.RawMessage {
	if fields == nil {
		return nil
	}
	var object []byte
	for i, f := range fields {
		if slices.ContainsFunc(fields[:i], func(earlier api.Field) bool { return earlier.Name == f.Name }) {
			continue
		}
		value := aggregate.Cell{}
		if f.Present {
			value = aggregate.Cell{Kind: aggregate.Text, Text: f.Value}
		}
		name, _ := aggregate.Cell{Kind: aggregate.Text, Text: f.Name}.MarshalJSON() // text always encodes
		encoded, _ := value.MarshalJSON()
		object = slices.Concat(object, []byte(","), name, []byte(":"), encoded)
	}
	object[0] = '{'
	return append(object, '}')
}
