package osfile

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// CreateUnnamed returns a temporary file that vanishes when it is closed, or its process is killed.
func CreateUnnamed() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "rr-spool-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
