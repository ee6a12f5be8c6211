package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const dirFlags = os.O_RDONLY

// measure asks the file itself, since a listing's sizes lag behind open writers.
func measure(dir *os.File, entry fs.DirEntry) (size int64, modified time.Time, err error) {
	info, err := os.Lstat(filepath.Join(dir.Name(), entry.Name()))
	if err != nil {
		return 0, time.Time{}, err
	}
	return info.Size(), info.ModTime(), nil
}
