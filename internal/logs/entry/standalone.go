package entry

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/logs"
)

// isUsual is a short cut for the lines that make up most large logs: an object under another, and
// a line that stands alone. If row i is one, it is left as parse, linked and isList would leave it.
func (r *Reader) isUsual(i int, row *row) bool {
	line := row.stored
	if hasPrefix(line, `{"`) {
		if i == 0 || r.ahead.at(i-1).kind != objectRow || hasPrefix(line, `{"log"`) ||
			r.holds(row, '[', '[', &r.noBracket) && hasObjectInArray(line) {
			return false
		}
		row.kind = objectRow
	} else if !standsAlone(line) || r.hasCodes(row) {
		return false
	}
	row.text, row.parent, row.done = line, none, parsed|linked|listed
	return true
}

// parseTimeAndLevel is a short cut for a line of text that begins with an ISO time and a level. It
// leaves such a row as parse, linked and levelOf would.
func (r *Reader) parseTimeAndLevel(row *row) bool {
	line, f := row.stored, r.file
	if len(line) < len("2026-03-01T14:05:02 INFO ") || line[4] != '-' || !isDigit(line[0]) || f.untimed || f.custom != nil || f.w3c {
		return false
	}
	place := logs.LocateISO(line)
	if place.End == 0 || int(place.End) >= min(runtimeTimeBytes, len(line)) || line[place.End] != ' ' {
		return false
	}
	level := logs.LeadingLevel(line[place.End+1:])
	if level == 0 || r.hasCodes(row) {
		return false
	}
	row.text, row.parent, row.level, row.done = line, none, level, parsed|located|linked|levelled
	row.located, row.stamp, row.timeEnd, row.written = true, place.Stamp, place.End, int32(len(line))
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
