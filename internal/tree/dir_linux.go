package tree

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/unix"
)

// descend opens a slash-separated path below d, in one call where the kernel can.
func (d dirHandle) descend(rel string) (dirHandle, error) {
	how := unix.OpenHow{Flags: dirFlags, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(d.fd, rel, &how)
	if err != nil { // an old kernel, a path over PATH_MAX, or a failure that will recur
		return d.descendStepwise(rel)
	}
	return dirHandle{fd: fd}, nil
}

// appendNames lists a directory that was just opened.
func (d dirHandle) appendNames(names []string, buffer []byte) ([]string, error) {
	const lengthAt, nameAt = unsafe.Offsetof(unix.Dirent{}.Reclen), unsafe.Offsetof(unix.Dirent{}.Name)
	for {
		n, err := uninterrupted(func() (int, error) { return unix.Getdents(d.fd, buffer) })
		if n <= 0 {
			return names, err
		}
		for records := buffer[:n]; len(records) > 0; records = records[binary.NativeEndian.Uint16(records[lengthAt:]):] {
			name := records[nameAt:]
			if name = name[:bytes.IndexByte(name, 0)]; string(name) != "." && string(name) != ".." {
				names = append(names, string(name))
			}
		}
	}
}

// Magic numbers and a flag that x/sys lacks.
const (
	zfsMagic     = 0x2fc12fc1
	casefoldFlag = 0x40000000
)

// local reports whether every change to the directory passes through this kernel, and so shows in
// its stamp and in notifications. Network, FUSE, guest and /proc-like file systems fail that test,
// so only known ones pass.
func (d dirHandle) local() bool {
	var st unix.Statfs_t
	if unix.Fstatfs(d.fd, &st) != nil {
		return false
	}
	switch uint32(st.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, zfsMagic, unix.TMPFS_MAGIC, unix.RAMFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}

// foldsCase reports whether a notification might spell a name otherwise than the listing does.
func (d dirHandle) foldsCase() bool {
	flags, err := unix.IoctlGetUint32(d.fd, unix.FS_IOC_GETFLAGS)
	return err == nil && flags&casefoldFlag != 0
}

// isMountPoint tells a file mounted from elsewhere, as into a container, from one of an overlay's
// layers, which also has a device of its own.
func (d dirHandle) isMountPoint(name string) bool {
	var st unix.Statx_t
	err := unix.Statx(d.fd, name, unix.AT_SYMLINK_NOFOLLOW, 0, &st)
	return err != nil || st.Attributes_mask&unix.STATX_ATTR_MOUNT_ROOT == 0 || st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
