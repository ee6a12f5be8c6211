package osfile

import "golang.org/x/sys/unix"

// StartWriteback makes the next write through a shared mapping change the file's stamp. The kernel
// sets the mtime only when a clean page is first written to, and a page is clean again once it is
// on its way to the disk. It changes no content, and costs one system call if no page is dirty.
func (f *File) StartWriteback() {
	// A file system that cannot do this keeps the limit that docs/guarantees.md states.
	_ = unix.SyncFileRange(f.fd, 0, 0, unix.SYNC_FILE_RANGE_WAIT_BEFORE|unix.SYNC_FILE_RANGE_WRITE)
}
