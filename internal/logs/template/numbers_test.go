package template

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// naiveMaskNumbers is mask a word at a time.
func naiveMaskNumbers(line []byte) (out []byte) {
	done := 0
	for _, at := range wordPattern.FindAllIndex(line, -1) {
		word := line[at[0]:at[1]]
		if first := slices.IndexFunc(word, func(c byte) bool { return is(c, digit) }); first >= 0 {
			if endsWith(word[:first], "..") {
				at[0], word, first = at[0]+first, word[first:], 0
			}
			digits := 0
			for _, c := range word[first:min(len(word), first+loadBits)] {
				digits += int(traits[c] & digit)
			}
			out, done = appendNumber(append(out, line[done:at[0]]...), word, digits), at[1]
		}
	}
	return append(out, line[done:]...)
}

var wordPattern = regexp.MustCompile(`\w([\w.+@%-]*\w)?`)

func TestBitmapsMaskAsAWordByWordLoopDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	parts := []string{"7", "503", "1772373906", "a", "x", "_", " ", " ", ".", "-", ":", "=", "é", "status=", strings.Repeat("w", 60)}
	var m numberMasker
	for range 5000 {
		var line []byte
		for range r.IntN(2 << r.IntN(7)) {
			line = append(line, parts[r.IntN(len(parts))]...)
		}
		if got, want := m.mask(line), naiveMaskNumbers(line); string(got) != string(want) {
			t.Fatalf("%q is masked as %q, want %q", line, got, want)
		}
	}
}
