package template

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/entry"
	"github.com/rapidread/rapidread/internal/logs/field"
)

// Of returns the shape of an entry's message. An entry that has only fields, as a request log's
// often do, has the shape of those, written as key=value.
func (m *Masker) Of(e *entry.Entry) *Shape {
	message := e.Body()
	if message == nil {
		message = m.spellFields(e)
	}
	return m.Shape(message, e.Level())
}

func (m *Masker) spellFields(e *entry.Entry) []byte {
	m.spelled = m.spelled[:0]
	e.Walk(&m.walker, func(name []byte, v field.Value) {
		if len(m.spelled) > logs.ParseBytes {
			return
		}
		m.spelled = append(append(m.spelled, name...), '=')
		if v.IsString() && bytes.IndexByte(v.Raw, ' ') >= 0 {
			m.spelled = append(v.AppendText(append(m.spelled, '"')), '"', ' ')
		} else {
			m.spelled = append(v.AppendText(m.spelled), ' ')
		}
	})
	return m.spelled
}
