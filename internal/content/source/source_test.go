package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func naiveText(t testing.TB, stored []byte, format text.Format) []byte {
	if format.Plain() {
		return stored
	}
	content, err := io.ReadAll(text.Decompress(bytes.NewReader(stored), format.Compression))
	must.OK(t, err)
	return texttest.NaiveDecode(content, format)
}

func TestEveryFormReadsAsANaiveDecoding(t *testing.T) {
	sample := texttest.Sample(300)
	for seed, form := range texttest.Forms() {
		stored := form.Save(sample)
		path, want := save(t, stored), naiveText(t, stored, form.Format)
		for _, way := range []string{"buffer", "small", "stream", "copy", "copy and buffer"} {
			t.Run(form.Name+"/"+way, func(t *testing.T) {
				var opt Options
				if way == "buffer" || way == "small" {
					shrink(t, 16<<10)
				} else {
					shrink(t, int64(37+seed))
				}
				if strings.Contains(way, "buffer") {
					opt.Buffer = make([]byte, 128<<10)
				}
				if strings.Contains(way, "copy") && !form.Format.Plain() {
					opt.Copies = copyOf(t, path)
				}
				x := open(t, path, opt)
				if x.Format() != form.Format || x.Binary() || x.Copied() != (opt.Copies != nil) || x.Sequential() != (way == "stream" && !form.Format.Plain()) {
					t.Errorf("got %v, binary %v, copied %v, sequential %v", x.Format(), x.Binary(), x.Copied(), x.Sequential())
				}
				if whole, ok := x.Bytes(); ok != (opt.Buffer != nil) || ok && !bytes.Equal(whole, want) {
					t.Errorf("got the bytes %.80q, %v", whole, ok)
				}
				var readers sync.WaitGroup
				for reader := range 3 {
					readers.Go(func() { readAtRandom(t, x, want, uint64(3*seed+reader), 40) })
				}
				readers.Wait()
				wantAt(t, x, want, math.MaxInt-5, 1)
				if size, known := x.Size(); !known || size != int64(len(want)) || x.Damage() != nil || !bytes.HasPrefix(want[x.Start():], sample[:20]) {
					t.Errorf("got the size %d, %v, the start %d, and %v", size, known, x.Start(), x.Damage())
				}
			})
		}
	}
}

func TestTextsThatEndAtOrNearABlockBoundary(t *testing.T) {
	shrink(t, 16)
	for _, size := range []int{0, 1, 15, 16, 17, 127, 128, 129, 143, 144, 145, 160} {
		want := texttest.Sample(10)[:size]
		path := save(t, texttest.Gzip(want))
		for _, opt := range []Options{{}, {Buffer: make([]byte, 128)}, {Copies: copyOf(t, path)}} {
			x := open(t, path, opt)
			for off := range size + 2 {
				wantAt(t, x, want, off, 17)
			}
			if got, known := x.Size(); !known || got != int64(size) {
				t.Errorf("got the size %d, %v; want %d", got, known, size)
			}
		}
	}
}

func TestAnOverrideHasAStreamOfItsOwn(t *testing.T) {
	shrink(t, 16)
	path := settle(t, save(t, texttest.Gzip([]byte("caf\xe9\n"))))
	for encoding, want := range map[string]string{"": "caf\xe9\n", "latin-1": "café\n", "cp1251": "cafй\n"} {
		if got := readAll(t, open(t, path, Options{Encoding: encoding})); string(got) != want {
			t.Errorf("as %q, got %q", encoding, got)
		}
	}
	if _, err := tryOpen(t, path, Options{Encoding: "klingon"}); fault.HintOf(err) != fault.Encoding {
		t.Errorf("got %v", err)
	}
	if _, err := open(t, path, Options{}).ReadAt(nil, -1); fault.HintOf(err) != fault.Range {
		t.Errorf("got %v", err)
	}
}

func TestAGuessIsRememberedForOneVersionAndOverride(t *testing.T) {
	sample := texttest.Sample(rememberedBytes / 40)
	path := save(t, nil)
	for _, encoding := range []string{text.GB18030, text.ShiftJIS} { // of equal size
		must.OK(t, os.WriteFile(path, texttest.Encode(sample, encoding), 0o600))
		for range 2 {
			guessed, overridden := open(t, path, Options{}).Format(), open(t, path, Options{Encoding: "utf8"}).Format()
			if guessed.Encoding != encoding || !overridden.Plain() {
				t.Errorf("got %v and %v, want %s", guessed, overridden, encoding)
			}
			settle(t, path)
		}
	}
	f := open(t, path, Options{}).File()
	must.OK(t, os.Truncate(path, 0))
	if guess, err := guessFile(f, ""); err != nil || guess.Format.Encoding != text.ShiftJIS {
		t.Errorf("the file was read again: %v", err)
	}
}

func TestBinaryContentIsReadAllTheSame(t *testing.T) {
	content := append([]byte("\x7fELF\x00"), texttest.Sample(10)...)
	packed := save(t, texttest.Gzip(content))
	for _, x := range []*Text{open(t, save(t, content), Options{}), open(t, packed, Options{}), open(t, packed, Options{Copies: copyOf(t, packed)})} {
		if !x.Binary() || !bytes.Equal(readAll(t, x), content) {
			t.Errorf("%v: binary %v", x.Format(), x.Binary())
		}
	}
}

func TestACutOffFileGivesWhatItHasAndSaysSo(t *testing.T) {
	sample := texttest.Sample(8000)
	for _, pack := range []func([]byte) []byte{texttest.Gzip, texttest.Zstd} {
		stored := pack(sample)
		path := save(t, stored[:len(stored)*3/4])
		for _, block := range []int64{1 << 10, 64 << 10} {
			shrink(t, block)
			for _, opt := range []Options{{}, {Copies: copyOf(t, path)}} {
				x := open(t, path, opt)
				got := readAll(t, x)
				if size, _ := x.Size(); len(got) < len(sample)/2 || !bytes.HasPrefix(sample, got) || size != int64(len(got)) ||
					fault.HintOf(x.Damage()) != fault.CorruptArchive || !strings.Contains(x.Damage().Error(), "cut off") {
					t.Errorf("%v: got %d of %d bytes, and %v", x.Format(), len(got), len(sample), x.Damage())
				}
				must.OK(t, x.Close())
			}
		}
	}
}

func TestAFileTruncatedWhileDecodedHasChanged(t *testing.T) {
	shrink(t, 1<<10)
	path := save(t, texttest.Encode(texttest.Sample(5000), text.UTF16LE))
	x := open(t, path, Options{})
	must.OK(t, os.Truncate(path, 100))
	if _, err := x.ReadAt(make([]byte, 10), 200_000); !errors.Is(err, fault.ErrChanged) || x.Damage() != nil {
		t.Errorf("got %v and %v", err, x.Damage())
	}
}

func TestACancelledReadStopsAndSpoilsNothing(t *testing.T) {
	shrink(t, 64)
	want := texttest.Sample(500)
	path := settle(t, save(t, texttest.Gzip(want)))
	ctx, cancel := context.WithCancel(t.Context())
	x := open(t, path, Options{Context: ctx})
	cancel()
	var err error
	if blocks := work(func() { _, err = x.ReadAt(make([]byte, 10), 20_000) }); !errors.Is(err, context.Canceled) || blocks > 0 {
		t.Errorf("got %v after %d blocks", err, blocks)
	}
	wantAt(t, open(t, path, Options{}), want, 0, len(want))
}

func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAHoleIsText(t *testing.T) {
	const hole = 500 << 20
	path := save(t, nil)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must.OK(t, err)
	_, err = file.WriteAt([]byte("ERROR\n"), hole)
	must.OK(t, errors.Join(err, file.Close()))
	var x *Text
	if n := allocated(func() { x = open(t, path, Options{}) }); n > 1<<20 || x.Binary() || !x.Format().Plain() {
		t.Errorf("got %v, binary %v, for %d bytes of memory", x.Format(), x.Binary(), n)
	}
}

func TestABombIsRefusedOnceItPassesTheLimit(t *testing.T) {
	wantNothingLeft(t)
	want := bytes.Repeat([]byte("the same line, over and over...\n"), 1<<15)
	path := settle(t, save(t, bytes.Repeat(texttest.Zstd(want), 4<<10)))
	for _, most := range []int64{limits.BombFloorBytes/blockBytes + 1, smallBytes/blockBytes + 1} { // the refusal is remembered
		x := open(t, path, Options{})
		var err error
		if blocks := work(func() { _, err = x.ReadAt(make([]byte, 1), 3<<30) }); fault.HintOf(err) != fault.TooLarge || blocks > most {
			t.Errorf("got %v after %d blocks", err, blocks)
		}
		wantAt(t, x, want, 0, 100)
		if cache.blocks > streamWindowBlocks || spooledBytes.Load() > 0 {
			t.Errorf("%d blocks are kept, and %d bytes spooled", cache.blocks, spooledBytes.Load())
		}
		must.OK(t, x.Close())
	}
	declared := save(t, []byte("\x28\xb5\x2f\xfd\xc0\x00\x00\x00\x00\x00\x01\x00\x00\x00"))
	if _, err := tryOpen(t, declared, Options{}); fault.HintOf(err) != fault.TooLarge {
		t.Errorf("a header that declares 4 GiB gives %v", err)
	}
}

func TestASmallFileIsReadOnceIntoTheBuffer(t *testing.T) {
	want := texttest.Sample(100)
	path, opt := save(t, want), Options{Buffer: make([]byte, len(want))}
	x := open(t, path, opt)
	if allocations := testing.AllocsPerRun(100, func() { _, _ = New(x.File(), opt) }); allocations > 1 {
		t.Errorf("%v allocations", allocations)
	}
	must.OK(t, os.Truncate(path, 0))
	wantAt(t, x, want, 0, len(want))
}
