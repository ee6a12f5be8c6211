package entry

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/logs"
	"github.com/rapidread/rapidread/internal/logs/field"
	"github.com/rapidread/rapidread/internal/logs/plain"
)

// maxNesting is how many objects deep an entry's message may lie.
const maxNesting = 2

// A messageRank says how surely the name of a field or a column means the entry's message.
type messageRank uint8

const (
	noMessage    messageRank = iota
	holdsMessage             // an object that may have the message
	maybeMessage             // the message, if there is no better
	ownMessage               // the message as the program wrote it
	carriesLine              // may hold a whole line of the program's, with a header of its own
)

func messageRankOf(key []byte) messageRank {
	switch string(key) {
	case "msg":
		return ownMessage
	case "ts", "time", "level", "timestamp":
		return noMessage
	}
	var buf [logs.FoldBytes]byte
	switch string(logs.Fold(buf[:0], key)) {
	case "message", "log", "raw", "textpayload", "body", "stringvalue", "line", "logmessage":
		return carriesLine
	case "msg", "shortmessage", "renderedmessage", "m":
		return ownMessage
	case "event", "text", "mt", "messagetemplate", "fullmessage", "description", "content":
		return maybeMessage
	case "jsonpayload", "fields", "result", "source", "record", "attributes", "entry":
		return holdsMessage
	}
	return noMessage
}

func (r *Reader) objectMessage(object []byte) field.Value {
	value, _ := r.findMessage(object, maxNesting)
	return value
}

// findMessage returns an object's message, and whether that may be a whole line of the program's.
func (r *Reader) findMessage(object []byte, nesting int) (message field.Value, carried bool) {
	if text := plainMessage(object); text != nil {
		return field.Plain(text), false
	}
	var nested field.Value
	nestedCarried := false
	for member := field.Members(object); member.Next(); {
		rank, value := messageRankOf(member.Key.Raw), member.Value
		switch {
		case rank == noMessage:
		case value.Kind == field.Object && nesting > 0 && !nested.Present():
			nested, nestedCarried = r.findMessage(value.Raw, nesting-1)
		case !value.IsString():
		case rank >= ownMessage:
			return value, rank == carriesLine
		case rank == maybeMessage && !message.Present():
			message = value
		}
	}
	if nested.Present() {
		return nested, nestedCarried
	}
	return message, false
}

// objectLevel returns the level that an object states for itself: in a member, in the object of its
// envelope or, failing those, in the header of the line that it carries.
func (r *Reader) objectLevel(object []byte, timed func() bool) logs.Level {
	if level := usualLevel(object, `"`); level != 0 {
		return level
	}
	if level := memberLevel(object, timed); level != 0 {
		return level
	}
	if _, inner, _ := r.file.format.LocateInObject(object); inner != nil {
		if level := memberLevel(inner, timed); level != 0 {
			return level
		}
	}
	value, carried := r.findMessage(object, maxNesting)
	if !carried {
		return 0
	}
	return r.carriedLevel(value, timed())
}

// usualLevel is a short cut for an object whose first member is its level, or its second after a time.
// quote is how the object spells one: inside a JSON string, with a backslash.
func usualLevel(object []byte, quote string) logs.Level {
	n := len(quote)
	if len(object) < 32 || object[0] != '{' || object[n] != '"' {
		return 0
	}
	rest := object[1:]
	if rest[n] == 't' {
		// Only after a plain time is the first comma sure to be one between members.
		colon, comma := bytes.IndexByte(rest, ':'), bytes.IndexByte(rest, ',')
		if colon < 0 || comma <= colon+n+1 || !isDigit(rest[colon+n+1]) {
			return 0
		}
		rest = rest[comma+1:]
	}
	if len(rest) < 4*n+len("level:debug") || rest[n-1] != '"' || !hasPrefix(rest[n:], "level") || rest[2*n+5] != ':' || rest[2*n+4] != '"' {
		return 0
	}
	switch value := rest[3*n+len("level:"):]; {
	case (hasPrefix(value, "info") || hasPrefix(value, "INFO")) && value[3+n] == '"':
		return logs.Info
	case (hasPrefix(value, "debug") || hasPrefix(value, "DEBUG")) && value[4+n] == '"':
		return logs.Debug
	}
	return 0
}

// carriedLevel returns the level of the program's line in an exporter's field.
func (r *Reader) carriedLevel(value field.Value, timed bool) logs.Level {
	text := value.Text(&r.scratch)
	if field.BeginsObject(text) {
		return memberLevel(text, func() bool { return timed })
	}
	text, _, _ = bytes.Cut(text, []byte("\n"))
	if plain.HasCodes(text) {
		text = plain.AppendUncoloured(text[:0:0], text)
	}
	line := row{facts: facts{text: text, stamped: timed}}
	return r.header(&line).Level
}

// memberLevel looks among an object's own members. A name wins over a number or a letter.
func memberLevel(object []byte, timed func() bool) logs.Level {
	var fallback logs.Level
	for member := field.Members(object); member.Next(); {
		key, value := member.Key.Raw, member.Value
		scale, isLevel := logs.LevelKey(key)
		if value.Kind == field.Object {
			switch {
			case isLevel: // loguru
				value = field.Lookup(value.Raw, "name")
			case string(key) == "log", string(key) == "jsonPayload": // Elastic's schema, Google Cloud
				value, isLevel = field.Lookup(value.Raw, "level"), true
			}
		}
		if !isLevel {
			continue
		}
		level, weak := logs.LevelOfValue(value.Raw, scale)
		if level != 0 && !weak {
			return level
		}
		// A letter under a name of one letter, or under "priority", needs more than a time.
		if fallback == 0 && (scale != nil || len(key) > len("priority") || string(key) == "s" && hasPrefix(object, `{"t":`)) {
			fallback = level
		}
	}
	if fallback != 0 && !timed() {
		return 0
	}
	return fallback
}
