//go:build unix

package scan

import (
	"math/rand/v2"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// A read outside the slice lands on a forbidden page and kills the test.
func TestKernelsStayInsideTheSlice(t *testing.T) {
	size := os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(pages) }()
	page := pages[size : 2*size]
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	withEachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for i := range 3000 {
			length := i % 300
			checkKernels(t, rng, page[:length])
			checkKernels(t, rng, page[size-length:])
			checkSignature(t, page[:length])
			checkSignature(t, page[size-length:])
			checkHeads(t, rng, page[:length])
			checkHeads(t, rng, page[size-length:])
			if i < 150 {
				checkFieldKernels(t, rng, page[:length])
				checkFieldKernels(t, rng, page[size-length:])
			}
			if i%10 == 0 {
				checkProbes(t, rng, page[rng.IntN(200):])
			}
		}
	})
}
