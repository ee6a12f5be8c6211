package search_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/search"
)

// On tmpfs a page stays writable once it is mapped, so no flush makes a later write touch the mtime.
func TestAWatcherSeesAWriteThroughAMappingOnceTheFileIsClosed(t *testing.T) {
	w := newWorld(t, 1, 0)
	dirs := []string{"."}
	if dir, err := os.MkdirTemp("/dev/shm", "mapped"); err == nil {
		defer os.RemoveAll(dir)
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		w.write(dir+"/sub/mapped.log", strings.Repeat("an old line\n", 1000))
		file := must.Get(os.OpenFile(dir+"/sub/mapped.log", os.O_RDWR, 0))
		mapped := must.Get(unix.Mmap(int(file.Fd()), 0, 4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
		copy(mapped, "first")
		w.build(dir)
		req := search.Request{Path: dir, Terms: []string{"second"}}
		before := w.find(w.indexed, req)
		copy(mapped, "second")
		check(unix.Munmap(mapped))
		check(file.Close())
		if after := w.find(w.indexed, req); len(before.Matches) != 0 || before.Stats.Index != "full" || len(after.Matches) != 1 {
			t.Errorf("in %s: before %+v, after %+v", dir, before, after)
		}
	}
}
