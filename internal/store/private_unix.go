//go:build unix

package store

import (
	"io/fs"
	"os"
	"syscall"
)

var userID = os.Geteuid()

// private reports whether only this user can change a directory.
func private(_ string, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == userID && info.Mode().Perm()&0o022 == 0
}
