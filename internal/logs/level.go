package logs

import (
	"strings"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A Level is a severity, whatever its spelling. The zero Level is none.
type Level uint8

// The levels, mildest first.
const (
	Trace Level = iota + 1
	Debug
	Info
	Notice
	Warn
	Error
	Fatal
)

func (l Level) String() string {
	return [...]string{"", "TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "ERROR", "FATAL"}[l]
}

// ParseLevel reads a call's level, which may be empty.
func ParseLevel(name string) (Level, error) {
	name = strings.TrimSpace(name)
	level := LevelNamed([]byte(name))
	if name != "" && (level == 0 || strings.ContainsAny(name, "<!")) {
		return 0, fault.New(fault.Range,
			"level %.40q is not a level; give the least one wanted: trace, debug, info, notice, warn, error or fatal", name)
	}
	return level, nil
}

// LevelNamed returns the level that a word names, in any case.
func LevelNamed(word []byte) Level {
	switch string(word) {
	case "INFO", "info":
		return Info
	case "DEBUG", "debug":
		return Debug
	}
	var buf [FoldBytes]byte
	switch string(Fold(buf[:0], word)) {
	case "trace", "trc", "trce", "verbose", "vrb", "finer", "finest":
		return Trace
	case "debug", "dbg", "debu", "dbug", "fine":
		return Debug
	case "info", "inf", "information", "informational":
		return Info
	case "notice":
		return Notice
	case "warn", "warning", "wrn":
		return Warn
	case "error", "err", "erro", "eror", "severe":
		return Error
	case "fatal", "ftl", "fata", "critical", "crit", "alert", "emerg", "emergency", "panic", "dpanic":
		return Fatal
	}
	return 0
}

// LevelOfInitial returns the level that a capital letter stands for.
func LevelOfInitial(c byte) Level {
	switch c {
	case 'V', 'T':
		return Trace
	case 'D':
		return Debug
	case 'I':
		return Info
	case 'N':
		return Notice
	case 'W':
		return Warn
	case 'E':
		return Error
	case 'F', 'C':
		return Fatal
	}
	return 0
}

// A Scale is a way to number levels: the least number of each, and the number that ends it.
type Scale []struct {
	from  int64
	level Level
}

// The scales of syslog, OpenTelemetry, Python, pino and Bunyan, and Google Cloud.
var (
	syslogScale = Scale{{0, Fatal}, {3, Error}, {4, Warn}, {5, Notice}, {6, Info}, {7, Debug}, {8, 0}}
	otlpScale   = Scale{{1, Trace}, {5, Debug}, {9, Info}, {13, Warn}, {17, Error}, {21, Fatal}, {25, 0}}
	pythonScale = Scale{{1, Trace}, {10, Debug}, {20, Info}, {30, Warn}, {40, Error}, {50, Fatal}, {51, 0}}
	pinoScale   = Scale{{10, Trace}, {20, Debug}, {30, Info}, {40, Warn}, {50, Error}, {60, Fatal}, {61, 0}}
	googleScale = Scale{{100, Debug}, {200, Info}, {300, Notice}, {400, Warn}, {500, Error}, {600, Fatal}, {801, 0}}

	// AnyScale is for a field called level, whose numbers tell which scale they are on.
	AnyScale      = append(syslogScale[:len(syslogScale):len(syslogScale)], pinoScale...)
	severityScale = append(syslogScale[:len(syslogScale):len(syslogScale)], googleScale...)
)

func (s Scale) level(n int64) (l Level) {
	for _, step := range s {
		if n >= step.from {
			l = step.level
		}
	}
	return l
}

// LevelKey reports whether a field of this name holds a level, and how it numbers them.
func LevelKey(key []byte) (Scale, bool) {
	switch string(key) {
	case "level":
		return AnyScale, true
	case "PRIORITY":
		return syslogScale, true
	}
	var buf [FoldBytes]byte
	switch string(Fold(buf[:0], key)) {
	case "level", "lvl", "loglevel":
		return AnyScale, true
	case "severity", "syslogseverity":
		return severityScale, true
	case "severitynumber":
		return otlpScale, true
	case "levelno":
		return pythonScale, true
	case "levelname", "severitytext", "errorseverity", "severitylevel", "leveldisplayname", "priority", "l", "s":
		return nil, true
	}
	return nil, false
}

// LevelOfValue reads the value of a level's field. A number or a single letter counts only in an
// entry that has a time, which weak says.
func LevelOfValue(value []byte, scale Scale) (l Level, weak bool) {
	n := digitRun(value)
	switch {
	case len(value) == 0:
		return 0, false
	case n == len(value) && n <= 3:
		return scale.level(decimal(value)), true
	case len(value) == 1 || len(value) == 2 && isDigit(value[1]): // MongoDB has D1 to D5
		return LevelOfInitial(value[0]), true
	case string(value) == "LOG": // PostgreSQL
		return Info, false
	}
	if prefix := "SEVERITY_NUMBER_"; hasPrefix(value, prefix) {
		value = value[len(prefix):]
	}
	if n := letterRun(value); n < len(value) && !isDigit(value[len(value)-1]) && value[n] != ' ' {
		return 0, false
	}
	return LevelNamed(value[:letterRun(value)]), false // also OTLP's INFO2 and slog's WARN+2
}
