package source

import (
	"bytes"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/must"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

// The fixtures hold texttest.Sample(40), copied in blocks of 256 bytes.
func TestACopyOfVersion2CanBeRead(t *testing.T) {
	const fixtures = "../../../testdata/copy-v2/"
	for name, format := range map[string]text.Format{
		"app.log.gz": {Compression: text.Gzip, Encoding: text.UTF8},
		"utf16.log":  {Compression: text.None, Encoding: text.UTF16LE},
	} {
		stored := &storedCopy{path: fixtures + name + ".copy", format: format}
		must.OK(t, VerifyCopy(t.Context(), stored.path))
		x := open(t, fixtures+name, Options{Copies: stored})
		readAtRandom(t, x, texttest.Sample(40), 1, 50)
		if !x.Copied() || x.decoded.copy.points == nil {
			t.Errorf("%s: the restart points were not used: %v", name, stored.failures)
		}
	}
}

// The appends cut characters, and \r\n, in half.
func TestAnAppendDecodesOnlyTheNewPart(t *testing.T) {
	shrink(t, 500)
	random := rand.New(rand.NewPCG(1, 1))
	for _, form := range texttest.Forms() {
		if !form.Format.Appendable() {
			continue
		}
		whole := form.Save(texttest.Sample(400))
		size := len(whole) - 1200
		path := save(t, whole[:size])
		stored := copyOf(t, path)
		for size < len(whole) {
			size = min(size+1+random.IntN(1<<random.IntN(11)), len(whole))
			path = save(t, whole[:size])
			var x *Text
			var copied []byte
			blocks := work(func() {
				x = open(t, path, Options{Copies: stored})
				copied = copyBytes(t, x, CopyOptions{})
			})
			want := naiveText(t, whole[:size], form.Format)
			if got := readAll(t, x); !bytes.Equal(got, want) || !x.Copied() || blocks > 5 {
				t.Fatalf("%s at %d bytes: got %d of %d after %d blocks; copied %t, %v", form.Name, size, len(got), len(want), blocks, x.Copied(), stored.failures)
			}
			must.OK(t, x.Close())
			if random.IntN(2) == 0 {
				stored.path = save(t, copied)
			}
		}
	}
}

func TestAnEditBesideAnAppendNeverGivesTheOldText(t *testing.T) {
	shrink(t, 64)
	old := texttest.Sample(60)
	path := save(t, texttest.Encode(old, text.UTF16LE))
	stored := copyOf(t, path)
	for at := bytes.Index(old, []byte("failed")); at < len(old); at += 3 * 64 {
		for old[at] >= 0x80 {
			at++
		}
		want := append(bytes.Clone(old), "one more line\n"...)
		want[at] = '#'
		must.OK(t, os.WriteFile(path, texttest.Encode(want, text.UTF16LE), 0o600))
		x := open(t, path, Options{Copies: stored})
		got := make([]byte, len(want))
		if _, err := x.ReadAt(got, 0); fault.HintOf(err) != fault.FileChanged && !bytes.Equal(got, want) {
			t.Errorf("edited at %d: got %q, %v", at, got, err)
		}
		must.OK(t, x.Close())
	}
}
