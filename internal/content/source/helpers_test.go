package source

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/files/osfile"
	"github.com/rapidread/rapidread/internal/testutil/must"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func set[T any](t testing.TB, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// shrink makes a text of a few kilobytes a large one. It also checks that the test leaves nothing.
func shrink(t testing.TB, block int64) {
	set(t, &blockBytes, block)
	set(t, &smallBytes, 8*block)
	wantNothingLeft(t)
}

func wantNothingLeft(t testing.TB) {
	dropParked()
	before := openFiles()
	t.Cleanup(func() {
		dropParked()
		if len(streams.byKey)+len(streams.withIdle)+len(cache.windows)+cache.blocks > 0 || streams.cost+spooledBytes.Load() != 0 || openFiles() != before {
			t.Errorf("left: %d streams, %d bytes of decoders, %d blocks, %d spooled bytes, %d open files",
				len(streams.byKey), streams.cost, cache.blocks, spooledBytes.Load(), openFiles()-before)
		}
	})
}

func dropParked() {
	streams.mu.Lock()
	defer streams.mu.Unlock()
	for _, s := range slices.Clone(streams.parked) {
		streams.drop(s)
	}
}

// openFiles leaves out the runtime's poller. It is 0 where the system does not list descriptors.
func openFiles() (n int) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, _ := os.Readlink(link); filepath.IsAbs(target) {
			n++
		}
	}
	return n
}

func save(t testing.TB, stored []byte) string {
	path := filepath.Join(t.TempDir(), "app.log")
	must.OK(t, os.WriteFile(path, stored, 0o600))
	return path
}

// settle waits until the Texts of a file share a stream.
func settle(t testing.TB, path string) string {
	f, err := osfile.Open(path)
	must.OK(t, err)
	defer f.Close()
	must.OK(t, f.Stamp().Settle(t.Context(), time.Now()))
	return path
}

func tryOpen(t testing.TB, path string, opt Options) (*Text, error) {
	f, err := osfile.Open(path)
	must.OK(t, err)
	return New(f, opt)
}

// open returns a Text that is closed with the test at the latest.
func open(t testing.TB, path string, opt Options) *Text {
	t.Helper()
	x, err := tryOpen(t, path, opt)
	must.OK(t, err)
	t.Cleanup(func() { _ = x.Close() }) // fails if it is closed already
	return x
}

func readAll(t testing.TB, x *Text) []byte {
	t.Helper()
	got, err := io.ReadAll(io.NewSectionReader(x, 0, 1<<62))
	must.OK(t, err)
	return got
}

// wantAt may be called from any goroutine.
func wantAt(t testing.TB, x *Text, want []byte, off, length int) bool {
	t.Helper()
	got, wanted := make([]byte, length), make([]byte, length)
	n, err := x.ReadAt(got, int64(off))
	wantN, _ := bytes.NewReader(want).ReadAt(wanted, int64(off))
	if !bytes.Equal(got[:n], wanted[:wantN]) || err != nil && !errors.Is(err, io.EOF) || length > 0 && (err != nil) != (n < length) {
		t.Errorf("%d bytes at %d of %d: got %.80q, %v; want %.80q", length, off, len(want), got[:n], err, wanted[:wantN])
		return false
	}
	return true
}

func readAtRandom(t testing.TB, x *Text, want []byte, seed uint64, reads int) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	for range reads {
		off, length := random.IntN(len(want)+20), random.IntN(1<<random.IntN(11))
		if random.IntN(4) == 0 {
			off -= off % int(blockBytes)
		}
		if !wantAt(t, x, want, off, length) {
			return
		}
	}
}

// A storedCopy is a CopyFinder with one answer.
type storedCopy struct {
	path     string
	format   text.Format
	failures []error
}

func (c *storedCopy) FindCopy(*osfile.File, string) (Copy, bool) {
	return Copy{c.path, c.format, func(err error) { c.failures = append(c.failures, err) }}, true
}

func copyBytes(t testing.TB, x *Text, opt CopyOptions) []byte {
	t.Helper()
	var out bytes.Buffer
	must.OK(t, WriteCopy(t.Context(), &out, x, opt))
	return out.Bytes()
}

func copyOf(t testing.TB, path string) *storedCopy {
	x := open(t, path, Options{})
	defer x.Close()
	return &storedCopy{path: save(t, copyBytes(t, x, CopyOptions{})), format: x.Format()}
}

// work returns how many blocks are decoded during do.
func work(do func()) int64 {
	before := decodedBlocks.Load()
	do()
	return decodedBlocks.Load() - before
}
