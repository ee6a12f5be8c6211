package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// Flush writes out the file system that holds path, so that no timing competes with that.
func Flush(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return unix.Syncfs(int(f.Fd()))
}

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
