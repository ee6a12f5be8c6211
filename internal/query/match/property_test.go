package match

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

// checkAgainstOracle runs every way of matching, in every configuration, and returns how
// many lines are selected.
func checkAgainstOracle(t *testing.T, p *Pattern, q oracle.Query, text []byte) int {
	t.Helper()
	want := oracle.Select(q, text)
	for _, config := range []struct {
		vector                    bool
		cacheBytes, fragmentBytes int
	}{{true, defaultCacheBytes, 64}, {false, 1 << 10, 201}} {
		restore := scan.SetVectorized(config.vector)
		problem := disagreement(t, p.newMatcher(config.cacheBytes), text, want, make([]byte, config.fragmentBytes))
		restore()
		if problem != "" {
			t.Fatalf("%+v: %s\nquery %#v\ntext %.3000q", config, problem, q, text)
		}
	}
	return len(want)
}

func disagreement(t *testing.T, m *Matcher, text []byte, want []oracle.Line, fragment []byte) string {
	if m.Count(t.Context(), text) != len(want) {
		return "Count differs"
	}
	from, selected := 0, map[int]bool{}
	for _, line := range want {
		hit, ok := m.Find(t.Context(), text, from)
		if !ok || hit.Start != line.Start || hit.End != line.Start+len(line.Text) || hit.Next != line.Next {
			return "Find misses " + string(line.Text)
		}
		if hit.MatchStart < hit.Start || hit.MatchStart > hit.MatchEnd || hit.MatchEnd > hit.End {
			return "Find puts the match outside " + string(line.Text)
		}
		from, selected[line.Number] = hit.Next, true
	}
	if _, ok := m.Find(t.Context(), text, from); ok {
		return "Find selects a line too many"
	}
	r := bytes.NewReader(text)
	for _, line := range oracle.Lines(text) {
		start, end := int64(line.Start), int64(line.Start+len(line.Text))
		from, to, ok, err := m.LongLine(t.Context(), r, start, end, fragment)
		if err != nil || ok != selected[line.Number] || ok && (from < start || from > to || to > end) {
			return "LongLine is wrong about " + string(line.Text)
		}
	}
	return ""
}

func compile(t testing.TB, spec Spec) *Pattern {
	t.Helper()
	p, err := Compile(spec)
	if err != nil {
		t.Fatalf("%#v: %v", spec, err)
	}
	return p
}

func TestRandomQueriesAgreeWithOracle(t *testing.T) {
	const rounds = 1000
	matching := 0
	for seed := range uint64(rounds) {
		rng := rand.New(rand.NewPCG(seed, 1))
		text := oracle.RandomText(rng)
		q := oracle.RandomQuery(rng, text)
		matching += min(1, checkAgainstOracle(t, compile(t, Spec(q)), q, text))
	}
	if matching < rounds/3 {
		t.Errorf("only %d of %d queries matched anything", matching, rounds)
	}
}

// Near misses make a finder move its slots and give up; matches must survive both.
func TestNearMissesAgreeWithOracle(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	word := func(n int) string {
		var out strings.Builder
		for range n {
			out.WriteByte("as"[rng.IntN(2)])
		}
		return out.String()
	}
	for range 30 {
		var text []byte
		for range 100 {
			text = append(text, word(rng.IntN(150))+"\n"...)
		}
		q := oracle.Query{CaseSensitive: rng.IntN(2) == 0}
		for range 1 + rng.IntN(2)*rng.IntN(10) {
			q.Terms = append(q.Terms, word(8+rng.IntN(6)))
		}
		checkAgainstOracle(t, compile(t, Spec(q)), q, text)
	}
}

// Literals over a tiny alphabet overlap in every way, which is what a trie's links are for.
func TestOverlappingLiteralsAgreeWithOracle(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 150 {
		letters := []string{"s", " ", "S", "\u017f", "a", "-"}[:2+rng.IntN(5)]
		word := func(n int) (out string) {
			for range n {
				out += letters[rng.IntN(len(letters))]
			}
			return out
		}
		var text []byte
		for range 30 {
			text = append(text, word(rng.IntN(30))+"\n"...)
		}
		q := oracle.Query{CaseSensitive: rng.IntN(2) == 0, WholeWord: rng.IntN(3) > 0}
		for range 1 + rng.IntN(4) {
			q.Terms = append(q.Terms, word(2+rng.IntN(6)))
		}
		checkAgainstOracle(t, compile(t, Spec(q)), q, text)
	}
}

// Lists of identifiers that differ late, among others like them, make a finder turn to its sampler.
func TestSampledLiteralsAgreeWithOracle(t *testing.T) {
	const rounds = 60
	rng, sampled := rand.New(rand.NewPCG(4, 4)), 0
	for range rounds {
		letters, length := []string{"0", "s", "-", "S", "1", "\r", "\u017f"}[:2+rng.IntN(6)], minSampledBytes+rng.IntN(20)
		id := func() string {
			out := "id=0"
			for range length - len(out) + rng.IntN(3) {
				out += letters[rng.IntN(1+rng.IntN(len(letters)))]
			}
			return out
		}
		q := oracle.Query{CaseSensitive: rng.IntN(2) == 0, WholeWord: rng.IntN(4) == 0}
		for range 2 + rng.IntN(12) {
			q.Terms = append(q.Terms, id())
		}
		var text []byte
		for range 400 {
			term := q.Terms[rng.IntN(len(q.Terms))]
			text = append(text, []string{id(), id(), term[:len(term)-1], term[:len(term)-1], term}[rng.IntN(5)]...)
			text = append(text, []string{"\n", " ", "\n", ""}[rng.IntN(4)]...)
		}
		p := compile(t, Spec(q))
		checkAgainstOracle(t, p, q, text)
		m := p.Matcher()
		if m.Count(t.Context(), text); m.driver.filter.finder.sampler != nil {
			sampled++
		}
	}
	if sampled < rounds/3 {
		t.Errorf("only %d of %d queries were sampled", sampled, rounds)
	}
}

func TestMatchesAcrossLongCaseWindows(t *testing.T) {
	q := oracle.Query{Terms: []string{"task list"}}
	p := compile(t, Spec(q))
	for _, needle := range []string{"TASK LIST", "tas\u212a list", "task li\u017ft"} {
		for shift := range len(needle) + 2 {
			text := []byte(strings.Repeat(".", longCaseWindow-shift) + needle + "\nnothing\n")
			if checkAgainstOracle(t, p, q, text) != 1 {
				t.Errorf("%q is not found %d bytes before a window ends", needle, shift)
			}
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`(GET|PUT) /a\b`, "put /a\r\nPUT /ab", true, false, false)
	f.Add(`^.{0,3}ks+$`, "\xe4\u212a\u017f\n\n", true, false, true)
	f.Add("best\u00e4tigt", "BESTA\u0308TIGT\r", false, false, true)
	f.Fuzz(func(t *testing.T, term, text string, regex, caseSensitive, wholeWord bool) {
		q := oracle.Query{Terms: []string{term}, Regex: regex, CaseSensitive: caseSensitive, WholeWord: wholeWord}
		p, err := Compile(Spec(q))
		if err != nil {
			return
		}
		if _, err := regexp.Compile("((((" + term + "))))"); regex && err != nil {
			t.Skip(`the oracle cannot wrap an open \Q or the deepest nesting`)
		}
		checkAgainstOracle(t, p, q, []byte(text))
	})
}

// Addresses of one network, among others of it, make a finder turn to the bytes that they share.
func TestListsOfAddressesAgreeWithOracle(t *testing.T) {
	const rounds = 20
	rng, kept := rand.New(rand.NewPCG(5, 5)), 0
	for round := range rounds {
		address := func() string { return fmt.Sprintf("10.%d.%d.%d", rng.IntN(120), rng.IntN(12), rng.IntN(12)) }
		q := oracle.Query{WholeWord: round%4 == 0}
		for range 2 + rng.IntN(12) {
			q.Terms = append(q.Terms, address())
		}
		var text []byte
		for range 400 {
			text = append(text, strings.Repeat("x", round%2*200)+" "+address()+"\n"...)
			if rng.IntN(20) == 0 {
				text = append(text, q.Terms[rng.IntN(len(q.Terms))]...)
			}
		}
		p := compile(t, Spec(q))
		checkAgainstOracle(t, p, q, text)
		m := p.newMatcher(defaultCacheBytes)
		m.Count(t.Context(), text)
		if m.driver.filter.finder.shared != nil {
			kept++
		}
	}
	if kept < rounds/4 {
		t.Errorf("only %d of %d lists were found by their shared bytes", kept, rounds)
	}
}
