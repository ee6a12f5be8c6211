package victoria

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

func TestWholeWordAgreesWithTheOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"cat", "cat", "A", "a", "_", "7", " ", "-", "é", "—", "ⓐ", "🅉", "🅊", "🅐", "🆉", "🆊", "\u200d", "🙂", "\xff"}
	for _, term := range []string{"cat", "A", "-", "é", "cat-"} {
		quickSource, exactSource := wordRegexps(regexp.QuoteMeta(term))
		quick, exact := regexp.MustCompile(quickSource), regexp.MustCompile(exactSource)
		want := oracle.Compile(oracle.Query{Terms: []string{term}, CaseSensitive: true, WholeWord: true})
		for range 5000 {
			var text strings.Builder
			for range 1 + random.IntN(5) {
				text.WriteString(parts[random.IntN(len(parts))])
			}
			line := []byte(text.String())
			mayMiss := strings.ContainsFunc(text.String(), func(r rune) bool { return r > unicode.MaxASCII })
			if got := quick.Match(line) || mayMiss && exact.Match(line); got != want(line) {
				t.Fatalf("%q in %q: want %t", term, line, want(line))
			}
		}
	}
}
