package tree

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// descend opens a slash-separated path below d, in one call where the kernel can.
func (d dirHandle) descend(rel string, lookupOnly bool) (dirHandle, error) {
	how := unix.OpenHow{Flags: dirFlags, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	if lookupOnly {
		how.Flags |= unix.O_PATH
	}
	fd, err := unix.Openat2(d.fd, rel, &how)
	if err != nil { // an old kernel, a path over PATH_MAX, or a failure that will recur
		return d.descendStepwise(rel)
	}
	return dirHandle{fd: fd}, nil
}

// Where the fields of a directory record lie.
const (
	nextAt   = unsafe.Offsetof(unix.Dirent{}.Off)
	lengthAt = unsafe.Offsetof(unix.Dirent{}.Reclen)
	typeAt   = unsafe.Offsetof(unix.Dirent{}.Type)
	nameAt   = unsafe.Offsetof(unix.Dirent{}.Name)
)

// list adds the names of a directory that was just opened.
func (d dirHandle) list(ctx context.Context, into *listing, buffer []byte) error {
	for {
		n, err := uninterrupted(func() (int, error) { return unix.Getdents(d.fd, buffer) })
		if n <= 0 {
			return err
		}
		// ext4 marks its last record, which saves the call that would return nothing.
		if next := into.addRecords(buffer[:n]); next == math.MaxInt64 {
			return nil
		}
		// A deadline holds inside a huge directory too.
		if len(into.names) > largeDirectory && ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// addRecords returns the position that follows the records. Their names share one allocation.
func (l *listing) addRecords(records []byte) (next uint64) {
	size := 0
	for rest := records; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
		size += bytes.IndexByte(rest[nameAt:], 0)
	}
	var all strings.Builder
	all.Grow(size)
	for rest := records; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
		next = binary.NativeEndian.Uint64(rest[nextAt:])
		start, padded := all.Len(), rest[nameAt:]
		all.Write(padded[:bytes.IndexByte(padded, 0)])
		if name := all.String()[start:]; name != "." && name != ".." {
			known := listed{name: name, isDir: rest[typeAt] == unix.DT_DIR}
			if rest[typeAt] == unix.DT_REG {
				known.inode = binary.NativeEndian.Uint64(rest) // the first field
			}
			l.names = append(l.names, known)
		}
	}
	return next
}

// Magic numbers and a flag that x/sys lacks.
const (
	zfsMagic     = 0x2fc12fc1
	casefoldFlag = 0x40000000
)

// fileSystem counts only the kinds that it knows as local.
func (d dirHandle) fileSystem() fileSystem {
	var st unix.Statfs_t
	if unix.Fstatfs(d.fd, &st) != nil {
		return foreign
	}
	switch uint32(st.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return localDisk
	case unix.BCACHEFS_SUPER_MAGIC, zfsMagic, unix.RAMFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return local
	}
	return foreign
}

// foldsCase reports whether a notification might spell a name otherwise than the listing does.
func (d dirHandle) foldsCase() bool {
	flags, err := unix.IoctlGetUint32(d.fd, unix.FS_IOC_GETFLAGS)
	return err == nil && flags&casefoldFlag != 0
}
