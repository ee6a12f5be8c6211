//go:build !windows

package terminal

import (
	"errors"
	"os"
	"syscall"
)

func enableSequences(*os.File) bool { return true }

// ReaderLeft reports whether a write failed because the other end of the pipe was closed.
func ReaderLeft(err error) bool { return errors.Is(err, syscall.EPIPE) }
