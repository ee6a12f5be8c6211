//go:build unix

package workspace

import (
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestSystemDirectoriesAreNeverRoots(t *testing.T) {
	top := makeTree(t, "link -> /usr", "a/f")
	for _, dir := range []string{"/", "/bin", "/sbin", "/usr", "/etc", "/var/", "/tmp", "/usr/..", top + "/link"} {
		for _, cfg := range []Config{{Roots: []string{dir}}, {Env: top + ":" + dir}, {WorkDir: dir}} {
			if _, err := New(cfg); err == nil || !strings.Contains(err.Error(), "system directory") {
				t.Errorf("%+v: got %v", cfg, err)
			}
		}
		w := startIn(t, dir, Config{})
		for _, w := range []*Workspace{w, w.ForRead()} {
			wantOutcomes(t, w, top, map[string]string{".": outside, "$/a/f": outside})
			wantMessage(t, w, ".", "path outside", "-w DIR", "RR_WORKSPACE")
		}
		w = startIn(t, dir, Config{Env: top + "/a"})
		wantOutcomes(t, w, top, map[string]string{"f": "a/f", dir: outside})
		if target, err := w.Resolve("."); err != nil || target.Real != top+"/a" {
			t.Errorf("in %s, . is %+v, %v", dir, target, err)
		}
	}
	_, err := New(Config{Roots: []string{"/usr/lib"}})
	must.OK(t, err)
}

func testSpecialFiles(t *testing.T) {
	top := makeTree(t)
	w := startIn(t, top, Config{})
	must.OK(t, unix.Mkfifo("a.log", 0o600))
	listener, err := net.Listen("unix", "socket")
	must.OK(t, err)
	defer listener.Close()
	wantOutcomes(t, w, top, map[string]string{"a.log": notFile, "socket": notFile, "a.log/x": missing, strings.Repeat("n", 300): missing})
	if _, err := w.OpenDir(top + "/a.log"); err == nil {
		t.Error("a pipe opens as a directory")
	}
}

func TestSpecialFilesAreRefusedAtOnce(t *testing.T) { testSpecialFiles(t) }

func TestUnreadableFiles(t *testing.T) {
	top := makeTree(t, "app/f", "app/shut/f", "shut/f")
	w := startIn(t, top+"/app", Config{})
	for _, name := range []string{"/app/f", "/app/shut", "/shut"} {
		must.OK(t, os.Chmod(top+name, 0))
		defer func() { must.OK(t, os.Chmod(top+name, 0o755)) }()
	}
	if os.Geteuid() == 0 { // whom no permission stops
		const nobody = 65534
		must.OK(t, os.Chmod(top+"/..", 0o755))
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skip("cannot become another user:", err)
		}
		defer func() { must.OK(t, syscall.Seteuid(0)) }()
	}
	denied := string(fault.OSPermission)
	wantOutcomes(t, w, top, map[string]string{"f": denied, "shut/f": denied, "shut/gone": denied, "../shut/f": outside})
	wantMessage(t, w, "shut/f", "permission denied")
}

func TestRootsOutliveTheirDirectories(t *testing.T) {
	top := makeTree(t, "here/", "logs/f")
	t.Chdir(top + "/here")
	must.OK(t, os.Remove(top+"/here"))
	w, err := New(Config{Env: top + "/logs"})
	must.OK(t, err)
	must.OK(t, os.RemoveAll(top+"/logs"))
	wantOutcomes(t, w, top, map[string]string{"f": missing})
	must.OK(t, os.Mkdir(top+"/logs", 0o755))
	must.OK(t, os.WriteFile(top+"/logs/f", []byte("new"), 0o644))
	wantOutcomes(t, w, top, map[string]string{"f": "new"})
}
