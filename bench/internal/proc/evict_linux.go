package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

func evict(f *os.File) error {
	fd := int(f.Fd())
	var volume unix.Statfs_t
	if err := unix.Fstatfs(fd, &volume); err != nil {
		return err
	}
	if kind := uint32(volume.Type); kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC {
		return ErrCannotEvict
	}
	// Dirty pages would stay.
	const writeAndWait = unix.SYNC_FILE_RANGE_WAIT_BEFORE | unix.SYNC_FILE_RANGE_WRITE | unix.SYNC_FILE_RANGE_WAIT_AFTER
	if err := unix.SyncFileRange(fd, 0, 0, writeAndWait); err != nil {
		return err
	}
	return unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED)
}
