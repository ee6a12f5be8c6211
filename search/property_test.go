package search_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

var seeds = flag.Uint64("seeds", 2, "how many seeds each property test tries for each block size")

// forEachWorld alternates between the assembly and the portable kernels.
func forEachWorld(t *testing.T, blockSizes []int, test func(*world)) {
	for _, blockBytes := range blockSizes {
		for seed := range *seeds {
			if testing.Short() && seed > 0 {
				break
			}
			t.Run(fmt.Sprintf("block=%d,seed=%d", blockBytes, seed), func(t *testing.T) {
				t.Cleanup(scan.SetVectorized(seed%2 == 0))
				test(newWorld(t, seed, blockBytes))
			})
		}
	}
}

func (w *world) randomText() string {
	text := string(oracle.RandomText(w.rng))
	if w.rng.IntN(4) == 0 { // a line longer than a shrunken buffer
		text += strings.Join(strings.Fields(string(oracle.RandomText(w.rng))), " ") + []string{"", "\n", "\r\n"}[w.rng.IntN(3)]
	}
	return text
}

func (w *world) compareRandomSearches(path string, count int) {
	w.Helper()
	docs := documents(path)
	for i := range count {
		req := w.randomRequest(path, docs)
		if w.agrees(req, naiveMatches(docs, req)); i%3 == 0 {
			w.streams(req, docs)
		}
	}
}

func (w *world) changeFile(path string) {
	old := must.Get(os.ReadFile(path))
	switch w.rng.IntN(6) {
	case 0:
		w.write(path, w.randomText())
	case 1:
		check(os.Truncate(path, int64(w.rng.IntN(len(old)+1))))
	case 2: // the size stays
		if len(old) > 0 {
			copy(old[w.rng.IntN(len(old)):], oracle.RandomText(w.rng))
		}
		w.write(path, string(old))
	case 3: // it looks like an append
		w.write(path, w.randomText()+string(old))
	default:
		w.append(path, w.randomText())
	}
}

func TestOneFileEqualsTheOracle(t *testing.T) {
	forEachWorld(t, []int{16, 100, 0}, func(w *world) {
		w.write("a.log", w.randomText())
		for range 10 {
			if w.rng.IntN(4) > 0 {
				w.build("a.log")
				w.compareRandomSearches("a.log", 6)
			}
			w.changeFile("a.log")
			w.compareRandomSearches("a.log", 4)
		}
	})
}

func (w *world) randomPath() string {
	dirs, names := []string{"", "a", "a/b", "a.b", "c"}, []string{"x", "y.log", "z", "a-", "b0"}
	return filepath.Join("tree", dirs[w.rng.IntN(len(dirs))], names[w.rng.IntN(len(names))])
}

func (w *world) changeTree() {
	path := w.randomPath()
	_, missing := os.Stat(path)
	switch kind := w.rng.IntN(10); {
	case kind == 0:
		w.write(path, string(texttest.Gzip([]byte(w.randomText()))))
	case kind == 1:
		w.write(path, "\x7fELF"+strings.Repeat("\x02\x00\x01\x00\x00\x00\xff", 40)+"error\n")
	case missing != nil:
		text := w.randomText()
		w.write(path, text[:len(text)>>w.rng.IntN(5)])
	case kind == 2:
		check(os.Remove(path))
	case kind == 3:
		to := w.randomPath()
		check(os.MkdirAll(filepath.Dir(to), 0o755))
		check(os.Rename(path, to))
	case kind == 4:
		check(os.MkdirAll("tree/c", 0o755))
		check(os.RemoveAll("tree/a.b"))
		check(os.Rename("tree/c", "tree/a.b"))
	case strings.HasPrefix(string(must.Get(os.ReadFile(path))), "\x1f\x8b"):
		w.write(path, w.randomText())
	default:
		w.changeFile(path)
	}
}

func TestChangingTreeEqualsTheOracle(t *testing.T) {
	forEachWorld(t, []int{64, 0}, func(w *world) {
		check(os.MkdirAll("tree/a", 0o755))
		for range 15 {
			w.changeTree()
		}
		for step := range 30 {
			if step%5 == 0 {
				w.build("tree")
			}
			w.compareRandomSearches([]string{"tree", "tree", filepath.Join("tree", "a")}[w.rng.IntN(3)], 2)
			w.changeTree()
		}
	})
}
