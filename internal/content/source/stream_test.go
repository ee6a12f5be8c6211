package source

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

// largeGzip returns a settled file of some 700 blocks.
func largeGzip(t *testing.T) (path string, want []byte, blocks int64) {
	shrink(t, 64)
	want = texttest.Sample(800)
	return settle(t, save(t, texttest.Gzip(want))), want, int64(len(want))/blockBytes + 1
}

func TestPagingDecodesOnceAndSpoolsNothing(t *testing.T) {
	path, want, blocks := largeGzip(t)
	done := work(func() {
		for off := 0; off < len(want); off += 500 {
			x := open(t, path, Options{})
			wantAt(t, x, want, 0, 100)
			wantAt(t, x, want, off, 500)
			must.OK(t, x.Close())
		}
	})
	if done != blocks || spooledBytes.Load() > 0 {
		t.Errorf("decoded %d blocks of %d, and spooled %d bytes", done, blocks, spooledBytes.Load())
	}
}

func TestRepeatedPassesSpoolNothing(t *testing.T) {
	path, want, _ := largeGzip(t)
	for range 3 {
		x := open(t, path, Options{})
		wantAt(t, x, want, 0, len(want))
		if must.OK(t, x.Close()); spooledBytes.Load() > 0 {
			t.Errorf("spooled %d bytes", spooledBytes.Load())
		}
	}
}

func readBackwards(t *testing.T, x *Text, want []byte) {
	for off := len(want); off >= 0; off -= 100 {
		wantAt(t, x, want, off, 100)
	}
}

func TestReadingBackwardsDecodesTwice(t *testing.T) {
	path, want, blocks := largeGzip(t)
	if done := work(func() { readBackwards(t, open(t, path, Options{}), want) }); done > 2*blocks {
		t.Errorf("decoded %d blocks of %d", done, blocks)
	}
}

func TestPagingBackwardsDecodesAFewTimes(t *testing.T) {
	path, want, blocks := largeGzip(t)
	done := work(func() {
		for off := len(want); off >= 0; off -= 500 {
			x := open(t, path, Options{})
			wantAt(t, x, want, off, 500)
			must.OK(t, x.Close())
		}
	})
	if done > 3*blocks {
		t.Errorf("decoded %d blocks of %d", done, blocks)
	}
}

func TestReadsAreRightWithoutASpool(t *testing.T) {
	t.Run("no room", func(t *testing.T) {
		path, want, _ := largeGzip(t)
		set(t, &spoolBudget, 3000)
		if readBackwards(t, open(t, path, Options{}), want); spooledBytes.Load() > spoolBudget {
			t.Errorf("spooled %d bytes", spooledBytes.Load())
		}
	})
	t.Run("no directory", func(t *testing.T) {
		path, want, _ := largeGzip(t)
		t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
		readBackwards(t, open(t, path, Options{}), want)
	})
}

func tighten(t *testing.T, blocks int, decoderBytes int64) {
	dropParked()
	set(t, &cacheBlocks, blocks)
	set(t, &decoderBudget, decoderBytes)
	set(t, &streams, newStreamSet())
	shrink(t, 64)
}

// A merge by time reads more compressed files in turn than there are decoders for.
func TestManyOpenStreamsShareTheBudgets(t *testing.T) {
	const files = 12
	tighten(t, 40, 3*decoderCost(texttest.Detect(texttest.Gzip(nil), "")))
	want := texttest.Sample(400)
	var texts []*Text
	for range files {
		texts = append(texts, open(t, save(t, texttest.Gzip(want)), Options{}))
	}
	done := work(func() {
		for off := 0; off < len(want); off += 100 {
			for _, x := range texts {
				if wantAt(t, x, want, off, 100); cache.blocks > cacheBlocks || streams.cost > decoderBudget {
					t.Fatalf("%d blocks, and %d bytes of decoders", cache.blocks, streams.cost)
				}
			}
		}
	})
	if blocks := files * int64(len(want)) / blockBytes; done > 4*blocks {
		t.Errorf("decoded %d blocks of %d", done, blocks)
	}
}

func TestConcurrentCallersUnderTightBudgets(t *testing.T) {
	tighten(t, 10, 600<<10)
	set(t, &spoolBudget, 30<<10)
	var paths []string
	var wants [][]byte
	for i, pack := range []func([]byte) []byte{texttest.Gzip, texttest.Zstd, texttest.Gzip, texttest.Gzip} {
		wants = append(wants, texttest.Sample(200)[i:])
		paths = append(paths, save(t, pack(wants[i])))
	}
	settle(t, paths[len(paths)-1])
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for call := range 12 {
				i := (caller + call) % len(paths)
				x, err := tryOpen(t, paths[i], Options{})
				if err != nil {
					t.Error(err)
					return
				}
				readAtRandom(t, x, wants[i], uint64(100*caller+call), 5)
				_ = x.Close()
			}
		})
	}
	callers.Wait()
}

func TestARewrittenFileIsNotReadFromItsOldStream(t *testing.T) {
	shrink(t, 64)
	path := save(t, nil)
	for round := range 6 {
		want := bytes.Repeat([]byte{'a' + byte(round), '\n'}, 500)
		must.OK(t, os.WriteFile(path, texttest.Encode(want, text.UTF16LE), 0o600))
		if round >= 4 {
			settle(t, path)
		}
		x := open(t, path, Options{})
		wantAt(t, x, want, 0, len(want))
		if must.OK(t, x.Close()); len(streams.parked) > 1 {
			t.Errorf("%d versions are parked", len(streams.parked))
		}
	}
}

func TestParkedStreamsAreBounded(t *testing.T) {
	shrink(t, 64)
	var paths []string
	for range maxParked + 3 {
		paths = append(paths, save(t, texttest.Gzip(texttest.Sample(50))))
	}
	for _, path := range paths {
		must.OK(t, open(t, settle(t, path), Options{}).Close())
	}
	if len(streams.parked) != maxParked || len(streams.byKey) != maxParked {
		t.Errorf("%d parked of %d", len(streams.parked), len(streams.byKey))
	}
}
