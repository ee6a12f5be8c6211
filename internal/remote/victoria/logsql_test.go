package victoria

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

func TestWholeWordAgreesWithTheOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"cat", "cat", "A", "a", "_", "7", " ", "-", "é", "—", "ⓐ", "\u200d", "🙂", "\xff"}
	for _, term := range []string{"cat", "A", "-", "é", "cat-"} {
		got := regexp.MustCompile(strings.Join(WholeWord(regexp.QuoteMeta(term)), "|"))
		want := oracle.Compile(oracle.Query{Terms: []string{term}, CaseSensitive: true, WholeWord: true})
		for range 5000 {
			var text strings.Builder
			for range 1 + random.IntN(5) {
				text.WriteString(parts[random.IntN(len(parts))])
			}
			if line := []byte(text.String()); got.Match(line) != want(line) {
				t.Fatalf("%q in %q: want %t", term, line, want(line))
			}
		}
	}
}
