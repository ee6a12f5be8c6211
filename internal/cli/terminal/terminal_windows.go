package terminal

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// enableSequences asks the console to interpret escape sequences, which old ones cannot.
func enableSequences(f *os.File) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

// ReaderLeft reports whether a write failed because the other end of the pipe was closed.
func ReaderLeft(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}
