package scan

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

func naiveSkip(hs *Heads, text []byte, ends []uint16, words *Words) int {
	start := 0
	for i, end := range ends {
		line, h := text[start:end], &hs[0]
		if len(line) < HeadBytes+8 {
			return i
		}
		if line[0] == '{' {
			h = &hs[1]
		}
		for at, c := range line[:HeadBytes] {
			if h.Mask[at] == 0xff && c != h.Want[at] || h.Mask[at] == 0xf0 && (c < '0' || c > '9') {
				return i
			}
		}
		word := line[h.WordAt:][:4]
		if h.Stop != 0 || h.WordMask != 0 && binary.LittleEndian.Uint32(word) != uint32(words[word[1]%32]) {
			return i
		}
		start = int(end) + 1
	}
	return len(ends)
}

// checkHeads fills text with lines that pass, spoils a byte, and returns how many lines are passed.
func checkHeads(t *testing.T, rng *rand.Rand, text []byte) int {
	var hs Heads
	var words Words
	var models [2][HeadBytes + 8]byte
	for i := range hs {
		h, model := &hs[i], &models[i]
		for at := range model {
			model[at] = '0' + byte(rng.IntN(10))
		}
		model[0] = "2{"[i]
		h.Want, h.Mask[0] = [HeadBytes]byte(model[:]), 0xff
		for at := range rng.IntN(HeadBytes) {
			h.Mask[at+1] = 0xff
			if rng.IntN(4) == 0 {
				h.Mask[at+1], h.Add[at+1] = 0xf0, 6
			}
		}
		if rng.IntN(2) == 0 {
			h.WordAt, h.WordMask = uint64(rng.IntN(HeadBytes+1)), 1<<32-1
			words[model[h.WordAt+1]%32] = word(model[:], int(h.WordAt))
		}
		h.Stop = uint64(rng.IntN(20) / 19)
	}
	var ends []uint16
	for at := 0; at < len(text); {
		copy(text[at:], models[rng.IntN(2)][:])
		end := min(at+HeadBytes+7+rng.IntN(20), len(text)-1)
		at, ends = end+1, append(ends, uint16(end))
	}
	if len(text) > 0 {
		text[rng.IntN(len(text))] = "/05:?@{\xff"[rng.IntN(8)]
	}
	got := hs.Skip(text, 0, ends, &words)
	if want := naiveSkip(&hs, text, ends, &words); got != want {
		t.Fatalf("%+v in %q: passed %d lines, want %d", hs, text, got, want)
	}
	return got
}

func TestHeadsSkipAsANaiveLoopDoes(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		rng, passed := rand.New(rand.NewPCG(3, 3)), 0
		const rounds = 10000
		for range rounds {
			passed += checkHeads(t, rng, make([]byte, rng.IntN(600)))
		}
		if passed < rounds {
			t.Errorf("only %d lines were passed", passed)
		}
	})
}
