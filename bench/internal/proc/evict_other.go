//go:build !linux

package proc

import "os"

// Flush does nothing on this system.
func Flush(string) error { return nil }

func evict(*os.File) error { return ErrCannotEvict }
