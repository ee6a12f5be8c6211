//go:build unix

package osfile

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// clockTick bounds the kernel's timestamp step, which is 10 ms at the slowest timer rate.
const clockTick = 12 * time.Millisecond

// OpenFlags open a file for reading without blocking on a FIFO or acquiring a terminal.
const OpenFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC

// A handle is a bare descriptor: an os.File costs as much to set up as a small file does to read.
type handle struct{ fd int }

// Open opens the regular file at an absolute path, following links, with no boundary check.
func Open(path string) (*File, error) {
	for {
		fd, err := unix.Open(path, OpenFlags, 0)
		if err == nil {
			return FromFD(fd, path)
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, fault.FromOS(path, err)
		}
	}
}

// OpenStream is os.Open. On every system, others may rename or delete the file while it is open.
func OpenStream(path string) (*os.File, error) { return os.Open(path) }

// FromFD takes over a descriptor opened with OpenFlags, and closes it on failure.
func FromFD(fd int, path string) (*File, error) { return adopt(handle{fd}, path) }

// FromFile takes over a file opened with OpenFlags, and closes it on failure.
func FromFile(file *os.File, path string) (*File, error) {
	defer file.Close()
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, fault.FromOS(path, err)
	}
	return FromFD(fd, path)
}

// StampOf converts the result of a stat call.
func StampOf(st *unix.Stat_t) Stamp {
	return Stamp{
		ID:   ID{Dev: uint64(st.Dev), Ino: st.Ino}, //nolint:unconvert // Dev's type varies by system
		Size: st.Size, MtimeNS: st.Mtim.Nano(), CtimeNS: st.Ctim.Nano(),
	}
}

func (h handle) stat() (Stamp, fs.FileMode, error) {
	var st unix.Stat_t
	if err := unix.Fstat(h.fd, &st); err != nil {
		return Stamp{}, 0, err
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return StampOf(&st), 0, nil
	case unix.S_IFDIR:
		return Stamp{}, fs.ModeDir, nil
	default:
		return Stamp{}, fs.ModeIrregular, nil
	}
}

// pread returns 0 and no error at the end of the file.
func (h handle) pread(p []byte, off int64) (int, error) {
	for {
		n, err := unix.Pread(h.fd, p, off)
		if err == nil || !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

// Close releases the file. A second call fails without touching a reused descriptor.
func (h *handle) Close() error {
	fd := h.fd
	h.fd = -1
	return unix.Close(fd)
}
