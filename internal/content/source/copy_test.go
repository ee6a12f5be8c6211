package source

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

const fixture = "../../../testdata/copy-v1/"

// The fixture is UTF-16 in a gzip that lacks its last byte, copied in blocks of 64 bytes.
func TestACopyOfVersion1CanBeRead(t *testing.T) {
	want := strings.Repeat("2026-03-01 14:05:00 ERROR 错误 in the café\r\n", 5)
	stored := &storedCopy{path: fixture + "app.copy", format: text.Format{Compression: text.Gzip, Encoding: text.UTF16LE}}
	must.OK(t, VerifyCopy(t.Context(), stored.path))
	blocks := work(func() {
		x := open(t, fixture+"app.log.gz", Options{Copies: stored})
		if got := readAll(t, x); string(got) != want || x.Damage() == nil {
			t.Errorf("got %q and %v", got, x.Damage())
		}
	})
	if blocks > 0 {
		t.Errorf("the gzip was decoded: %v", stored.failures)
	}
}

func TestATinyCopyByteByByte(t *testing.T) {
	shrink(t, 4)
	summed := func(s string, seed uint64) string {
		return string(binary.LittleEndian.AppendUint64([]byte(s), xxh3.HashStringSeed(s, seed)))
	}
	u64 := func(n byte) string { return string([]byte{n, 7: 0}) }
	want := summed("\x04\x0cab\nc", 0) + summed("\x02\x04d\n", 1) + // length, literal tag, text
		u64(0) + u64(14) + u64(26) +
		summed("none/utf-8/cr"+u64(6)+u64(6)+"\x04\x00\x00\x00"+"\x00"+"\x0d"+"\x00\x00", 0) +
		"rrcopy\x01\x00"
	for workers := range 2 {
		var done int64
		var out bytes.Buffer
		must.OK(t, newCopyWriter(&out).writeText(t.Context(), open(t, save(t, []byte("ab\rcd\r")), Options{}), CopyOptions{Workers: workers, Progress: func(n int64) { done = n }}))
		if got := out.String(); got != want || done != 6 {
			t.Errorf("after %d bytes, got\n%q, want\n%q", done, got, want)
		}
	}
}

func TestADamagedCopyNeverGivesWrongText(t *testing.T) {
	want := texttest.Sample(5)
	t.Run("of text", func(t *testing.T) { damageEachByte(t, save(t, texttest.Zstd(want)), want) })
	t.Run("of restart points", func(t *testing.T) { damageEachByte(t, save(t, texttest.Gzip(want)), want) })
}

func damageEachByte(t *testing.T, path string, want []byte) {
	shrink(t, 64)
	stored := copyOf(t, path)
	sound, err := os.ReadFile(stored.path)
	must.OK(t, err)
	file, err := os.OpenFile(stored.path, os.O_WRONLY, 0)
	must.OK(t, err)
	defer file.Close()
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1 << (i % 8)
		for how, damaged := range map[string][]byte{"flipped": flipped, "cut off": sound[:i], "removed": slices.Concat(sound[:i], sound[i+1:])} {
			_, err := file.WriteAt(damaged, 0)
			must.OK(t, errors.Join(err, file.Truncate(int64(len(damaged)))))
			stored.failures = nil
			x := open(t, path, Options{Copies: stored})
			wantAt(t, x, want, i%len(want), 70)
			wantAt(t, x, want, 0, len(want)+1)
			if x.Copied() || len(stored.failures) != 1 || !errors.Is(stored.failures[0], errBadCopy) || !errors.Is(VerifyCopy(t.Context(), stored.path), errBadCopy) {
				t.Fatalf("byte %d %s: got the failures %v", i, how, stored.failures)
			}
			must.OK(t, x.Close())
		}
	}
}

func TestACopyThatDoesNotFitIsNotUsed(t *testing.T) {
	shrink(t, 64)
	want := texttest.Sample(20)
	path := save(t, texttest.Gzip(want))
	sound := copyOf(t, path)
	for name, stored := range map[string]*storedCopy{
		"missing":         {path: sound.path + ".gone", format: sound.format},
		"of another file": copyOf(t, save(t, texttest.Gzip(texttest.Sample(30)))),
		"mislabelled":     {path: sound.path, format: text.Format{Compression: text.Gzip, Encoding: text.GB18030}},
	} {
		x := open(t, path, Options{Copies: stored})
		if wantAt(t, x, want, 0, len(want)); x.Copied() || len(stored.failures) != 1 {
			t.Errorf("%s: got the failures %v", name, stored.failures)
		}
	}
}

var errDiskFull = errors.New("disk full")

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errDiskFull }

func TestWritingACopyCanFailOrBeCancelled(t *testing.T) {
	shrink(t, 64)
	for i, compress := range []func([]byte) []byte{texttest.Gzip, texttest.Gzip, texttest.Zstd, texttest.Zstd} {
		x, workers := open(t, save(t, compress(texttest.Sample(8000))), Options{}), i%2
		if err := WriteCopy(t.Context(), fullDisk{}, x, CopyOptions{Workers: workers}); !errors.Is(err, errDiskFull) {
			t.Errorf("got %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		var err error
		blocks := work(func() { err = WriteCopy(ctx, io.Discard, x, CopyOptions{workers, func(int64) { cancel() }}) })
		if cancel(); !errors.Is(err, context.Canceled) || blocks != 1 {
			t.Errorf("got %v after %d blocks", err, blocks)
		}
	}
}

// resign makes the trailer's checksum right, so that fuzzing gets past it.
func resign(stored []byte) {
	sumAt := len(stored) - len(textCopyMagic) - checksumBytes
	if fieldsAt := sumAt - binary.Size(trailerFields{}); fieldsAt >= 0 {
		if start := fieldsAt - int(stored[sumAt-3]) - int(binary.LittleEndian.Uint16(stored[sumAt-2:])); start >= 0 {
			binary.LittleEndian.PutUint64(stored[sumAt:], xxh3.Hash(stored[start:sumAt]))
		}
	}
}

// Whatever its trailer and table say, a copy gives only blocks that were written to it.
func FuzzCopy(f *testing.F) {
	sound, err := os.ReadFile(fixture + "app.copy")
	must.OK(f, err)
	want, path := readAll(f, open(f, fixture+"app.log.gz", Options{})), save(f, nil)
	f.Add(sound)
	f.Add(sound[len(sound)/2:])
	f.Fuzz(func(t *testing.T, stored []byte) {
		stored = slices.Clone(stored)
		resign(stored)
		must.OK(t, os.WriteFile(path, stored, 0o600))
		c, err := openCopy(path)
		if err != nil {
			if !errors.Is(err, errBadCopy) {
				t.Fatal(err)
			}
			return
		}
		defer c.close()
		got := make([]byte, 50)
		for off := int64(0); off < min(c.size, 1000); off += 37 {
			if n, err := c.read(got, off); err == nil && (n == 0 || !bytes.Contains(want, got[:n])) {
				t.Fatalf("at %d, got %q", off, got[:n])
			}
		}
	})
}
