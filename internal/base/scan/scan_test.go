package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func withEachKernel(t *testing.T, test func(t *testing.T)) {
	for name, on := range map[string]bool{"vector": true, "portable": false} {
		t.Run(name, func(t *testing.T) {
			defer SetVectorized(on)()
			test(t)
		})
	}
}

var notableBytes = []byte{'\n', '\v', 'a', 'A', 'q', 0, 0x7f, 0x80, 0x8a, 0xff}

func notable(rng *rand.Rand) byte { return notableBytes[rng.IntN(len(notableBytes))] }

// checkKernels fills b at random and compares every kernel with its definition.
func checkKernels(t *testing.T, rng *rand.Rand, b []byte) {
	t.Helper()
	gap := 1 << rng.IntN(9)
	for i := range b {
		if b[i] = '.'; rng.IntN(gap) == 0 {
			b[i] = notable(rng)
		}
	}
	expect := func(kernel string, got, want int) {
		t.Helper()
		if got != want {
			t.Fatalf("%s(%q) = %d, want %d", kernel, b, got, want)
		}
	}
	expect("CountNewlines", CountNewlines(b), len(bytes.Split(b, []byte("\n")))-1)
	expect("LastNewline", LastNewline(b), bytes.LastIndexByte(b, '\n'))
	expect("ASCIIPrefix", ASCIIPrefix(b), slices.IndexFunc(append(bytes.Clone(b), 0x80), func(c byte) bool { return c >= 0x80 }))
	c, d := notable(rng), notable(rng)
	expect("IndexEither", IndexEither(b, c, d), slices.IndexFunc(b, func(x byte) bool { return x == c || x == d }))

	var p Probes
	var k Buckets
	var offsets [Slots]int
	var masks, values [Slots]byte
	var accepted [Slots][8]byte
	rare := rng.IntN(Slots)
	for slot := range Slots {
		offsets[slot], masks[slot], values[slot] = rng.IntN(40), byte(rng.IntN(2))*0x20, '.'
		var n Nibbles
		for bucket := range 8 {
			if accepted[slot][bucket] = '.'; slot == rare || rng.IntN(4) == 0 {
				accepted[slot][bucket] = notable(rng)
			}
			n.Add(accepted[slot][bucket], 1<<bucket)
		}
		values[slot] = accepted[slot][0]
		p.Set(slot, offsets[slot], masks[slot], values[slot])
		k.Set(slot, offsets[slot], &n)
	}
	wantProbes, wantIndex, wantBuckets := -1, -1, 0
	for i := range slices.Backward(b) {
		pass, buckets := true, 0xff
		for slot, offset := range offsets {
			inside := i+offset < len(b)
			pass = pass && inside && b[i+offset]|masks[slot] == values[slot]|masks[slot]
			for bucket, c := range accepted[slot] {
				if inside && b[i+offset] != c {
					buckets &^= 1 << bucket
				}
			}
		}
		if pass {
			wantProbes = i
		}
		if buckets != 0 {
			wantIndex, wantBuckets = i, buckets
		}
	}
	expect("Probes.Index", p.Index(b), wantProbes)
	index, buckets := k.Index(b)
	expect("Buckets.Index", index, wantIndex)
	expect("Buckets.Index's buckets", int(buckets), wantBuckets)
	checkProbes(t, rng, b)
}

func TestKernelsAtEveryLengthAndAlignment(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		space := make([]byte, 400)
		for length := range 300 {
			for shift := range vectorBytes {
				checkKernels(t, rng, space[shift:shift+length])
			}
		}
	})
}

// Texts of a few letters give the probes every rate of false alarms, and so take the kernel
// through each of its loops.
func TestProbesOnLongTexts(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 3))
		for range 600 {
			checkProbes(t, rng, make([]byte, rng.IntN(8<<rng.IntN(12))))
		}
	})
}

func checkProbes(t *testing.T, rng *rand.Rand, b []byte) {
	t.Helper()
	letters := "\nAa!1bcdefghijklmnopqrstuvwxyz"[rng.IntN(2):][:2+rng.IntN(27)]
	for i := range b {
		b[i] = letters[rng.IntN(len(letters))]
	}
	var p Probes
	var offsets [Slots]int
	var masks, values [Slots]byte
	distinct := 1 + rng.IntN(Slots)
	for slot := range Slots {
		if slot < distinct {
			offsets[slot], masks[slot], values[slot] = rng.IntN(9), byte(rng.IntN(3)/2)*0x20, letters[rng.IntN(len(letters))]
		}
		p.Set(slot, offsets[slot%distinct], masks[slot%distinct], values[slot%distinct])
	}
	first, line, lines := -1, 0, map[int]bool{}
	for i, c := range b {
		pass := true
		for slot, offset := range offsets[:distinct] {
			pass = pass && i+offset < len(b) && b[i+offset]|masks[slot] == values[slot]|masks[slot]
		}
		if pass {
			if lines[line] = true; first < 0 {
				first = i
			}
		}
		if c == '\n' {
			line++
		}
	}
	if index, count := p.Index(b), p.CountLines(b); index != first || count != len(lines) {
		t.Fatalf("%+v on %q: first at %d and %d lines, want %d and %d", p, b, index, count, first, len(lines))
	}
}

func TestCountNewlinesDoesNotOverflow(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		const n = 100_003
		if got := CountNewlines(bytes.Repeat([]byte{'\n'}, n)); got != n {
			t.Errorf("counted %d of %d", got, n)
		}
	})
}

// fullScans returns each kernel, set up to read all of a text of dots.
func fullScans() map[string]func([]byte) {
	var p Probes
	var k Buckets
	var n Nibbles
	n.Add('x', 1)
	for slot := range Slots {
		p.Set(slot, 3*slot, 0x20, 'x')
		k.Set(slot, slot, &n)
	}
	return map[string]func([]byte){
		"CountNewlines": func(b []byte) { CountNewlines(b) },
		"ASCIIPrefix":   func(b []byte) { ASCIIPrefix(b) },
		"LastNewline":   func(b []byte) { LastNewline(b) },
		"Probes":        func(b []byte) { p.Index(b) },
		"CountLines":    func(b []byte) { p.CountLines(b) },
		"IndexEither":   func(b []byte) { IndexEither(b, 'x', 'y') },
		"Buckets":       func(b []byte) { k.Index(b) },
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		text := bytes.Repeat([]byte{'.'}, 1000)
		for name, kernel := range fullScans() {
			if n := testing.AllocsPerRun(10, func() { kernel(text) }); n != 0 {
				t.Errorf("%s allocates %v times", name, n)
			}
		}
	})
}

func BenchmarkKernels(b *testing.B) {
	text := bytes.Repeat([]byte{'.'}, 256<<10)
	for name, kernel := range fullScans() {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				kernel(text)
			}
		})
	}
}
