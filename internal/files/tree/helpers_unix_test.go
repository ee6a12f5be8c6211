//go:build unix

package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func stampOfUnreadable(path string) osfile.Stamp {
	var st unix.Stat_t
	_ = unix.Lstat(path, &st)
	return osfile.StampOf(&st)
}

// unprivilegedDir returns a directory in which permissions count. Root ignores them, so it becomes
// nobody until the test ends. That holds for the whole process: the test must not be parallel.
func unprivilegedDir(t *testing.T) string {
	const nobody = 65534
	dir := tempDir(t)
	t.Cleanup(func() {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(path, 0o755)
			}
			return nil
		})
	})
	if os.Geteuid() != 0 {
		return dir
	}
	must.OK(t, os.Chmod(filepath.Dir(dir), 0o755))
	if os.Chown(dir, nobody, -1) != nil || syscall.Seteuid(nobody) != nil {
		t.Skip("root cannot become another user here")
	}
	t.Cleanup(func() { must.OK(t, syscall.Seteuid(0)) })
	if !exists(dir) {
		t.Skip("the temporary directory is closed to other users")
	}
	return dir
}
