package match

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	benchBuffer = 256 << 10
	benchUUID   = "3f2a9c1e-7b4d-4e8a-a1c2-9d8e7f6a5b4c"
)

var benchWords = strings.Fields(`deadlock segfault panic overflow refused unreachable corrupt denied expired throttled
	evicted killed aborted mismatch unavailable forbidden conflict exhausted malformed rollback`)

func literal(terms ...string) Spec { return Spec{Terms: terms} }
func regex(terms ...string) Spec   { return Spec{Terms: terms, Regex: true} }

type benchQuery struct {
	name string
	spec Spec
}

func benchQueries() []benchQuery {
	rng := rand.New(rand.NewPCG(1, 1))
	var ids, uuids, addresses []string
	for range 100 {
		ids = append(ids, fmt.Sprintf("%016x", rng.Uint64()))
		uuids = append(uuids, fmt.Sprintf("%08x-%04x%s", rng.Uint32(), rng.IntN(1<<16), benchUUID[13:]))
	}
	for range 100 {
		addresses = append(addresses, fmt.Sprintf("10.%d.%d.%d", rng.IntN(256), rng.IntN(256), rng.IntN(256)))
	}
	return []benchQuery{
		{"uuid", literal(benchUUID)},
		{"hex32", literal("9d8e7f6a5b4c3f2a9c1e7b4d4e8aa1c2")},
		{"hex16", literal("9d8e7f6a5b4c3f2a")},
		{"order", literal("482913377")},
		{"ip", literal("10.121.33.201")},
		{"phrase", literal("checksum mismatch on replica")},
		{"word", literal("payment")},
		{"commonest-word", literal("info")},
		{"two-words", literal("request refreshed")},
		{"byte-e", literal("e")},
		{"byte-q", literal("q")},
		{"bytes-zq", literal("zq")},
		{"bytes-ms", literal("ms")},
		{"bytes-404", literal("404")},
		{"bytes-warn", literal("warn")},
		{"german", literal("BESTÄTIGT")},
		{"chinese", literal("订单已创建")},
		{"whole-word", Spec{Terms: []string{"order"}, WholeWord: true}},
		{"also", Spec{Terms: []string{"info"}, Also: []string{"billing"}, Without: []string{"payment"}}},
		{"20-words", regex(strings.Join(benchWords, "|"))},
		{"20-uuids", literal(uuids[:20]...)},
		{"5-addresses", literal(addresses[:5]...)},
		{"20-addresses", literal(addresses[:20]...)},
		{"20-addresses-regexp", regex(strings.ReplaceAll(strings.Join(addresses[:20], "|"), ".", `\.`))},
		{"100-addresses", literal(addresses...)},
		{"100-addresses-regexp", regex(strings.ReplaceAll(strings.Join(addresses, "|"), ".", `\.`))},
		{"100-ids", literal(ids...)},
		{"regexp-prefix", regex(`timeout after 1[01][0-9]{3}ms`)},
		{"regexp-suffix", regex(`\w+Exception`)},
		{"regexp-request", regex(`"(GET|PUT) /api/v2/users/\d+ HTTP/1.1" 40[14]`)},
		{"regexp-anchored", regex(`^\s+at `)},
		{"regexp-end", regex(`\d{3}ms$`)},
		{"regexp-ip", regex(`[0-9]+\.[0-9]+\.[0-9]+\.255`)},
		{"regexp-classes", regex(`[a-z]{5}[0-9]{12}[xyz]`)},
		{"regexp-no-factor", regex(`\pL{12}\PL+\pL{13}`)},
	}
}

// benchText returns the first 32 MiB of the file that RR_BENCH_LOG names, or else a made-up log.
func benchText(b *testing.B) []byte {
	const size = 32 << 20
	if path := os.Getenv("RR_BENCH_LOG"); path != "" {
		f, err := os.Open(path)
		if err != nil {
			b.Fatal(err)
		}
		defer f.Close()
		text, err := io.ReadAll(io.LimitReader(f, size))
		if err != nil {
			b.Fatal(err)
		}
		return text
	}
	rng := rand.New(rand.NewPCG(2, 2))
	events := []string{"request completed", "payment authorized", "token refreshed", "Zahlung bestätigt", "订单已创建", "took 12ms"}
	var text []byte
	for len(text) < size/8 {
		text = fmt.Appendf(text, "2026-03-01T00:%02d:%02d.%03dZ INFO [billing] 10.%d.%d.%d req=%016x%016x order_id=%d %s\n",
			rng.IntN(60), rng.IntN(60), rng.IntN(1000), rng.IntN(256), rng.IntN(256), rng.IntN(256),
			rng.Uint64(), rng.Uint64(), rng.IntN(1e9), events[rng.IntN(len(events))])
	}
	return text
}

// perBuffer times work on successive buffers of whole lines, each freshly copied as a read
// would leave it. It reports the median and the best twentieth, which other load barely moves.
func perBuffer(b *testing.B, text []byte, work func(buf []byte)) {
	space, rest := make([]byte, benchBuffer), text
	var speeds []float64
	for b.Loop() {
		if len(rest) < benchBuffer {
			rest = text
		}
		buf := space[:copy(space, rest)]
		if end := bytes.LastIndexByte(buf, '\n'); end >= 0 {
			buf = buf[:end+1]
		}
		rest = rest[len(buf):]
		began := time.Now()
		work(buf)
		speeds = append(speeds, float64(len(buf))/float64(time.Since(began)))
	}
	slices.Sort(speeds)
	b.ReportMetric(speeds[len(speeds)/2], "GB/s")
	b.ReportMetric(speeds[len(speeds)*19/20], "best-GB/s")
}

func BenchmarkCount(b *testing.B) {
	text := benchText(b)
	for _, q := range benchQueries() {
		b.Run(q.name, func(b *testing.B) {
			m := compile(b, q.spec).Matcher()
			perBuffer(b, text, func(buf []byte) { m.Count(b.Context(), buf) })
		})
	}
}

func BenchmarkFind(b *testing.B) {
	text := benchText(b)
	for _, term := range []string{"payment", "info"} {
		b.Run(term, func(b *testing.B) {
			m, ctx := compile(b, literal(term)).Matcher(), b.Context()
			perBuffer(b, text, func(buf []byte) {
				for hit, ok := m.Find(ctx, buf, 0); ok; {
					hit, ok = m.Find(ctx, buf, hit.Next)
				}
			})
		})
	}
}

// One block of 64 KiB is what an indexed lookup scans.
func BenchmarkCompileAndFind(b *testing.B) {
	block := slices.Concat(benchText(b)[:64<<10], []byte(benchUUID))
	b.ReportAllocs()
	for b.Loop() {
		if _, ok := compile(b, literal(benchUUID)).Matcher().Find(b.Context(), block, 0); !ok {
			b.Fatal("not found")
		}
	}
}

func BenchmarkLongLine(b *testing.B) {
	line := bytes.ReplaceAll(benchText(b), []byte("\n"), []byte(" "))
	for _, q := range []benchQuery{
		{"uuid", literal(benchUUID)},
		{"phrase", literal("no such phrase")},
		{"unbounded-lead", regex(`\w+Nowhere`)},
		{"unbounded-middle", regex(`payment.*nowhere`)},
	} {
		b.Run(q.name, func(b *testing.B) {
			m, r, buf := compile(b, q.spec).Matcher(), bytes.NewReader(line), make([]byte, benchBuffer)
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				if _, _, ok, err := m.LongLine(b.Context(), r, 0, int64(len(line)), buf); ok || err != nil {
					b.Fatal(ok, err)
				}
			}
		})
	}
}

// Each query is as hard as its kind gets, on a text of a and b that nearly matches everywhere.
func BenchmarkHostile(b *testing.B) {
	rng := rand.New(rand.NewPCG(3, 3))
	random := make([]byte, benchBuffer)
	for i := range random {
		random[i] = "ab"[rng.IntN(2)]
	}
	same := bytes.Repeat([]byte("a"), benchBuffer)
	for _, c := range []struct {
		benchQuery
		text []byte
	}{
		{benchQuery{"many-states", regex(`a[ab]{20}c`)}, random},
		{benchQuery{"many-states-no-factor", regex(`a[ab]{20}[^ab]`)}, random},
		{benchQuery{"long-literal", literal(strings.Repeat("a", 16<<10-1) + "b")}, same},
		{benchQuery{"periodic-literal", literal(strings.Repeat("ab", 8<<10-1) + "ba")}, bytes.Repeat([]byte("ab"), benchBuffer/2)},
		{benchQuery{"near-miss-list", literal(strings.Repeat("a", 100)+"b", strings.Repeat("a", 100)+"c", strings.Repeat("b", 100))}, same},
		{benchQuery{"near-miss", literal(strings.Repeat("a", 100) + "b")}, bytes.Repeat([]byte(strings.Repeat("a", 99)+"b"), benchBuffer/50)},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := compile(b, c.spec).Matcher()
			perBuffer(b, c.text, func(buf []byte) { m.Count(b.Context(), buf) })
		})
	}
}
