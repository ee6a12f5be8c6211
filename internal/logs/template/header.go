package template

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/logs"
)

// A header is what a logger puts before the message: a time, a level, a host, a process, a thread,
// the logger's name. An entry's message has lost the parts that the entry model knows, so anything
// from all of a header to none of it may be left.
//
// The text is read field by field. Some fields can only be part of a header: a clock, a level,
// "name[pid]:", something in brackets, a separator. Other fields might be the message's first
// words, and are dropped only if one of the former follows. The first field that can only be prose
// ends the search.

const (
	maxHeaderFields = 16
	maxHeaderWords  = 5 // plain words, such as a host's name, before a time
)

// A headerReader holds what is known of the fields read so far.
type headerReader struct {
	level              logs.Level // the entry's
	sawTime, sawLevel  bool
	opensWithProse     bool
	afterLoggerName    bool // the last fields were "name -", as Python writes between time and level
	names, words, caps int  // undecided fields: those like a.b or node-7, plain ones, and plain ones in capitals
}

// headerLen returns the length of the header of a message whose numbers are masked. It always
// leaves some letters.
func headerLen(text []byte, level logs.Level) int {
	r, end := headerReader{level: level}, 0
	for pos, fields := skipBlanks(text, 0), 0; pos < len(text) && fields < maxHeaderFields; fields++ {
		n := fieldLen(text[pos:])
		next := skipBlanks(text, pos+n)
		field := text[pos : pos+n]
		switch {
		case r.endsHeader(field, text[pos+n:]):
			if !bytes.ContainsFunc(text[next:], isLetter) {
				return end
			}
			end, r.names, r.words, r.caps = next, 0, 0, 0
		case !r.mayBeHeader(field, fields == 0):
			return end
		}
		pos = next
	}
	return end
}

func isLetter(r rune) bool { return r >= 0x80 || is(byte(r), letter) }

func skipBlanks(text []byte, pos int) int {
	for pos < len(text) && (text[pos] == ' ' || text[pos] == '\t') {
		pos++
	}
	return pos
}

// fieldLen measures the field that text begins with: up to a blank outside square brackets, or
// through a bar.
func fieldLen(text []byte) int {
	depth := 0
	for i, c := range text {
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case depth > 0:
		case c == '|':
			return i + 1
		case c == ' ' || c == '\t':
			return i
		}
	}
	return len(text)
}

// endsHeader reports whether a field is surely part of the header, and with it those before.
func (r *headerReader) endsHeader(field, after []byte) bool {
	bare := bytes.Trim(field, "[]<>|:, ")
	onlyNames := r.words+r.caps == 0
	switch {
	case bytes.ContainsAny(field[:1], `"'{`):
		return false
	case isTime(field):
		ends := !r.opensWithProse && (!r.sawLevel || onlyNames)
		r.sawTime = r.sawTime || ends
		return ends
	case r.isLevel(field, bare, after):
		r.sawLevel = true
		return true
	case endsWith(field, "["+wildWord+"]:"), endsWith(field, "["+wildWord+"]") && bytes.HasPrefix(after, []byte(" (")):
		return r.words+r.caps <= 2
	case field[0] != '[' && endsWith(field, ":"+wildWord+"]"): // klog's file.go:12]
		return onlyNames
	case field[0] == '[':
		return onlyNames && endsWith(bytes.TrimRight(field, ":|"), "]") && !holdsTrouble(string(bare))
	case field[len(field)-1] == '|':
		return (r.sawTime || onlyNames) && r.words+r.caps <= 1 && !bytes.HasPrefix(after, []byte("|")) && !holdsTrouble(string(bare))
	case len(bytes.Trim(field, "-:")) == 0:
		return onlyNames && (field[0] == '-' || r.sawTime || r.sawLevel)
	case field[len(field)-1] == ':':
		// Syslog's "host program:" follows a time. A logger's name has dots, and is no host's or file's.
		isProgram := r.sawTime && !r.sawLevel && r.names+r.words+r.caps == 1
		isLogger := onlyNames && bytes.IndexByte(bare, '.') > 0 && !bytes.ContainsAny(bare, "(/="+wildWord)
		return (isProgram || isLogger) && !isTrouble(string(bare))
	}
	return false
}

// isTime recognises a clock with seconds, or seconds since 1970, alone or beside a date.
func isTime(field []byte) bool {
	const clock = wildWord + ":" + wildWord + ":" + wildWord
	return string(field) == epochWord || bytes.Contains(field, []byte(clock)) && !bytes.ContainsAny(field, "=(")
}

func (r *headerReader) isLevel(field, bare, after []byte) bool {
	if r.sawLevel || r.words > 0 && !r.afterLoggerName || r.caps > 0 && !r.sawTime && r.names == 0 {
		return false
	}
	if len(field) == 1 { // logcat's initial
		return r.sawTime && bytes.ContainsAny(field, "VDIWEF")
	}
	level := logs.LevelNamed(bare)
	standsApart := isCapitals(bare) || field[0] == '[' || r.sawTime && bytes.HasPrefix(after, []byte("  "))
	// With no time or name before it, the header is gone already, and this is the message's own word.
	return level != 0 && (level == r.level || r.level == 0) && (r.sawTime || r.names > 0) && standsApart
}

// mayBeHeader counts a field that may yet turn out to be part of the header, if it is one.
func (r *headerReader) mayBeHeader(field []byte, first bool) bool {
	r.afterLoggerName = string(field) == "-" && r.sawTime && r.words == 1
	switch {
	case r.afterLoggerName:
	case bytes.ContainsAny(field, `"'={(`) || field[0] == '/' || field[0] == '[' || isTrouble(string(field)) || isConnective(string(field)):
		return false
	case bytes.ContainsAny(field, "0123456789._@#"+wildWord+epochWord) || isDateWord(field):
		r.names++
	case isCapitals(field):
		r.caps++
	default:
		r.words++
		r.opensWithProse = r.opensWithProse || first
	}
	return r.words+r.caps <= maxHeaderWords && field[len(field)-1] != ':'
}

func isCapitals[T string | []byte](word T) bool {
	for i := range len(word) {
		if c := word[i]; (c < 'A' || c > 'Z') && c != '_' {
			return false
		}
	}
	return len(word) > 0
}
