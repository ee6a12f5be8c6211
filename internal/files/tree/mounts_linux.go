package tree

import (
	"path"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A mountTable knows the base names of all mount points. A file that is mounted into a tree, as
// into a container, is edited where no watch sees it, and nothing in its stat gives it away.
type mountTable struct {
	fd    int                             // polls as urgent after any mount or unmount
	names atomic.Pointer[map[string]bool] // nil if the table could not be read
}

func openMountTable() (*mountTable, error) {
	fd, err := unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	t := &mountTable{fd: fd}
	t.read()
	return t, nil
}

var mountEscapes = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

func (t *mountTable) read() {
	var table strings.Builder
	buffer := make([]byte, 16<<10)
	for {
		n, err := uninterrupted(func() (int, error) { return unix.Pread(t.fd, buffer, int64(table.Len())) })
		if err != nil {
			t.names.Store(nil)
			return
		}
		if n == 0 {
			break
		}
		table.Write(buffer[:n])
	}
	const mountPoint = 4 // among a line's fields
	names := map[string]bool{}
	for line := range strings.Lines(table.String()) {
		if fields := strings.Split(line, " "); len(fields) > mountPoint {
			names[mountEscapes.Replace(path.Base(fields[mountPoint]))] = true
		}
	}
	t.names.Store(&names)
}

// mounted reports whether name in dir is a mount point, or may be one.
func (w *watcher) mounted(dir dirHandle, name string) bool {
	if names := w.mounts.names.Load(); names != nil && !(*names)[name] {
		return false
	}
	var st unix.Statx_t
	err := unix.Statx(dir.fd, name, unix.AT_SYMLINK_NOFOLLOW, 0, &st)
	return err != nil || st.Attributes_mask&unix.STATX_ATTR_MOUNT_ROOT == 0 || st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
