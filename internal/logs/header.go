package logs

import (
	"bytes"

	"github.com/rapidread/rapidread/internal/logs/field"
)

// A header is what a logger writes before the message: the time, the level, and names of threads,
// processes and loggers. A word such as "error" in the message is no level. A level is in capitals,
// in brackets, the first word of the text, or the value of a field named for it.

const (
	// How far after the time a level may stand.
	headerBytes = 200
	headerWords = 10
	// headerProse is how many plain words show that the message has begun.
	headerProse = 3
)

// A Header is what ReadHeader found.
type Header struct {
	Level Level
	// Rest is the text after the level, or after the time if the level came first or there is none.
	Rest []byte
	// tagged says that a name and a colon follow the level, even if the name is a plain word.
	tagged bool
}

// ReadHeader finds the level of a line of text, which is given as what stands before its time and
// after it. A line without a time is all after. A single letter or sign counts only if timed.
func ReadHeader(before, after []byte, timed bool) Header {
	if len(before) <= 1 && len(after) > 0 && after[0] == ' ' {
		if level, n := leadingLevel(after[1:]); level != 0 {
			return Header{Level: level, Rest: after[1+n:]}
		}
	}
	if len(before) > 1 {
		if h, ok := headerBefore(before, after); ok {
			return h
		}
	}
	if h, ok := scanHeader(after, timed); ok {
		return h
	}
	if level := PriorityLevel(before); level != 0 {
		return Header{Level: level, Rest: after}
	}
	if level := PriorityLevel(after); level != 0 {
		return Header{Level: level, Rest: after[priorityLen(after):]}
	}
	return Header{Level: levelInPairs(after, timed), Rest: after}
}

// LeadingLevel is a quick test for the commonest texts: those whose first word is a level in capitals.
func LeadingLevel(text []byte) Level {
	level, _ := leadingLevel(text)
	return level
}

// UsualLevel is LeadingLevel, also after an ISO time at the start of text.
func UsualLevel(text []byte) Level {
	if _, n := parseFixedISO(text); n > 0 && byteAt(text, n) == ' ' {
		text = text[n+1:]
	}
	return LeadingLevel(text)
}

func leadingLevel(text []byte) (level Level, n int) {
	switch {
	case hasPrefix(text, "INFO "):
		return Info, len("INFO")
	case hasPrefix(text, "DEBUG "):
		return Debug, len("DEBUG")
	case hasPrefix(text, "WARN "):
		return Warn, len("WARN")
	case hasPrefix(text, "ERROR "):
		return Error, len("ERROR")
	}
	return 0, 0
}

// KlogLevel returns the level of a time that is written as klog does, I0301 14:05:06, or 0.
func KlogLevel(written []byte) Level {
	if isDigit(byteAt(written, 1)) {
		return LevelOfInitial(written[0])
	}
	return 0
}

var redisLevels = [256]Level{'.': Debug, '-': Debug, '*': Notice, '#': Warn}

func headerBefore(before, after []byte) (Header, bool) {
	if n := digitRun(before); n > 0 && byteAt(before, n) == ':' && len(before) == n+len(":M ") &&
		len(after) > 2 && after[2] == ' ' && redisLevels[after[1]] != 0 {
		return Header{Level: redisLevels[after[1]], Rest: after[2:]}, true
	}
	h, ok := scanHeader(before, false)
	if n := letterRun(before); !ok && isOnlyALevel(before[:n]) && isBlank(byteAt(before, n)) {
		h, ok = Header{Level: LevelNamed(before[:n])}, true
	}
	h.Rest = after
	return h, ok
}

// PriorityLevel reads syslog's <34>.
func PriorityLevel(text []byte) Level {
	if byteAt(text, 0) != '<' {
		return 0
	}
	n := digitRun(text[1:])
	if n == 0 || n > 3 || byteAt(text, n+1) != '>' {
		return 0
	}
	return syslogScale.level(decimal(text[1:n+1]) % 8)
}

var nameBytes = func() (is [256]bool) {
	for c := range is {
		is[c] = isAlnum(byte(c)) || c >= 0x80 || bytes.IndexByte([]byte(`_.$/\@?&%+-`), byte(c)) >= 0
	}
	return is
}()

// scanHeader looks for a level among the first words of text.
func scanHeader(text []byte, timed bool) (Header, bool) {
	words, names, prose, brackets := 0, 0, 0, 0
	for i := 0; i < min(len(text), headerBytes) && words < headerWords && prose < headerProse; {
		c := text[i]
		if !nameBytes[c] || c == '-' {
			switch c {
			case '{', '"':
				return Header{}, false
			case '[', '(', '<':
				brackets++
			case ']', ')', '>':
				brackets = max(brackets-1, 0)
			}
			i++
			continue
		}
		letters := i + letterRun(text[i:])
		end := letters
		for end < len(text) && nameBytes[text[end]] {
			end++
		}
		w := headerWord{text: text, start: i, letters: letters, end: end, first: names == 0}
		if h, ok := w.level(); ok {
			return h, true
		}
		if timed && letters == i+1 && prose == 0 {
			if h, ok := w.initial(names); ok {
				return h, true
			}
		}
		names++
		if letters > i && brackets == 0 {
			words++
			prose += w.prose()
		}
		i = end
	}
	return Header{}, false
}

// A headerWord is text[start:end], of which text[start:letters] is letters.
type headerWord struct {
	text                []byte
	start, letters, end int
	first               bool
}

func (w headerWord) previous() byte {
	if w.start == 0 {
		return ' '
	}
	return w.text[w.start-1]
}

// prose says how much the word suggests that the message has begun.
func (w headerWord) prose() int {
	word, next := w.text[w.start:w.end], byteAt(w.text, w.end)
	switch {
	case w.letters < w.end || next != ' ' || isUpper(word[len(word)-1]) || w.previous() != ' ' || hasPrefix(w.text[w.end:], " - "):
		return 0
	case introducesDate(word) || hasSuffix(word, "ed") || hasSuffix(word, "ing"):
		return headerProse
	}
	return 1
}

func (w headerWord) level() (Header, bool) {
	word, after := w.text[w.start:w.end], w.text[w.end:]
	previous, next := w.previous(), byteAt(after, 0)
	if w.letters < w.end {
		word, after = w.levelPart()
		next = byteAt(after, 0)
	}
	if len(word) < 3 || len(word) > len("informational") || previous == '=' || next == '=' {
		return Header{}, false
	}
	level := LevelNamed(word)
	enclosed := (previous == '[' || previous == ':' || previous == '<' || previous == '|') && (next == ']' || next == '>' || next == '|') ||
		previous == '[' && hasPrefix(skipBlanks(after), "]")
	switch {
	case level != 0:
	case string(word) == "LOG" && hasPrefix(after, ":  "), string(word) == "Note" && enclosed: // PostgreSQL, MySQL
		return Header{Level: Info, Rest: after}, true
	case string(word) == "fail" && w.first && next == ':': // .NET
		return Header{Level: Error, Rest: after}, true
	default:
		return Header{}, false
	}
	ok := enclosed || isCapitals(word) ||
		w.first && (next == ':' || next == '\t' || hasPrefix(after, " error:") || w.start > 0 && next == ' ' && isOnlyALevel(word)) ||
		next == ':' && hasSuffix(w.text[:w.start], ": ") // "sshd[41]: error: "
	return Header{Level: level, Rest: after}, ok
}

// levelPart returns the part of a compound word that may be a level, and what follows it.
func (w headerWord) levelPart() (word, after []byte) {
	word, after = w.text[w.start:w.end], w.text[w.end:]
	last := len(word)
	for last > 0 && isUpper(word[last-1]) {
		last--
	}
	switch mark, next := byteAt(word, last-1), byteAt(after, 0); {
	case mark == '.' && next == ':', mark == '/' && next == ']': // Monolog's app.ERROR: and log4j's [main/INFO]
		return word[last:], after
	case hasPrefix(word, "DEBUG") && next == ':', w.first && w.previous() == '-' && w.text[w.letters] == '-':
		return w.text[w.start:w.letters], w.text[w.letters:]
	}
	return nil, nil
}

// initial reads a level of one letter, which has so many names before it.
func (w headerWord) initial(names int) (Header, bool) {
	level, after := LevelOfInitial(w.text[w.start]), w.text[w.letters:]
	next := byteAt(after, 0)
	if thread := bytes.TrimLeft(w.text, "] "); names == 2 && next == ' ' && isHex(thread, 8) { // WebSphere
		if w.text[w.start] == 'A' {
			level = Info // audit
		}
		return Header{Level: level, Rest: after}, level != 0
	}
	switch {
	case level == 0:
	case w.previous() == '[' && next == ']', w.previous() == '|' && next == '|':
		return Header{Level: level, Rest: after}, true
	case w.previous() != ' ':
	case next == '/' && w.first, next == ' ' && bytes.IndexFunc(w.text[:w.start], isWordRune) < 0 && namesTag(after):
		return Header{Level: level, Rest: after, tagged: true}, true // logcat, MongoDB
	}
	return Header{}, false
}

// namesTag reports whether text begins with a name that a colon ends, or one in capitals.
func namesTag(text []byte) bool {
	text = skipBlanks(text)
	name, rest, _ := bytes.Cut(text, []byte(" "))
	return hasSuffix(name, ":") || hasPrefix(skipBlanks(rest), ":") || len(name) > 2 && isCapitals(name)
}

func isHex(text []byte, n int) bool {
	return len(text) > n && text[n] == ' ' && len(bytes.Trim(text[:n], "0123456789abcdef")) == 0
}

// isOnlyALevel is false for the names that could as well begin a sentence, such as "alert".
func isOnlyALevel(word []byte) bool {
	var buf [FoldBytes]byte
	switch string(Fold(buf[:0], word)) {
	case "verbose", "debug", "info", "warn", "warning", "error", "fatal":
		return true
	}
	return false
}

func isCapitals(word []byte) bool {
	for _, c := range word {
		if !isUpper(c) {
			return false
		}
	}
	return true
}

// BeginsWithPair reports whether text begins as logfmt does.
func BeginsWithPair(text []byte) bool {
	n := 0
	for n < len(text) && (isAlnum(text[n]) || text[n] == '_' || text[n] == '.' || text[n] == '-' || text[n] == '@') {
		n++
	}
	return n > 0 && byteAt(text, n) == '='
}

// LogfmtLevel returns the level among the key=value pairs of text. One in a URL is none.
func LogfmtLevel(text []byte, timed bool) (level Level, at int) {
	for pair := field.Pairs(text); pair.Next(); {
		if before := byteAt(text, pair.Start-1); before == '?' || before == '&' || before == '"' || len(pair.Key) == 1 {
			continue
		}
		if scale, ok := LevelKey(pair.Key); ok {
			if level, weak := LevelOfValue(pair.Value.Raw, scale); level != 0 && (timed || !weak) {
				return level, pair.Start
			}
		}
	}
	return 0, 0
}

// levelInPairs is LogfmtLevel for text that may be a sentence, as "setting level=debug" is.
func levelInPairs(text []byte, timed bool) Level {
	level, at := LogfmtLevel(text, timed)
	if level == 0 || bytes.IndexByte(text[:at], '{') >= 0 {
		return 0
	}
	before := bytes.TrimRight(text[:at], " ")
	lastWord := before[bytes.LastIndexByte(before, ' ')+1:]
	if len(lastWord) > 0 && letterRun(lastWord) == len(lastWord) && bytes.Count(text, []byte("=")) < 3 {
		return 0
	}
	return level
}
