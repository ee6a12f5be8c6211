package workspace

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/files/osfile"
)

// openat2 is replaced in tests, to stand for a kernel before 5.6 or a sandbox that forbids it.
var openat2 = unix.Openat2

// openLinkless has the kernel refuse every link. What it opens is then at the path that was
// checked, which is stricter than RESOLVE_BENEATH and needs no handle on a root.
func openLinkless(path string, flags uint64) (int, error) {
	for {
		fd, err := openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: flags, Resolve: unix.RESOLVE_NO_SYMLINKS})
		switch {
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.ENOSYS), errors.Is(err, unix.EPERM):
			return -1, errNoDirectOpen
		case errors.Is(err, unix.ELOOP):
			return -1, relinked(path)
		default:
			return fd, fault.FromOS(path, err)
		}
	}
}

func openDirect(path string) (*osfile.File, error) {
	fd, err := openLinkless(path, osfile.OpenFlags)
	if err != nil {
		return nil, err
	}
	return osfile.FromFD(fd, path)
}

func openDirDirect(path string) (*os.File, error) {
	fd, err := openLinkless(path, dirFlags)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
