package osfile

import (
	"io"
	"io/fs"

	"github.com/rapidread/rapidread/internal/base/fault"
)

// A File is an open regular file, seen as it was when opened: bytes appended later lie past its
// end. ReadAt may be called concurrently, but not during or after Close.
type File struct {
	handle
	path    string
	stamp   Stamp
	virtual *virtual // nil for a real file
}

// adopt takes over h, and closes it unless it is a regular file.
func adopt(h handle, path string) (*File, error) {
	stamp, kind, err := h.stat()
	switch {
	case err != nil:
		err = fault.FromOS(path, err)
	case kind == fs.ModeDir:
		err = fault.New(fault.NotFile, "%s is a directory; name a file in it", path)
	case kind != 0:
		err = fault.New(fault.NotFile, "%s is a pipe, socket or device; name a regular file", path)
	default:
		return &File{handle: h, path: path, stamp: stamp}, nil
	}
	_ = h.Close() // nothing was written, and err says more
	return nil, err
}

// Path returns the absolute path at which the file was opened.
func (f *File) Path() string { return f.path }

// Stamp returns the file's stamp as of its opening.
func (f *File) Stamp() Stamp { return f.stamp }

// Restat returns the file's stamp as of now.
func (f *File) Restat() (Stamp, error) {
	if f.virtual != nil {
		return f.stamp, f.virtual.checkHost()
	}
	stamp, _, err := f.stat()
	return stamp, fault.FromOS(f.path, err)
}

// ReadAt implements io.ReaderAt. If the file has shrunk, it fails with file_changed.
func (f *File) ReadAt(p []byte, off int64) (int, error) {
	if f.virtual != nil {
		return f.virtual.content.ReadAt(p, off)
	}
	want := int(max(min(int64(len(p)), f.stamp.Size-off), 0))
	for done := 0; done < want; {
		n, err := f.pread(p[done:want], off+int64(done))
		if err != nil {
			return done, fault.FromOS(f.path, err)
		}
		if n == 0 {
			now, _ := f.Restat() // only for the message
			return done, Changed(f.path, f.stamp, now, "it was truncated while being read, so repeat the call")
		}
		done += n
	}
	if want < len(p) {
		return want, io.EOF
	}
	return want, nil
}
