package logs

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

// LevelNamed returns the level that a word names, in any case.
func LevelNamed(word []byte) Level {
	var buf [foldBytes]byte
	switch string(fold(buf[:0], word)) {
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
