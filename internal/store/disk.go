package store

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"syscall"
	"time"
)

// A disk is the steps by which an index file appears. Tests make each of them fail.
type disk interface {
	create(path string) (syncedFile, error)
	rename(from, to string) error
}

type syncedFile interface {
	io.WriteCloser
	Sync() error
}

type osDisk struct{}

func (osDisk) create(path string) (syncedFile, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// rename tries again for a second on Windows, where a file that a search or a virus scanner is reading
// cannot be replaced.
func (osDisk) rename(from, to string) error {
	err := os.Rename(from, to)
	for tries := 0; runtime.GOOS == "windows" && tries < 100 && err != nil && !errors.Is(err, fs.ErrNotExist); tries++ {
		time.Sleep(10 * time.Millisecond)
		err = os.Rename(from, to)
	}
	return err
}

// newID returns a name that is never 0 and never used twice.
func newID() uint64 { return rand.Uint64() | 1 }

// A tempFile is a written file that still has a temporary name.
type tempFile struct {
	disk       disk
	file       syncedFile
	temp, path string
}

func newTempFile(d disk, path string, write func(io.Writer) error) (*tempFile, error) {
	temp := path + ".tmp"
	_ = os.Remove(temp) // a killed build's; if it stays, create says why
	file, err := d.create(temp)
	if err != nil {
		return nil, err
	}
	f := &tempFile{d, file, temp, path}
	if err := write(file); err != nil {
		f.discard()
		return nil, err
	}
	return f, nil
}

func (f *tempFile) discard() {
	_ = f.file.Close()
	_ = os.Remove(f.temp) // or else tidy will
}

// publish does not sync the directory: a rename lost in a crash costs only speed.
func (f *tempFile) publish() error {
	err := errors.Join(f.file.Sync(), f.file.Close())
	if err == nil {
		err = f.disk.rename(f.temp, f.path)
	}
	if err != nil {
		_ = os.Remove(f.temp) // or else tidy will
	}
	return err
}

// transient reports whether a failure to read an index says nothing about the index.
func transient(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}
