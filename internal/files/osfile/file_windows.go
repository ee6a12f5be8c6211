package osfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// clockTick bounds the system's timestamp step, which is 15.6 ms at the default timer rate.
const clockTick = 20 * time.Millisecond

// OpenFlags open a file for reading.
const OpenFlags = os.O_RDONLY

type handle struct{ file *os.File }

// Open opens the regular file at an absolute path, following links, with no boundary check.
func Open(path string) (*File, error) {
	h, err := create(path, windows.GENERIC_READ, 0)
	if err != nil {
		return nil, fault.FromOS(path, err)
	}
	return adopt(h, path)
}

// OpenStream is os.Open, except that others may rename or delete the file while it is open.
func OpenStream(path string) (*os.File, error) {
	h, err := create(path, windows.GENERIC_READ, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return h.file, nil
}

// FromFile takes over a file opened with OpenFlags, and closes it on failure.
func FromFile(file *os.File, path string) (*File, error) { return adopt(handle{file}, path) }

// StampAt returns the stamp that opening path would give, without following a final link.
// A directory listing won't do: it has no file index, and its sizes lag behind open writers.
func StampAt(path string) (Stamp, error) {
	h, err := create(path, windows.FILE_READ_ATTRIBUTES, windows.FILE_FLAG_OPEN_REPARSE_POINT)
	if err != nil {
		return Stamp{}, err
	}
	defer h.Close()
	stamp, _, err := h.stat()
	return stamp, err
}

// create shares the file in every way, so that its writer can still rotate or delete it.
func create(path string, access, flags uint32) (handle, error) {
	name, err := windows.UTF16PtrFromString(extendedPath(path))
	if err != nil {
		return handle{}, err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	h, err := windows.CreateFile(name, access, share, nil, windows.OPEN_EXISTING, flags|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return handle{}, err
	}
	return handle{os.NewFile(uintptr(h), path)}, nil
}

// extendedPath spells a long path in the form that is exempt from MAX_PATH.
func extendedPath(path string) string {
	if len(path) < windows.MAX_PATH || strings.HasPrefix(path, `\\?\`) {
		return path
	}
	path = filepath.Clean(path)
	if share, ok := strings.CutPrefix(path, `\\`); ok {
		return `\\?\UNC\` + share
	}
	return `\\?\` + path
}

// basicInfo is FILE_BASIC_INFO, the only source of a file's change time.
type basicInfo struct {
	_, _, written, changed windows.Filetime
	_                      uint64
}

func (h handle) stat() (Stamp, fs.FileMode, error) {
	raw := windows.Handle(h.file.Fd())
	if kind, err := windows.GetFileType(raw); err != nil || kind != windows.FILE_TYPE_DISK {
		return Stamp{}, fs.ModeIrregular, err
	}
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(raw, &info); err != nil {
		return Stamp{}, 0, err
	}
	var times basicInfo
	err := windows.GetFileInformationByHandleEx(raw, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times)))
	if err != nil {
		return Stamp{}, 0, err
	}
	if times.changed == (windows.Filetime{}) { // FAT keeps none
		times.changed = times.written
	}
	stamp := Stamp{
		ID:      ID{Dev: uint64(info.VolumeSerialNumber), Ino: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)},
		Size:    int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		MtimeNS: times.written.Nanoseconds(), CtimeNS: times.changed.Nanoseconds(),
	}
	if info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		return stamp, fs.ModeDir, nil
	}
	return stamp, 0, nil
}

// pread returns 0 and no error at the end of the file.
func (h handle) pread(p []byte, off int64) (int, error) {
	n, err := h.file.ReadAt(p, off)
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

// Close releases the file.
func (h *handle) Close() error { return h.file.Close() }
