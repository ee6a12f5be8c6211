package store_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rapidread/rapidread/internal/base/tuning"
	"github.com/rapidread/rapidread/internal/engine"
	"github.com/rapidread/rapidread/internal/engine/api"
	"github.com/rapidread/rapidread/internal/store"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func TestMain(m *testing.M) {
	if state := os.Getenv(builderVariable); state != "" {
		buildUntilKilled(state)
	}
	must.RunIsolated(m)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// With these blocks, a segment covers 16 KiB, and a file of 4 KiB is large.
const smallBlocks = 256

// A site is a current directory and a state directory.
type site struct {
	*testing.T
	*store.Store
	state string
}

func newSite(t *testing.T) *site {
	t.Cleanup(tuning.Shrink(smallBlocks))
	s := &site{T: t, state: t.TempDir()}
	t.Chdir(must.Get(filepath.EvalSymlinks(t.TempDir())))
	s.Store = s.open(store.Options{StateDir: s.state})
	return s
}

func (s *site) open(opt store.Options) *store.Store {
	indexes := must.Get(store.Open(opt))
	s.Cleanup(func() { check(indexes.Close()) })
	return indexes
}

func write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

func extend(path, text string) {
	f := must.Get(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0))
	must.Get(f.WriteString(text))
	check(f.Close())
}

// logText returns lines of 52 bytes, each with a time and an identifier of its own.
func logText(from, count int) string {
	var b strings.Builder
	for i := from; i < from+count; i++ {
		fmt.Fprintf(&b, "2026-03-01 %02d:%02d:%02d INFO served id=%s\n", i/3600, i/60%60, i%60, idOf(i))
	}
	return b.String()
}

func idOf(i int) string { return fmt.Sprintf("%016x", rand.NewPCG(uint64(i), 0).Uint64()) }

// mixedLines is the number of lines that writeMixed spreads over its files.
const mixedLines = 900

// writeMixed makes a tree with each kind of index: a log of two segments, an archive with a stored
// copy, and small files.
func writeMixed(dir string) {
	write(filepath.Join(dir, "app.log"), logText(0, 500))
	write(filepath.Join(dir, "old.gz"), string(texttest.Gzip([]byte(logText(500, 200)))))
	for i := range 10 {
		write(filepath.Join(dir, "src", fmt.Sprint(i)), logText(700+20*i, 20))
	}
}

func (s *site) build(path string) store.Status {
	s.Helper()
	status, err := s.Build(s.Context(), path, nil)
	if err != nil || status.State != "full" || status.BytesIndexed != status.BytesTotal {
		s.Fatalf("building %s: %+v, %v", path, status, err)
	}
	return status
}

func (s *site) stateOf(indexes *store.Store, path string) string {
	return must.Get(indexes.Status(s.Context(), path)).State
}

func (s *site) await(indexes *store.Store, path, state string) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); s.stateOf(indexes, path) != state; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("%s is %s, and never became %s", path, s.stateOf(indexes, path), state)
		}
	}
}

func (s *site) search(indexes *store.Store, req api.Request) *api.Result {
	s.Helper()
	searcher := must.Get(engine.New(engine.Options{Index: indexes}))
	defer searcher.Close()
	result, err := searcher.Search(s.Context(), req)
	if err != nil || !result.Complete {
		s.Fatalf("%+v: %+v, %v", req, result, err)
	}
	return result
}

// findsLine checks that a search by identifier, and one by time, each find line i and no other.
func (s *site) findsLine(indexes *store.Store, path string, i int) api.Stats {
	s.Helper()
	line := strings.TrimSpace(logText(i, 1))
	var result *api.Result
	for _, req := range []api.Request{{Since: line[:19], Until: logText(i+1, 1)[:19]}, {Terms: []string{idOf(i)}}} {
		req.Path = path
		if result = s.search(indexes, req); len(result.Matches) != 1 || string(result.Matches[0].Line.Text) != line {
			s.Fatalf("%+v: got %+v, want %q", req, result, line)
		}
	}
	return result.Stats
}

// files returns the paths below dir that end in suffix.
func files(dir, suffix string) (paths []string) {
	check(filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && strings.HasSuffix(path, suffix) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func (s *site) hasNoLitter() {
	s.Helper()
	if _, freed, err := s.Prune(s.Context()); freed != 0 || err != nil || len(files(s.state, ".tmp")) > 0 {
		s.Fatalf("litter of %d bytes was left: %v, %v", freed, files(s.state, ".tmp"), err)
	}
}
