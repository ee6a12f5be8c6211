package workspace

import (
	"testing"

	"golang.org/x/sys/unix"
)

// Other systems, and older kernels, open through an os.Root.
func TestWithoutOpenat2(t *testing.T) {
	openat2 = func(int, string, *unix.OpenHow) (int, error) { return -1, unix.ENOSYS }
	defer func() { openat2 = unix.Openat2 }()
	t.Run("boundary", testBoundary)
	t.Run("swapped", testSwappedForALink)
	t.Run("special", testSpecialFiles)
	t.Run("list", testList)
}
