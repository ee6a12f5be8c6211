package plan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rapidread/rapidread/internal/base/scan"
	"github.com/rapidread/rapidread/internal/query/match"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

func planOf(t *testing.T, spec match.Spec) *Node {
	t.Helper()
	pattern, err := match.Compile(spec)
	if err != nil {
		t.Fatal(err)
	}
	return New(pattern.Required())
}

func TestPlans(t *testing.T) {
	for _, c := range [][2]string{
		{`Word`, `"word"`},
		{`(?i)word`, `"word"`},
		{`(?i)desk`, `"desk"`},
		{`ab`, `all`},
		{`(?i)tät`, `("tÄt"|"tät")`},
		{`foo_(bar_)?`, `("foo_"|"foo_bar_")`},
		{`(GET|PUT) /a`, `("get /a"|"put /a")`},
		{`after 1[01][0-9]{3}[01]ms`, `("after 10"|"after 11") ("0ms"|"1ms")`},
		{`hello.*world`, `"hello" "world"`},
		{`(ab)+(cd)+`, `"abc" "bcd"`},
		{`a\x{FFFD}bcd`, `"bcd"`},
		{`error|.`, `all`},
		{`[a-z]{5}[0-9]{12}[xyz]`, `all`},
	} {
		if got := planOf(t, match.Spec{Terms: []string{c[0]}, Regex: true, CaseSensitive: true}).String(); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
	spec := match.Spec{Terms: []string{"WORD"}, Also: []string{"other"}, Without: []string{"never"}}
	if got, want := planOf(t, spec).String(), `"word" "other"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLongQueryHasABoundedPlan(t *testing.T) {
	long := strings.Repeat("éa", 2000)
	if size := len(planOf(t, match.Spec{Terms: []string{long}}).String()); size > 50_000 {
		t.Errorf("the plan prints as %d bytes", size)
	}
	if losesNoMatch(t, oracle.Query{Terms: []string{long}}, []byte(strings.ToUpper(long)+"\nother\n")) != 1 {
		t.Error("the plan rules nothing out")
	}
}

func holds(n *Node, s *scan.Signature) bool {
	switch {
	case n == nil:
		return true
	case n.Any:
		return slices.ContainsFunc(n.Subs, func(sub *Node) bool { return holds(sub, s) })
	}
	return !slices.ContainsFunc(n.Bits, func(bit uint16) bool { return s[bit/64]>>(bit%64)&1 == 0 }) &&
		!slices.ContainsFunc(n.Subs, func(sub *Node) bool { return !holds(sub, s) })
}

// losesNoMatch takes each line as a block of its own, and returns how many the plan rules out.
func losesNoMatch(t *testing.T, q oracle.Query, text []byte) (ruledOut int) {
	t.Helper()
	plan, selects := planOf(t, match.Spec(q)), oracle.Compile(q)
	for _, line := range oracle.Lines(text) {
		var s scan.Signature
		if s.Add(FoldText(line.Text)); holds(plan, &s) {
			continue
		}
		if ruledOut++; selects(line.Text) {
			t.Fatalf("%+v: the plan %s rules out %q", q, plan, line.Text)
		}
	}
	return ruledOut
}

func TestRandomQueriesLoseNoMatch(t *testing.T) {
	rng, ruledOut := rand.New(rand.NewPCG(1, 1)), 0
	for range 500 {
		text := oracle.RandomText(rng)
		ruledOut += losesNoMatch(t, oracle.RandomQuery(rng, text), text)
	}
	if ruledOut < 1000 {
		t.Errorf("only %d lines were ruled out", ruledOut)
	}
}

// randomRegexp returns an expression rich in alternatives, and a text that it matches.
func randomRegexp(rng *rand.Rand, depth int) (expr, text string) {
	if depth == 0 {
		for range 1 + rng.IntN(4) {
			text += string(rune('a' + rng.IntN(6)))
		}
		return text, text
	}
	var exprs, texts []string
	for range 2 + rng.IntN(3) {
		expr, text := randomRegexp(rng, rng.IntN(depth))
		exprs, texts = append(exprs, expr), append(texts, text)
	}
	switch rng.IntN(6) {
	case 0:
		return "(" + exprs[0] + ")+", texts[0] + texts[0]
	case 1:
		return "(" + exprs[0] + ")?" + exprs[1], texts[1]
	case 2, 3:
		return "(" + strings.Join(exprs, "|") + ")", texts[rng.IntN(len(texts))]
	}
	return strings.Join(exprs, ""), strings.Join(texts, "")
}

// Only an expression with a repetition reaches RegexpQuery, so each gets one.
func TestAlternativesLoseNoMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 2500 {
		expr, text := randomRegexp(rng, 3)
		losesNoMatch(t, oracle.Query{Terms: []string{expr + "z*"}, Regex: true, CaseSensitive: true}, []byte(text))
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(`(GET|PUT|DEL|POST) /a+`, "PUT /a", true, true)
	f.Add(`status=(50[023]|timeout)x*`, "status=timeout", true, true)
	f.Add(`(?i)e.x|ex`, "e-x", true, true)
	f.Add(`a\x{FFFD}+b`, "a\xE4b", true, false)
	f.Add("BESTÄTIGT", "besta\u0308tigt", false, false)
	f.Add("10.0.0.1 ks", "10.0.0.1 \u212A\u017F", false, false)
	f.Fuzz(func(t *testing.T, term, text string, regex, caseSensitive bool) {
		q := oracle.Query{Terms: []string{term}, Regex: regex, CaseSensitive: caseSensitive}
		if _, err := match.Compile(match.Spec(q)); err == nil && len(term) < 200 {
			losesNoMatch(t, q, []byte(text))
		}
	})
}
