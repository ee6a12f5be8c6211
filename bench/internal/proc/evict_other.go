//go:build !linux

package proc

import "os"

func evict(*os.File) error { return ErrCannotEvict }
