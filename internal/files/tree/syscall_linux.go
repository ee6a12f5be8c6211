//go:build amd64 || arm64

package tree

import (
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These two calls are made once for each file, and x/sys would copy each name to the heap.

// A cName is a file name and the NUL that ends it.
type cName [unix.NAME_MAX + 1]byte

func (c *cName) set(name string) bool {
	return copy(c[:], name) < len(c) && strings.IndexByte(name, 0) < 0
}

func lstatAt(dir int, name string, st *unix.Stat_t) error {
	var c cName
	if !c.set(name) {
		return unix.Fstatat(dir, name, st, unix.AT_SYMLINK_NOFOLLOW)
	}
	_, _, errno := syscall.Syscall6(unix.SYS_NEWFSTATAT, uintptr(dir), uintptr(unsafe.Pointer(&c)), uintptr(unsafe.Pointer(st)), unix.AT_SYMLINK_NOFOLLOW, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

func openAt(dir int, name string, flags int) (int, error) {
	var c cName
	if !c.set(name) {
		return unix.Openat(dir, name, flags, 0)
	}
	fd, _, errno := syscall.Syscall6(unix.SYS_OPENAT, uintptr(dir), uintptr(unsafe.Pointer(&c)), uintptr(flags), 0, 0, 0)
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}
