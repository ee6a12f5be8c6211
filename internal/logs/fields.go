package logs

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// A KeyRank says how surely the name of a field or a column means the time of the entry itself.
type KeyRank uint8

// The ranks, the least sure first.
const (
	OtherKey    KeyRank = iota
	nanosKey            // completes the seconds before it
	EnvelopeKey         // an object that may hold the time, and the rest of the entry with it
	FallbackKey         // counts if the line has no TimeKey
	TimeKey
)

// RankOf ranks a name, whatever its case and punctuation.
func RankOf(key []byte) KeyRank {
	var buf [FoldBytes]byte
	switch string(Fold(buf[:0], key)) {
	case "ts", "t", "time", "timestamp", "datetime", "asctime", "logtime", "eventtime", "timelocal",
		"timeiso8601", "timemillis", "timeunixnano", "timestampms", "realtimetimestamp", "instant":
		return TimeKey
	case "date", "dt", "when", "epoch", "epochsecond", "seconds", "created", "createdat", "loggedat",
		"starttime", "startutc", "timegenerated", "timegeneratedutc", "stagetimestamp", "receivedat",
		"observedtimeunixnano", "observedtimestamp", "receivetimestamp", "eventtimestamp", "timecreated",
		"timestampinms", "timeutc", "utctime", "unixtime", "messagetime", "edgestarttimestamp",
		"occurredat", "published", "creationtime":
		return FallbackKey
	case "record", "meta", "metadata", "fields", "result", "source", "attributes", "content", "event", "entry", "data", "log":
		return EnvelopeKey
	case "nanos", "nanoofsecond":
		return nanosKey
	}
	return OtherKey
}

// nesting is how deep a time may lie in an object, as in {"record":{"time":{"timestamp":...
const nesting = 2

// parseFields finds the time among the fields of a JSON object or of a logfmt line.
func (f Format) parseFields(text []byte) match {
	if text[0] == '{' {
		m, _ := f.parseObject(text, nesting)
		return m
	}
	return f.parsePairs(text)
}

// LocateInObject finds the time of a JSON object, which may span lines or be cut short. If the time
// is inside an envelope such as {"result":{...}}, inner is the object in the envelope.
func (f Format) LocateInObject(object []byte) (p Place, inner []byte, ok bool) {
	if start := keyedISOStart(object); start > 0 {
		if s, n := parseFixedISO(object[start:]); n > 0 {
			return Place{Stamp: s, Start: int32(start), End: int32(start + n), InField: true}, nil, true
		}
	}
	m, inner := f.parseObject(object, nesting)
	return f.place(object, m), inner, m.found()
}

// ParseValue reads the time that a value begins with, when its field or column is known to hold one.
func (f Format) ParseValue(value []byte) (Place, bool) {
	m := f.parseValue(value)
	return f.place(value, m), m.found()
}

// ParseValueInOrder is ParseValue for a date that has to exist in the Format's order.
func (f Format) ParseValueInOrder(value []byte) (Place, bool) {
	m := f.parseTime(value, ordered)
	return f.place(value, m), m.found()
}

// auditOpener stands before the time in Linux's audit log: msg=audit(1772373906.049:7).
const auditOpener = "audit("

func (f Format) parseValue(value []byte) match {
	value = bytes.TrimPrefix(value, []byte(auditOpener))
	if s, n := parseFixedISO(value); n > 0 {
		return match{stamp: s, layout: layoutFields, text: value, length: n}
	}
	m := f.parseInAnyOrder(value, f.layouts|anyLayout&^layoutShort)
	m.layout = when(m.found(), layoutFields|m.layout&unproven)
	return m
}

// parseObject walks an object's own members, so that a time inside a message or a payload is
// never taken.
func (f Format) parseObject(object []byte, nesting int) (fallback match, inner []byte) {
	for member := field.Members(object); member.Next(); {
		rank, value := RankOf(member.Key.Raw), member.Value
		var m match
		switch {
		case value.Kind == field.Object && rank >= EnvelopeKey && nesting > 0:
			m, _ = f.parseObject(value.Raw, nesting-1)
		case value.Kind == field.Object || value.Kind == field.Array:
			continue
		case rank > EnvelopeKey:
			m = f.parseValue(value.Raw)
		case rank == nanosKey && fallback.stamp.zone == instant && fallback.stamp.wall%second == 0:
			fallback.stamp.wall += decimal(value.Raw[:min(digitRun(value.Raw), 9)])
		}
		if m.found() && rank == TimeKey {
			return m, nil
		}
		if m.found() && (!fallback.found() || inner != nil && rank == FallbackKey) {
			fallback, inner = m, nil
			if rank == EnvelopeKey {
				inner = value.Raw
			}
		}
	}
	return fallback, inner
}

// parsePairs walks key=value pairs until something else comes.
func (f Format) parsePairs(text []byte) (fallback match) {
	end := 0
	for pair := field.Pairs(text); pair.Next(); end = pair.End {
		if len(bytes.Trim(text[end:pair.Start], " \t,;")) > 0 {
			break
		}
		rank := RankOf(pair.Key)
		// The rest of the line is passed, since a time that is not quoted may have a space in it.
		value := bytes.TrimLeft(text[pair.Start+len(pair.Key)+1:], `"'`)
		if rank == TimeKey || hasPrefix(value, auditOpener) {
			if m := f.parseValue(value); m.found() {
				return m
			}
		} else if rank == FallbackKey && !fallback.found() {
			fallback = f.parseValue(value)
		}
	}
	return fallback
}

// looksLikeEvent reports whether a line of fields has one that only a logger would write, or has
// more to say than a time and a value.
func looksLikeEvent(text []byte) bool {
	if text[0] == '{' && hasThreeMembers(text) || text[0] != '{' && bytes.Count(text, []byte("=")) >= 3 {
		return true
	}
	for _, mark := range [...]string{`level"`, `"msg"`, `"message"`, `"severity"`, `"levelname"`, "level=", "lvl=", "msg="} {
		if bytes.Contains(text, []byte(mark)) {
			return true
		}
	}
	return false
}

func hasThreeMembers(object []byte) bool { return bytes.Count(object, []byte(",")) >= 2 }
