// Package terminal is what the commands share for writing to a person: telling a terminal from a
// pipe, colours, figures, and escaping the text that a terminal would obey.
package terminal

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

const defaultWidth = 100

// An Output is standard output or standard error.
type Output struct {
	io.Writer
	// Interactive is set for a terminal, and Capable for one that understands escape sequences.
	Interactive, Capable bool
	Width                int
}

// Open examines f.
func Open(f *os.File) Output {
	out := Output{Writer: f, Width: defaultWidth}
	if fd := int(f.Fd()); term.IsTerminal(fd) {
		out.Interactive = true
		out.Capable = os.Getenv("TERM") != "dumb" && enableSequences(f)
		if width, _, err := term.GetSize(fd); err == nil && width > 0 {
			out.Width = width
		}
	}
	return out
}

// WantsColor says whether to use colour when the user has not chosen.
func (o Output) WantsColor() bool { return o.Capable && os.Getenv("NO_COLOR") == "" }

// Complain writes a message in a command's name. It escapes the message even for a pipe, since
// messages quote file names and mostly end up on a screen.
func (o Output) Complain(command, format string, args ...any) {
	fmt.Fprintf(o, "%s: %s\n", command, Escape(fmt.Sprintf(format, args...)))
}

// A Style is the escape sequence that starts a colour. The empty Style is plain text.
type Style string

// The styles in use.
const (
	Bold    Style = "\x1b[1m"
	Faint   Style = "\x1b[2m"
	BoldRed Style = "\x1b[1;31m"
	Green   Style = "\x1b[32m"
	Yellow  Style = "\x1b[33m"
	Magenta Style = "\x1b[35m"
	Cyan    Style = "\x1b[36m"
)

// End returns the sequence that ends the style.
func (s Style) End() string {
	if s == "" {
		return ""
	}
	return "\x1b[0m"
}

// Paint returns text in the style.
func (s Style) Paint(text string) string { return string(s) + text + s.End() }
