// Package fault is the vocabulary of failures that clients can act on. Every layer returns
// an *Error for them, and the server turns it into a tool result without guessing.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// A Hint is a failure's reason_hint. It determines the failure's kind.
type Hint string

// The reasons a call can fail.
const (
	Missing          Hint = "missing"
	OutsideWorkspace Hint = "outside_workspace"
	OSPermission     Hint = "os_permission"
	Range            Hint = "range"
	NotFile          Hint = "not_file"
	CursorDecode     Hint = "cursor_decode"
	Argument         Hint = "argument"
	Regex            Hint = "regex"
	Glob             Hint = "glob"
	Encoding         Hint = "encoding"
	Time             Hint = "time"
	TooLarge         Hint = "too_large"
	FileChanged      Hint = "file_changed"
	ReadFailed       Hint = "read_failed"
	CorruptArchive   Hint = "corrupt_archive"
	Unavailable      Hint = "unavailable"
)

// Kind is the value of a failed result's "error" field.
func (h Hint) Kind() string {
	switch h {
	case Missing:
		return "not_found"
	case OutsideWorkspace, OSPermission:
		return "permission_denied"
	case FileChanged:
		return "stale_precondition"
	case ReadFailed, CorruptArchive, Unavailable:
		return "io_error"
	default:
		return "invalid_input"
	}
}

// ErrChanged matches, through errors.Is, every failure whose hint is FileChanged.
var ErrChanged = errors.New("file changed")

// An Error is a failure whose message names the cause and the remedy.
type Error struct {
	Hint    Hint
	Message string
	Change  *Change // set when Hint is FileChanged

	cause error
	// Path, if set, is the file at fault, for a call that named it only through a cursor.
	Path string
	// PastEnd is set when an offset lies past the end of a text.
	PastEnd *PastEnd
}

// A PastEnd is an offset, and the size that it exceeds.
type PastEnd struct{ Offset, Size int64 }

// About returns err with path as the file at fault, if it is an *Error.
func About(path string, err error) error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	named := *e
	named.Path = path
	return &named
}

// A Change says how a file differs from what a call relied on.
type Change struct {
	ExpectedSize, ActualSize       int64
	ExpectedMtimeNS, ActualMtimeNS int64
}

// New returns an *Error with a formatted message.
func New(hint Hint, format string, args ...any) error {
	return &Error{Hint: hint, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the failure of the system that e explains, if there is one.
func (e *Error) Unwrap() error { return e.cause }

// Is lets programs outside this module classify a failure with the standard sentinels.
func (e *Error) Is(target error) bool {
	switch e.Hint.Kind() {
	case "not_found":
		return target == fs.ErrNotExist
	case "permission_denied":
		return target == fs.ErrPermission
	case "invalid_input":
		return target == fs.ErrInvalid
	case "stale_precondition":
		return target == ErrChanged
	}
	return false
}

// HintOf returns the hint of the *Error in err's chain, or "" if there is none.
func HintOf(err error) Hint {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Hint
	}
	return ""
}

// FromOS explains an operating system error met while opening or reading path.
// It passes nil and an *Error through.
func FromOS(path string, err error) error {
	if err == nil || HintOf(err) != "" {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return New(Missing, "file not found: %s; check the spelling, or list its directory", path)
	case errors.Is(err, fs.ErrPermission):
		return New(OSPermission, "permission denied: %s; give this user read access to it", path)
	default:
		return &Error{Hint: ReadFailed, Message: fmt.Sprintf("cannot read %s: %v; check the file and its disk, then try again", path, err), cause: err}
	}
}
