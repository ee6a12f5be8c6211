package scan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func naiveJSONMarks(text []byte) (marks []int, inString bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			if i+1 < len(text) && (text[i+1] == '"' || text[i+1] == '\\') {
				i++
			}
		case '"':
			inString = !inString
		case '{', '}', '[', ']', ':':
			if !inString {
				marks = append(marks, i)
			}
		}
	}
	return marks, inString
}

func TestFieldKernelsAgreeWithNaiveLoops(t *testing.T) {
	alphabets := []string{"\"\\{}[]:a,\x1a\xfb", `"\\\:`, ":", `abcdefghijklmnop":{`}
	withEachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 5))
		var marks JSONMarks
		var positions Positions
		for round := range 1500 {
			text := make([]byte, rng.IntN([]int{70, 300, 2300}[round%3]))
			alphabet := alphabets[rng.IntN(len(alphabets))]
			for i := range text {
				text[i] = alphabet[rng.IntN(len(alphabet))]
			}
			var got []int
			marks.Reset()
			for base := 0; base < len(text); base += JSONWindow {
				for _, at := range marks.Next(text[base:]) {
					got = append(got, base+int(at))
				}
			}
			want, inString := naiveJSONMarks(text)
			if !slices.Equal(got, want) || marks.InString() != inString || marks.SawBackslash() != slices.Contains(text, '\\') {
				t.Fatalf("marks of %q: got %v, want %v", text, got, want)
			}
			var colons []uint16
			for i, c := range text[:min(len(text), PositionsWindow)] {
				if c == ':' {
					colons = append(colons, uint16(i))
				}
			}
			if got := positions.Of(text, ':'); !slices.Equal(got, colons) {
				t.Fatalf("colons of %q: got %v, want %v", text, got, colons)
			}
		}
	})
}
