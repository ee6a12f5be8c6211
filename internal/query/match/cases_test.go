package match

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/rapidread/rapidread/internal/base/fault"
	"github.com/rapidread/rapidread/internal/base/limits"
	"github.com/rapidread/rapidread/internal/testutil/oracle"
)

func exactCase(spec Spec) Spec  { spec.CaseSensitive = true; return spec }
func wholeWords(spec Spec) Spec { spec.WholeWord = true; return spec }

// The answers are spelled out, so these rows check the oracle as well as the matcher.
func TestCases(t *testing.T) {
	for _, c := range []struct {
		name  string
		spec  Spec
		text  string
		lines []int
	}{
		{"optional group", regex(`foo_(bar_)?`), "foo_x\nfoo\n", []int{1}},
		{"branches of unequal length", exactCase(regex(`(?i)e.x|ex`)), "e-x\ne--x\n", []int{1}},
		{"star in a group", regex(`a(.*c)`), "abc\ncba\n", []int{1}},
		{"branches with a common start", regex(`(GET|PUT|DEL|POST) /a`), "PUT /a\nPUT /b\n", []int{1}},
		{"end before CRLF", regex(`^one$`), "one\r\none\r\r\none\none\r", []int{1, 3}},
		{"a terminator is not text", regex(`one\s`), "one\r\none\none\rtwo\n", []int{3}},
		{"no match across lines", regex(`(?s)a.b|a\nb`), "a\nb\n", nil},
		{"text anchors mean the line", regex(`\Ab\z`), "a\nb\nc", []int{2}},
		{"empty lines", regex(`^$`), "\na\n\r\n", []int{1, 3}},
		{"empty regexp", regex(``), "a\n\nb", []int{1, 2, 3}},
		{"no terms", Spec{}, "a\n\nb", []int{1, 2, 3}},
		{"beside a long line", literal("needle"), strings.Repeat("x", 3000) + "\nneedle\n", []int{2}},
		{"beside an invalid byte", literal("needle"), "\xe4needle\n\xe4\nneedle\xe4", []int{1, 3}},
		{"after NUL", literal("needle"), "a\x00b\nneedle\n", []int{2}},
		{"dot takes an invalid byte", regex(`^a.b$`), "a\xe4b\na\xe7\x95b\na界b\n", []int{1, 3}},
		{"replacement character", regex(`\x{FFFD}`), "\xff\n\ufffd\n界\n", []int{1, 2}},
		{"no boundary inside a rune", regex(`\B`), "a界b\n", nil},
		{"literals are not regexps", literal("a.b"), "a.b\naxb\n", []int{1}},
		{"folding", literal("BESTÄTIGT"), "bestätigt\nbestatigt\n", []int{1}},
		{"folding is simple", literal("straße"), "STRA\u1e9eE\nSTRASSE\n", []int{1}},
		{"partners of k and s", literal("task"), "TA\u017f\u212a\ntas\n", []int{1}},
		{"partners in the query", literal("\u212a\u017f"), "ks\n", []int{1}},
		{"partners in a class", regex(`^[a-z]{2}$`), "\u212a\u017f\n", []int{1}},
		{"exact case", exactCase(literal("task")), "TASK\nta\u017fk\ntask\n", []int{3}},
		{"NFD text", literal("caf\u00e9"), "cafe\u0301\nCAF\u00c9\ncafe\n", []int{1, 2}},
		{"NFD query", exactCase(literal("cafe\u0301")), "cafe\u0301\ncaf\u00e9\n", []int{1, 2}},
		{"regexps are not normalised", regex("caf\u00e9"), "cafe\u0301\n", nil},
		{"whole word", wholeWords(literal("id")), "id\nidle\nuser_id\nidle id.\néid\nid界\n\xffid\n", []int{1, 4, 7}},
		{"whole word of punctuation", wholeWords(literal("-2")), "a -2\na-2\n", []int{1}},
		{"whole word by a later branch", wholeWords(regex(`id|idle`)), "idle\nidler\n", []int{1}},
		{"whole word keeps its repeats", wholeWords(regex(`a+b*`)), "aabb\naabbc\n", []int{1}},
		{"any term", literal("a", "b"), "a\nb\nc\n", []int{1, 2}},
		{"also and without", Spec{Terms: []string{"a"}, Also: []string{"b", "c"}, Without: []string{"x", "y"}}, "cba\nab\nabcx\nyabc\nbc\n", []int{1}},
		{"without alone", Spec{Without: []string{"x"}}, "x\n\nb", []int{2, 3}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var lines []int
			for _, line := range oracle.Select(oracle.Query(c.spec), []byte(c.text)) {
				lines = append(lines, line.Number)
			}
			if !slices.Equal(lines, c.lines) {
				t.Fatalf("the oracle selects lines %v, want %v", lines, c.lines)
			}
			checkAgainstOracle(t, compile(t, c.spec), oracle.Query(c.spec), []byte(c.text))
		})
	}
}

func TestNeedleBesideMegabytesOfBase64(t *testing.T) {
	filler := strings.Repeat("bmVlZGxl+NEEDL/e0123", 1<<18)
	text := []byte(filler + "\n" + filler[:750_000] + "needle" + filler[:750_000] + "\n")
	hit, ok := compile(t, literal("needle")).Matcher().Find(t.Context(), text, 0)
	start := len(filler) + 1
	if want := (Hit{start, len(text) - 1, len(text), start + 750_000, start + 750_006}); !ok || hit != want {
		t.Errorf("got %+v, %v; want %+v", hit, ok, want)
	}
}

func TestRefusals(t *testing.T) {
	tooMany := slices.Repeat([]string{"a"}, limits.Terms+1)
	longest := strings.Repeat("a", limits.QueryBytes)
	for name, c := range map[string]struct {
		spec Spec
		hint fault.Hint
	}{
		"empty literal":             {literal(""), fault.Range},
		"line break":                {literal("a\nb"), fault.Argument},
		"regexp with a line break":  {regex(`user\nname`), fault.Argument},
		"line break in each branch": {regex(`(a\r?\n|\n{2})b`), fault.Argument},
		"invalid UTF-8":             {literal("\xe4"), fault.Argument},
		"open group":                {regex(`(a`), fault.Regex},
		"look-ahead":                {regex(`a(?=b)`), fault.Regex},
		"bad excluded regexp":       {Spec{Without: []string{"["}, Regex: true}, fault.Regex},
		"long query":                {literal(longest + "a"), fault.TooLarge},
		"many terms":                {literal(tooMany...), fault.TooLarge},
		"many also":                 {Spec{Also: tooMany}, fault.TooLarge},
		"many without":              {Spec{Without: tooMany}, fault.TooLarge},
		"huge expansion":            {regex(strings.Repeat(`\w{1000}`, 200)), fault.TooLarge},
		"huge in total":             {literal(slices.Repeat([]string{longest}, limits.Terms)...), fault.TooLarge},
		"deep nesting":              {regex(strings.Repeat("(", 2000) + strings.Repeat(")", 2000)), fault.TooLarge},
	} {
		if _, err := Compile(c.spec); fault.HintOf(err) != c.hint {
			t.Errorf("%s: got %v, want a failure for %s", name, err, c.hint)
		}
	}
}

func TestSpans(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		line string
		want [][2]int
	}{
		{literal("ab"), "AB ab", [][2]int{{0, 2}, {3, 5}}},
		{regex(`.*=\d+`), "id=42;", [][2]int{{0, 5}}},
		{regex(`x*`), "axb", [][2]int{{1, 2}}},
		{literal("caf\u00e9"), "cafe\u0301", [][2]int{{0, 6}}},
		{wholeWords(regex(`id|idle`)), "idler idle", [][2]int{{6, 10}}},
		{wholeWords(regex(`get.*user`)), "get user username", [][2]int{{0, 8}}},
		{wholeWords(regex(`get.*?user`)), "get users user user", [][2]int{{0, 14}}},
		{wholeWords(literal("a a")), "ba a a", [][2]int{{3, 6}}},
		{wholeWords(literal("id")), "id id éid id界 id", [][2]int{{0, 2}, {3, 5}, {17, 19}}},
		{wholeWords(literal("-")), "a- --", [][2]int{{3, 4}, {4, 5}}},
		{wholeWords(regex(`^a|x*`)), "a ax a", [][2]int{{0, 1}}},
		{Spec{Terms: []string{"bc"}, Also: []string{"ab", "e"}}, "abcde", [][2]int{{0, 3}, {4, 5}}},
	} {
		if got := compile(t, c.spec).Spans([]byte(c.line)); !slices.Equal(got, c.want) {
			t.Errorf("%+v on %q: got %v, want %v", c.spec, c.line, got, c.want)
		}
	}
}

// A trie keeps one case of each rune, and asks it whether the text's rune was part of a word.
func TestCasesOfARuneAreAllWordRunesOrNone(t *testing.T) {
	for r := range rune(unicode.MaxRune) {
		if other := unicode.SimpleFold(r); other != r && isWordRune(other) != isWordRune(r) {
			t.Errorf("%U and %U differ", r, other)
		}
	}
}
