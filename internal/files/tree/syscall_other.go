//go:build unix && !(linux && (amd64 || arm64))

package tree

import "golang.org/x/sys/unix"

func lstatAt(dir int, name string, st *unix.Stat_t) error {
	return unix.Fstatat(dir, name, st, unix.AT_SYMLINK_NOFOLLOW)
}

func openAt(dir int, name string, flags int) (int, error) { return unix.Openat(dir, name, flags, 0) }
