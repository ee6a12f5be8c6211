package store_test

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestWriteThroughAMappingIsSeen(t *testing.T) {
	for name, lines := range map[string]int{"a small file": 50, "a large file": 500} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			var system unix.Statfs_t
			check(unix.Statfs(".", &system))
			if system.Type != unix.EXT4_SUPER_MAGIC && system.Type != unix.XFS_SUPER_MAGIC {
				t.Skip("this file system may not write pages back")
			}
			text := logText(0, lines)
			write("logs/a.log", text)
			f := must.Get(os.OpenFile("logs/a.log", os.O_RDWR, 0))
			defer f.Close()
			mapped := must.Get(unix.Mmap(int(f.Fd()), 0, len(text), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
			defer func() { check(unix.Munmap(mapped)) }()
			copy(mapped, text) // every page is now dirty, so that writing to it again would set no time
			s.build("logs")
			copy(mapped[len(logText(0, 20)):], logText(5000, 1))
			check(unix.Msync(mapped, unix.MS_SYNC))
			s.findsLine(s.Store, "logs", 5000)
		})
	}
}
