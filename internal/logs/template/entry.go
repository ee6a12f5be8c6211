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
	switch {
	case len(message) > 0 && message[0] == '<': // the rest of a header in angle brackets, and the message in the last
		message = e.Message()
	case message != nil:
	case e.Lines() > 1 && !e.IsElement():
		message = lineBelowHeader(e.Plain())
	default:
		message = m.spellFields(e)
	}
	// A structured entry's message may go on with a stack trace.
	if end := bytes.IndexByte(message, '\n'); end > 0 {
		message = message[:end]
	}
	return m.Shape(message, e.Level())
}

// lineBelowHeader returns the start of the message of an entry whose first line is only a header.
// It passes over the further lines that MySQL puts before a slow query.
func lineBelowHeader(text []byte) (line []byte) {
	for line = range bytes.Lines(text[bytes.IndexByte(text, '\n')+1:]) {
		if line[0] != '#' && !bytes.HasPrefix(line, []byte("SET timestamp=")) && !bytes.HasPrefix(line, []byte("use ")) {
			break
		}
	}
	return line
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
