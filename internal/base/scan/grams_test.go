package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func gramText(rng *rand.Rand, n int) []byte {
	alphabet := []string{"0123456789.", "0123456789abcdefXYZ -\n", "\x00\xffä界aB1", "fgFG@`{_9\xa0", "0189:pqz\xb0"}[rng.IntN(5)]
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return text
}

func signatureOfBits(text []byte) (s Signature) {
	long, short := GramBits(text)
	for _, bit := range slices.Concat(long, short) {
		s[bit/64] |= 1 << (bit % 64)
	}
	return s
}

func checkSignature(t *testing.T, text []byte) {
	t.Helper()
	var got Signature
	if got.Add(text); got != signatureOfBits(text) {
		t.Fatalf("wrong signature for %q", text)
	}
}

func TestSignatureHoldsExactlyItsGramBits(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n := range 700 {
			checkSignature(t, gramText(rng, n))
		}
	})
}

func TestSignatureHoldsEverySubstringInAnyCase(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		text := gramText(rng, 1+rng.IntN(200))
		var whole Signature
		whole.Add(text)
		from := rng.IntN(len(text))
		part := text[from : from+rng.IntN(len(text)-from+1)]
		for i, word := range signatureOfBits(bytes.ReplaceAll(part, []byte("a"), []byte("A"))) {
			if word&^whole[i] != 0 {
				t.Fatalf("%q is ruled out of %q", part, text)
			}
		}
	}
}

func BenchmarkSignatureAdd(b *testing.B) {
	text := gramText(rand.New(rand.NewPCG(5, 6)), 64<<10)
	b.SetBytes(int64(len(text)))
	var s Signature
	for b.Loop() {
		s.Add(text)
	}
}
