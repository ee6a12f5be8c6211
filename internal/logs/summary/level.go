package summary

import (
	"bytes"
	"strconv"

	"github.com/rapidread/rapidread/internal/logs"
)

// headerWords is how far into a line a level without a label may stand.
const headerWords = 10

// levelOf finds the severity in a shape. A word such as "error" in a message is none: a level is
// in capitals, in brackets, first in its line's text, or the value of a field named for it.
func levelOf(shape []byte) logs.Level {
	if level := leadingLevel(shape); level != 0 {
		return level
	}
	header := headerWords
	for i := 0; i < len(shape) && header > 0; i++ {
		if shape[i] == '{' || shape[i] == '"' && header < headerWords {
			break
		}
		if !is(shape[i], wordByte) {
			continue
		}
		n, _ := scanWord(shape[i:])
		if level := headerLevel(shape[:i], shape[i:i+n], shape[i+n:], header == headerWords); level != 0 {
			return level
		}
		i += n - 1
		header--
	}
	return labelledLevel(shape)
}

// continuationLevel is levelOf for a line inside an entry, where most levels are quoted ones:
// "Caused by: SQLException: ERROR: ...". Those that count open the line.
func continuationLevel(shape []byte) logs.Level {
	shape = bytes.TrimPrefix(shape, []byte("["))
	if bytes.HasPrefix(shape, []byte("panic: ")) || bytes.HasPrefix(shape, []byte("fatal error: ")) {
		return logs.Fatal
	}
	if n, _ := scanWord(shape); isCapitals(shape[:n]) {
		return logs.LevelNamed(shape[:n])
	}
	return 0
}

// leadingLevel reads klog's initial or syslog's priority.
func leadingLevel(shape []byte) logs.Level {
	if len(shape) < 3 {
		return 0
	}
	if shape[1] == wild {
		return levelOfInitial(shape[0])
	}
	if shape[0] != '<' {
		return 0
	}
	number, _, _ := bytes.Cut(shape[1:min(len(shape), len("<191>"))], []byte(">"))
	if priority, err := strconv.ParseUint(string(number), 10, 8); err == nil {
		return syslogLevels[priority%8]
	}
	return 0
}

var syslogLevels = [8]logs.Level{logs.Fatal, logs.Fatal, logs.Fatal, logs.Error, logs.Warn, logs.Notice, logs.Info, logs.Debug}

func levelOfInitial(c byte) logs.Level {
	switch c {
	case 'V':
		return logs.Trace
	case 'D':
		return logs.Debug
	case 'I':
		return logs.Info
	case 'W':
		return logs.Warn
	case 'E':
		return logs.Error
	case 'F':
		return logs.Fatal
	}
	return 0
}

// headerLevel judges one word near the start of a shape.
func headerLevel(before, word, after []byte, first bool) logs.Level {
	previous, next := byte(' '), byte(' ')
	if len(before) > 0 {
		previous = before[len(before)-1]
	}
	if len(after) > 0 {
		next = after[0]
	}
	if len(word) == 1 { // logcat
		if string(before) == wildWord+" " && (next == ' ' || next == '/') && bytes.IndexByte(after, ':') > 0 {
			return levelOfInitial(word[0])
		}
		return 0
	}
	if dot := bytes.IndexByte(word, '.'); dot > 0 && next == ':' && isCapitals(word[dot+1:]) {
		word = word[dot+1:] // Monolog's "app.ERROR:"
	}
	level := logs.LevelNamed(word)
	switch {
	case level == 0 || previous == '=' || next == '=' || previous == '/' || next == '/':
		return 0
	case isCapitals(word),
		(previous == '[' || previous == ':' || previous == '<' || previous == '|') && (next == ']' || next == '>' || next == '|'),
		previous == '[' && bytes.HasPrefix(after, []byte(" ]")),
		first && (next == ':' || len(before) > 0 && next == ' ' && isOnlyALevel(word)),
		next == ':' && endsWith(before, ": "): // "sshd[41]: error: "
		return level
	}
	return 0
}

// isOnlyALevel is false for the names that could as well begin a sentence, such as "alert".
func isOnlyALevel(word []byte) bool {
	switch string(bytes.ToLower(word)) {
	case "verbose", "debug", "info", "warn", "warning", "error", "fatal":
		return true
	}
	return false
}

func isCapitals(word []byte) bool {
	for _, c := range word {
		if c < 'A' || c > 'Z' {
			return false
		}
	}
	return true
}

// labelledLevel finds the first field that is named for a level and holds one.
func labelledLevel(shape []byte) logs.Level {
	for i, c := range shape {
		if c != '=' && c != ':' {
			continue
		}
		key := keyBefore(shape[:i])
		if !isLevelKey(key) {
			continue
		}
		value := bytes.TrimLeft(shape[i+1:], ` "'`)
		n, _ := scanWord(value)
		if level := levelOfValue(value[:n]); level != 0 {
			return level
		}
	}
	return 0
}

// keyBefore returns the last word of b, which may be quoted.
func keyBefore(b []byte) []byte {
	end := len(b)
	for end > 0 && (b[end-1] == '"' || b[end-1] == '\'' || b[end-1] == ' ') {
		end--
	}
	start := end
	for start > 0 && is(b[start-1], wordByte) {
		start--
	}
	return b[start:end]
}

func isLevelKey(key []byte) bool {
	switch string(key) {
	case "level", "Level", "LEVEL", "lvl", "levelname", "level_name", "loglevel", "logLevel", "LogLevel", "log_level",
		"severity", "Severity", "severityText", "SeverityText", "severity_text", "error_severity", "l", "L", "s":
		return true
	}
	return false
}

func levelOfValue(value []byte) logs.Level {
	switch {
	case len(value) == 1:
		return levelOfInitial(value[0])
	case len(value) == 2 && value[0] >= '1' && value[0] <= '6' && value[1] == '0': // pino and Bunyan
		return [...]logs.Level{logs.Trace, logs.Debug, logs.Info, logs.Warn, logs.Error, logs.Fatal}[value[0]-'1']
	}
	return logs.LevelNamed(value)
}
