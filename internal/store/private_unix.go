//go:build unix

package store

import (
	"io/fs"
	"os"
	"syscall"
)

var userID = os.Geteuid()

// makePrivate creates a directory that only this user can change, unless it exists.
func makePrivate(dir string) error { return os.MkdirAll(dir, 0o700) }

// private reports whether only this user can change a directory.
func private(_ string, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == userID && info.Mode().Perm()&0o022 == 0
}
