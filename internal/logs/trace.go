package logs

import "bytes"

// ContinuesByShape reports whether line is indented, or is the next line of a stack trace or of a
// printed value. Neither line has colour codes.
func ContinuesByShape(previous, line []byte) bool {
	if len(line) == 0 {
		return expectsBlankLine(previous)
	}
	return isBlank(line[0]) || isCloser(line) ||
		continuesException(previous, line) || continuesGoroutines(previous, line)
}

// NamesException reports whether line may be one that names the exception in a stack trace. sure is
// false for a name that could as well be a logger's, such as org.example.Timeout.
func NamesException(line []byte) (may, sure bool) {
	if hasPrefix(line, "Caused by: ") {
		return true, true
	}
	name := exceptionName(line)
	return name != nil, isExceptionName(name)
}

func hasAnyPrefix(line []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if hasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

// isCloser recognises the last line of a pretty-printed value.
func isCloser(line []byte) bool { return !isAlnum(line[0]) && len(bytes.Trim(line, "}]),; ")) == 0 }

// expectsBlankLine recognises the lines that a trace follows with an empty one.
func expectsBlankLine(line []byte) bool {
	return isGoFrame(line) || isChainNote(line) || exceptionName(line) != nil ||
		hasAnyPrefix(skipBlanks(line), "panic: ", "fatal error: ", "[signal ", "^")
}

func isChainNote(line []byte) bool {
	return hasAnyPrefix(line, "During handling of the above exception", "The above exception was the direct cause")
}

// continuesException knows the unindented lines of Java, Python, Node and .NET traces.
func continuesException(previous, line []byte) bool {
	if isChainNote(line) || hasAnyPrefix(line, "Traceback (most recent call last)", "Caused by: ", "--- End of ") {
		return true
	}
	if hasPrefix(line, "at ") {
		return hasSuffix(line, ")") // a frame that lost its indent
	}
	if hasPrefix(skipBlanks(previous), "at ") || hasPrefix(skipBlanks(previous), "... ") {
		return false // in these traces the exception comes first, so this is the next one
	}
	if len(previous) > 0 && isBlank(previous[0]) && hasPrefix(skipBlanks(previous), "raise ") {
		return true // Python's last line, whatever the class is called
	}
	name := exceptionName(line)
	if len(previous) == 0 || isBlank(previous[0]) {
		return name != nil // Python's last line; Node's first, below the source it quotes
	}
	return bytes.IndexByte(name, '.') > 0 // Java's first line, below the message that logged it
}

// exceptionName returns the name in "ValueError: ..." or "java.io.IOException", or nil.
func exceptionName(line []byte) []byte {
	n := 0
	for n < len(line) && (isAlnum(line[n]) || line[n] == '.' || line[n] == '_' || line[n] == '$') {
		n++
	}
	name, rest := line[:n], line[n:]
	if len(rest) > 0 && rest[0] != ':' && !hasPrefix(rest, " [") {
		return nil
	}
	dot := bytes.LastIndexByte(name, '.')
	if isExceptionName(name) || dot > 0 && isUpper(byteAt(name, dot+1)) {
		return name
	}
	return nil
}

func isExceptionName(word []byte) bool {
	for _, suffix := range [...]string{"Exception", "Error", "Throwable", "Interrupt", "Exit", "Iteration"} {
		if hasSuffix(word, suffix) {
			return true
		}
	}
	return false
}

// continuesGoroutines knows the unindented lines of a Go panic or stack dump.
func continuesGoroutines(previous, line []byte) bool {
	if isGoroutineHeader(line) || hasPrefix(line, "[signal ") {
		return true
	}
	if !isGoroutineHeader(previous) && !isGoFrame(previous) && !hasSuffix(previous, " elided...") {
		return false
	}
	open := bytes.IndexByte(line, '(')
	isCall := open > 0 && hasSuffix(line, ")") && bytes.IndexByte(line[:open], ' ') < 0
	return isCall || hasAnyPrefix(line, "created by ", "exit status ", "...")
}

func isGoroutineHeader(line []byte) bool {
	return hasAnyPrefix(line, "goroutine ", "runtime stack") && hasSuffix(line, ":")
}

func isGoFrame(line []byte) bool {
	return len(line) > 0 && isBlank(line[0]) && (bytes.Contains(line, []byte(".go:")) || bytes.Contains(line, []byte(".s:")))
}
