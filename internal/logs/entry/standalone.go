package entry

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/logs/plain"
)

// isUsual is a short cut for the lines that make up most large logs: an object under another, and
// a line that stands alone. If row i is one, it is left as parse, linked and isList would leave it.
func (r *Reader) isUsual(i int, row *row) bool {
	line := row.stored
	if hasPrefix(line, `{"`) {
		if i == 0 || r.ahead.at(i-1).kind != objectRow || hasPrefix(line, `{"log"`) || hasObjectInArray(line) {
			return false
		}
		row.kind = objectRow
	} else if !standsAlone(line) || plain.HasCodes(line) {
		return false
	}
	row.text, row.parent, row.done = line, none, parsed|linked|listed
	return true
}

// standsAlone recognises, by its first words, a line that has no wrapper and continues no other: an
// access log's, or logfmt that leads with its time. Such a line's time is then read only if it is asked for.
func standsAlone(line []byte) bool {
	const shortest = len("ts=1772373906 a=b")
	if len(line) < shortest || line[4] == '-' && isDigit(line[0]) {
		return false
	}
	return leadsWithTimePair(line) || leadsAsAccessLog(line)
}

func leadsWithTimePair(line []byte) bool {
	if hasPrefix(line, "level=") {
		line = line[bytes.IndexByte(line, ' ')+1:]
	}
	var value []byte
	switch {
	case hasPrefix(line, "ts="):
		value = line[len("ts="):]
	case hasPrefix(line, "time="):
		value = line[len("time="):]
	case hasPrefix(line, "t="):
		value = line[len("t="):]
	}
	if hasPrefix(value, `"`) {
		value = value[1:]
	}
	return beginsWithISO(value) && isDigit(value[0])
}

// leadsAsAccessLog recognises `client - user [01/Mar/2026:`.
func leadsAsAccessLog(line []byte) bool {
	client := bytes.IndexByte(line, ' ')
	if client <= 0 || !nameBytes[line[0]] && line[0] != ':' || !hasPrefix(line[client:], " - ") {
		return false
	}
	rest := line[client+len(" - "):]
	rest = rest[bytes.IndexByte(rest, ' ')+1:]
	return len(rest) > len("[01/Mar/2026:") && rest[0] == '[' && rest[3] == '/' && rest[7] == '/' && rest[12] == ':'
}
