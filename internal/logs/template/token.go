package template

import (
	"strings"

	"github.com/zeebo/xxh3"
)

const (
	maxShapeBytes = 2048
	ellipsis      = "…"
	maxTokens     = 160 // what follows says little about the kind of a line
)

// A token is a word of a shape and the punctuation after it. Only a first word may be empty.
type token struct{ word, gap string }

var gapBytes = func() (gap [256]bool) {
	for _, c := range []byte(" \"'`()[]{}<>,;:=|") {
		gap[c] = true
	}
	return gap
}()

// tokenize splits a shape, reusing buf. A path or URL is one word. Tokens past maxTokens become
// one ellipsis.
func tokenize(buf []token, shape string) []token {
	tokens := buf[:0]
	for len(shape) > 0 {
		if len(tokens) == maxTokens {
			return append(tokens, token{word: ellipsis})
		}
		word := wordLen(shape)
		end := word
		for end < len(shape) && gapBytes[shape[end]] {
			end++
		}
		tokens = append(tokens, token{shape[:word], shape[word:end]})
		shape = shape[end:]
	}
	return tokens
}

func wordLen(s string) int {
	inPath := false
	for i := range len(s) {
		c := s[i]
		if !gapBytes[c] {
			inPath = inPath || c == '/'
			continue
		}
		if inQuery := inPath && c == '='; !inQuery && !strings.HasPrefix(s[i:], "://") {
			return i
		}
	}
	return len(s)
}

func join(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(t.word)
		b.WriteString(t.gap)
	}
	return b.String()
}

// chain extends the hash of a sequence by one string.
func chain(hash uint64, s string) uint64 {
	hash = (hash ^ xxh3.HashString(s)) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}
