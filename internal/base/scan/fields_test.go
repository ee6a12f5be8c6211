package scan

import (
	"bytes"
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

// checkList requires got to be those of all that are needed, and any others of them, in order.
func checkList(t *testing.T, text []byte, got, all []int, needed func(at int) bool) {
	want := slices.DeleteFunc(all, func(at int) bool {
		_, listed := slices.BinarySearch(got, at)
		return !listed && !needed(at)
	})
	if !slices.Equal(got, want) {
		t.Fatalf("in %q: got %v, want %v", text, got, want)
	}
}

func checkFieldKernels(t *testing.T, rng *rand.Rand, text []byte) {
	alphabet := []string{"\"\\{}[]:=a,'\x1a\xfb", `"\\\:`, ":=", `abab""::={`}[rng.IntN(4)]
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	keys := []string{"a", "bab", "\xfb", "aaba", "ab"}[rng.IntN(5):]
	endsInKey := func(end int) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return bytes.HasSuffix(text[:end], []byte(key)) })
	}
	var marks JSONMarks
	marks.Want(keys)
	var got []int
	for base := 0; base < len(text); base += JSONWindow {
		for _, at := range marks.Next(text[base:]) {
			got = append(got, base+int(at))
		}
	}
	all, inString := naiveJSONMarks(text)
	checkList(t, text, got, all, func(at int) bool { return text[at] != ':' || at == 0 || text[at-1] != '"' || endsInKey(at-1) })
	if marks.InString() != inString || marks.SawBackslash() != slices.Contains(text, '\\') {
		t.Fatalf("after %q: in a string %v, saw a backslash %v", text, marks.InString(), marks.SawBackslash())
	}

	var newlines Newlines
	lines := bytes.ReplaceAll(text, []byte(":"), []byte("\n"))
	if got, want := newlines.In(lines), appendPositions(nil, lines, '\n'); !slices.Equal(got, want) {
		t.Fatalf("the newlines of %q: got %v, want %v", lines, got, want)
	}

	var signs Signs
	signs.Want(keys)
	text, got, all = text[:min(len(text), SignsWindow)], nil, nil
	for _, at := range signs.In(text) {
		got = append(got, int(at))
	}
	for i, c := range text {
		if c == '=' {
			all = append(all, i)
		}
	}
	checkList(t, text, got, all, func(at int) bool { return endsInKey(at) || bytes.IndexAny(text[at+1:], `"'{[`) == 0 })
}

func TestFieldKernelsAgreeWithNaiveLoops(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 5))
		for round := range 450 {
			checkFieldKernels(t, rng, make([]byte, rng.IntN([]int{70, 300, 2300}[round%3])))
		}
	})
}
