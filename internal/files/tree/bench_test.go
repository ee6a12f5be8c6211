package tree

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

// benchTree returns the tree named by RR_BENCH_TREE, or else makes one of 2,000 files.
func benchTree(b *testing.B) string {
	if root := os.Getenv("RR_BENCH_TREE"); root != "" {
		return root
	}
	return generatedTree(b)
}

func generatedTree(b *testing.B) string {
	root := tempDir(b)
	for i := range 2000 {
		write(b, root, fmt.Sprintf("d%d/e%d/f%d.c", i%10, i%130, i), "text")
	}
	time.Sleep(50 * time.Millisecond) // for the directories' stamps to settle
	return root
}

func BenchmarkWalk(b *testing.B) {
	root := benchTree(b)
	b.ReportAllocs()
	for b.Loop() {
		_, err := Walk(b.Context(), nil, root, Options{})
		must.OK(b, err)
	}
}

func BenchmarkUnchanged(b *testing.B) {
	root := benchTree(b)
	for _, watch := range []bool{false, true} {
		b.Run(fmt.Sprint("watch=", watch), func(b *testing.B) {
			cache := newCache(b, watch)
			snap(b, cache, root)
			b.ReportAllocs()
			for b.Loop() {
				snap(b, cache, root)
			}
		})
	}
}

func BenchmarkEditAndSnapshot(b *testing.B) {
	root, cache := generatedTree(b), newCache(b, true)
	file, err := os.OpenFile(filepath.Join(root, "d1/e1/f1.c"), os.O_WRONLY, 0)
	must.OK(b, err)
	defer file.Close()
	snap(b, cache, root)
	for b.Loop() {
		_, err := file.WriteString("x")
		must.OK(b, err)
		snap(b, cache, root)
	}
}

func BenchmarkOpen(b *testing.B) {
	opener, err := NewOpener(nil, generatedTree(b))
	must.OK(b, err)
	defer opener.Close()
	b.ReportAllocs()
	for b.Loop() {
		file, err := opener.Open("d1/e1", "f1.c")
		must.OK(b, err)
		must.OK(b, file.Close())
	}
}
