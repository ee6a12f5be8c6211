package scan

// JSONWindow is the most text that one call of JSONMarks.Next takes.
const JSONWindow = 1024

// JSONMarks finds the brackets and colons that lie outside the strings of JSON text, one window
// after another. The zero value is at the start of a text.
type JSONMarks struct {
	// The assembly kernel knows the order and sizes of these fields.
	inString    uint64 // all ones inside a string
	escaped     uint64 // 1 if the next byte follows an escaping backslash
	backslashes uint64 // not 0 once a backslash was seen
	keys        keyFilter

	// The kernel writes positions in batches, so it needs room past the last one.
	positions [JSONWindow + 16]uint16
}

// Want lets Next leave out the colons that directly follow a string which ends in none of these keys.
func (m *JSONMarks) Want(keys []string) { m.keys = newKeyFilter(keys) }

// Reset returns to the start of a text.
func (m *JSONMarks) Reset() { m.inString, m.escaped, m.backslashes = 0, 0, 0 }

// InString reports whether the text so far ends inside a string.
func (m *JSONMarks) InString() bool { return m.inString != 0 }

// SawBackslash reports whether the text so far holds a backslash.
func (m *JSONMarks) SawBackslash() bool { return m.backslashes != 0 }

// Next returns the positions of the marks in the text's next window, valid until the next call.
// Every window but the last must be JSONWindow bytes long.
func (m *JSONMarks) Next(window []byte) []uint16 {
	window = window[:min(len(window), JSONWindow)]
	if hasFieldKernels && vectorized && len(window) >= 2*vectorBytes {
		return m.positions[:jsonMarksVector(m, window)]
	}
	return m.positions[:m.nextPortable(window)]
}

var jsonSyntax = [256]bool{'"': true, '\\': true, '{': true, '}': true, '[': true, ']': true, ':': true}

func (m *JSONMarks) nextPortable(window []byte) (count int) {
	escapedAt := int(m.escaped) - 1
	for i, c := range window {
		switch {
		case !jsonSyntax[c]:
		case c == '"':
			if i != escapedAt {
				m.inString = ^m.inString
			}
		case c == '\\':
			m.backslashes = 1
			if i != escapedAt {
				escapedAt = i + 1
			}
		case m.inString == 0:
			m.positions[count] = uint16(i)
			count++
		}
	}
	m.escaped = 0
	if escapedAt == len(window) {
		m.escaped = 1
	}
	return count
}
