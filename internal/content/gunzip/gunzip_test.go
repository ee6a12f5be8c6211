package gunzip

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	library "github.com/klauspost/compress/gzip"

	"github.com/rapidread/rapidread/internal/testutil/must"
)

func logText(size int) (text []byte) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "2026-03-01T10:%02d:%02d.%03dZ %s request_id=%016x path=/api/v1/%s/%d took=%dms\n",
			i/6000%60, i/100%60, i*10%1000, []string{"INFO", "INFO", "WARN"}[random.IntN(3)], random.Uint64(),
			[]string{"orders", "users", "carts"}[random.IntN(3)], random.IntN(1e5), random.IntN(900))
	}
	return text
}

// variedText has runs, short periods, far matches, and bytes skewed enough to need 15-bit codes.
func variedText(random *rand.Rand, size int) (text []byte) {
	for len(text) < size {
		n := random.IntN(1 << random.IntN(13))
		distance := 1 + random.IntN(1<<random.IntN(16))
		for kind := random.IntN(3); n > 0; n-- {
			switch {
			case kind == 0 && distance <= len(text):
				text = append(text, text[len(text)-distance])
			case kind == 1:
				text = append(text, byte(random.ExpFloat64()*3))
			default:
				text = append(text, byte(random.IntN(256)>>random.IntN(8)))
			}
		}
	}
	return text
}

func compress(text []byte, level int, header gzip.Header) []byte {
	var out bytes.Buffer
	w := must.Get(gzip.NewWriterLevel(&out, level))
	w.Header = header
	must.Get(w.Write(text[:len(text)/3]))
	must.Get(0, w.Flush())
	must.Get(w.Write(text[len(text)/3:]))
	return must.Get(&out, w.Close()).Bytes()
}

func TestReadsAndResumesAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for round, level := range []int{gzip.NoCompression, gzip.HuffmanOnly, 1, 6, 9} {
		first, second := variedText(random, 300<<10), variedText(random, 20)
		header := gzip.Header{Name: "app.log", Comment: "note", Extra: make([]byte, 40000)}
		stored := slices.Concat(compress(first, level, header), compress(nil, level, gzip.Header{}),
			make([]byte, round), compress(second, level, gzip.Header{}), make([]byte, round))
		want := slices.Concat(first, second)
		if got, err := io.ReadAll(NewReader(iotest.OneByteReader(bytes.NewReader(stored)))); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("level %d: got %d bytes of %d: %v", level, len(got), len(want), err)
		}
		r := NewReader(bytes.NewReader(stored))
		for at := 0; at < len(want); {
			resumed, err := Resume(bytes.NewReader(stored), r.AppendPoint(nil))
			must.OK(t, err)
			if got, err := io.ReadAll(io.LimitReader(resumed, 40<<10)); err != nil || !bytes.Equal(got, want[at:min(at+40<<10, len(want))]) {
				t.Fatalf("level %d, resumed at %d: got %d bytes: %v", level, at, len(got), err)
			}
			resumed.Release()
			piece := make([]byte, 1+random.IntN(min(1<<random.IntN(18), len(want)-at)))
			if _, err := io.ReadFull(r, piece); err != nil || !bytes.HasPrefix(want[at:], piece) {
				t.Fatalf("level %d, at %d: %v", level, at, err)
			}
			at += len(piece)
		}
	}
}

func TestFlushedTextNeedsNoFurtherInput(t *testing.T) {
	var stored bytes.Buffer
	w := gzip.NewWriter(&stored)
	r := NewReader(io.MultiReader(&stored, iotest.ErrReader(errors.New("it would wait"))))
	for _, line := range []string{"one\n", "one more\n"} {
		must.Get(io.WriteString(w, line))
		must.OK(t, w.Flush())
		got := make([]byte, 100)
		if n, err := r.Read(got); string(got[:n]) != line || err != nil {
			t.Fatalf("got %q, %v", got[:n], err)
		}
	}
}

// Whatever follows a header, the Reader accepts what the standard library does, with the same text.
func FuzzInflate(f *testing.F) {
	const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03"
	for _, level := range []int{0, 1, 9} {
		f.Add(compress(logText(600), level, gzip.Header{})[len(header):])
		f.Add(compress([]byte("aaaaaaaaaaaab"), level, gzip.Header{})[len(header):])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		stored := append([]byte(header), data...)
		got, err := io.ReadAll(NewReader(bytes.NewReader(stored)))
		standard := must.Get(gzip.NewReader(bytes.NewReader(stored)))
		standard.Multistream(false)
		want, wantErr := io.ReadAll(standard)
		if !bytes.HasPrefix(got, want) || wantErr != nil && err == nil {
			t.Fatalf("got %q, %v; want %q, %v", got, err, want, wantErr)
		}
		if resumed, err := Resume(bytes.NewReader(stored), data); err == nil {
			_, _ = io.Copy(io.Discard, resumed) // any point may fail, but none may panic
		}
	})
}

func BenchmarkInflate(b *testing.B) {
	text := logText(16 << 20)
	stored := compress(text, 6, gzip.Header{})
	for name, open := range map[string]func(io.Reader) io.Reader{
		"ours":    func(r io.Reader) io.Reader { return NewReader(r) },
		"library": func(r io.Reader) io.Reader { return must.Get(library.NewReader(r)) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				must.Get(io.Copy(io.Discard, open(bytes.NewReader(stored))))
			}
		})
	}
}
