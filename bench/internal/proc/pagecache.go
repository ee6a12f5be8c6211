package proc

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrCannotEvict means that this system or file system keeps files in memory whatever it is told.
var ErrCannotEvict = errors.New("the page cache can't be dropped here")

// Evict drops the files at or below root from the page cache. Directories and inodes stay cached.
func Evict(root string) error { return eachFile(root, evict) }

// Warm reads the files at or below root into the page cache.
func Warm(root string) error {
	return eachFile(root, func(f *os.File) error {
		buf := make([]byte, 64<<10)
		for {
			if _, err := f.Read(buf); err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
}

func eachFile(root string, use func(*os.File) error) error {
	return filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		return use(f)
	})
}
