package source

import (
	"math/rand/v2"
	"testing"

	"github.com/rapidread/rapidread/internal/content/text"
	"github.com/rapidread/rapidread/internal/testutil/texttest"
)

func BenchmarkOpenSmallFile(b *testing.B) {
	path, opt := save(b, texttest.Sample(300)), Options{Buffer: make([]byte, 256<<10)}
	b.ReportAllocs()
	for b.Loop() {
		x, err := tryOpen(b, path, opt)
		if err != nil || x.Close() != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLookup opens a large file and reads one range, through a copy unless it is plain.
func BenchmarkLookup(b *testing.B) {
	sample := texttest.Sample(400_000)
	for name, stored := range map[string][]byte{
		"plain": sample, "bad byte": append([]byte("\xff"), sample...), "gzip": texttest.Gzip(sample),
		"utf-16": texttest.Encode(sample, text.UTF16LE), "gb18030": texttest.Encode(sample, text.GB18030),
	} {
		b.Run(name, func(b *testing.B) {
			path, block := settle(b, save(b, stored)), make([]byte, 64<<10)
			opt := Options{Copies: copyOf(b, path)}
			b.ReportAllocs()
			for b.Loop() {
				x, err := tryOpen(b, path, opt)
				if err == nil {
					_, err = x.ReadAt(block, rand.Int64N(int64(len(sample)-len(block))))
				}
				if err != nil || x.Close() != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
