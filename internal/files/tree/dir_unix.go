//go:build unix

package tree

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/files/workspace"
)

const dirFlags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC

// A dirHandle is an open directory. Names are looked up in it, not by path, so that replacing an
// ancestor with a link leads nowhere.
type dirHandle struct {
	fd    int
	owner *os.File // if set, fd is its
}

func openBase(ws *workspace.Workspace, path string) (dirHandle, error) {
	file, err := ws.OpenDir(path)
	if err != nil {
		return dirHandle{}, err
	}
	return dirHandle{int(file.Fd()), file}, nil
}

// close cannot fail in a way that matters: nothing was written.
func (d dirHandle) close() {
	if d.owner != nil {
		_ = d.owner.Close()
	} else {
		_ = unix.Close(d.fd)
	}
}

// uninterrupted repeats a call that a signal cut short, as happens on network file systems.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

func (d dirHandle) subdirectory(name string) (dirHandle, error) {
	fd, err := uninterrupted(func() (int, error) { return openAt(d.fd, name, dirFlags) })
	return dirHandle{fd: fd}, err
}

func (d dirHandle) open(name, path string) (*osfile.File, error) {
	fd, err := uninterrupted(func() (int, error) { return openAt(d.fd, name, osfile.OpenFlags|unix.O_NOFOLLOW) })
	if err != nil {
		return nil, err
	}
	return osfile.FromFD(fd, path)
}

func (d dirHandle) stamp() (osfile.Stamp, error) {
	var st unix.Stat_t
	_, err := uninterrupted(func() (int, error) { return 0, unix.Fstat(d.fd, &st) })
	return osfile.StampOf(&st), err
}

func (d dirHandle) lstat(name string) (entryInfo, error) {
	var st unix.Stat_t
	for err := lstatAt(d.fd, name, &st); err != nil; err = lstatAt(d.fd, name, &st) {
		if !errors.Is(err, unix.EINTR) {
			return entryInfo{}, err
		}
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return entryInfo{kind: File, stamp: osfile.StampOf(&st), hardLinked: st.Nlink > 1}, nil
	case unix.S_IFDIR:
		return entryInfo{kind: Directory}, nil
	case unix.S_IFLNK:
		return entryInfo{kind: Symlink}, nil
	}
	return entryInfo{kind: Special}, nil
}
